"""The geometry that lidar and radar share: how far each ray of a fan gets. The ego does not block them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Frame

from . import raster
from .figures import bounding_spheres, staged
from .geometry import inverse
from .world import TownMesh

_NO_ACTOR = 0
_ALL_ROUND = np.empty((0, 3))


def scan(
    pose: NDArray[Any], bearings: NDArray[Any], elevations: NDArray[Any], reach: float, world: TownMesh, frame: Frame
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The distance along each ray, and the actor that it meets, as a row of the frame's counted from 1, or 0.

    Both are bearings x elevations, which ascend, the bearings within ±π. A miss has a distance beyond `reach`.
    """
    shape = (len(bearings), len(elevations))
    nearness, struck = canvas = np.full(shape, 0.5 / reach / np.cos(elevations), np.float32), np.zeros(shape, np.uint16)
    to_eye = inverse(pose)
    grid = (to_eye[raster.SWEEP_AXES], bearings, np.tan(elevations))

    town = world.solids
    raster.sweep(town.triangles, town.paints, town.runs_in_sight(to_eye, _ALL_ROUND, reach), *grid, canvas)
    struck.fill(_NO_ACTOR)

    rows = raster.in_sight(bounding_spheres(frame.actors), to_eye, _ALL_ROUND, reach)
    corners, _ = staged(frame.actors[rows], frame.time, frame.classes)
    numbers = (rows + 1).astype(np.uint16).repeat(corners.shape[1] // 3)
    raster.sweep(corners.reshape(-1, 3, 3), numbers, np.array([(0, len(numbers))]), *grid, canvas)
    return (1 / np.cos(elevations)).astype(np.float32) / nearness, struck
