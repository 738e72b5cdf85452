"""What a hazard's script sees of the test, and what it may do to it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from anticarla_ros.hazards.stopping import room_needed
from anticarla_ros.model import HAZARD_IDS, ActorKind, Frame, Hazard, Pose, Scene, Simulator
from anticarla_ros.roads import Course, LanePosition, load_map

SIDES = {"left": 1.0, "right": -1.0}
_BRISK_ACCELERATION = 3.0  # m/s2
_STANDSTILL = 0.1  # m/s
_LEAST_GAP = 0.5  # m between the ego's start and a hazard
_LARGEST_SHIFT = 30  # m
_SWEPT_HALF_WIDTH = 2.4  # m; less than the distance to a car in the next lane
_SWEEP_SPACING = 2.0  # m
_LEVEL = 3.0  # m
_PREPARATION = 40.0  # m before a trigger
_PREPARATION_STEPS = 10
_CLEAR_BEYOND = 10.0  # m


class Unfit(Exception):
    """A hazard cannot be placed on this route. The message says why."""


@dataclass(frozen=True)
class Firing:
    """A hazard has been set off. `detail` says where and how."""

    avoidable: bool
    detail: str


Script: TypeAlias = Iterator[Firing | None]
"""Yields once for each frame, or raises `Unfit` before its first yield. Its actor is removed when it ends."""


class Stage:
    """The test as of its latest frame. An `s` is a distance along the route, and the ego's bumper is at `front`."""

    def __init__(self, scene: Scene, simulator: Simulator, frame: Frame) -> None:
        self.scene = scene
        self.simulator = simulator
        self.road_map = load_map(scene.town)
        self.course = Course(scene.route)
        self._s = scene.ego.start_offset
        self._set_off = (self._s, scene.ego.initial_speed)
        self.show(frame)

    def show(self, frame: Frame) -> None:
        self.frame = frame
        self._s, _ = self.course.project(frame.ego.x, frame.ego.y, self._s)
        self.front = self._s + frame.ego.body.length / 2
        if abs(frame.ego.speed) < _STANDSTILL:
            self._set_off = (self._s, 0.0)

    @property
    def lawful_speed(self) -> float:
        return min(self.scene.target_speed, self.lane_at(self._s).lane.speed_limit)

    def has_room(self, gap: float, obstacle_speed: float = 0.0) -> bool:
        """Whether a lawful car in the ego's place, which set off where the ego last stood, could avoid an obstacle."""
        start, initial_speed = self._set_off
        reachable = math.sqrt(initial_speed**2 + 2 * _BRISK_ACCELERATION * max(self._s - start, 0.0))
        return gap >= room_needed(min(self.lawful_speed, reachable), self.simulator.grip, obstacle_speed)

    def lane_at(self, s: float, offset: float = 0.0) -> LanePosition:
        pose = self.course.pose_at(s, offset)
        return self.road_map.locate(pose.x, pose.y, pose.z, pose.yaw)

    def require_on_route(self, hazard: Hazard) -> None:
        if round(hazard.at) > round(self.course.length):
            raise Unfit(f"at {hazard.at:.0f} m it lies past the end of the route, at {self.course.length:.0f} m")
        if hazard.at < self.front + _LEAST_GAP:
            raise Unfit(f"at {hazard.at:.0f} m it is not ahead of the ego, whose front starts at {self.front:.0f} m")

    def places_near(self, at: float) -> list[float]:
        """Places ahead of the ego to try for a hazard, nearest to `at` first."""
        places = (at + shift for shift in sorted(range(-_LARGEST_SHIFT, _LARGEST_SHIFT + 1, 2), key=abs))
        return [s for s in places if self.front + _LEAST_GAP <= s <= self.course.length]

    def wait_for_ego(self, trigger: float, at: float) -> Script:
        while self.front < trigger:
            self.prepare(trigger, at)
            yield None

    def prepare(self, trigger: float, at: float) -> None:
        """As the ego nears `trigger`, takes away the cars before it that would shield it from a hazard `at` a place."""
        if self.front > trigger - _PREPARATION and self.frame.step % _PREPARATION_STEPS == 0:
            self.clear(self.course, self.front, at + _CLEAR_BEYOND)

    def clear(self, path: Course, start: float, end: float, offset: float = 0.0) -> None:
        """Removes the background vehicles on a stretch of a path."""
        stations = np.arange(start, end, _SWEEP_SPACING).tolist()
        self.clear_around([path.pose_at(s, offset) for s in stations], _SWEPT_HALF_WIDTH)

    def clear_around(self, poses: list[Pose], radius: float) -> None:
        actors = self.frame.actors
        traffic = actors[(actors["id"] >= HAZARD_IDS.stop) & (actors["kind"] == ActorKind.VEHICLE)]
        if not poses or not len(traffic):
            return
        x, y, z = np.array([(pose.x, pose.y, pose.z) for pose in poses]).T[:, :, None]
        is_near = (np.hypot(traffic["x"] - x, traffic["y"] - y) < radius) & (abs(traffic["z"] - z) < _LEVEL)
        for actor in traffic["id"][is_near.any(axis=0)].tolist():
            self.simulator.remove(actor)


def require_speed(hazard: Hazard) -> None:
    if hazard.speed <= 0:
        raise Unfit(f"a {hazard.kind} needs a speed above 0")
