"""A z-buffer rasteriser in homogeneous coordinates, so that triangles that reach behind the eye need no clipping."""

import math

import numpy as np
from numba import njit

Triple = tuple[float, float, float]

_NEAREST = 0.05  # m


@njit(cache=True, error_model="numpy")
def draw(
    triangles: np.ndarray,
    paints: np.ndarray,
    runs: np.ndarray,
    projection: np.ndarray,
    nearness: np.ndarray,
    painted: np.ndarray,
) -> None:
    """Draws those triangles that face the eye, from each run's first index up to its second.

    `projection` is 3 x 4, and gives column x depth, row x depth and depth. `nearness` is one over each pixel's depth.
    """
    height, width = nearness.shape
    for run in range(len(runs)):
        for face in range(runs[run, 0], runs[run, 1]):
            first = _project(projection, triangles, face, 0)
            second = _project(projection, triangles, face, 1)
            third = _project(projection, triangles, face, 2)
            if _out_of_view(first, second, third, width, height):
                continue
            edges = _cross(second, third), _cross(third, first), _cross(first, second)
            volume = edges[0][0] * first[0] + edges[0][1] * first[1] + edges[0][2] * first[2]
            if volume < 0:
                for row in range(*_rows(first, second, third, height)):
                    _fill_row(edges, volume, paints[face], row, nearness, painted)


@njit(inline="always")
def _project(projection: np.ndarray, triangles: np.ndarray, face: int, corner: int) -> Triple:
    x, y, z = triangles[face, corner, 0], triangles[face, corner, 1], triangles[face, corner, 2]
    return (
        projection[0, 0] * x + projection[0, 1] * y + projection[0, 2] * z + projection[0, 3],
        projection[1, 0] * x + projection[1, 1] * y + projection[1, 2] * z + projection[1, 3],
        projection[2, 0] * x + projection[2, 1] * y + projection[2, 2] * z + projection[2, 3],
    )


@njit
def _cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@njit
def _out_of_view(a: Triple, b: Triple, c: Triple, width: int, height: int) -> bool:
    return (
        max(a[2], b[2], c[2]) < _NEAREST
        or max(a[0], b[0], c[0]) < 0
        or min(a[0] - width * a[2], b[0] - width * b[2], c[0] - width * c[2]) > 0
        or min(a[1] - height * a[2], b[1] - height * b[2], c[1] - height * c[2]) > 0
    )


@njit(error_model="numpy")
def _rows(a: Triple, b: Triple, c: Triple, height: int) -> tuple[int, int]:
    if min(a[2], b[2], c[2]) < _NEAREST:
        return 0, height
    rows = a[1] / a[2], b[1] / b[2], c[1] / c[2]
    return _first_centre(min(rows), height), _first_centre(max(rows), height)


@njit
def _first_centre(position: float, size: int) -> int:
    """The first pixel whose centre is not before a position."""
    return math.ceil(min(max(position - 0.5, 0.0), size))


@njit(inline="always")
def _fill_row(
    edges: tuple[Triple, Triple, Triple], volume: float, paint: int, row: int, nearness: np.ndarray, painted: np.ndarray
) -> None:
    """Each edge is a line that is negative inside the triangle; their sum over the volume is the nearness."""
    left, right, slope, offset = -math.inf, math.inf, 0.0, 0.0
    for per_column, per_row, constant in edges:
        at_zero = per_row * (row + 0.5) + constant
        slope += per_column
        offset += at_zero
        if per_column < 0:
            left = max(left, -at_zero / per_column)
        elif per_column > 0:
            right = min(right, -at_zero / per_column)
        elif at_zero > 0:
            right = -math.inf
    width = nearness.shape[1]
    # Unsigned indices spare the check for negative ones, which would keep the loop from being vectorised.
    start, stop = np.uint32(_first_centre(left, width)), np.uint32(_first_centre(right, width))
    step, origin = slope / volume, (offset + slope / 2) / volume
    for column in range(start, stop):
        near = np.float32(origin + step * column)
        if near > nearness[row, column]:
            nearness[row, column] = near
            painted[row, column] = paint
