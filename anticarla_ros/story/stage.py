"""What events and hazards see of the test, and what they can do to it."""

import cmath
import math
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from anticarla_ros.model import EGO_ID, HAZARD_IDS, ActorKind, Frame, LightState, Scene, Simulator
from anticarla_ros.model.story import EGO, Actor
from anticarla_ros.roads import Course, LanePosition, RouteMovement, RouteStop, load_map, movements_on, stops_on
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.paths import extended
from anticarla_ros.story.roadway import keep_to_road

_BEFORE_THE_ROUTE = 100.0  # m
_BEYOND_THE_ROUTE = 300.0  # m
_SWEPT_MARGIN = 1.45  # m beside an actor's body; less than the way to the middle of a car in the next lane
_SWEEP_SPACING = 2.0  # m
_SWEEP_STEPS = 4
_CLEAR_AROUND = 5.0  # m before and behind a vehicle
_CLEAR_AHEAD = 1.2  # s
_CLEAR_RADIUS = 4.0  # m around an actor that crosses
_LEVEL = 3.0  # m
_PAST_JUNCTION = 5.0  # m


class Unfit(Exception):
    """An actor, event or hazard does not fit this route. The message says why."""


@dataclass(frozen=True)
class Firing:
    """A hazard or an event has started. `detail` says where and how."""

    detail: str = ""


Task: TypeAlias = Iterator[None]
"""Yields once for each frame."""
Script: TypeAlias = Iterator[Firing | None]
"""Yields once for each frame, or raises `Unfit`."""
Activity: TypeAlias = Generator[None, None, None]
"""What an action goes on doing. It yields once for each frame, and is closed if the action is stopped."""


class Running(NamedTuple):
    """An action that is under way. `key` names what it controls, such as an actor's speed."""

    key: object
    activity: Activity


