"""Whose fault a collision is."""

import math

import numpy as np
from shapely import Point, Polygon
from shapely.ops import nearest_points

from anticarla_ros.model import Manoeuvre
from anticarla_ros.scoring.causes import cause_to_slow, stop_sign_ahead
from anticarla_ros.scoring.situation import Actor, Situation, angle_between

_MEMORY = 2.0  # s for which leaving the lane or braking hard bears on a collision
_SIGNAL_MEMORY = 5.0  # s for which running a light or a sign does
_IN_LANE = 1.0  # m from the centre of the lane or the route
_FRONTAL = math.radians(45)
_ONCOMING = math.radians(135)
_SAME_WAY = math.radians(45)
_APPROACH = 10.0  # m before a junction in which its stop line lies
_SIGN_RANGE = 30.0  # m from its stop line to a vehicle in the junction
_SKIN = 0.1  # m taken off each box, so that boxes which touch still have a direction between them
_CORNERS = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])


class Blame:
    """Remembers the ego's conduct, which decides a collision together with how the two bodies met."""

    def __init__(self) -> None:
        self._left_lane = -math.inf
        self._braked_without_cause = -math.inf

    def watch(self, now: Situation) -> None:
        if not _keeps_lane(now):
            self._left_lane = now.time
        brakes_hard = -now.ego.acceleration > now.context.settings["hard_braking"] and now.ego.speed > 0
        if brakes_hard and not cause_to_slow(now) and stop_sign_ahead(now) is None:
            self._braked_without_cause = now.time

    def judge(self, before: Situation, other: Actor | None) -> tuple[bool, str]:
        """Whether the ego is at fault, and why, from the last frame before the contact. Scenery is None."""
        if before.is_standing:
            return False, "the ego was stationary"
        if other is None or not _is_struck(before, other):
            return True, "the ego drove into it"
        if before.time - self._left_lane < _MEMORY:
            return True, "the ego was not keeping its lane"
        if before.time - self._braked_without_cause < _MEMORY:
            return True, "the ego braked hard without cause"
        if not _has_right_of_way(before, other):
            return True, "the ego did not have the right of way"
        return False, "the ego was struck while keeping its lane"


def _keeps_lane(now: Situation) -> bool:
    if abs(now.offset) < _IN_LANE and not now.context.changes_lane(now.s, now.s):
        return True
    return abs(now.position.offset) < _IN_LANE and not now.is_against_traffic


def _is_struck(now: Situation, other: Actor) -> bool:
    """Whether the other met the ego's side or its trailing end, and did more than the ego to close the gap."""
    ego = now.ego
    on_ego, on_other = nearest_points(
        _outline(ego.x, ego.y, ego.yaw, ego.body.length, ego.body.width),
        _outline(other.x, other.y, other.yaw, other.length, other.width),
    )
    towards = complex(on_other.x - on_ego.x, on_other.y - on_ego.y) or complex(other.x - ego.x, other.y - ego.y)
    bearing = math.atan2(towards.imag, towards.real)
    travel = ego.yaw + math.atan2(ego.lateral_speed, ego.speed)
    ego_closing = now.speed * math.cos(bearing - travel)
    other_closing = -other.vx * math.cos(bearing) - other.vy * math.sin(bearing)
    return angle_between(bearing, travel) > _FRONTAL and other_closing > max(ego_closing, 0.0)


def _outline(x: float, y: float, yaw: float, length: float, width: float) -> Polygon:
    local = _CORNERS.real * max(length / 2 - _SKIN, _SKIN) + 1j * _CORNERS.imag * max(width / 2 - _SKIN, _SKIN)
    corners = complex(x, y) + local * complex(math.cos(yaw), math.sin(yaw))
    return Polygon(np.column_stack([corners.real, corners.imag]))


def _has_right_of_way(now: Situation, other: Actor) -> bool:
    context = now.context
    if other.is_pedestrian:
        return not any(
            Polygon(outline[:, :2]).contains(Point(other.x, other.y)) for outline in context.road_map.crosswalks
        )
    if now.time - now.log.last_charged({"red_light", "stop_infraction"}) < _SIGNAL_MEMORY:
        return False
    junction = context.junction(now.s, now.front)
    hazard = now.log.hazard_of(other.id)
    is_following = angle_between(other.yaw, now.ego.yaw) < _SAME_WAY and now.ahead(other) < 0
    if junction is None or is_following or (hazard and hazard.kind == "red_light_runner"):
        return True
    entry, leaving = junction
    is_oncoming = angle_between(other.yaw, context.course.pose_at(entry).yaw) > _ONCOMING
    if is_oncoming and context.manoeuvre((entry + leaving) / 2) is Manoeuvre.LEFT:
        return False
    has_stop_sign = any(stop.kind == "stop_sign" and entry - _APPROACH < stop.s < leaving for stop in context.stops)
    return not has_stop_sign or _came_from_stop_sign(now, other)


def _came_from_stop_sign(now: Situation, other: Actor) -> bool:
    return any(
        math.hypot(line.x - other.x, line.y - other.y) < _SIGN_RANGE and angle_between(line.yaw, other.yaw) < _SAME_WAY
        for sign in now.context.road_map.stop_signs
        for line in sign.stop_lines
    )
