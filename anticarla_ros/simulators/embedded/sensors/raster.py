"""Z-buffer rasterisers: onto a camera's plane, and onto the cylinder that a lidar sweeps.

Both draw the triangles that face the eye, from each run's first index up to its second. A ray meets a triangle where
it is on the inner side of the three planes through the eye and an edge, so nothing needs clipping. The sum of those
planes' normals, over the volume that the corners span, gives the *nearness* of the hit: one over its depth.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from anticarla_ros.model import Vector

Edges = tuple[Vector, Vector, Vector]
Canvas = tuple[NDArray[Any], NDArray[Any]]
"""The nearness and the paint of each cell."""

SWEEP_AXES = [2, 0, 1]
"""Up, forward and left."""
_NEAREST = 0.05  # m
_SLACK = 1e-9  # so that rounding loses no ray along an edge

_kernel = njit(error_model="numpy")


@njit(cache=True, error_model="numpy")
def draw(
    triangles: NDArray[Any], paints: NDArray[Any], runs: NDArray[Any], projection: NDArray[Any], canvas: Canvas
) -> None:
    """`projection` is 3 x 4, and gives column x depth, row x depth and depth."""
    nearness, painted = canvas
    height, width = nearness.shape
    for run in range(len(runs)):
        for face in range(runs[run, 0], runs[run, 1]):
            corners = _corners(projection, triangles, face)
            if _out_of_view(corners, width, height):
                continue
            edges, volume = _edges(corners)
            if volume >= 0:
                continue
            paint = paints[face]
            for row in range(*_rows(corners, height)):
                left, right, slope, offset = _span(edges, volume, row + 0.5, 1.0)
                step, origin = np.float32(slope), np.float32(offset + slope / 2)
                # Unsigned indices spare the check for negative ones, which would keep the loop from being vectorised.
                for column in range(np.uint32(_first_centre(left, width)), np.uint32(_first_centre(right, width))):
                    near = origin + step * np.float32(column)
                    if near > nearness[row, column]:
                        nearness[row, column], painted[row, column] = near, paint


@njit(cache=True, error_model="numpy")
def sweep(
    triangles: NDArray[Any],
    paints: NDArray[Any],
    runs: NDArray[Any],
    projection: NDArray[Any],
    bearings: NDArray[Any],
    slopes: NDArray[Any],
    canvas: Canvas,
) -> None:
    """`projection` gives the `SWEEP_AXES`. Rows are `bearings` and columns are `slopes`, both ascending.

    A depth is here a distance from the vertical axis.
    """
    nearness, painted = canvas
    cosines, sines = np.cos(bearings), np.sin(bearings)
    ranks = np.empty_like(bearings)
    for row in range(len(bearings)):
        ranks[row] = _rank(cosines[row], sines[row])
    for run in range(len(runs)):
        for face in range(runs[run, 0], runs[run, 1]):
            corners = _corners(projection, triangles, face)
            edges, volume = _edges(corners)
            if volume >= 0:
                continue
            for turn in range(*_turns(corners, edges, ranks)):
                row = turn if turn < len(bearings) else turn - len(bearings)
                low, high, slope, offset = _span(edges, volume, cosines[row], sines[row])
                for column in range(_count_below(slopes, low), len(slopes)):
                    if slopes[column] > high:
                        break
                    near = offset + slope * slopes[column]
                    if near > nearness[row, column]:
                        nearness[row, column], painted[row, column] = near, paints[face]


@njit(cache=True)
def in_sight(spheres: NDArray[Any], projection: NDArray[Any], sides: NDArray[Any], reach: float) -> NDArray[Any]:
    """The rows of the spheres (x, y, z, radius) that come within reach of the eye, and inside each side of its view.

    `projection` gives the eye's own coordinates, and `sides` are inward unit normals in those.
    """
    rows, count = np.empty(len(spheres), np.int64), 0
    for row in range(len(spheres)):
        x, y, z = _project(projection, spheres[row, 0], spheres[row, 1], spheres[row, 2])
        radius = spheres[row, 3]
        seen = x * x + y * y + z * z < (reach + radius) ** 2
        for side in range(len(sides)):
            seen &= sides[side, 0] * x + sides[side, 1] * y + sides[side, 2] * z > -radius
        rows[count] = row
        count += seen
    return rows[:count]


@_kernel
def _corners(projection: NDArray[Any], triangles: NDArray[Any], face: int) -> Edges:
    return (
        _project(projection, triangles[face, 0, 0], triangles[face, 0, 1], triangles[face, 0, 2]),
        _project(projection, triangles[face, 1, 0], triangles[face, 1, 1], triangles[face, 1, 2]),
        _project(projection, triangles[face, 2, 0], triangles[face, 2, 1], triangles[face, 2, 2]),
    )


@_kernel
def _project(projection: NDArray[Any], x: float, y: float, z: float) -> Vector:
    return (
        projection[0, 0] * x + projection[0, 1] * y + projection[0, 2] * z + projection[0, 3],
        projection[1, 0] * x + projection[1, 1] * y + projection[1, 2] * z + projection[1, 3],
        projection[2, 0] * x + projection[2, 1] * y + projection[2, 2] * z + projection[2, 3],
    )


@_kernel
def _edges(corners: Edges) -> tuple[Edges, float]:
    """The normals of the edges' planes, and the volume, which is negative for a triangle that faces the eye."""
    a, b, c = corners
    opposite = _cross(b, c)
    return (opposite, _cross(c, a), _cross(a, b)), opposite[0] * a[0] + opposite[1] * a[1] + opposite[2] * a[2]


