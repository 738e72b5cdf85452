"""Measuring the variables of driving rules, from ground truth or from a stack's own perception."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ActorKind, Actors, Ego, LightState, Route, Weather, visibility
from anticarla_ros.model.observation import RainReading
from anticarla_ros.roads import Course, RoadMap, Signal, stops_on
from anticarla_ros.signals.boxes import SAME_LEVEL
from anticarla_ros.signals.road_kinds import ROAD_KINDS, road_kinds

Value: TypeAlias = bool | float | str
Situation: TypeAlias = Mapping[str, Value]
"""A value for each variable, in the vocabulary's units. What is absent is infinitely far away."""

RAIN_VARIABLES = frozenset({"weather.raining", "precipitation", "wetness"})
MEASURED_VARIABLES = RAIN_VARIABLES | frozenset(
    {
        *("front_distance", "front_speed", "left_distance", "right_distance", "static_front_distance"),
        *("obstacle_distance", "pedestrian_detected", "jam", "ego_speed", "stopped", "in_lane", "fast_lane"),
        *("traffic_light_distance", "traffic_light_color", "stop_sign_distance"),
        *("intersection_distance", "intersection_ahead", "road.intersection", "visibility", "weather.foggy"),
        *("pedestrian_distance", "parked_distance", *(f"road.{kind}" for kind in ROAD_KINDS)),
    }
)
KMH_PER_MPS = 3.6
_RANGE = 100.0  # m; obstacles and the colours of lights count within it
_NEARBY = 50.0  # m, for a junction ahead and for a pedestrian
_PATH_MARGIN = 0.3  # m beside the ego's body
_PARKED_BESIDE, _WALKING_BESIDE = 2.5, 5.0  # m from the ego's side
_PARKED = 1.5  # m/s; a lidar sees a standing car drift by about this much
_FOG = 1000.0  # m of visibility, below which meteorologists speak of fog
_STOPPED = 0.5  # km/h
_JAM_GAP = 15.0  # m
_JAM_SPEED = 5.0  # km/h
_NO_OBSTACLES: Situation = {
    **dict.fromkeys(("front_distance", "front_speed", "left_distance", "right_distance"), math.inf),
    **dict.fromkeys(("static_front_distance", "obstacle_distance", "pedestrian_distance", "parked_distance"), math.inf),
    **dict.fromkeys(("jam", "pedestrian_detected"), False),
}
_COLOURS = {LightState.RED: "red", LightState.YELLOW: "yellow", LightState.GREEN: "green", LightState.OFF: "black"}


def weather_situation(weather: Weather) -> Situation:
    """The variables that only the weather decides."""
    return sensed_weather(visibility(weather), RainReading.of(weather))


def sensed_weather(sight: float, reading: RainReading) -> Situation:
    """The same, from a visibility in metres and the rain sensor."""
    return {
        "visibility": sight,
        "weather.foggy": sight < _FOG,
        "weather.raining": reading.rain > 0.0,
        "precipitation": reading.rain,
        "wetness": reading.wetness,
    }


