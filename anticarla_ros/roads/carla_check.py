"""Where CARLA's parser, which a CARLA server uses too, reads a map otherwise than we do."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from anticarla_ros.model import Town
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.lanes import Lane
from anticarla_ros.roads.road_map import RoadMap, load_map

if TYPE_CHECKING:
    import carla

_MAX_ID = 2**31
_MAX_GAP = 0.25  # m
_MIN_LENGTH = 0.5  # m; CARLA's waypoints skip shorter lanes
_PLAIN_LIGHT = "1000001"

_Finding = tuple[str, int]  # with a line of the file


def carla_warnings(town: Town) -> list[str]:
    """A line for each kind of difference. It is empty for a map that CARLA reads as we do."""
    road_map = load_map(town)
    kinds: dict[str, list[int]] = {}
    for problem, line in _differences(road_map):
        kinds.setdefault(problem, []).append(line)
    return [
        f"{town.name}.xodr:{min(lines)}: on CARLA, {problem}" + (f" ({len(lines)} places)" if len(lines) > 1 else "")
        for problem, lines in kinds.items()
    ]


def _differences(road_map: RoadMap) -> Iterator[_Finding]:
    odd = [road for road in road_map.roads.values() if road.name != str(road.id) or road.id >= _MAX_ID]
    for road in odd:
        yield "roads are mixed up or lost unless their ids are whole numbers below 2^31; renumber them", road.line
    try:
        theirs = road_map.carla
    except MapError as error:
        yield f"this map will not load: {error}", 1
        return
    if not odd:
        for lane in road_map.lanes:
            if lane.kind == "driving" and lane.length > _MIN_LENGTH:
                yield from _lane_differences(road_map, theirs, lane)
        known = {landmark.id for landmark in theirs.get_all_landmarks_of_type(_PLAIN_LIGHT)}
        for light in road_map.lights:
            if light.opendrive_id not in known:
                line = road_map.roads[road_map.lanes[light.stop_lines[0].lane].road_name].line
                yield f"the server may build no traffic light for a signal whose type is not {_PLAIN_LIGHT}", line


def _lane_differences(road_map: RoadMap, theirs: "carla.Map", lane: Lane) -> Iterator[_Finding]:
    road = road_map.roads[lane.road_name]
    section = road.sections[lane.section_id]
    line = section.lanes[lane.lane_id].line
    if not section.lanes[lane.lane_id].width:
        yield "a lane that is shaped by <border> records has no width; use <width>", line
        return
    for share in (0.1, 0.5, 0.9):
        s = section.start + share * (section.end - section.start)
        waypoint = theirs.get_waypoint_xodr(lane.road_id, lane.lane_id, s)
        if waypoint is None:
            yield "a lane is missing", line
            return
        pose, place = road.pose_at(s, road.lane_centre(lane.lane_id, s)), waypoint.transform.location
        if not math.hypot(place.x - pose.x, place.y + pose.y) <= _MAX_GAP:
            yield f"a lane lies over {_MAX_GAP:g} m from where the file puts it", line
            return
    heading = road_map.locate(pose.x, pose.y, pose.z, lane.yaws.item(len(lane.yaws) // 2))
    if str(waypoint.lane_type) != "Driving":
        yield f'traffic does not use a lane of type "{lane.type}"', line
    elif heading.lane.index == lane.index and math.cos(heading.yaw + math.radians(waypoint.transform.rotation.yaw)) < 0:
        yield "traffic drives the other way on a lane", line
    elif lane.junction is None and any(road_map.lanes[i].road_id != lane.road_id for i in lane.successors):
        forward = road.runs_forward(lane.lane_id, s)
        end = theirs.get_waypoint_xodr(
            lane.road_id, lane.lane_id, section.end - 0.05 if forward else section.start + 0.05
        )
        if end is not None and not end.next(0.06):
            yield "a lane loses its links, so traffic cannot go on from it", line
