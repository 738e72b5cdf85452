"""A town as sensors meet it. Each form is built when a sensor first needs it, and kept for later tests."""

import math
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.roads import RoadMap

from . import raster, streets, structures
from .geometry import inverse, pose_matrix
from .mesh import Mesh, joined

_TILE = 24.0  # m
_ALONG_X = np.array([(1.0, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])
"""The sides of a view that is one ray wide."""
_CACHED_WORLDS = 4


class TiledMesh:
    """A mesh sorted into tiles, so that a sensor skips those that it cannot see."""

    def __init__(self, mesh: Mesh) -> None:
        low, high = mesh.triangles.min(axis=1), mesh.triangles.max(axis=1)
        # An oversized triangle must not swell the tile of its small neighbours.
        keys = np.column_stack([(low + high)[:, :2] // (2 * _TILE), (high - low).max(axis=1) > _TILE])
        order = np.lexsort(keys.T)
        starts = np.flatnonzero(np.diff(keys[order], axis=0, prepend=np.inf).any(axis=1))
        low, high = np.minimum.reduceat(low[order], starts), np.maximum.reduceat(high[order], starts)
        self.triangles = mesh.triangles[order]
        self.paints = mesh.paints()[order]
        self._runs = np.column_stack([starts, np.append(starts, len(order))[1:]])
        self._spheres = np.column_stack([(low + high) / 2, np.linalg.norm(high - low, axis=1) / 2])

    def runs_in_sight(self, to_eye: NDArray[Any], sides: NDArray[Any], reach: float) -> NDArray[Any]:
        return self._runs.take(raster.in_sight(self._spheres, to_eye, sides, reach), axis=0)


class TownMesh:
    def __init__(self, road_map: RoadMap) -> None:
        self.road_map = road_map
        self._lamp_paints = lru_cache(maxsize=1)(self._paint_lamps)

    @cached_property
    def solids(self) -> TiledMesh:
        return TiledMesh(joined([structures.structures(self.road_map), streets.ground(self.road_map)]))

    @cached_property
    def details(self) -> TiledMesh:
        """What is flat on a solid, and so matters to cameras alone."""
        return TiledMesh(joined([streets.road_paint(self.road_map), structures.windows(self.road_map)]))

    def lamps(self, states: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The triangles and paints of all the traffic lights' lamps."""
        return self._lamps[0], self._lamp_paints(states.tobytes())

    def is_open(self, origin: NDArray[Any], direction: NDArray[Any]) -> bool:
        """Whether a ray with a unit direction gets past the whole town."""
        town = self.solids
        x, y, z = origin
        to_eye = inverse(pose_matrix(x, y, z, math.atan2(direction[1], direction[0]), -math.asin(direction[2])))
        runs = town.runs_in_sight(to_eye, _ALONG_X, math.inf)
        nearness, ahead = np.zeros((1, 1), np.float32), np.zeros(1)
        canvas = (nearness, np.zeros((1, 1), np.uint16))
        raster.sweep(town.triangles, town.paints, runs, to_eye[raster.SWEEP_AXES], ahead, ahead, canvas)
        return not nearness.any()

    def _paint_lamps(self, states: bytes) -> NDArray[Any]:
        return structures.lamp_paints(self._lamps[1], np.frombuffer(states, np.uint8))

    @cached_property
    def _lamps(self) -> tuple[NDArray[Any], NDArray[Any]]:
        mesh = structures.lamps(self.road_map)
        return mesh.triangles, mesh.paints()


World = TownMesh


@lru_cache(_CACHED_WORLDS)
def world_of(road_map: RoadMap) -> TownMesh:
    return TownMesh(road_map)
