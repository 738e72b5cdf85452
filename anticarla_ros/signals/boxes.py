"""Distance and time to collision between upright boxes, for many pairs at once.

Points in the plane are complex numbers here, which makes a change of frame one multiplication.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Actors

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]

SAME_LEVEL = 4.0  # m of height, which keeps an overpass apart
_CORNERS = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]], float)[:, :, None]


class Boxes(NamedTuple):
    """An entry for each box. `direction` has length 1."""

    centre: Complexes
    direction: Complexes
    velocity: Complexes
    half_length: Floats
    half_width: Floats
    z: Floats

    @classmethod
    def of(cls, actors: Actors) -> "Boxes":
        x, y, z, yaw, vx, vy, length, width = (
            actors[name].astype(float) for name in ("x", "y", "z", "yaw", "vx", "vy", "length", "width")
        )
        return cls(x + 1j * y, np.cos(yaw) + 1j * np.sin(yaw), vx + 1j * vy, length / 2, width / 2, z)

    def take(self, rows: NDArray[Any]) -> "Boxes":
        return Boxes._make(column[rows] for column in self)

    @property
    def radius(self) -> Floats:
        """Of a circle that holds the box."""
        return self.half_length + self.half_width

    def reach(self, axis: Complexes) -> Floats:
        """How far each box extends from its centre along an axis of length 1."""
        turned = self.direction * axis.conj()
        return self.half_length * abs(turned.real) + self.half_width * abs(turned.imag)


def distance(first: Boxes, second: Boxes) -> Floats:
    """The shortest way between each pair, seen from above. It is 0 where they touch."""
    apart, _, reach = _on_axes(first, second)
    shortest = np.minimum(_from_corners(first, second), _from_corners(second, first))
    return np.where((abs(apart) <= reach).all(axis=0), 0.0, shortest)


def time_to_collision(first: Boxes, second: Boxes) -> Floats:
    """Until each pair touches, if both keep their velocity and heading. It is infinite if they never do."""
    apart, rate, reach = _on_axes(first, second)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        times = (-apart - reach) / rate, (-apart + reach) / rate
    start, end = np.maximum(np.fmin(*times).max(axis=0), 0.0), np.fmax(*times).min(axis=0)
    return np.where(start <= end, start, np.inf)


def _on_axes(first: Boxes, second: Boxes) -> tuple[Floats, Floats, Floats]:
    """On each of the four axes that can separate two boxes: their distance, its rate, and its value at contact."""
    axes = np.array([first.direction, 1j * first.direction, second.direction, 1j * second.direction])
    turn = axes.conj()
    apart, rate = (second.centre - first.centre) * turn, (second.velocity - first.velocity) * turn
    return apart.real, rate.real, first.reach(axes) + second.reach(axes)


def _from_corners(first: Boxes, second: Boxes) -> Floats:
    corners = first.centre + first.direction * (
        _CORNERS[:, 0] * first.half_length + 1j * _CORNERS[:, 1] * first.half_width
    )
    local = (corners - second.centre) * second.direction.conj()
    ahead = np.maximum(abs(local.real) - second.half_length, 0.0)
    aside = np.maximum(abs(local.imag) - second.half_width, 0.0)
    return np.sqrt((ahead**2 + aside**2).min(axis=0))
