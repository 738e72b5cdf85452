"""The mesh of what lies on the ground: lanes, pavements, the land around them, and road paint."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from anticarla_ros.roads import Lane, MarkingLine, MarkingType, RoadMap, StopLine

from .geometry import pose_matrix, unit_vectors
from .mesh import Mesh, convex, joined, quads, rectangle, ribbon, triangles

KERB_HEIGHT = 0.12  # m
_RAISED_LANES = {"sidewalk", "curb"}
_UP = np.array([0.0, 0.0, 1.0])
# Layers lie apart by more than the error of their thinned outlines, so that none shows through another.
_PAINT_LIFT, _JUNCTION_DROP, _LAND_DROP = 0.025, 0.03, 0.08  # m
_TOLERANCE = np.array([0.03, 0.03, 0.008])  # m, along x, y and z
_LONGEST_PIECE = 12  # points
_LANE_OVERLAP = 0.04  # m, which closes the cracks between neighbouring lanes
_LAND_CELL, _MOST_LAND_CELLS = 10.0, 150  # m, and along one side
_HORIZON = 2000.0  # m beyond the roads
_FLAT = 0.05  # m

_LINE_WIDTH, _DOUBLE_LINE_GAP, _DASH, _DASH_PERIOD = 0.15, 0.12, 3.0, 7.0  # m
_STOP_LINE_WIDTH, _ZEBRA_STRIPE = 0.4, 0.5  # m
_STROKES = {
    MarkingType.SOLID: (False,),
    MarkingType.BROKEN: (True,),
    MarkingType.BOTTS_DOTS: (True,),
    MarkingType.SOLID_SOLID: (False, False),
    MarkingType.SOLID_BROKEN: (False, True),
    MarkingType.BROKEN_SOLID: (True, False),
    MarkingType.BROKEN_BROKEN: (True, True),
}
"""For each stroke of a marking, whether it is dashed."""


def ground(road_map: RoadMap) -> Mesh:
    return joined([*map(_lane, road_map.lanes), *_junctions(road_map.lanes), *_land(road_map.lanes)])


def road_paint(road_map: RoadMap) -> Mesh:
    strokes = [stroke for line in road_map.markings for stroke in _strokes(line)]
    stops = [_stop_line(line) for signal in (*road_map.lights, *road_map.stop_signs) for line in signal.stop_lines]
    return joined([*strokes, *stops, *map(_zebra, road_map.crosswalks)]).placed(pose_matrix(0, 0, _PAINT_LIFT, 0))


def _thinned(left: NDArray[Any], right: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Leaves out points where both edges are nearly straight: a chord over n points strays by bend x n² / 8."""
    bends = np.abs(np.diff([left, right], n=2, axis=1) / _TOLERANCE).max(axis=(0, 2))
    needed = np.floor(np.cumsum(np.sqrt(bends / 8) + 1 / _LONGEST_PIECE))
    kept = np.concatenate([[True], np.diff(needed, prepend=0) > 0, [True]])
    return left[kept], right[kept]


def _lane(lane: Lane) -> Mesh:
    reach = 1 + 2 * _LANE_OVERLAP / max(lane.widths.max(), 1.0)
    left, right = _thinned(lane.edge(reach), lane.edge(-reach))
    for edge in (left, right):
        edge[[0, -1]] += unit_vectors(lane.yaws[[0, -1]], np.zeros(2)) * [[-_LANE_OVERLAP], [_LANE_OVERLAP]]
    if lane.kind not in _RAISED_LANES:
        return ribbon("asphalt", left, right)
    top, foot = KERB_HEIGHT * _UP, -_LAND_DROP * _UP
    kerbs = ribbon("kerb", left + foot, left + top), ribbon("kerb", right + top, right + foot)
    return joined([ribbon("pavement", left + top, right + top), *kerbs])


def _junctions(lanes: tuple[Lane, ...]) -> Iterator[Mesh]:
    """Paves the gaps between the lanes that cross each junction."""
    edges: dict[int, list[NDArray[Any]]] = {}
    for lane in lanes:
        if lane.junction is not None and lane.kind == "driving":
            edges.setdefault(lane.junction, []).extend([lane.edge(1), lane.edge(-1)])
    for points in map(np.concatenate, edges.values()):
        hull = shapely.multipoints(points[:, :2]).convex_hull
        if isinstance(hull, shapely.Polygon):
            outline = np.array(shapely.geometry.polygon.orient(hull.simplify(0.1)).exterior.coords)[:-1]
            yield convex("asphalt", np.insert(outline, 2, points[:, 2].min() - _JUNCTION_DROP, axis=1))


