"""Joins sparse points into a route along the lanes."""

import itertools
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from anticarla_ros.model import Route
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.generation import ROUTE_LENGTHS
from anticarla_ros.roads.lanes import Point, distances_along
from anticarla_ros.roads.locator import HEIGHT_TOLERANCE
from anticarla_ros.roads.road_map import RoadMap
from anticarla_ros.roads.waypoints import route_along

if TYPE_CHECKING:
    from anticarla_ros.roads.lane_graph import LaneGraph

MAX_POINTS = 5000
_MAX_GAP = 10.0  # m from a point to the nearest driving lane, seen from above
_AMBIGUITY = 0.6  # m; lanes that are this little further from a point than the nearest may be the one meant
_COST_PER_METRE_OFF = 5.0
_COST_OF_NEXT_LANE = 60.0  # m; less than a detour round a block, and more than changing lane there and back

# The cost so far, and the nodes passed, for each node at which the route may have met the latest point.
_Ways = dict[int, tuple[float, list[int]]]


def plan_route(road_map: RoadMap, points: Sequence[Point], name: str) -> Route:
    """The shortest route through points of the ROS frame, in their order, with smooth lane changes."""
    if not 2 <= len(points) <= MAX_POINTS:
        raise MapError(f"route {name} has {len(points)} points; give it 2 to {MAX_POINTS}")
    graph = _lane_graph(road_map)
    ways: _Ways = {}
    for number, point in enumerate(points, start=1):
        where = f"point {number} of route {name} (x={point[0]:.1f}, y={-point[1]:.1f} in CARLA's frame)"
        candidates = _candidates(graph, (*road_map.in_frame(*point[:2]), point[2]), on_the_way=1 < number < len(points))
        if not candidates:
            raise MapError(
                f"{where} is over {_MAX_GAP:g} m from any lane of {road_map.town.name}; check it and the town"
            )
        ways = _extended(graph, ways, candidates) if ways else {n: (cost, [n]) for n, cost in candidates.items()}
        if not ways:
            raise MapError(f"{where} cannot be reached from the point before it; check that it is on the right lane")
    _, nodes = min(ways.values())
    edges = [graph.trace(source, target) for source, target in itertools.pairwise(nodes)]
    edges.append((graph.points[nodes[-1:]], graph.manoeuvre_at(nodes[-1])))
    path = np.vstack([piece for piece, _ in edges])
    length = distances_along(path)[-1]
    if not ROUTE_LENGTHS[0] <= length <= ROUTE_LENGTHS[1]:
        limits = f"{ROUTE_LENGTHS[0]:g} to {ROUTE_LENGTHS[1]:g} m"
        raise MapError(f"route {name} is {length:.0f} m long; move its points so that it is {limits}")
    return route_along(name, path, [manoeuvre for piece, manoeuvre in edges for _ in piece])


@lru_cache(maxsize=2)
def _lane_graph(road_map: RoadMap) -> "LaneGraph":
    from anticarla_ros.roads.lane_graph import LaneGraph

    return LaneGraph(road_map.lanes)


def _candidates(graph: "LaneGraph", point: Point, *, on_the_way: bool) -> dict[int, float]:
    """The nodes that a point may stand for, with the cost of taking each.

    Lanes overlap in junctions. And Leaderboard files mark a lane change with two points too close to drive between,
    so a point on the way may also be passed in the next lane.
    """
    offsets = graph.points - point
    plan_gaps = np.hypot(offsets[:, 0], offsets[:, 1])
    near = np.flatnonzero(plan_gaps <= _MAX_GAP)
    # Files often give z = 0 for a road that is higher, so height only chooses between levels.
    gaps = plan_gaps[near] + np.maximum(np.abs(offsets[near, 2]) - HEIGHT_TOLERANCE, 0.0)
    by_lane: dict[int, tuple[int, float]] = {}
    for at in gaps.argsort(kind="stable"):
        if gaps[at] <= gaps.min() + _AMBIGUITY:
            by_lane.setdefault(graph.lane_of[near[at]], (int(near[at]), gaps[at] * _COST_PER_METRE_OFF))
    own = dict(by_lane.values())
    beside = {other: cost + _COST_OF_NEXT_LANE for node, cost in own.items() for other in graph.neighbours(node)}
    return beside | own if on_the_way else own


def _extended(graph: "LaneGraph", ways: _Ways, candidates: dict[int, float]) -> _Ways:
    """The cheapest way on to each candidate that can be reached."""
    from scipy.sparse.csgraph import dijkstra

    sources = list(ways)
    distances, previous = dijkstra(graph.costs, indices=sources, return_predecessors=True)
    extended: _Ways = {}
    for node, cost in candidates.items():
        totals = distances[:, node] + [ways[source][0] for source in sources]
        best = totals.argmin()
        if np.isfinite(totals[best]):
            backwards = [node]
            while backwards[-1] != sources[best]:
                backwards.append(int(previous[best, backwards[-1]]))
            extended[node] = (totals[best] + cost, ways[sources[best]][1] + backwards[-2::-1])
    return extended
