"""Whether a lane, or a way through a junction, is what a `RouteContent` asks for."""

import math
from collections.abc import Iterator

from anticarla_ros.model import Manoeuvre
from anticarla_ros.roads.content import RouteContent
from anticarla_ros.roads.generation import MIN_WIDTH
from anticarla_ros.roads.junctions import Movement
from anticarla_ros.roads.lanes import Lane
from anticarla_ros.roads.road_map import RoadMap
from anticarla_ros.roads.waypoints import turn_of

_MAX_MEDIAN = 1.5  # m between a lane and the oncoming one
_SIDEWAYS = (math.radians(30), math.radians(150))  # between the headings of two arms that are not opposite
_MAX_RING_LANES = 200


def is_intersection(road_map: RoadMap, lane: Lane) -> bool:
    junction = None if lane.junction is None else road_map.junctions.get(lane.junction)
    return junction is not None and junction.is_intersection


def suits(road_map: RoadMap, content: RouteContent, lane: Lane) -> bool:
    """The properties of the cross-section. Lanes in junctions have none."""
    if lane.junction is not None:
        return True
    to_kerb, to_middle = (sum(1 for _ in _beside(road_map, lane, side)) for side in ("kerbside", "offside"))
    if to_kerb + to_middle + 1 < (content.lanes or 1) or content.lane not in (None, to_kerb + 1):
        return False
    if content.oncoming in ("yes", "no") and _meets_oncoming(road_map, lane) != (content.oncoming == "yes"):
        return False
    outwards = _beside(road_map, lane, "beside_left" if lane.left_hand else "beside_right", any_width=True)
    return content.roadside != "pavement" or any(other.kind == "sidewalk" for other in outwards)


def _beside(road_map: RoadMap, lane: Lane, side: str, *, any_width: bool = False) -> Iterator[Lane]:
    seen = {lane.index}
    while (index := getattr(lane, side)) is not None and index not in seen:
        seen.add(index)
        lane = road_map.lanes[index]
        if any_width or lane.widths.min() >= MIN_WIDTH:
            yield lane


def _meets_oncoming(road_map: RoadMap, lane: Lane) -> bool:
    """By position, because some tools write each direction as a road of its own."""
    at = len(lane.centre) // 2
    (x, y, z), yaw = lane.centre[at].tolist(), lane.yaws.item(at)
    reach = (lane.widths.item(at) / 2 + _MAX_MEDIAN) * (-1 if lane.left_hand else 1)
    place = road_map.locate(x - reach * math.sin(yaw), y + reach * math.cos(yaw), z)
    return place.lane.kind == "driving" and abs(place.offset) < place.width / 2 and math.cos(place.yaw - yaw) < -0.9


def ways_into(road_map: RoadMap, content: RouteContent, movement: Movement) -> Iterator[list[int]]:
    """The lanes of each suitable way that begins with a movement. At a roundabout they go on to an exit."""
    junction = road_map.junctions[movement.junction]
    lanes = road_map.lanes
    if movement.entry is None or movement.circulating or not is_intersection(road_map, lanes[movement.lanes[0]]):
        return
    if content.junction not in (None, "any", *kinds_of(road_map, movement)):
        return
    if content.cross_traffic not in (None, "any", *_cross_traffic(road_map, movement)):
        return
    ways, arms = [list(movement.lanes)], junction.arms
    if junction.kind == "roundabout":
        ways = list(_ways_round(road_map, movement))
        arms = len({(lanes[way[-1]].road_id, lanes[way[-1]].lane_id > 0) for way in ways})
    for way in ways if content.arms in (None, arms) else ():
        turn = movement.turn
        if junction.kind == "roundabout":
            angle = math.remainder(lanes[way[-1]].yaws[0] - lanes[movement.entry].yaws[-1], math.tau)
            turn = turn_of(angle) if abs(angle) < _SIDEWAYS[1] else Manoeuvre.FOLLOW_LANE
        words = [None, "any", turn.name.lower()]
        if turn in (Manoeuvre.LEFT, Manoeuvre.RIGHT):
            words.append("kerbside" if (turn is Manoeuvre.LEFT) == lanes[way[0]].left_hand else "across")
        if content.turn in words:
            yield way


def kinds_of(road_map: RoadMap, movement: Movement) -> set[str]:
    """The words of `junction` that fit a movement."""
    kind = road_map.junctions[movement.junction].kind
    if kind == "lights":
        return {"lights"} if movement.control == "light" else set()
    if kind == "roundabout":
        return {"roundabout"}
    words = {"unsignalised", *([kind] if kind == "uncontrolled" else [])}
    ruled = {each.gives_way for each in movement.conflicts if each.reason in ("priority", "sign", "major_road")}
    if movement.control == "stop_sign":
        return {*words, "stop"}
    if movement.control == "yield_sign" or True in ruled:
        return {*words, "yield"}
    return {*words, "priority"} if ruled else words


def _cross_traffic(road_map: RoadMap, movement: Movement) -> set[str]:
    sides = set()
    for conflict in movement.conflicts:
        own, other = (road_map.lanes[each.lanes[0]].yaws[0] for each in (movement, road_map.movements[conflict.other]))
        angle = math.remainder(other - own, math.tau)
        if abs(angle) > _SIDEWAYS[0]:
            sides.add("opposite" if abs(angle) > _SIDEWAYS[1] else "right" if angle > 0 else "left")
    return sides | {"both"} if {"left", "right"} <= sides else sides


def _ways_round(road_map: RoadMap, movement: Movement) -> Iterator[list[int]]:
    """The shortest way to each lane that leaves the ring, and is outside a junction."""
    ways, seen = [[movement.lanes[0]]], {movement.lanes[0]}
    for way in ways:
        lane = road_map.lanes[way[-1]]
        if lane.junction is None and lane.index not in road_map.roundabout_lanes:
            yield way
        elif len(way) < _MAX_RING_LANES:
            ways += [[*way, index] for index in lane.successors if index not in seen]
            seen.update(lane.successors)