@_kernel
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@_kernel
def _span(edges: Edges, volume: float, second: float, third: float) -> tuple[float, float, float, float]:
    """Of the rays (t, second, third): the least and greatest t that hit, and the nearness as slope x t + offset."""
    least, greatest, slope, offset = -math.inf, math.inf, 0.0, 0.0
    for normal in edges:
        at_zero = normal[1] * second + normal[2] * third
        slope += normal[0]
        offset += at_zero
        if normal[0] < 0:
            least = max(least, -at_zero / normal[0])
        elif normal[0] > 0:
            greatest = min(greatest, -at_zero / normal[0])
        elif at_zero > 0:
            greatest = -math.inf
    scale = 1 / volume
    return least, greatest, slope * scale, offset * scale


@_kernel
def _out_of_view(corners: Edges, width: int, height: int) -> bool:
    a, b, c = corners
    return (
        max(a[2], b[2], c[2]) < _NEAREST
        or max(a[0], b[0], c[0]) < 0
        or min(a[0] - width * a[2], b[0] - width * b[2], c[0] - width * c[2]) > 0
        or min(a[1] - height * a[2], b[1] - height * b[2], c[1] - height * c[2]) > 0
    )


@_kernel
def _rows(corners: Edges, height: int) -> tuple[int, int]:
    a, b, c = corners
    if min(a[2], b[2], c[2]) < _NEAREST:
        return 0, height
    rows = a[1] / a[2], b[1] / b[2], c[1] / c[2]
    return _first_centre(min(rows), height), _first_centre(max(rows), height)


@_kernel
def _first_centre(position: float, size: int) -> int:
    """The first pixel whose centre is not before a position."""
    return math.ceil(min(max(position - 0.5, 0.0), size))


@_kernel
def _turns(corners: Edges, edges: Edges, ranks: NDArray[Any]) -> tuple[int, int]:
    """The rows whose bearings cross a triangle. The end is past the last row when they wrap round behind."""
    sides = edges[0][0], edges[1][0], edges[2][0]
    if min(sides) >= 0 or max(sides) <= 0:
        return 0, len(ranks)  # It surrounds the axis.
    # Seen from above, an edge with a positive side runs anticlockwise round the eye.
    first = last = corners[0]
    for corner in range(3):
        leaving, arriving = sides[corner - 1], sides[corner - 2]
        if leaving >= 0 >= arriving and leaving != arriving:
            first = corners[corner]
        if leaving <= 0 <= arriving and leaving != arriving:
            last = corners[corner]
    start, end = _rank(first[1], first[2]), _rank(last[1], last[2])
    wrap = len(ranks) if end < start else 0
    return _count_below(ranks, start - _SLACK), _count_below(ranks, end + _SLACK) + wrap


@_kernel
def _rank(forward: float, left: float) -> float:
    """A number that sorts directions as their bearings do, at a fraction of the cost of an arctangent."""
    return math.copysign(1 - forward / (abs(forward) + abs(left)), left)


@_kernel
def _count_below(ascending: NDArray[Any], limit: float) -> int:
    """`np.searchsorted` without branches, which is several times faster on short arrays."""
    count, size = 0, len(ascending)
    while size > 1:
        half = size // 2
        count += half * (ascending[count + half - 1] < limit)
        size -= half
    return count + (ascending[count] < limit)
