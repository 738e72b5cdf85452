"""What the settings of rules ask of the ego's speed, on ground truth. The guard enforces it; the judge checks it."""

import cmath
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anticarla_ros.model import STEP, ActorKind, Ego, Frame, LightState, Scene
from anticarla_ros.roads import Course, RouteStop, load_map, movements_on, stops_on
from anticarla_ros.rules.constraint import Value
from anticarla_ros.signals.boxes import SAME_LEVEL
from anticarla_ros.signals.situation import KMH_PER_MPS

Settings = Mapping[str, Value]

_CAPS = ("max_plan_speed", "cruise_speed", "expect_speed")
_GAPS = ("follow_dist", "dynamic_obstacle_stop_dist", "long_buffer_dist", "lat_buffer_dist", "yield_dist")
_WAITS = ("wait_time.stop_sign", "wait_time.intersection", "wait_time.bare_intersection", "stop_no_sig")
_LIGHT = "traffic_light_stop_dist"
_REACH = 60.0  # m, beyond the braking distance
_BRAKING = 3.0  # m/s²
_BRAKING_FOR_YELLOW = 4.0  # m/s²; it drives on if a stop would take more
_SIDE_MARGIN = 0.2  # m beside the ego's body
_LEAST_GAP = 1.0  # m
_MOVING = 0.5  # m/s
_STANDING = 0.1  # m/s
_MANOEUVRING = 5.0  # m/s, below which the steering says where the ego is going
_FORESIGHT = 4.0  # s
_TIME_GAP = 1.0  # s
_PULLING_AWAY = 3.0  # m/s, with which an ego that stands reckons its arrival
_AT_THE_LINE = 3.0  # m
_SAME_JUNCTION = 15.0  # m from a stop line to its junction


@dataclass(frozen=True, slots=True)
class Limit:
    """For `setting`, the ego must be down to `speed` within `room`, which is negative once it is too near."""

    setting: str
    subject: tuple[str, float]
    """The kind of thing ahead, in words, and a number that tells it from others."""
    room: float
    speed: float = 0.0
    is_certain: bool = True
    """False where it rests on a prediction, or on the stricter of two readings of the setting."""

    def braking_needed(self, speed: float) -> float:
        """Were the thing ahead to brake just as hard."""
        return (speed**2 - self.speed**2) / (2 * max(self.room, 0.1))


def can_limit(setting: str, value: Value) -> bool:
    """Whether braking alone can bring this value about."""
    return setting in {*_CAPS, *_GAPS, *_WAITS, _LIGHT, "motion"} and value != "launch" and value is not False


def speed_cap(settings: Settings) -> tuple[float, str]:
    """The lowest cap in m/s, and the setting that gives it."""
    if settings.get("motion") == "stop":
        return 0.0, "motion"
    caps = ((float(settings[name]) / KMH_PER_MPS, name) for name in _CAPS if name in settings)
    return min(caps, default=(math.inf, ""))


