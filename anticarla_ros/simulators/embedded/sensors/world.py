"""A town as sensors meet it. Each form is built when a sensor first needs it, and kept for later tests."""

from functools import cached_property, lru_cache

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from anticarla_ros.roads import RoadMap

from . import streets, structures
from .mesh import Mesh, joined

_TILE = 24.0  # m
_SOLID_SIGHT, _DETAIL_SIGHT = 400.0, 140.0  # m
_CACHED_WORLDS = 4


class TiledMesh:
    """A mesh sorted into tiles, so that a camera skips whole tiles that are outside its view or beyond `sight`."""

    def __init__(self, mesh: Mesh, sight: float) -> None:
        low, high = mesh.triangles.min(axis=1), mesh.triangles.max(axis=1)
        # An oversized triangle must not swell the tile of its small neighbours.
        keys = np.column_stack([(low + high)[:, :2] // (2 * _TILE), (high - low).max(axis=1) > _TILE])
        order = np.lexsort(keys.T)
        starts = np.flatnonzero(np.diff(keys[order], axis=0, prepend=np.inf).any(axis=1))
        low, high = np.minimum.reduceat(low[order], starts), np.maximum.reduceat(high[order], starts)
        self.triangles = mesh.triangles[order]
        self.paints = mesh.paints()[order]
        self.runs = np.column_stack([starts, np.append(starts, len(order))[1:]])
        self.centres = (low + high) / 2
        self.radii = np.linalg.norm(high - low, axis=1) / 2
        self.sight = sight


class World:
    def __init__(self, road_map: RoadMap) -> None:
        self.road_map = road_map

    @cached_property
    def layers(self) -> tuple[TiledMesh, ...]:
        details = joined([streets.road_paint(self.road_map), structures.windows(self.road_map)])
        return TiledMesh(self._solids, _SOLID_SIGHT), TiledMesh(details, _DETAIL_SIGHT)

    def lamps(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The triangles and paints of all the traffic lights' lamps."""
        triangles, unlit = self._lamps
        return triangles, structures.lamp_paints(unlit, states)

    def distances(self, origin: np.ndarray, directions: np.ndarray, reach: float) -> np.ndarray:
        """How far each unit ray gets before it meets the town, or `reach` if it does not."""
        origins = np.broadcast_to(origin.astype(np.float32), directions.shape)
        limits = np.full(len(directions), reach, np.float32)
        return self._ray_scene.run(origins, directions, limits, query="DISTANCE")

    @cached_property
    def _solids(self) -> Mesh:
        return joined([structures.structures(self.road_map), streets.ground(self.road_map)])

    @cached_property
    def _lamps(self) -> tuple[np.ndarray, np.ndarray]:
        mesh = structures.lamps(self.road_map)
        return mesh.triangles, mesh.paints()

    @cached_property
    def _ray_scene(self) -> EmbreeScene:
        scene = EmbreeScene()
        TriangleMesh(scene, self._solids.triangles)
        return scene


@lru_cache(_CACHED_WORLDS)
def world_of(road_map: RoadMap) -> World:
    return World(road_map)
