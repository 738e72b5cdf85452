"""The shapes of road users and obstacles. Each is in metres at a usual size, and faces along x.

No shape has many more triangles than the car, because `figures` pads all of them to the largest.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .geometry import pose_matrix
from .mesh import Mesh, Span, box, circle, convex, joined, prism, quads, rectangle, ribbon

COAT = "crate"
"""Stands for the paint or the shirt, which differs from actor to actor."""

_Point = tuple[float, float]
"""x and z."""


def car() -> Mesh:
    waist = rectangle((-2.28, 2.28), (-0.915, 0.915), 0.78)
    roof = rectangle((-1.2, 0.45), (-0.7, 0.7), 1.44)
    parts = [
        convex("shadow", rectangle((-2.3, 2.3), (-0.92, 0.92), 0.04)),
        box("tyre", (-2.3, 2.3), (-0.9, 0.9), (0.2, 0.36)),
        prism(COAT, rectangle((-2.28, 2.28), (-0.915, 0.915), 0.36), waist),
        prism(COAT, waist, rectangle((-2.18, 1.7), (-0.86, 0.86), 0.98)),
        prism("glass", rectangle((-1.8, 1.15), (-0.84, 0.84), 0.98), roof),
        prism(COAT, roof, rectangle((-1.05, 0.3), (-0.62, 0.62), 1.5)),
        _panel("plate", -2.3, (-0.25, 0.25), (0.46, 0.58)),
        _panel("tyre", 2.3, (-0.4, 0.4), (0.48, 0.7)),
    ]
    for side in (-1, 1):
        lamp = (side * 0.68 - 0.2, side * 0.68 + 0.2)
        parts += [_panel("headlamp", 2.3, lamp, (0.58, 0.75)), _panel("tail_lamp", -2.3, lamp, (0.62, 0.78))]
        parts += [_wheel().placed(pose_matrix(axle, side * 0.925, 0.34, side * math.pi / 2)) for axle in (-1.4, 1.4)]
        pillar = (side * 0.85 - 0.02, side * 0.85 + 0.02), (side * 0.7 - 0.02, side * 0.7 + 0.02)
        parts.append(prism(COAT, rectangle((-0.4, -0.26), pillar[0], 0.98), rectangle((-0.42, -0.3), pillar[1], 1.44)))
    return joined(parts)


def van() -> Mesh:
    sides = (-0.98, 0.98)
    waist = rectangle((-2.92, 2.05), sides, 1.4)
    return _assembled(
        *_underbody(2.95, 1.0, (-1.75, 1.95), lamps=0.85),
        prism(COAT, rectangle((-2.92, 2.92), sides, 0.4), rectangle((-2.92, 2.92), sides, 1.05)),
        prism(COAT, rectangle((-2.92, 2.92), sides, 1.05), waist),
        prism(COAT, waist, rectangle((-2.92, 1.15), (-0.94, 0.94), 2.6)),
        prism("glass", rectangle((0.6, 2.03), (-0.995, 0.995), 1.47), rectangle((0.6, 1.52), (-0.97, 0.97), 2.15)),
        _panel("glass", -2.95, (-0.75, -0.05), (1.55, 2.15)),
        _panel("glass", -2.95, (0.05, 0.75), (1.55, 2.15)),
    )


def truck() -> Mesh:
    sides = (-1.2, 1.2)
    return _assembled(
        *_underbody(4.0, 1.25, (-2.2, 2.8), lamps=0.7, wheel=1.45),
        box("tyre", (-3.9, 3.0), (-0.9, 0.9), (0.5, 1.1)),
        box("plate", (-4.0, 1.9), (-1.25, 1.25), (1.1, 3.5)),
        prism(COAT, rectangle((2.05, 3.97), sides, 0.55), rectangle((2.05, 3.92), sides, 2.95)),
        box("glass", (2.9, 3.98), (-1.22, 1.22), (1.85, 2.65)),
        _panel("tyre", 4.0, (-0.6, 0.6), (0.9, 1.55)),
    )


def bus() -> Mesh:
    windows = [(x, x + 1.5) for x in np.arange(-5.1, 4.0, 1.72).tolist()]
    left = np.array([[(a, 1.25, 1.5), (a, 1.25, 2.65), (b, 1.25, 2.65), (b, 1.25, 1.5)] for a, b in windows])
    return _assembled(
        *_underbody(5.5, 1.25, (-2.6, 3.0), lamps=0.75, wheel=1.4),
        box(COAT, (-5.47, 5.47), (-1.22, 1.22), (0.5, 2.95)),
        box("plate", (-5.4, 5.4), (-1.17, 1.17), (2.95, 3.2)),
        quads("glass", left),
        quads("glass", left[:, ::-1] * (1, -1, 1)),
        _panel("glass", 5.5, (-1.1, 1.1), (1.25, 2.75)),
        _panel("glass", -5.5, (-1.0, 1.0), (1.8, 2.65)),
    )


def motorbike() -> Mesh:
    return _assembled(
        *(prism("motorbike_tyre", *_rims(x, 0.32, 0.32, 0.08, 8)) for x in (-0.78, 0.78)),
        _bar("motorbike_paint", (-0.95, 0.8), (0.2, 0.62), 0.3, 0.32),
        _bar("motorbike_paint", (0.3, 0.35), (0.62, 1.02), 0.5, 0.42),
        box("motorbike_tyre", (0.42, 0.48), (-0.42, 0.42), (1.02, 1.07)),
        _panel("motorbike_headlamp", 0.87, (-0.1, 0.1), (0.8, 0.95)),
        _panel("motorbike_tail_lamp", -0.99, (-0.1, 0.1), (0.78, 0.9)),
        *_rider(hip=(-0.35, 0.9), neck=(0.0, 1.3), hands=(0.45, 1.05), knee=(0.1, 0.78), foot=(-0.15, 0.32), out=0.24),
    )


def bicycle() -> Mesh:
    return _assembled(
        *(_spoked_wheel(x) for x in (-0.53, 0.53)),
        _bar("bicycle_frame", (-0.53, 0.35), (0.36, 0.86), 0.06, 0.06),
        _bar("bicycle_frame", (0.53, 0.35), (0.34, 1.05), 0.06, 0.06),
        _panel("bicycle_tail_lamp", -0.5, (-0.04, 0.04), (0.78, 0.86)),
        *_rider(hip=(-0.25, 0.95), neck=(0.05, 1.5), hands=(0.38, 1.05), knee=(0.1, 0.7), foot=(-0.05, 0.2), out=0.15),
    )


def person(stride: float) -> Mesh:
    parts = [
        prism(COAT, rectangle((-0.16, 0.16), (-0.16, 0.16), 0.9), rectangle((-0.17, 0.17), (-0.19, 0.19), 1.5)),
        box("skin", (-0.09, 0.1), (-0.085, 0.085), (1.52, 1.73)),
        prism("hair", rectangle((-0.12, 0.1), (-0.095, 0.095), 1.7), rectangle((-0.08, 0.07), (-0.07, 0.07), 1.8)),
    ]
    for side in (-1, 1):
        parts.append(_limb("trousers", side * 0.09, 0.075, (0.0, 0.9), side * stride))
        parts.append(_limb(COAT, side * 0.21, 0.045, (0.85, 1.47), -side * stride))
    return joined(parts)


def animal(stride: float) -> Mesh:
    """A deer, which at a smaller size passes for a dog."""
    legs = [(x, side, side * math.copysign(0.7, x) * stride) for x in (-0.5, 0.22) for side in (-1, 1)]
    return _assembled(
        _bar("fur", (-0.68, 0.72), (0.35, 0.72), 0.38, 0.45),
        _bar("fur", (0.24, 0.75), (0.45, 1.1), 0.2, 0.16),
        _bar("fur", (0.36, 1.1), (0.7, 1.02), 0.15, 0.15),
        *(box("dark_fur", (0.38, 0.43), (y - 0.03, y + 0.03), (1.13, 1.25)) for y in (-0.08, 0.08)),
        *(_bar("dark_fur", (x + swing, 0.0), (x, 0.6), 0.08, 0.08, side * 0.15) for x, side, swing in legs),
    )


def cone() -> Mesh:
    upright = pose_matrix(0, 0, 0, 0, -math.pi / 2)
    rings = [circle(height, 0, 0, 0.16 - 0.19 * height, 8) for height in (0.04, 0.3, 0.48, 0.7)]
    bands = map(prism, ("orange", "reflector", "orange"), rings, rings[1:])
    return _assembled(box("orange", (-0.2, 0.2), (-0.2, 0.2), (0.0, 0.04)), joined(bands).placed(upright))


def barrier() -> Mesh:
    """A striped board on a concrete foot, which stands across its heading."""
    edges = np.linspace(-1.0, 1.0, 6).tolist()
    stripes = [
        box(("orange", "reflector")[number % 2], (-0.1, 0.1), (edges[number], edges[number + 1]), (0.55, 1.05))
        for number in range(5)
    ]
    foot = prism("concrete", rectangle((-0.22, 0.22), (-1, 1), 0.0), rectangle((-0.1, 0.1), (-1, 1), 0.55))
    return _assembled(foot, *stripes)


def debris() -> Mesh:
    """A heap of boxes."""
    upper = box("concrete", (-0.2, 0.2), (-0.16, 0.16), (0.26, 0.45)).placed(pose_matrix(0.03, 0.05, 0, 0.5))
    heap = prism("cardboard", rectangle((-0.35, 0.35), (-0.35, 0.35), 0.0), rectangle((-0.3, 0.33), (-0.28, 0.3), 0.26))
    return _assembled(heap, upper)


def crate() -> Mesh:
    return box("crate", (-0.5, 0.5), (-0.5, 0.5), (0.0, 1.0))


def _assembled(*parts: Mesh) -> Mesh:
    return joined(parts)


def _underbody(end: float, side: float, axles: Span, lamps: float, wheel: float = 1.05) -> Iterator[Mesh]:
    """The shadow, bumpers, lamps and wheels of a vehicle that reaches to `end` and `side`. `wheel` is a scale."""
    yield convex("shadow", rectangle((-end, end), (-side, side), 0.04))
    yield box("tyre", (-end, end), (0.05 - side, side - 0.05), (0.25, 0.55))
    for sign in (-1, 1):
        across, up = (sign * (side - 0.3) - 0.2, sign * (side - 0.3) + 0.2), (lamps - 0.1, lamps + 0.1)
        yield from (_panel("headlamp", end, across, up), _panel("tail_lamp", -end, across, up))
        for axle in axles:
            pose = pose_matrix(axle, sign * side, 0.333 * wheel, sign * math.pi / 2)
            yield _wheel().placed(pose @ np.diag([1.0, wheel, wheel, 1.0]))


def _rider(hip: _Point, neck: _Point, hands: _Point, knee: _Point, foot: _Point, out: float) -> Iterator[Mesh]:
    """The legs are `out` to each side."""
    x, z = neck
    yield _bar(COAT, hip, neck, 0.26, 0.42)
    yield box("rider_skin", (x - 0.05, x + 0.14), (-0.085, 0.085), (z, z + 0.16))
    yield box("rider_helmet", (x - 0.1, x + 0.16), (-0.11, 0.11), (z + 0.16, z + 0.26))
    for side in (-1, 1):
        yield _bar(COAT, (x, z - 0.08), hands, 0.09, 0.09, side * 0.255)
        yield _bar("rider_trousers", hip, knee, 0.16, 0.14, side * out)
        yield _bar("rider_trousers", knee, foot, 0.12, 0.11, side * out)


def _bar(material: str, start: _Point, end: _Point, thickness: float, width: float, y: float = 0.0) -> Mesh:
    """A beam between two points of the side view."""
    run, rise = end[0] - start[0], end[1] - start[1]
    beam = box(material, (0.0, math.hypot(run, rise)), (-width / 2, width / 2), (-thickness / 2, thickness / 2))
    return beam.placed(pose_matrix(start[0], y, start[1], 0.0, -math.atan2(rise, run)))


def _rims(x: float, z: float, radius: float, half_width: float, corners: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The right and left outlines of a wheel that rolls along x."""
    left = circle(half_width, 0, 0, radius, corners)[:, [1, 0, 2]] * (-1, 1, 1) + (x, 0, z)
    return left * (1, -1, 1), left


