"""One frame as the criteria see it. Whatever is costly is worked out only when somebody asks."""

import math
from functools import cached_property
from typing import NamedTuple

from anticarla_ros.model import ActorKind, Frame, visibility
from anticarla_ros.roads import LanePosition
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.infraction_log import InfractionLog

GRAVITY = 9.81  # m/s2
STANDSTILL = 0.1  # m/s, as in the Leaderboard
LEVEL = 3.0  # m; whatever is further above or below is on another road
STEEPEST_SLOPE = 0.05
_ON_ROUTE = 1.5  # m
_SIGHT = 60.0  # m
_PASSING_DISTANCE = 35.0  # m
_PASSING_TIME = 3.5  # s
_PASSING_BERTH = 1.5  # m
_CYCLING_SPEED = 7.0  # m/s
_NARROW = 1.2  # m
_DRY_GRIP = 1.17
_ANTI_LOCK_EFFICIENCY = 0.9
_LEAST_BRAKING = 0.5  # m/s2
_AGAINST_TRAFFIC = math.radians(120)


class Actor(NamedTuple):
    """A row of `ACTOR`."""

    id: int
    kind: int
    x: float
    y: float
    z: float
    yaw: float
    vx: float
    vy: float
    length: float
    width: float
    height: float

    @property
    def speed(self) -> float:
        return math.hypot(self.vx, self.vy)

    @property
    def is_pedestrian(self) -> bool:
        return self.kind == ActorKind.PEDESTRIAN


def angle_between(yaw: float, other: float) -> float:
    return abs(math.remainder(yaw - other, math.tau))


class Situation:
    """The ego's centre is `s` along the route and `offset` to its left, and has been as far as `progress`."""

    def __init__(self, context: ScoringContext, log: InfractionLog, frame: Frame, progress: float, near: float) -> None:
        self.context = self.terms = context  # `terms` is the released name.
        self.log = log
        self.frame = frame
        self.time = frame.time
        self.ego = ego = frame.ego
        self.speed = math.hypot(ego.speed, ego.lateral_speed)
        self.cos, self.sin = math.cos(ego.yaw), math.sin(ego.yaw)
        self.s, self.offset = context.course.project(ego.x, ego.y, near)
        self.progress = max(progress, min(self.s, context.course.length))
        self.gained = self.progress - progress
        self.front = self.s + ego.body.length / 2

    @property
    def is_standing(self) -> bool:
        return self.speed < STANDSTILL

    @property
    def completion(self) -> float:
        """From 0 to 100, of the route that lay ahead of the ego's start."""
        if self.log.ending == "completed":
            return 100.0
        return 100 * (self.progress - self.context.start) / self.context.distance

    @property
    def speed_limit(self) -> float:
        """Of the lane that the ego is in."""
        return self.context.speed_limit(self.s) if abs(self.offset) < _ON_ROUTE else self.position.lane.speed_limit

    @property
    def grip(self) -> float:
        return _DRY_GRIP if self.frame.grip is None else self.frame.grip

    @property
    def full_braking(self) -> float:
        """The deceleration that healthy anti-lock brakes give on this grip and slope."""
        return max(GRAVITY * (_ANTI_LOCK_EFFICIENCY * self.grip - math.sin(self.ego.pitch)), _LEAST_BRAKING)

    @property
    def visibility(self) -> float:
        scene = self.context.scene
        return math.inf if scene.clear_sensors else visibility(self.frame.weather or scene.weather)

    @cached_property
    def position(self) -> LanePosition:
        return self.context.road_map.locate(self.ego.x, self.ego.y, self.ego.z, self.ego.yaw)

    @property
    def is_against_traffic(self) -> bool:
        lane = self.position.lane
        has_direction = lane.kind == "driving" and lane.junction is None
        return has_direction and angle_between(self.ego.yaw, self.position.yaw) > _AGAINST_TRAFFIC

    @cached_property
    def neighbours(self) -> list[Actor]:
        """The actors in sight on the ego's level: not those on a bridge above it, or on a road beneath."""
        return self.within(_SIGHT)

    def within(self, reach: float) -> list[Actor]:
        """The actors on the ego's level that are at most that far away."""
        ego, actors = self.ego, self.frame.actors
        east, north = actors["x"] - ego.x, actors["y"] - ego.y
        squared = east * east + north * north
        expected_z = ego.z - math.tan(ego.pitch) * (east * self.cos + north * self.sin)
        is_level = abs(actors["z"] - expected_z) < ego.body.height + STEEPEST_SLOPE * squared**0.5
        return list(map(Actor._make, actors.compress(is_level & (squared < reach**2)).tolist()))

    def ahead(self, actor: Actor) -> float:
        """How far the actor is in front of the ego's centre."""
        return (actor.x - self.ego.x) * self.cos + (actor.y - self.ego.y) * self.sin

    def aside(self, actor: Actor) -> float:
        """How far the actor is to the left of the ego's centre."""
        return (actor.y - self.ego.y) * self.cos - (actor.x - self.ego.x) * self.sin

    def distance(self, actor: Actor) -> float:
        return math.hypot(actor.x - self.ego.x, actor.y - self.ego.y)

    def actor(self, actor_id: int) -> Actor | None:
        rows = self.frame.actors.compress(self.frame.actors["id"] == actor_id).tolist()
        return Actor._make(rows[0]) if rows else None

    def is_passing_stopped_vehicle(self) -> bool:
        """Whether a scripted actor stands in the route's lane nearby. The ego may cross a solid line for it."""
        return any(
            actor.speed < STANDSTILL and self.log.name_of(actor.id) and self._narrows_lane(actor)
            for actor in self.neighbours
        )

    def may_use_oncoming_lane(self) -> bool:
        """To pass a stopped vehicle, or a cyclist or pedestrian who is in the route's lane."""
        return self.is_passing_stopped_vehicle() or any(
            actor.speed < _CYCLING_SPEED and actor.width < _NARROW and self._narrows_lane(actor)
            for actor in self.neighbours
        )

    def _narrows_lane(self, actor: Actor) -> bool:
        s, offset = self.context.course.project(actor.x, actor.y, self.s + self.ahead(actor))
        is_in_lane = abs(offset) < (self.ego.body.width + actor.width) / 2 + _PASSING_BERTH
        return is_in_lane and abs(s - self.s) - actor.length / 2 < max(_PASSING_DISTANCE, _PASSING_TIME * self.speed)
