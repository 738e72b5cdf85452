"""What a stack is told: the content of the bridge's topics, without ROS.

Each field has the precision of its topic, so a stack gets the same bits in process as over the wire.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model.actors import Classes
from anticarla_ros.model.air import Weather
from anticarla_ros.model.expression import Value
from anticarla_ros.model.frame import Actors, Body
from anticarla_ros.model.route import Route, Town

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
"""x, y, z, w."""


@dataclass(frozen=True, slots=True)
class Odometry:
    """A pose in the map frame, and rates in the car's own."""

    position: Vector
    orientation: Quaternion
    velocity: Vector
    yaw_rate: float


@dataclass(frozen=True, slots=True)
class Gnss:
    """Degrees, and metres."""

    latitude: float
    longitude: float
    altitude: float


@dataclass(frozen=True, slots=True)
class Imu:
    """`acceleration` includes gravity."""

    orientation: Quaternion
    angular_velocity: Vector
    acceleration: Vector


Reading = NDArray[np.uint8] | NDArray[np.float32] | Gnss | Imu
"""One sensor's data. The arrays are:

- RGB and semantic camera: height x width x 4, uint8, BGRA;
- depth camera: height x width, float32, metres;
- lidar: N x 4, float32: x, y, z in the sensor's frame, and intensity;
- radar: N x 7, float32: x, y, z, range, velocity, azimuth, elevation.
"""


@dataclass(frozen=True, slots=True)
class RainReading:
    """The car's rain sensor, and its estimate of how wet the road is. Each runs from 0 to 100."""

    rain: float = 0.0
    wetness: float = 0.0

    @classmethod
    def of(cls, weather: Weather) -> "RainReading":
        return cls(weather.precipitation, max(weather.wetness, weather.precipitation_deposits, weather.precipitation))


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    step: int
    odometry: Odometry
    speed: float
    """The speedometer: signed, and a float32."""
    objects: Actors
    lights: NDArray[np.uint8]
    readings: Mapping[str, Reading] = field(default_factory=dict)
    """By sensor id, for the sensors that are due in this step and that somebody reads."""
    classes: Classes = field(default_factory=dict)
    """Of the objects."""
    rain: RainReading = RainReading()


@dataclass(frozen=True)
class LightBox:
    """The housing of one head of a traffic light, with its middle in the map frame. `light` is the road map's index."""

    light: int
    x: float
    y: float
    z: float
    width: float
    height: float


@dataclass(frozen=True)
class Mission:
    """What a stack is asked to do. The route begins where the ego does."""

    town: Town
    route: Route
    target_speed: float
    """It is negative if the ego is to drive the route backwards."""
    body: Body = Body()
    parameters: dict[str, Value] = field(default_factory=dict, hash=False)
    """The values of the scene's `stack { ... }`, by name, in the unit that the scenario writes."""
    light_boxes: tuple[LightBox, ...] = ()
    """Where the simulator has its lamps, if not where the road map says. A light may have several heads."""
