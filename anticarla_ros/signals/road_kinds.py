"""The kinds of road along a route, as driving rules name them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Town
from anticarla_ros.roads import Course, LanePosition, Road, RoadMap
from anticarla_ros.roads.opendrive import read_document
from anticarla_ros.roads.xml_tree import optional_number

ROAD_KINDS = (
    *("urban_lane", "motorway", "highway", "highway_exit_ramp", "roundabout", "tunnel", "bridge", "narrow_bridge"),
    *("narrow_road", "sharp_curve", "sharp_bend", "steep_slope"),
)
_STRUCTURES = ("tunnel", "bridge")
_NARROW = 2.75  # m, of the lane
_SHARP = 50.0  # m of radius
_STEEP = 0.08


def road_kinds(road_map: RoadMap, course: Course, places: Sequence[LanePosition]) -> list[Mapping[str, bool]]:
    """The variables `road.KIND` at each point of the course. `places` are those points in their lanes."""
    spans, known = _structures(road_map.town), dict[tuple[bool, ...], Mapping[str, bool]]()
    is_sharp: NDArray[np.bool_] = np.abs(course.curvature) > 1 / _SHARP
    rows = []
    for place, (x, y), sharp in zip(places, course.xy.tolist(), is_sharp.tolist(), strict=True):
        lane = place.lane
        on = {kind for road, kind, start, end in spans.get(lane.road_name, ()) if start <= road.project(x, y)[0] <= end}
        is_motorway, is_narrow = lane.road_type in {"motorway", "townexpressway"}, place.width < _NARROW
        is_bend = sharp and lane.junction is None
        flags = (
            lane.road_type.startswith("town") or lane.road_type == "lowspeed",
            *(is_motorway, is_motorway, lane.type.lower() in {"exit", "offramp"}),
            lane.index in road_map.roundabout_lanes,
            *("tunnel" in on, "bridge" in on, "bridge" in on and is_narrow),
            *(is_narrow, is_bend, is_bend, abs(place.pitch) > _STEEP),
        )
        if flags not in known:
            known[flags] = {f"road.{kind}": bool(flag) for kind, flag in zip(ROAD_KINDS, flags, strict=True)}
        rows.append(known[flags])
    return rows


@lru_cache(maxsize=4)
def _structures(town: Town) -> dict[str, list[tuple[Road, str, float, float]]]:
    """By the road's id: its tunnels and bridges, each with the s at which it begins and ends."""
    text = town.opendrive
    if not any(f"{kind} " in text for kind in _STRUCTURES):
        return {}
    document = read_document(text)
    return {
        name: [
            (document.roads[name], kind, start := optional_number(each, "s"), start + length)
            for kind in _STRUCTURES
            for each in element.iter(kind)
            if (length := optional_number(each, "length"))
        ]
        for name, element in document.elements.items()
    }