class SituationBuilder:
    """Builds situations along one route. `progress` is always the distance of the ego's centre along `course`."""

    def __init__(self, road_map: RoadMap, route: Route) -> None:
        self.course = Course(route)
        self._road_map = road_map
        stops = stops_on(road_map, route)
        self._lights = [stop for stop in stops if stop.kind == "light"]
        self._light_lines = [stop.s for stop in self._lights]
        self._sign_lines = [stop.s for stop in stops if stop.kind == "stop_sign"]
        self._stations: list[float] = self.course.s.tolist()
        places = [
            road_map.locate(*pose) for pose in zip(*self.course.xy.T, self.course.z, self.course.yaw, strict=True)
        ]
        self._in_junctions = [s for s, at in zip(self._stations, places, strict=True) if at.lane.junction is not None]
        self._road_kinds = road_kinds(road_map, self.course, places)

    def next_light(self, progress: float) -> Signal | None:
        """The light whose colour `build` wants."""
        index = bisect_left(self._light_lines, progress)
        in_range = index < len(self._lights) and self._light_lines[index] - progress <= _RANGE
        return self._lights[index].signal if in_range else None

    def build(self, progress: float, ego: Ego, obstacles: Actors, light: LightState, weather: Situation) -> Situation:
        """Adds the rest of `MEASURED_VARIABLES` to `weather`. Of `ego` it reads the pose, the speed and the body."""

        def distance_to(places: Sequence[float]) -> float:
            index = bisect_left(places, progress)
            return max(places[index] - progress - ego.body.length / 2, 0.0) if index < len(places) else math.inf

        position = self._road_map.locate(ego.x, ego.y, ego.z, ego.yaw)
        speed = abs(ego.speed) * KMH_PER_MPS
        to_junction = distance_to(self._in_junctions)
        return {
            **self._obstacle_variables(progress, ego, obstacles),
            "ego_speed": speed,
            "stopped": speed < _STOPPED,
            "in_lane": abs(position.offset) <= position.width / 2,
            "fast_lane": position.lane.offside is None and position.lane.kerbside is not None,
            "traffic_light_distance": distance_to(self._light_lines),
            "traffic_light_color": _COLOURS.get(light, "none") if self.next_light(progress) else "none",
            "stop_sign_distance": distance_to(self._sign_lines),
            "intersection_distance": to_junction,
            "intersection_ahead": to_junction <= _NEARBY,
            "road.intersection": position.lane.junction is not None,
            **self._road_kinds[min(bisect_left(self._stations, progress), len(self._stations) - 1)],
            **weather,
        }

    def _obstacle_variables(self, progress: float, ego: Ego, obstacles: Actors) -> Situation:
        in_range = np.hypot(obstacles["x"] - ego.x, obstacles["y"] - ego.y) <= _RANGE
        if not in_range.any():
            return _NO_OBSTACLES
        near = obstacles[in_range]
        local = ((near["x"] - ego.x) + 1j * (near["y"] - ego.y)) * np.exp(-1j * ego.yaw)
        along, across = _reach(near, ego.yaw, ego)
        gaps = np.hypot(np.maximum(np.abs(local.real) - along, 0.0), np.maximum(np.abs(local.imag) - across, 0.0))
        ahead, route_gaps, clearances = self._along_path(progress, ego, near)
        gaps[np.isinf(clearances)] = math.inf
        path_gaps = np.where((ahead > 0.0) & (clearances < _PATH_MARGIN), route_gaps, math.inf)
        pedestrians = near["kind"] == ActorKind.PEDESTRIAN
        vehicles = near["kind"] == ActorKind.VEHICLE
        beside = vehicles & np.isinf(path_gaps) & (np.abs(local.imag) > across)
        parked = vehicles & np.isinf(path_gaps) & (np.hypot(near["vx"], near["vy"]) < _PARKED)
        parked &= (clearances < _PARKED_BESIDE) & (ahead > -near["length"] / 2)
        front_gap, front_speed = _least(path_gaps[vehicles]), math.inf
        if math.isfinite(front_gap):
            lead = near[vehicles][np.argmin(path_gaps[vehicles])]
            front_speed = math.hypot(lead["vx"], lead["vy"]) * KMH_PER_MPS
        return {
            "front_distance": front_gap,
            "front_speed": front_speed,
            "jam": front_gap <= _JAM_GAP and front_speed <= _JAM_SPEED,
            "left_distance": _least(gaps[beside & (local.imag > 0.0)]),
            "right_distance": _least(gaps[beside & (local.imag < 0.0)]),
            "static_front_distance": _least(path_gaps[near["kind"] == ActorKind.STATIC]),
            "obstacle_distance": min(_least(gaps), _least(path_gaps)),
            "pedestrian_detected": _least(gaps[pedestrians & (local.real > 0.0)]) <= _NEARBY,
            "pedestrian_distance": _least(route_gaps[pedestrians & (ahead > 0.0) & (clearances < _WALKING_BESIDE)]),
            "parked_distance": _least(route_gaps[parked]),
        }

    def _along_path(self, progress: float, ego: Ego, near: Actors) -> tuple[NDArray[np.float64], ...]:
        """Along the route: how far ahead each obstacle's middle is, the gap to it, and the room beside it.

        That room is infinite for one on another level.
        """
        course = self.course
        first = min(int(np.searchsorted(course.s, progress)), len(course.s) - 1)
        last = max(int(np.searchsorted(course.s, progress + _RANGE)), first + 1)
        offsets = (near["x"] + 1j * near["y"])[:, None] - (course.xy[first:last, 0] + 1j * course.xy[first:last, 1])
        nearest = np.argmin(np.abs(offsets), axis=1)
        yaws = course.yaw[first + nearest]
        local = offsets[np.arange(len(near)), nearest] * np.exp(-1j * yaws)
        ahead = course.s[first + nearest] + local.real - progress
        along, across = _reach(near, yaws, ego)
        on_level = np.abs(near["z"] - course.z[first + nearest]) < SAME_LEVEL
        return ahead, np.maximum(ahead - along, 0.0), np.where(on_level, np.abs(local.imag) - across, math.inf)


def _reach(
    obstacles: Actors, yaw: float | NDArray[np.float64], ego: Ego
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """How far apart the centres are, along and across `yaw`, when the ego touches each obstacle."""
    cos, sin = np.abs(np.cos(obstacles["yaw"] - yaw)), np.abs(np.sin(obstacles["yaw"] - yaw))
    length, width = obstacles["length"], obstacles["width"]
    return (length * cos + width * sin + ego.body.length) / 2, (length * sin + width * cos + ego.body.width) / 2


def _least(gaps: NDArray[np.float64]) -> float:
    return float(gaps.min(initial=math.inf))
