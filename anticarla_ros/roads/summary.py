"""What was read from a map and what was left out, in words."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator

from anticarla_ros.roads.content_checks import kinds_of
from anticarla_ros.roads.generation import ROUTE_LENGTHS, network_of, unsuitability
from anticarla_ros.roads.lanes import NO_LIMIT
from anticarla_ros.roads.omissions import Omission, by_problem
from anticarla_ros.roads.road_map import RoadMap

_SHOWN = 3  # of each kind in full


def what_was_read(road_map: RoadMap) -> Iterator[str]:
    lanes, survey = road_map.lanes, road_map.survey
    driving = [lane for lane in lanes if lane.kind == "driving"]
    side = "left" if road_map.left_hand else "right"
    yield f"roads: {len(road_map.roads)}, with {side}-hand traffic"
    yield f"driving lanes: {len(driving)}, {sum(lane.length for lane in driving) / 1000:.1f} km in all"
    ends = sum(not lane.successors for lane in driving)
    yield f"links: {sum(len(lane.successors) for lane in driving)}; dead ends: {ends}"
    yield f"other lanes: {_counts(Counter(lane.kind for lane in lanes if lane.kind != 'driving'))}"
    yield f"junctions: {_counts(Counter(each.kind.replace('_', ' ') for each in road_map.junctions.values()))}"
    yield f"lights: {len(road_map.lights)}; groups that are green together: {len({e.group for e in road_map.lights})}"
    signs = {"stop": road_map.stop_signs, "yield": road_map.yield_signs}
    others = {"priority": survey.priority_signs, "speed": survey.speed_signs}
    yield f"signs: {_counts(Counter({kind: len(each) for kind, each in (signs | others).items()}))}"
    yield f"priority records: {len(survey.priorities)}; crosswalks: {len(road_map.crosswalks)}"
    stated = [lane for lane in driving if lane.limit_stated]
    limits = sorted({limit for lane in stated for _, limit in lane.limits or [(0.0, lane.speed_limit)]})
    words = ", ".join(dict.fromkeys("no limit" if each == NO_LIMIT else f"{each * 3.6:.0f} km/h" for each in limits))
    yield f"speed limits: {words or 'none'}; lanes without one: {len(driving) - len(stated)}"
    if any(road_map.origin):
        x, y = road_map.origin
        yield f"origin: at x={x:.0f}, y={y:.0f} of the file; add that to the positions that anticarla gives"
    longest = min(network_of(road_map).longest(), ROUTE_LENGTHS[1])
    yield (
        f"generated routes: up to {math.floor(longest)} m" if longest >= ROUTE_LENGTHS[0] else "generated routes: none"
    )
    kinds = sorted({kind for movement in road_map.movements for kind in kinds_of(road_map, movement)})
    yield f"values for track.junction: {', '.join(kinds) or 'none'}"


def what_was_left_out(road_map: RoadMap, file: str) -> Iterator[str]:
    """The first few of each kind in full, and the lines of the others."""
    for of_kind in by_problem((*road_map.omissions, *_avoided(road_map))):
        level = "note" if of_kind[0].minor else "warning"
        yield from (f"{file}:{each.line}: {level}: {each}" for each in of_kind[:_SHOWN])
        if rest := of_kind[_SHOWN:]:
            lines = ", ".join(dict.fromkeys(str(each.line) for each in rest))
            yield textwrap.fill(
                f"and {len(rest)} more, on lines {lines}", 120, initial_indent="  ", subsequent_indent="  "
            )


def _avoided(road_map: RoadMap) -> Iterator[Omission]:
    for lane in road_map.lanes:
        if lane.kind == "driving" and (reason := unsuitability(lane)):
            line = road_map.roads[lane.road_name].sections[lane.section_id].lanes[lane.lane_id].line
            yield Omission(
                line, f"lane {lane.lane_id} of road {lane.road_name}", f"in generated routes, {reason}", True
            )


def _counts(counter: Counter[str]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in counter.most_common() if count) or "none"
