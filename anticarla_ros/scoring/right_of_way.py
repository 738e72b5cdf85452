"""Whether the ego had to give way to the actor that it collided with."""

import math

import numpy as np
from shapely import Point, Polygon

from anticarla_ros.model import RATE, LightState, Manoeuvre
from anticarla_ros.roads import Movement, RoadMap
from anticarla_ros.scoring.encounter import Encounter
from anticarla_ros.scoring.reference import REACTION_STEPS
from anticarla_ros.scoring.situation import LEVEL, angle_between
from anticarla_ros.signals.boxes import Complexes

_SIGNAL_MEMORY = 5.0  # s for which running a light or a sign bears on a collision
_TRACK_STEPS = 3 * RATE  # over which a vehicle's way through a junction is told
_PAST_JUNCTION = 10.0  # m in which a merge is still going on
_MAX_STRAY = 2.0  # m that a vehicle lies beside its way, on average
_SAME_WAY = math.radians(45)
_ONCOMING = math.radians(135)
_TURNED = math.radians(10)
_DUTIES = {
    "priority": "the map gives the other road priority",
    "sign": "it came from a stop or yield sign",
    "roundabout": "it was entering a roundabout",
    "oncoming": "it was turning across oncoming traffic",
    "major_road": "it came from the minor road",
}
"""Where the map has no rule, or all must stop, the reference driver decides."""


def duty_to_give_way(meeting: Encounter) -> str:
    """Why the ego had to give way, or nothing."""
    now, other = meeting.moments[meeting.before], meeting.actors[meeting.before]
    if other.is_pedestrian:
        return "the pedestrian was on a crossing" if _was_seen_at_crossing(meeting) else ""
    first = max(meeting.contact - _TRACK_STEPS, 0)
    if _turned_across(meeting, first):
        return "it turned across the path of a vehicle beside it"
    is_behind = meeting.on_path[0][first] < 0 and meeting.on_path[1][first] < 0
    if is_behind and angle_between(meeting.actors[first].yaw, meeting.moments[first].ego.yaw) < _SAME_WAY:
        return ""
    if now.time - now.log.last_charged({"red_light", "stop_infraction"}) < _SIGNAL_MEMORY:
        return "it had run a light or a sign"
    return _duty_at_junction(meeting, first)


def _duty_at_junction(meeting: Encounter, first: int) -> str:
    now, other, context = meeting.moments[meeting.before], meeting.actors[meeting.before], meeting.context
    ways = [way for way in context.movements if way.start < now.front and now.s < way.end + _PAST_JUNCTION]
    if not ways or _ran_red_light(meeting):
        return ""
    track = meeting.other.centre[first:]
    for way in ways:
        if duty := _duty_in(context.road_map, way.movement, track):
            return duty
    across = Manoeuvre.RIGHT if context.road_map.left_hand else Manoeuvre.LEFT
    is_oncoming = angle_between(other.yaw, context.course.pose_at(ways[-1].start).yaw) > _ONCOMING
    is_crossing = ways[-1].movement.turn is across and now.s < ways[-1].end and not ways[-1].movement.circulating
    return _DUTIES["oncoming"] if is_oncoming and is_crossing and other.speed > 1 else ""


def _was_seen_at_crossing(meeting: Encounter) -> bool:
    spot = Point(meeting.actors[meeting.before].x, meeting.actors[meeting.before].y)
    in_time = meeting.contact - 2 * REACTION_STEPS
    is_on_crossing = any(Polygon(outline[:, :2]).contains(spot) for outline in meeting.context.road_map.crosswalks)
    return is_on_crossing and in_time >= 0 and meeting.is_seen(in_time)


def _turned_across(meeting: Encounter, first: int) -> bool:
    """As when the ego turns off, and a cyclist in the lane beside it goes straight on."""
    ego, other = meeting.ego, meeting.other
    if not meeting.context.turns(meeting.moments[-1].s, meeting.moments[-1].front):
        return False
    aside = ((other.centre[first] - ego.centre[first]) / ego.direction[first]).imag
    apart, later = (float(np.angle(ego.direction[at] / other.direction[at])) for at in (first, -1))
    own_turn = float(np.angle(ego.direction[-1] / ego.direction[first]))
    is_beside = abs(aside) > meeting.body.width / 2 + other.half_width[first] and abs(apart) < _SAME_WAY
    return bool(is_beside and min(math.copysign(1, aside) * turn for turn in (later, own_turn)) > _TURNED)


def _ran_red_light(meeting: Encounter) -> bool:
    other = meeting.other
    for light in meeting.context.road_map.lights:
        for line in light.stop_lines:
            local = (other.centre - complex(line.x, line.y)) * np.exp(-1j * line.yaw)
            is_there = (abs(local.imag) < line.width / 2) & (abs(other.z - line.z) < LEVEL)
            crossings = np.flatnonzero((local.real[:-1] < 0) & (local.real[1:] >= 0) & is_there[1:])
            if any(meeting.moments[at].frame.lights[light.index] == LightState.RED for at in crossings):
                return True
    return False


def _duty_in(road_map: RoadMap, own: Movement, track: Complexes) -> str:
    """Finds the way through the junction that the other's track fits best."""
    ways = [road_map.movements[index] for index in road_map.junctions[own.junction].movements]
    stray, theirs = min(((_stray(road_map, way, track), way.index) for way in ways), default=(math.inf, None))
    duties = (_DUTIES.get(each.reason, "") for each in own.conflicts if each.other == theirs and each.gives_way)
    return next(duties, "") if stray < _MAX_STRAY else ""


def _stray(road_map: RoadMap, way: Movement, track: Complexes) -> float:
    lanes = [road_map.lanes[index] for index in (way.entry, *way.lanes, way.exit) if index is not None]
    points = np.vstack([lane.centre[:, :2] for lane in lanes]) @ (1, 1j)
    gaps = abs(track[:, None] - points)
    # The track may begin before the entry lane, where that is short.
    is_beside = gaps.argmin(axis=1) > 0
    return float(gaps.min(axis=1)[is_beside].mean()) if is_beside.any() else math.inf