def _land(lanes: tuple[Lane, ...]) -> Iterator[Mesh]:
    """A plain to the horizon, and hills under any roads that rise from it."""
    points = np.concatenate([lane.centre for lane in lanes]) - _LAND_DROP * _UP
    low, high = points.min(axis=0), points.max(axis=0)
    xs, ys = np.column_stack([low[:2] - _HORIZON, high[:2] + _HORIZON])
    yield convex("grass", rectangle(tuple(xs), tuple(ys), low[2]))
    if high[2] - low[2] > _FLAT:
        yield _hills(points, low, high)


def _hills(points: NDArray[Any], low: NDArray[Any], high: NDArray[Any]) -> Mesh:
    """Each grid point is as high as the lowest road in the cells around it, so that land covers no road."""
    cell = max(_LAND_CELL, (high - low)[:2].max() / _MOST_LAND_CELLS)
    origin = low[:2] - 2 * cell
    cells = ((points[:, :2] - origin) // cell).astype(int)
    heights = np.full(cells.max(axis=0) + 4, np.inf)
    for corner in np.ndindex(2, 2):
        np.minimum.at(heights, tuple((cells + corner).T), points[:, 2])
    heights[np.isinf(heights)] = low[2]
    grid = np.dstack([origin + cell * np.indices(heights.shape).transpose(1, 2, 0), heights])
    squares = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    return quads("grass", squares[squares[..., 2].max(axis=2) > low[2] + _FLAT])


def _strokes(line: MarkingLine) -> Iterator[Mesh]:
    material = "yellow_line" if line.marking.colour == "yellow" else "white_line"
    strokes = _STROKES.get(line.marking.type, ())
    if not strokes or len(line.points) < 2:
        return
    along = np.gradient(line.points, axis=0)
    across = np.cross(_UP, along)
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-9)
    for number, dashed in enumerate(strokes):
        middle = line.points + across * ((len(strokes) - 1) / 2 - number) * (_LINE_WIDTH + _DOUBLE_LINE_GAP)
        left, right = middle + across * _LINE_WIDTH / 2, middle - across * _LINE_WIDTH / 2
        yield _dashes(material, left, right) if dashed else ribbon(material, *_thinned(left, right))


def _dashes(material: str, left: NDArray[Any], right: NDArray[Any]) -> Mesh:
    s = np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(left, axis=0), axis=1))])
    starts = np.arange(0.0, s[-1], _DASH_PERIOD)
    corners = [(left, starts), (right, starts), (right, starts + _DASH), (left, starts + _DASH)]
    return quads(
        material, np.transpose([[np.interp(at, s, axis) for axis in edge.T] for edge, at in corners], (2, 0, 1))
    )


def _stop_line(line: StopLine) -> Mesh:
    bar = rectangle((0.0, _STOP_LINE_WIDTH), (-line.width / 2, line.width / 2), 0.0)
    return convex("white_line", bar).placed(pose_matrix(line.x, line.y, line.z, line.yaw))


def _zebra(outline: NDArray[Any]) -> Mesh:
    """Stripes across the long side of the rectangle around a crossing."""
    bounds = shapely.multipoints(outline[:, :2]).minimum_rotated_rectangle
    if not isinstance(bounds, shapely.Polygon):
        return triangles("white_line", [])
    corners = np.insert(shapely.geometry.polygon.orient(bounds).exterior.coords, 2, outline[:, 2].mean(), axis=1)
    sides = np.diff(corners, axis=0)
    first = int(np.linalg.norm(sides[1]) > np.linalg.norm(sides[0]))
    length, depth = np.linalg.norm(sides[first]), sides[first + 1]
    stripe = sides[first] / length * _ZEBRA_STRIPE
    starts = corners[first] + np.arange(0.5, length / _ZEBRA_STRIPE - 1, 2)[:, None] * stripe
    return quads("white_line", np.stack([starts, starts + stripe, starts + stripe + depth, starts + depth], axis=1))
