"""The figure that sensors see of each actor: a shape in the actor's own colours, stretched to fill its box."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from anticarla_ros.model import ActorKind, Actors, Vector
from anticarla_ros.model.actors import ActorClass, Classes

from . import shapes
from .mesh import Mesh
from .surfaces import BODIES, BUS_BODIES, RIDER_SHIRTS, SHIRTS, TRUCK_BODIES, VEHICLE_PARTS, paint_of, turned

_STRIDES = (0.0, 0.2, 0.0, -0.2)
"""How far the left foot is ahead, in metres, through one cycle of a walk."""
_STRIDES_PER_SECOND = 4
_WALKING_SPEED = 0.2  # m/s


class _Look(NamedTuple):
    """A shape for each stride, the coats that it comes in, and the prefix of its own `VEHICLE_PARTS`."""

    strides: Sequence[Callable[[], Mesh]]
    coats: Sequence[str] = (shapes.COAT,)
    parts: str = ""
    size: Vector | None = None
    """Of the box that the shape stands in. None for the smallest."""


_PERSON = _Look([partial(shapes.person, stride) for stride in _STRIDES], SHIRTS, size=(0.5, 0.5, 1.8))
_LOOKS: Mapping[ActorClass | None, _Look] = {
    ActorClass.CAR: _Look([shapes.car], BODIES, size=(4.6, 1.85, 1.5)),
    ActorClass.VAN: _Look([shapes.van], BODIES),
    ActorClass.TRUCK: _Look([shapes.truck], TRUCK_BODIES, "truck_"),
    ActorClass.BUS: _Look([shapes.bus], BUS_BODIES, "bus_"),
    ActorClass.MOTORBIKE: _Look([shapes.motorbike], RIDER_SHIRTS),
    ActorClass.BICYCLE: _Look([shapes.bicycle], RIDER_SHIRTS),
    ActorClass.ADULT: _PERSON,
    ActorClass.CHILD: _PERSON,
    ActorClass.ANIMAL: _Look([partial(shapes.animal, stride) for stride in _STRIDES]),
    ActorClass.CONE: _Look([shapes.cone]),
    ActorClass.BARRIER: _Look([shapes.barrier]),
    ActorClass.DEBRIS: _Look([shapes.debris]),
    None: _Look([shapes.crate]),
}
_WITHOUT_CLASS: Mapping[int, ActorClass] = {ActorKind.VEHICLE: ActorClass.CAR, ActorKind.PEDESTRIAN: ActorClass.ADULT}


def staged(actors: Actors, time: float, classes: Classes | None = None) -> tuple[NDArray[Any], NDArray[Any]]:
    """Actors x corners x 3: their triangles in the map frame. And the figure that each wears, for `paints_of`."""
    corners, _, places = _wardrobe()
    chosen, boxes, classes = [], [], classes or {}
    for actor, kind, x, y, z, yaw, vx, vy, *size in actors.tolist():
        first, coats, strides = places[classes.get(actor, _WITHOUT_CLASS.get(kind))]
        is_walking = strides > 1 and math.hypot(vx, vy) > _WALKING_SPEED
        stride = (actor + int(time * _STRIDES_PER_SECOND)) % strides if is_walking else 0
        chosen.append(first + actor % coats * strides + stride)
        boxes.append((x, y, z, yaw, *size))
    figures = np.array(chosen, np.int64)
    return _place(corners, figures, np.array(boxes).reshape(-1, 7)), figures


def paints_of(figures: NDArray[Any], yaws: NDArray[Any]) -> NDArray[Any]:
    return turned(_wardrobe()[1][figures], yaws[:, None]).ravel()


def bounding_spheres(actors: Actors) -> NDArray[Any]:
    """Rows of x, y, z and a radius."""
    spheres = np.empty((len(actors), 4), np.float32)
    spheres[:, 0], spheres[:, 1], spheres[:, 2] = actors["x"], actors["y"], actors["z"]
    spheres[:, 3] = (actors["length"] + actors["width"]) / 2 + actors["height"]
    return spheres


@njit(cache=True)
def _place(shapes: NDArray[Any], chosen: NDArray[Any], boxes: NDArray[Any]) -> NDArray[Any]:
    """Stretches the chosen shapes from the unit box into boxes: x, y, z, yaw, length, width and height."""
    corners = np.empty((len(boxes), shapes.shape[1], 3), np.float32)
    for row in range(len(boxes)):
        x, y, z, yaw, length, width, height = boxes[row]
        shape, cosine, sine = shapes[chosen[row]], math.cos(yaw), math.sin(yaw)
        for corner in range(len(shape)):
            forward, left = length * shape[corner, 0], width * shape[corner, 1]
            corners[row, corner, 0] = x + cosine * forward - sine * left
            corners[row, corner, 1] = y + sine * forward + cosine * left
            corners[row, corner, 2] = z + height * shape[corner, 2]
    return corners


@cache
def _wardrobe() -> tuple[NDArray[Any], NDArray[Any], dict[ActorClass | None, tuple[int, int, int]]]:
    """Each look in each coat and stride: corners in a unit box, and paints.

    And for each look its first row, and its numbers of coats and strides.
    """
    build = cache(lambda shape: shape())
    figures: list[tuple[Mesh, Vector | None]] = []
    places = {}
    for name, look in _LOOKS.items():
        places[name] = len(figures), len(look.coats), len(look.strides)
        parts = {part: look.parts + part for part in VEHICLE_PARTS if look.parts}
        for coat, shape in product(look.coats, look.strides):
            figures.append((_repainted(build(shape), {**parts, shapes.COAT: coat}), look.size))
    # Smaller figures are padded with empty triangles.
    most = max(len(mesh.triangles) for mesh, _ in figures)
    corners, paints = np.zeros((len(figures), 3 * most, 3), np.float32), np.zeros((len(figures), most), np.uint16)
    for number, (mesh, size) in enumerate(figures):
        faces = len(mesh.triangles)
        corners[number, : 3 * faces] = _in_unit_box(mesh.triangles.reshape(-1, 3), size)
        paints[number, :faces] = mesh.paints()
    return corners, paints, places


def _in_unit_box(corners: NDArray[Any], size: Vector | None) -> NDArray[Any]:
    if size is not None:
        return corners / size
    return (corners - corners.min(axis=0)) / np.ptp(corners, axis=0) - (0.5, 0.5, 0.0)


def _repainted(mesh: Mesh, changes: Mapping[str, str]) -> Mesh:
    materials = mesh.materials.copy()
    for old, new in changes.items():
        materials[mesh.materials == paint_of(old)] = paint_of(new)
    return Mesh(mesh.triangles, materials)