class Stage:
    """The test as of its latest frame. Along the route, the ego's middle is at `s` and its bumper at `front`."""

    def __init__(self, scene: Scene, simulator: Simulator, frame: Frame) -> None:
        self.scene = scene
        self.simulator = simulator
        self.road_map = load_map(scene.town)
        self.course = Course(scene.route)
        self.weather = scene.weather
        self.movers: dict[int, Mover] = {}
        """The actors that are there, but for the ego."""
        story, self._ids = scene.story, scene.actor_ids
        self._cast = {actor.name: self._absent(actor, self._ids[actor.name]) for actor in story.actors}
        self.ego = self._absent(story.ego.actor, EGO_ID) if story.ego else None
        """If the story gives it a role."""
        self.stack_drives = not (story.ego and story.ego.waits_for_hand_over)
        self.ego_is_scripted = True
        """False while the ego is where its stack has driven it, so that actions cannot move it."""
        self.variables = dict(story.variables)
        self._activities: dict[object, Activity] = {}
        self.ended = False
        self.s = scene.ego.start_offset
        self._fresh: set[int] = set()
        self.show(frame)

    def show(self, frame: Frame) -> None:
        self.frame = frame
        self.s, self.offset = self.course.project(frame.ego.x, frame.ego.y, self.s)
        self.front = self.s + frame.ego.body.length / 2

    def _absent(self, actor: Actor, number: int) -> Mover:
        mover = Mover(number, actor.model, self.course, 0.0, speed=actor.speed)
        mover.centre, mover.keeps_heading = complex(*actor.centre), actor.keeps_heading
        return mover

    def mover_of(self, name: str) -> Mover:
        """Also of an actor that is absent."""
        if name == EGO and self.ego and name not in self._ids:
            return self.ego
        return self.movers.get(self._ids[name]) or self._cast[name]

    def is_there(self, mover: Mover) -> bool:
        return mover is self.ego or mover.actor in self.movers

    def find(self, name: str) -> Mover:
        """An actor that an action refers to."""
        if not self.is_there(mover := self.mover_of(name)):
            raise Unfit(f"it refers to {name}, which is not in the scene at that time")
        return mover

    def track_ego(self) -> None:
        """Puts the ego's mover where the stack has driven the ego."""
        if (mover := self.ego) is None or (role := self.scene.story.ego) is None:
            return
        if self.ego_is_scripted:
            self.ego_is_scripted = False
            self.release(mover)
            mover.path, mover.s, mover.roadway = self.course, self.s, None
            mover.heading = math.pi if role.reverses else 0.0
        ego = self.frame.ego
        point = complex(ego.x, ego.y) - mover.centre * cmath.rect(1.0, ego.yaw)
        mover.s, mover.offset = self.course.project(point.real, point.imag, mover.s)
        mover.yaw = ego.yaw
        mover.change_speed(ego.speed)

    def begin(self, key: object, activity: Activity) -> Running:
        """Stops what had that key, and runs the activity's first step."""
        self.stop(key)
        if next(activity, self) is not self:
            self._activities[key] = activity
        return Running(key, activity)

    def is_running(self, running: Running) -> bool:
        return self._activities.get(running.key) is running.activity

    def stop(self, key: object) -> None:
        if activity := self._activities.pop(key, None):
            activity.close()

    def release(self, mover: Mover) -> None:
        """Stops all actions on an actor."""
        for axis in ("along", "across"):
            self.stop((mover.actor, axis))

    def act(self) -> None:
        """Runs each activity for the latest frame."""
        for key, activity in list(self._activities.items()):
            if self._activities.get(key) is activity and next(activity, self) is self:
                del self._activities[key]

    @cached_property
    def road(self) -> tuple[Course, float]:
        """The route, with the road before and beyond it; and where along that the route begins."""
        return extended(self.road_map, self.scene.route, _BEFORE_THE_ROUTE, _BEYOND_THE_ROUTE)

    @cached_property
    def junctions(self) -> tuple[RouteMovement, ...]:
        return movements_on(self.road_map, self.scene.route)

    @cached_property
    def lights(self) -> list[RouteStop]:
        return [stop for stop in stops_on(self.road_map, self.scene.route) if stop.kind == "light"]

    @property
    def lawful_speed(self) -> float:
        return min(self.scene.target_speed, self.lane_at(self.s).lane.speed_limit)

    def lane_at(self, s: float, offset: float = 0.0) -> LanePosition:
        pose = self.course.pose_at(s, offset)
        return self.road_map.locate(pose.x, pose.y, pose.z, pose.yaw)

    def add(self, mover: Mover) -> Mover:
        """From now on it moves in each step. Background vehicles in its way are removed."""
        if not self.is_there(mover):
            self._fresh.add(mover.actor)
        if mover is not self.ego:
            self.movers[mover.actor] = mover
        return mover

    def remove(self, actor: int) -> None:
        if mover := self.movers.pop(actor, None):
            self.release(mover)
            if actor not in self._fresh:
                self.simulator.remove(actor)

    def move(self) -> None:
        """Puts every actor where it is in the next frame."""
        if self.ego:
            self.ego.move()
            keep_to_road(self.road_map, self.ego)
        for actor, mover in self.movers.items():
            was_moving = bool(mover.speed) or mover.is_shifting
            mover.move()
            keep_to_road(self.road_map, mover)
            self.simulator.place(actor, mover.model.actor_class.kind, mover.pose, mover.ground_speed, mover.model)
            if actor in self._fresh or (was_moving and self.frame.step % _SWEEP_STEPS == 0):
                self._clear_way(mover)
        self._fresh.clear()

    def hold_lights(self, stop: RouteStop, state: LightState) -> None:
        """Holds a light until the ego has left its junction. While it is green or yellow, crossing lights are red."""
        own = stop.signal
        lights = [
            light for light in self.road_map.lights if own.junction is not None and light.junction == own.junction
        ]
        others = state if state is LightState.OFF else None if state is LightState.RED else LightState.RED
        states = {light.index: state if light.group == own.group else others for light in (*lights, own)}
        ends = (each.end for each in self.junctions if each.movement.junction == own.junction and each.end > stop.s)
        self.begin(("lights", own.junction, stop.s), self._holding(states, next(ends, stop.s) + _PAST_JUNCTION))

    def _holding(self, states: Mapping[int, LightState | None], until: float) -> Activity:
        for light, state in states.items():
            self.simulator.hold_light(light, state)
        while self.front < until:
            yield
        for light in states:
            self.simulator.hold_light(light, None)

    def clear(self, path: Course, start: float, end: float, offset: float = 0.0, half_width: float = 2.4) -> None:
        """Removes the background vehicles whose middle is on a stretch of a path."""
        actors = self.frame.actors
        is_traffic = (actors["id"] >= HAZARD_IDS.stop) & (actors["kind"] == ActorKind.VEHICLE)
        if end < start or not is_traffic.any():
            return
        traffic = actors[is_traffic]
        poses = [path.pose_at(s, offset) for s in np.arange(start, end + _SWEEP_SPACING / 2, _SWEEP_SPACING).tolist()]
        x, y, z = np.array([(pose.x, pose.y, pose.z) for pose in poses]).T[:, :, None]
        # A long vehicle reaches further from its middle than a car does.
        beyond = np.maximum(traffic["length"] / 2 - half_width, 0.0)
        local = ((x - traffic["x"]) + 1j * (y - traffic["y"])) * np.exp(-1j * traffic["yaw"])
        apart = np.hypot(np.maximum(abs(local.real) - beyond, 0.0), local.imag)
        is_near = (apart < half_width) & (abs(traffic["z"] - z) < _LEVEL)
        for actor in traffic["id"][is_near.any(axis=0)].tolist():
            self.simulator.remove(actor)

    def _clear_way(self, mover: Mover) -> None:
        model, along = mover.model, mover.speed * math.cos(mover.heading)
        if abs(math.sin(mover.heading)) > math.sqrt(0.5):
            if mover.speed or model.actor_class.kind is not ActorKind.PEDESTRIAN:
                self.clear(mover.path, mover.s, mover.s, mover.offset, _CLEAR_RADIUS + model.length / 2)
            return
        reach, ahead = model.length / 2 + _CLEAR_AROUND, along * _CLEAR_AHEAD
        start, end = mover.s - reach + min(ahead, 0.0), mover.s + reach + max(ahead, 0.0)
        self.clear(mover.path, start, end, mover.offset, model.width / 2 + _SWEPT_MARGIN)
