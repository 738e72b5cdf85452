"""All the sensors on the ego."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Protocol

from anticarla_ros.model import Frame, Reading, Scene, Sensor, SensorKind, Weather
from anticarla_ros.roads import RoadMap

from .atmosphere import Atmosphere
from .cameras import DepthCamera, RgbCamera, SemanticCamera
from .lidar import Lidar
from .navigation import GnssReceiver, InertialUnit
from .radar import Radar
from .surroundings import Surroundings
from .world import world_of


class Device(Protocol):
    def read(self, frame: Frame, surroundings: Surroundings) -> Reading: ...


_DEVICES: dict[SensorKind, Callable[[Sensor], Device]] = {
    SensorKind.RGB: RgbCamera,
    SensorKind.DEPTH: DepthCamera,
    SensorKind.SEMANTIC: SemanticCamera,
    SensorKind.LIDAR: Lidar,
    SensorKind.RADAR: Radar,
    SensorKind.GNSS: GnssReceiver,
    SensorKind.IMU: InertialUnit,
}


class SensorRig:
    """A reading depends on the scene, the sensor and the frame alone, and never on what was read before."""

    _surroundings: Surroundings

    def __init__(self, sensors: Iterable[Sensor]) -> None:
        self._devices = [(sensor, _DEVICES[sensor.kind](sensor)) for sensor in sensors]

    def reset(self, scene: Scene, road_map: RoadMap) -> None:
        """Begins a test. It comes before any `read`."""
        self._scene = scene
        self._weather = Weather() if scene.clear_sensors else scene.weather
        self._surroundings = Surroundings(world_of(road_map), Atmosphere.from_weather(self._weather), scene.seed)

    def read(self, frame: Frame, ids: Collection[str]) -> dict[str, Reading]:
        """The readings of those of the named sensors that are due."""
        weather = frame.weather or self._scene.weather
        if weather != self._weather and not self._scene.clear_sensors:
            self._weather = weather
            self._surroundings = replace(self._surroundings, air=Atmosphere.from_weather(weather))
        return {
            sensor.id: device.read(frame, self._surroundings)
            for sensor, device in self._devices
            if sensor.id in ids and sensor.is_due(frame.step)
        }
