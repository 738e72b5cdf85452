"""The shapes of cars and people. Each is built at a usual size, and stretched to fill its actor's box."""

import math
from functools import cache

import numpy as np

from anticarla_ros.model import ActorKind

from .geometry import pose_matrix
from .mesh import Mesh, Span, box, circle, convex, joined, prism, rectangle
from .surfaces import BODIES, SHIRTS

SIZES = {ActorKind.VEHICLE: (4.6, 1.85, 1.5), ActorKind.PEDESTRIAN: (0.5, 0.5, 1.8), ActorKind.STATIC: (1.0, 1.0, 1.0)}
"""The length, width and height at which each figure is built."""

HULLS = np.array(
    [
        [[(-0.5, -0.5, 0.12), (0.5, 0.5, 0.63)], [(-0.33, -0.44, 0.63), (0.17, 0.44, 1.0)]],
        [[(-0.35, -0.5, 0.0), (0.35, 0.5, 0.84)], [(-0.22, -0.22, 0.84), (0.22, 0.22, 1.0)]],
        [[(-0.5, -0.5, 0.0), (0.5, 0.5, 0.5)], [(-0.5, -0.5, 0.5), (0.5, 0.5, 1.0)]],
    ]
)
"""What lidar and radar hit: for each kind, the least and greatest corners of two blocks, as shares of its box."""

_HEADINGS = 32
_STRIDES = (0.0, 0.2, 0.0, -0.2)
"""How far the left foot is ahead, in metres, through one cycle of a walk."""
_STRIDES_PER_SECOND = 4
_WALKING_SPEED = 0.2  # m/s
_COLOURS = {ActorKind.VEHICLE: BODIES, ActorKind.PEDESTRIAN: SHIRTS, ActorKind.STATIC: ("crate",)}


def figure(kind: ActorKind, actor: int, yaw: float, speed: float, time: float) -> tuple[np.ndarray, np.ndarray]:
    """An actor's triangles in its own frame, and their paints at its heading."""
    colour = _COLOURS[kind][actor % len(_COLOURS[kind])]
    walks = kind is ActorKind.PEDESTRIAN and speed > _WALKING_SPEED
    stride = _STRIDES[(actor + int(time * _STRIDES_PER_SECOND)) % len(_STRIDES)] if walks else 0.0
    heading = round(yaw / math.tau * _HEADINGS) % _HEADINGS
    return _shape(kind, colour, stride).triangles, _paints(kind, colour, stride, heading)


@cache
def _paints(kind: ActorKind, colour: str, stride: float, heading: int) -> np.ndarray:
    return _shape(kind, colour, stride).placed(pose_matrix(0, 0, 0, heading / _HEADINGS * math.tau)).paints()


@cache
def _shape(kind: ActorKind, colour: str, stride: float) -> Mesh:
    if kind is ActorKind.VEHICLE:
        return _car(colour)
    if kind is ActorKind.PEDESTRIAN:
        return _person(colour, stride)
    return box(colour, (-0.5, 0.5), (-0.5, 0.5), (0.0, 1.0))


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
        prism(shirt, rectangle((-0.11, 0.11), (-0.16, 0.16), 0.9), rectangle((-0.12, 0.12), (-0.19, 0.19), 1.5)),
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
