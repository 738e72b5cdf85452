"""The shapes of cars and people. Each is built at a usual size, and stretched to fill its actor's box."""

import math
from functools import cache
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from anticarla_ros.model import ActorKind, Actors

from .geometry import pose_matrix
from .mesh import Mesh, Span, box, circle, convex, joined, prism, rectangle
from .surfaces import BODIES, SHIRTS, turned

_STRIDES = (0.0, 0.2, 0.0, -0.2)
"""How far the left foot is ahead, in metres, through one cycle of a walk."""
_STRIDES_PER_SECOND = 4
_WALKING_SPEED = 0.2  # m/s
_CAR_SIZE, _PERSON_SIZE, _CRATE_SIZE = (4.6, 1.85, 1.5), (0.5, 0.5, 1.8), (1.0, 1.0, 1.0)


def staged(actors: Actors, time: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """Actors x corners x 3: their triangles in the map frame. And the figure that each wears, for `paints_of`."""
    chosen, boxes = [], []
    for actor, kind, x, y, z, yaw, vx, vy, *size in actors.tolist():
        chosen.append(_figure(actor, kind, math.hypot(vx, vy), time))
        boxes.append((x, y, z, yaw, *size))
    figures = np.array(chosen, np.int64)
    return _place(_wardrobe()[0], figures, np.array(boxes).reshape(-1, 7)), figures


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


def _figure(actor: int, kind: int, speed: float, time: float) -> int:
    """An actor's place in the wardrobe."""
    if kind == ActorKind.VEHICLE:
        return actor % len(BODIES)
    if kind == ActorKind.PEDESTRIAN:
        stride = (actor + int(time * _STRIDES_PER_SECOND)) % len(_STRIDES) if speed > _WALKING_SPEED else 0
        return len(BODIES) + actor % len(SHIRTS) * len(_STRIDES) + stride
    return -1


@cache
def _wardrobe() -> tuple[NDArray[Any], NDArray[Any]]:
    """Each car, each person in each stride, and a crate: corners in a unit box, and paints."""
    figures = [
        *((_car(colour), _CAR_SIZE) for colour in BODIES),
        *((_person(shirt, stride), _PERSON_SIZE) for shirt in SHIRTS for stride in _STRIDES),
        (box("crate", (-0.5, 0.5), (-0.5, 0.5), (0.0, 1.0)), _CRATE_SIZE),
    ]
    # Smaller figures are padded with empty triangles.
    most = max(len(mesh.triangles) for mesh, _ in figures)
    corners, paints = np.zeros((len(figures), 3 * most, 3), np.float32), np.zeros((len(figures), most), np.uint16)
    for number, (mesh, size) in enumerate(figures):
        faces = len(mesh.triangles)
        corners[number, : 3 * faces] = mesh.triangles.reshape(-1, 3) / size
        paints[number, :faces] = mesh.paints()
    return corners, paints


def _car(colour: str) -> Mesh:
    waist = rectangle((-2.28, 2.28), (-0.915, 0.915), 0.78)
    roof = rectangle((-1.2, 0.45), (-0.7, 0.7), 1.44)
    parts = [
        convex("shadow", rectangle((-2.3, 2.3), (-0.92, 0.92), 0.04)),
        box("tyre", (-2.3, 2.3), (-0.9, 0.9), (0.2, 0.36)),
        prism(colour, rectangle((-2.28, 2.28), (-0.915, 0.915), 0.36), waist),
        prism(colour, waist, rectangle((-2.18, 1.7), (-0.86, 0.86), 0.98)),
        prism("glass", rectangle((-1.8, 1.15), (-0.84, 0.84), 0.98), roof),
        prism(colour, roof, rectangle((-1.05, 0.3), (-0.62, 0.62), 1.5)),
        _panel("plate", -2.3, (-0.25, 0.25), (0.46, 0.58)),
        _panel("tyre", 2.3, (-0.4, 0.4), (0.48, 0.7)),
    ]
    for side in (-1, 1):
        lamp = (side * 0.68 - 0.2, side * 0.68 + 0.2)
        parts += [_panel("headlamp", 2.3, lamp, (0.58, 0.75)), _panel("tail_lamp", -2.3, lamp, (0.62, 0.78))]
        parts += [_wheel().placed(pose_matrix(axle, side * 0.925, 0.34, side * math.pi / 2)) for axle in (-1.4, 1.4)]
        pillar = (side * 0.85 - 0.02, side * 0.85 + 0.02), (side * 0.7 - 0.02, side * 0.7 + 0.02)
        parts.append(
            prism(colour, rectangle((-0.4, -0.26), pillar[0], 0.98), rectangle((-0.42, -0.3), pillar[1], 1.44))
        )
    return joined(parts)


def _wheel() -> Mesh:
    """Its outer face is at the origin, and faces along x."""
    tyre = prism("tyre", circle(-0.24, 0, 0, 0.36, 8), circle(0, 0, 0, 0.36, 8))
    return joined([tyre, convex("plate", circle(0.005, 0, 0, 0.18, 6))])


def _panel(material: str, x: float, ys: Span, zs: Span) -> Mesh:
    """A patch on the front or the back, facing outwards."""
    outline = np.array([(x, ys[0], zs[0]), (x, ys[1], zs[0]), (x, ys[1], zs[1]), (x, ys[0], zs[1])])
    return convex(material, outline if x > 0 else outline[::-1])


def _person(shirt: str, stride: float) -> Mesh:
    parts = [
        prism(shirt, rectangle((-0.16, 0.16), (-0.16, 0.16), 0.9), rectangle((-0.17, 0.17), (-0.19, 0.19), 1.5)),
        box("skin", (-0.09, 0.1), (-0.085, 0.085), (1.52, 1.73)),
        prism("hair", rectangle((-0.12, 0.1), (-0.095, 0.095), 1.7), rectangle((-0.08, 0.07), (-0.07, 0.07), 1.8)),
    ]
    for side in (-1, 1):
        parts.append(_limb("trousers", side * 0.09, 0.075, (0.0, 0.9), side * stride))
        parts.append(_limb(shirt, side * 0.21, 0.045, (0.85, 1.47), -side * stride))
    return joined(parts)


def _limb(material: str, y: float, radius: float, zs: Span, swing: float) -> Mesh:
    ys = (y - radius, y + radius)
    end = rectangle((swing - 0.05, swing + 0.05), ys, zs[0])
    return prism(material, end, rectangle((-1.3 * radius, 1.3 * radius), ys, zs[1]))