def _spoked_wheel(x: float) -> Mesh:
    """A thin ring that rays pass through. Its section is a triangle, to save faces."""
    right, left = _rims(x, 0.35, 0.28, 0.03, 8)
    loops = [np.vstack([rim, rim[0]]) for rim in (right, _rims(x, 0.35, 0.379, 0.0, 8)[0], left)]
    return joined([ribbon("bicycle_tyre", loops[1], loops[0]), ribbon("bicycle_tyre", loops[2], loops[1])])


def _wheel() -> Mesh:
    """Its outer face is at the origin, and faces along x."""
    tyre = prism("tyre", circle(-0.24, 0, 0, 0.36, 8), circle(0, 0, 0, 0.36, 8))
    return joined([tyre, convex("plate", circle(0.005, 0, 0, 0.18, 6))])


def _panel(material: str, x: float, ys: Span, zs: Span) -> Mesh:
    """A patch on the front or the back, facing outwards."""
    outline = np.array([(x, ys[0], zs[0]), (x, ys[1], zs[0]), (x, ys[1], zs[1]), (x, ys[0], zs[1])])
    return convex(material, outline if x > 0 else outline[::-1])


def _limb(material: str, y: float, radius: float, zs: Span, swing: float) -> Mesh:
    ys = (y - radius, y + radius)
    end = rectangle((swing - 0.05, swing + 0.05), ys, zs[0])
    return prism(material, end, rectangle((-1.3 * radius, 1.3 * radius), ys, zs[1]))
