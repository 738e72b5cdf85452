"""The height of the road around the car, from the map. What a lidar sees above it is an obstacle."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt, maximum_filter
from scipy.spatial import KDTree

from anticarla_ros.model import Ego, Route
from anticarla_ros.roads import Course, RoadMap

_REACH = 75  # m from the grid's middle; a cell is a metre wide
_SIDE = 2 * _REACH + 1
_REDRAW = 15.0  # m of travel
_BESIDE_A_LANE = 3.5  # m from its centre, which takes in the kerb
_LANE_CELLS = 3
_SAME_LEVEL = 2.5  # m above or below the route


class RoadSurface:
    def __init__(self, road_map: RoadMap, route: Route) -> None:
        self._lanes = np.vstack([lane.centre for lane in road_map.lanes if lane.kind in {"driving", "parking"}])
        self._course = Course(route)
        self._middle: NDArray[Any] = np.full(2, np.inf)
        self._heights: NDArray[Any] = np.empty((0, 0))
        self._progress = 0.0

    def follow(self, ego: Ego) -> None:
        self._progress, _ = self._course.project(ego.x, ego.y, self._progress)
        if np.hypot(*(self._middle - (ego.x, ego.y))) > _REDRAW:
            self._draw(np.array([ego.x, ego.y]))

    def height_at(self, x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
        """NaN for points that are not over a road."""
        return self._heights.take(self._cells(x, y))

    def _draw(self, middle: NDArray[Any]) -> None:
        self._middle = middle
        course = self._course
        near = self._lanes[(np.abs(self._lanes[:, :2] - middle) < _REACH - 2 * _BESIDE_A_LANE).all(axis=1)]
        # At an overpass, only the level of the route counts.
        stretch = np.abs(course.s - np.clip(self._progress, 0, course.length) - _REACH / 2) < _REACH
        _, beside = KDTree(course.xy[stretch]).query(near[:, :2])
        near = near[np.abs(near[:, 2] - course.z[stretch][beside]) < _SAME_LEVEL]
        heights = np.full((_SIDE, _SIDE), np.nan, np.float32)
        np.fmax.at(heights.reshape(-1), self._cells(near[:, 0], near[:, 1]), near[:, 2])
        distances, nearest = distance_transform_edt(np.isnan(heights), return_indices=True)
        # In a junction on a slope, lanes that overlap lie at different heights. The lidar sees the highest.
        highest = maximum_filter(heights[tuple(nearest)], _LANE_CELLS)
        self._heights = np.where(distances <= _BESIDE_A_LANE, highest, np.nan)

    def _cells(self, x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
        """Flat indices. What lies outside the grid falls on its rim, where there is no road."""
        west, south = (self._middle - _SIDE / 2).tolist()
        rows, columns = (along.clip(0, _SIDE - 1).astype(np.int32) for along in (x - west, y - south))
        return rows * _SIDE + columns
