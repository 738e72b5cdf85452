"""Sensors, readings and routes as the Leaderboard has them: in CARLA's left-handed frame, with angles in degrees."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from anticarla_ros.model import Gnss, Imu, Observation, Reading, Route, SensorKind, Town, suggest
from anticarla_ros.roads import load_map
from anticarla_ros.stacks.user_code import Misuse

_EARTH_RADIUS = 6378137.0  # m
_SPEEDOMETER, _MAP = "sensor.speedometer", "sensor.opendrive_map"
_ATTRIBUTES: dict[str, dict[str, float]] = {
    SensorKind.RGB.value: {},
    SensorKind.LIDAR.value: {
        "range": 85,
        "rotation_frequency": 10,
        "channels": 64,
        "upper_fov": 10,
        "lower_fov": -30,
        "points_per_second": 600_000,
        "atmosphere_attenuation_rate": 0.004,
        "dropoff_general_rate": 0.45,
        "dropoff_intensity_limit": 0.8,
        "dropoff_zero_intensity": 0.4,
    },
    SensorKind.RADAR.value: {"points_per_second": 1500, "range": 100},
    SensorKind.GNSS.value: {f"noise_{axis}_stddev": 5e-6 for axis in ("lat", "lon", "alt")},
    SensorKind.IMU.value: {f"noise_{part}_stddev_{axis}": 0.001 for part in ("accel", "gyro") for axis in "xyz"}
    | {"noise_accel_stddev_z": 0.015},
}
"""What the Leaderboard sets, whatever an agent asks for."""
_LENS_OF_VERSION_1 = {
    "lens_circle_multiplier": 3.0,
    "lens_circle_falloff": 3.0,
    "chromatic_aberration_intensity": 0.5,
    "chromatic_aberration_offset": 0.0,
}

Spec = Mapping[str, Any]
"""One item of an agent's `sensors()`."""


def rig_entries(specs: Sequence[Spec], version: str) -> list[dict[str, Any]]:
    """The real sensors, in the layout and frame of the bridge's objects file."""
    if not isinstance(specs, list | tuple) or not all(isinstance(spec, Mapping) for spec in specs):
        raise Misuse(f"returned {specs!r:.60} from sensors(), and not a list of dictionaries")
    try:
        ids = [_ros_id(spec) for spec in specs]
        if twice := [name for name in ids if ids.count(name) > 1]:
            raise Misuse(f"has two sensors called '{twice[0]}'; rename one")
        return [_entry(spec, version) for spec in specs if spec["type"] not in {_SPEEDOMETER, _MAP}]
    except KeyError as error:
        raise Misuse(f"has a sensor with no {error} in sensors(); add it") from error


def _ros_id(spec: Spec) -> str:
    return re.sub(r"\W|^(?=\d)", "_", str(spec["id"]), flags=re.ASCII)


def _entry(spec: Spec, version: str) -> dict[str, Any]:
    kind = spec["type"]
    if kind not in _ATTRIBUTES:
        raise Misuse(f"asks for a {kind}, which the Leaderboard lacks; {suggest(kind, [*_ATTRIBUTES, _SPEEDOMETER])}")
    mount = {"x": float(spec["x"]), "y": -float(spec["y"]), "z": float(spec["z"])}
    if kind != SensorKind.GNSS:
        mount |= {"roll": float(spec["roll"]), "pitch": -float(spec["pitch"]), "yaw": -float(spec["yaw"])}
    entry = {"type": kind, "id": _ros_id(spec), "spawn_point": mount, **_ATTRIBUTES[kind]}
    if kind == SensorKind.RGB:
        entry |= {"image_size_x": spec["width"], "image_size_y": spec["height"], "fov": spec["fov"]}
        entry |= _LENS_OF_VERSION_1 if version == "1.0" else {}
    if kind == SensorKind.RADAR:
        angles = ("horizontal_fov", "vertical_fov")
        entry |= {
            angle: spec.get(angle) or spec["fov" if version == "1.0" or "fov" in spec else angle] for angle in angles
        }
    return entry


def mercator(origin: tuple[float, float], x: float, y: float) -> tuple[float, float]:
    """The Leaderboard's latitude and longitude of a point of our map. North is our y, where CARLA 0.9.16 has south."""
    latitude, longitude = map(math.radians, origin)
    radius = _EARTH_RADIUS * math.cos(latitude)
    north = math.asinh(math.tan(latitude)) + y / radius
    return math.degrees(math.atan(math.sinh(north))), math.degrees(longitude + x / radius)


def carla_plan(route: Route, to_gps: Callable[[float, float], tuple[float, float]]) -> tuple[list[Any], list[Any]]:
    """The two arguments of `set_global_plan`, with a point for each metre."""
    import carla

    road_option = import_module("agents.navigation.local_planner").RoadOption
    in_gps, in_world = [], []
    for point in route.waypoints:
        option, (latitude, longitude) = road_option(int(point.manoeuvre)), to_gps(point.x, point.y)
        place = carla.Location(float(point.x), -float(point.y), float(point.z))
        in_gps.append(({"lat": latitude, "lon": longitude, "z": point.z}, option))
        in_world.append((carla.Transform(place, carla.Rotation(yaw=-math.degrees(point.yaw))), option))
    return in_gps, in_world


class InputData:
    """Makes the first argument of `run_step`. `origin` is the latitude and longitude of the map's origin."""

    def __init__(self, town: Town, *, at_equator: bool) -> None:
        self._opendrive = town.opendrive
        self._road_map = load_map(town)
        self.origin = (0.0, 0.0) if at_equator else self._road_map.to_geo(0.0, 0.0, 0.0)[:2]
        self._latest: dict[str, tuple[int, Reading]] = {}

    def read(self, specs: Sequence[Spec], observation: Observation) -> dict[Any, tuple[int, Any]]:
        """An agent expects every sensor in every step, so one with no new reading repeats its last frame."""
        frame = observation.step + 1
        self._latest |= {name: (frame, reading) for name, reading in observation.readings.items()}
        data: dict[Any, tuple[int, Any]] = {}
        for spec in specs:
            if spec["type"] == _SPEEDOMETER:
                data[spec["id"]] = frame, {"speed": np.float64(observation.speed)}
            elif spec["type"] == _MAP:
                data[spec["id"]] = frame, {"opendrive": self._opendrive}
            else:
                taken, reading = self._latest[_ros_id(spec)]
                data[spec["id"]] = taken, self._convert(spec["type"], reading)
        return data

    def _convert(self, kind: str, reading: Reading) -> Any:
        if isinstance(reading, Gnss):
            x, y, z = self._road_map.from_geo(reading.latitude, reading.longitude, reading.altitude)
            return np.array([*mercator(self.origin, x, y), z])
        if isinstance(reading, Imu):
            x, y, z, w = reading.orientation
            compass = (math.pi / 2 - math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))) % math.tau
            return np.array([*reading.acceleration, *reading.angular_velocity, compass]) * (1, -1, 1, -1, 1, -1, 1)
        if kind == SensorKind.LIDAR:
            return reading * np.array([1, -1, 1, 1], np.float32)
        if kind == SensorKind.RADAR:
            # Range, elevation, azimuth and velocity. The Leaderboard's own comment has the two angles the other way.
            return reading[:, [3, 6, 5, 4]]
        return reading.copy()