class LimitFinder:
    """Follows one test. It takes every frame, in order."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.course = Course(scene.route)
        self.progress = scene.ego.start_offset
        """Of the ego's middle, along `course`."""
        self._offset = 0.0
        self._stopping_for: RouteStop | None = None
        self._waited: dict[float, float] = {}

    def limits(self, frame: Frame, settings: Settings) -> list[Limit]:
        ego = frame.ego
        self.progress, self._offset = self.course.project(ego.x, ego.y, self.progress)
        nose = self.progress + ego.body.length / 2
        found = list(self._at_lines(ego, nose, settings))
        if _LIGHT in settings:
            found += self._at_light(frame, nose, float(settings[_LIGHT]))
        if gaps := {name: float(settings[name]) for name in _GAPS if name in settings}:
            found += self._at_actors(frame, gaps)
        return found

    @cached_property
    def _stops(self) -> tuple[RouteStop, ...]:
        return stops_on(load_map(self._scene.town), self._scene.route)

    @cached_property
    def _lines(self) -> dict[str, list[float]]:
        """Where each of `_WAITS` has the ego stand."""
        ways = movements_on(load_map(self._scene.town), self._scene.route)
        lines = {
            way.start: next((stop.s for stop in self._stops if abs(way.start - stop.s) < _SAME_JUNCTION), None)
            for way in ways
            if way.movement.conflicts
        }
        every = [start if line is None else line for start, line in lines.items()]
        bare = [start for start, line in lines.items() if line is None]
        signs = [stop.s for stop in self._stops if stop.kind == "stop_sign"]
        return dict(zip(_WAITS, (signs, every, bare, bare), strict=True))

    def _at_lines(self, ego: Ego, nose: float, settings: Settings) -> Iterator[Limit]:
        first = self._scene.ego.start_offset + ego.body.length / 2
        for name in (name for name in _WAITS if settings.get(name, False) is not False):
            seconds = 0.0 if settings[name] is True else float(settings[name])
            ahead = (line for line in self._lines[name] if line > max(nose - _AT_THE_LINE, first))
            line = next((line for line in ahead if self._waited.get(line, 0.0) <= seconds), None)
            if line is not None:
                yield Limit(name, ("a line to stop at", line), line - nose - _LEAST_GAP)
        if abs(ego.speed) < _STANDING and any(name in settings for name in _WAITS):
            for line in {line for lines in self._lines.values() for line in lines if abs(line - nose) < _AT_THE_LINE}:
                self._waited[line] = self._waited.get(line, 0.0) + STEP

    def _at_light(self, frame: Frame, nose: float, gap: float) -> Iterator[Limit]:
        stop = next((stop for stop in self._stops if stop.kind == "light" and stop.s > self.progress), None)
        was_stopping, self._stopping_for = stop is self._stopping_for, None
        if stop is None or (state := frame.lights[stop.signal.index]) not in {LightState.RED, LightState.YELLOW}:
            return
        to_line = stop.s - nose
        can_stop = frame.ego.speed**2 < 2 * _BRAKING_FOR_YELLOW * to_line
        if was_stopping or can_stop or (state == LightState.RED and to_line > 0):
            self._stopping_for = stop
            # Rather than brake hard for the gap, it gives some of it up.
            room = max(to_line - gap, min(to_line - _SIDE_MARGIN, frame.ego.speed**2 / (2 * _BRAKING_FOR_YELLOW)))
            yield Limit(_LIGHT, ("a stop line", stop.s), room if frame.ego.speed > _MANOEUVRING else to_line - gap)

    def _at_actors(self, frame: Frame, gaps: Mapping[str, float]) -> Iterator[Limit]:
        ego, actors = frame.ego, frame.actors
        here, heading = complex(ego.x, ego.y), cmath.rect(1.0, ego.yaw)
        reach = _REACH + max(gaps.values()) + ego.speed**2 / (2 * _BRAKING)
        near = actors[np.hypot(actors["x"] - ego.x, actors["y"] - ego.y) < reach]
        for actor, kind, x, y, z, yaw, vx, vy, length, width, _ in near.tolist():
            local = (complex(x, y) - here) / heading
            s, offset = self.course.project(x, y, self.progress + local.real)
            place = self.course.pose_at(s)
            if s <= self.progress or abs(z - place.z) > SAME_LEVEL:
                continue
            cos, sin = abs(math.cos(yaw - place.yaw)), abs(math.sin(yaw - place.yaw))
            along = (length * cos + width * sin + ego.body.length) / 2
            across = (length * sin + width * cos + ego.body.width) / 2
            velocity = complex(vx, vy) * cmath.rect(1.0, -place.yaw)
            gap, aside = s - self.progress - along, offset - self._offset
            clearance = abs(aside) - across
            if abs(velocity) < _MOVING and ego.speed < _MANOEUVRING:
                clearance = max(clearance, abs(local.imag - _swerve(ego, local.real)) - across)
            subject = ("a pedestrian" if kind == ActorKind.PEDESTRIAN else "an obstacle", actor)
            if clearance < max(gaps.get("lat_buffer_dist", 0.0), _SIDE_MARGIN):
                yield from _in_the_way(gaps, subject, gap, clearance, velocity.real, kind == ActorKind.VEHICLE)
            closing = -velocity.imag * math.copysign(1.0, aside)
            if "yield_dist" in gaps and gap > 0 and closing > _MOVING:
                enters, leaves = max(clearance, 0.0) / closing, (abs(aside) + across) / closing
                gap += velocity.real * enters
                pace = max(ego.speed, _PULLING_AWAY)
                meets = (gap + 2 * along) / pace > enters - _TIME_GAP and gap / pace < leaves + _TIME_GAP
                if meets and gap > 0 and enters < _FORESIGHT:
                    speed = max(velocity.real, 0.0)
                    yield Limit("yield_dist", subject, gap - gaps["yield_dist"], speed, is_certain=False)


def _swerve(ego: Ego, ahead: float) -> float:
    """How far to its left the ego will be after that distance, with its steering as it is."""
    curvature = math.tan(-ego.control.steer * ego.body.max_steer) / ego.body.wheelbase
    return curvature * min(ahead, 2 * ego.body.length) * ahead / 2


def _in_the_way(
    gaps: Mapping[str, float], subject: tuple[str, float], gap: float, clearance: float, speed: float, is_vehicle: bool
) -> Iterator[Limit]:
    drives_ahead, speed = is_vehicle and speed > _MOVING, max(speed, 0.0)
    if clearance >= _SIDE_MARGIN:
        is_too_near = clearance < gaps["lat_buffer_dist"] - _SIDE_MARGIN
        yield Limit("lat_buffer_dist", subject, gap - _LEAST_GAP, speed, is_too_near)
        return
    applies = {
        "follow_dist": is_vehicle,
        "dynamic_obstacle_stop_dist": not drives_ahead,
        "long_buffer_dist": True,
    }
    for name in (name for name in applies if applies[name] and name in gaps):
        yield Limit(name, subject, gap - gaps[name], speed, drives_ahead or name != "follow_dist")
    if "lat_buffer_dist" in gaps:
        yield Limit("lat_buffer_dist", subject, gap - _LEAST_GAP, speed, is_certain=False)
