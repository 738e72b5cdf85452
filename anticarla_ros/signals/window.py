"""Consecutive frames as arrays. Each quantity is worked out when a signal first asks for it."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ACTOR, EGO_ID, Actors, Frame, LightState, Scene
from anticarla_ros.model.story import EGO as EGO  # noqa: PLC0414
from anticarla_ros.roads import Course, RoadMap, load_map
from anticarla_ros.signals.boxes import Boxes, Floats
from anticarla_ros.signals.projection import OnLanes, Polyline, on_lanes
from anticarla_ros.signals.situation import Situation, SituationBuilder, weather_situation

T = TypeVar("T")
Steps = NDArray[np.intp]

HISTORY = 2
"""The earlier frames that a window needs for a jerk."""


class Setting:
    """What stays from frame to frame: the scene, and where along its route each actor was last."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.ids = {**scene.actor_ids, EGO: EGO_ID}
        self._last = {EGO: scene.ego.start_offset}

    @cached_property
    def road_map(self) -> RoadMap:
        return load_map(self.scene.town)

    @cached_property
    def course(self) -> Course:
        return Course(self.scene.route)

    @cached_property
    def route(self) -> Polyline:
        return Polyline(self.course.xy, self.course.s)

    @cached_property
    def situations(self) -> SituationBuilder:
        return SituationBuilder(self.road_map, self.scene.route)

    def project(self, name: str, point: complex) -> tuple[float, float]:
        """Follows the actor from its last place, so that it never jumps across a loop of the route."""
        course = self.course
        if name not in self._last:
            self._last[name] = course.s[np.hypot(course.xy[:, 0] - point.real, course.xy[:, 1] - point.imag).argmin()]
        self._last[name], offset = course.project(point.real, point.imag, self._last[name])
        return self._last[name], offset


class Sightings(NamedTuple):
    """Boxes, and the index in the window of the frame that each is in."""

    steps: Steps
    boxes: Boxes

    def take(self, rows: NDArray[Any]) -> "Sightings":
        return Sightings(self.steps[rows], self.boxes.take(rows))


def once(measure: Callable[..., T]) -> Callable[..., T]:
    """Keeps the result in the window, which is the first argument."""

    @wraps(measure)
    def remembered(window: "Window", *arguments: Any) -> T:
        key = (measure, *arguments)
        if key not in window.known:
            window.known[key] = measure(window, *arguments)
        return window.known[key]

    return remembered


class Window:
    """`before` holds up to `HISTORY` earlier frames."""

    def __init__(self, setting: Setting, frames: Sequence[Frame], before: Sequence[Frame] = ()) -> None:
        self.setting = setting
        self.frames = frames
        self.known: dict[Any, Any] = {}
        self._before = before

    def __len__(self) -> int:
        return len(self.frames)

    @cached_property
    def extended(self) -> "Window":
        return Window(self.setting, (*self._before, *self.frames))

    @cached_property
    def actors(self) -> tuple[Steps, Actors]:
        """Every actor of every frame but the ego."""
        # np.concatenate compares the fields of each array, which takes far longer.
        rows = np.frombuffer(b"".join(frame.actors.tobytes() for frame in self.frames), ACTOR)
        return np.repeat(np.arange(len(self)), [len(frame.actors) for frame in self.frames]), rows

    def spread(self, steps: Steps, values: Floats, absent: float = math.nan) -> Floats:
        """A value for each frame: the least of those that it has, or else `absent`."""
        least = np.full(len(self), math.nan)
        if len(steps):
            firsts = np.flatnonzero(np.diff(steps, prepend=-1))
            least[steps[firsts]] = np.minimum.reduceat(values, firsts)
        return np.where(np.isnan(least), absent, least)

    @once
    def named(self, name: str) -> Sightings:
        """The ego or a named actor, in the frames in which it is there."""
        if name != EGO:
            steps, rows = self.actors
            mine = np.flatnonzero(rows["id"] == self.setting.ids.get(name, -1))
            return Sightings(steps[mine], Boxes.of(rows[mine]))
        egos = (frame.ego for frame in self.frames)
        x, y, z, yaw, speed, sideways = np.array([(e.x, e.y, e.z, e.yaw, e.speed, e.lateral_speed) for e in egos]).T
        direction, body = np.exp(1j * yaw), self.frames[0].ego.body
        sizes = np.full(len(self), body.length / 2), np.full(len(self), body.width / 2)
        boxes = Boxes(x + 1j * y, direction, (speed + 1j * sideways) * direction, *sizes, z)
        return Sightings(np.arange(len(self)), boxes)

    @once
    def on_route(self, name: str) -> tuple[Floats, Floats]:
        """For each of `named(name)`: the distance along the route, and the offset to its left."""
        points = self.named(name).boxes.centre.tolist()
        s, offset = np.array([self.setting.project(name, point) for point in points]).reshape(-1, 2).T
        return s, offset

    @once
    def lanes(self, name: str) -> OnLanes:
        """For each of `named(name)`."""
        return on_lanes(self.setting.road_map, self.named(name).boxes)

    @cached_property
    def situations(self) -> list[Situation]:
        """For each frame: the variables that driving rules read."""
        builder, situations = self.setting.situations, []
        for frame, progress in zip(self.frames, self.on_route(EGO)[0].tolist(), strict=True):
            signal = builder.next_light(progress)
            light = LightState(int(frame.lights[signal.index])) if signal else LightState.UNKNOWN
            weather = weather_situation(frame.weather or self.setting.scene.weather)
            situations.append(builder.build(progress, frame.ego, frame.actors, light, weather))
        return situations
