"""Where pedestrians walk: a road map's pavements, joined up, and the crossings between them."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import shapely

from anticarla_ros.roads import Lane, RoadMap

from .boxes import SAME_LEVEL, Floats
from .streets import is_fast_road

_JOINING_DISTANCE = 1.5  # m between the ends of two pavements
_KERB_DISTANCE = 0.7  # m; a pavement whose middle is nearer than this to a lane has no room for a pedestrian
_CROSSING_REACH = 5.0  # m from the end of a crossing to its pavement
_SHORTEST_CROSSING = 4.0  # m


@dataclass(frozen=True, eq=False)
class Footway:
    """N x 3 points. Footways that meet have the very same point at their ends."""

    points: Floats
    is_crossing: bool = False


def mirror_of(road_map: RoadMap) -> Floats:
    """What x, y and z are multiplied by on their way to SUMO and back, so that its traffic always keeps right."""
    return np.array([1.0, -1.0 if road_map.left_hand else 1.0, 1.0])


def find_footways(road_map: RoadMap) -> list[Footway]:
    """In SUMO's frame. In a town without pavements people walk on the shoulders."""
    from scipy.spatial import KDTree

    mirror = mirror_of(road_map)
    kind = "sidewalk" if any(lane.kind == "sidewalk" for lane in road_map.lanes) else "shoulder"
    lanes = [lane for lane in road_map.lanes if lane.kind == kind and _is_clear_of_traffic(road_map, lane)]
    pavements = _joined([replace(lane, centre=lane.centre * mirror) for lane in lanes]) if lanes else []
    if not pavements:
        return []
    points = np.concatenate(pavements)
    tree = KDTree(points)
    crossings = set()
    axes = [_long_axis(corners * mirror) for corners in road_map.crosswalks]
    for ends in axes or [mouth * mirror for mouth in _junction_mouths(road_map, lanes)]:
        distances, nearest = tree.query(ends)
        first, second = points[nearest]
        if distances.max() < _CROSSING_REACH and np.linalg.norm(second - first) > _SHORTEST_CROSSING:
            crossings.add((tuple(first), tuple(second)))
    corners = {end for crossing in crossings for end in crossing}
    return [Footway(piece) for pavement in pavements for piece in _split(pavement, corners)] + [
        Footway(np.array(crossing), is_crossing=True) for crossing in sorted(crossings)
    ]


def _is_clear_of_traffic(road_map: RoadMap, lane: Lane) -> bool:
    for x, y, z in lane.centre[::2].tolist():
        road = road_map.locate(x, y, z)
        if abs(road.offset) < road.width / 2 + _KERB_DISTANCE and abs(road.z - z) < SAME_LEVEL:
            return False
    return True


def _joined(lanes: list[Lane]) -> list[Floats]:
    """The longest lines that the lanes make once ends that nearly meet are put together."""
    ends = np.concatenate([lane.centre[[0, -1]] for lane in lanes])
    from scipy.spatial import KDTree

    for meeting in nx.connected_components(nx.Graph(sorted(KDTree(ends).query_pairs(_JOINING_DISTANCE)))):
        ends[sorted(meeting)] = ends[sorted(meeting)].mean(axis=0)
    lines = [
        shapely.LineString([first, *lane.centre[1:-1], last])
        for lane, first, last in zip(lanes, ends[::2], ends[1::2], strict=True)
        if (first != last).any() or lane.length > 4 * _JOINING_DISTANCE
    ]
    merged = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(lines)))
    return [shapely.get_coordinates(line, include_z=True) for line in merged]


def _long_axis(polygon: Floats) -> Floats:
    """The middles of the two short sides of a crosswalk."""
    corners = shapely.get_coordinates(shapely.minimum_rotated_rectangle(shapely.MultiPoint(polygon[:, :2])))
    middles = (corners[:-1] + corners[1:]) / 2
    ends = max(itertools.combinations(middles, 2), key=lambda pair: float(np.linalg.norm(pair[0] - pair[1])))
    return np.column_stack([ends, np.full(2, polygon[:, 2].mean())])


def _junction_mouths(road_map: RoadMap, pavements: list[Lane]) -> Iterator[Floats]:
    """For a map without crosswalks: from pavement to pavement, wherever a road enters a junction."""
    sides: dict[tuple[int, int], dict[bool, Lane]] = defaultdict(dict)
    for lane in pavements:
        sides[lane.road_id, lane.section_id][lane.lane_id < 0] = lane
    for lane in road_map.lanes:
        beside = sides[lane.road_id, lane.section_id]
        enters = lane.junction is None and any(road_map.lanes[index].junction is not None for index in lane.successors)
        if enters and len(beside) == 2 and not is_fast_road([lane]):
            yield np.array([beside[lane.lane_id < 0].centre[-1], beside[lane.lane_id > 0].centre[0]])


def _split(points: Floats, corners: set[tuple[float, ...]]) -> Iterator[Floats]:
    cuts = {0, len(points) - 1} | {index for index, point in enumerate(points) if tuple(point) in corners}
    if (points[0] == points[-1]).all():
        # SUMO drops an edge that ends where it begins.
        cuts.add(len(points) // 2)
    return (points[first : last + 1] for first, last in itertools.pairwise(sorted(cuts)))
