"""Upright boxes, and how deeply they overlap. Points and vectors in the plane are complex numbers."""

import cmath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ACTOR, STEP, ActorKind, Actors, Ego

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]

SIZES = {
    ActorKind.VEHICLE: (4.6, 1.85, 1.5),
    ActorKind.PEDESTRIAN: (0.5, 0.5, 1.8),
    ActorKind.STATIC: (1.0, 1.0, 1.0),
}
"""Length, width and height in metres."""

SAME_LEVEL = 2.5  # m; road users further apart in height than this are on different roads


class Boxes(NamedTuple):
    """Footprints and the height of their undersides. Each field is a number, or an array that broadcasts."""

    centre: Any
    heading: Any
    half_length: Any
    half_width: Any
    z: Any

    @classmethod
    def of_ego(cls, ego: Ego) -> "Boxes":
        return cls(complex(ego.x, ego.y), cmath.rect(1.0, ego.yaw), ego.body.length / 2, ego.body.width / 2, ego.z)

    @classmethod
    def of_actors(cls, actors: Any) -> "Boxes":
        """From rows of `ACTOR`, or from a single one."""
        return cls(centres(actors), np.exp(1j * actors["yaw"]), actors["length"] / 2, actors["width"] / 2, actors["z"])

    @classmethod
    def of_kind(cls, kind: ActorKind, centre: Any, heading: Any, z: Any) -> "Boxes":
        length, width, _ = SIZES[kind]
        return cls(centre, heading, length / 2, width / 2, z)


def centres(actors: Any) -> Any:
    return actors["x"] + 1j * actors["y"]


def velocities(actors: Any) -> Any:
    return actors["vx"] + 1j * actors["vy"]


def ego_velocity(ego: Ego) -> complex:
    return complex(ego.speed, ego.lateral_speed) * cmath.rect(1.0, ego.yaw)


def moving_actors(kind: ActorKind, first_id: int, centre: Complexes, z: Floats, heading: Complexes) -> Actors:
    """Frames x actors. The arguments begin a frame earlier, so that each velocity is exactly that frame's motion."""
    actors = np.empty(centre[1:].shape, ACTOR)
    velocity = (centre[1:] - centre[:-1]) / STEP
    actors["id"], actors["kind"] = first_id + np.arange(centre.shape[1]), kind.value
    actors["x"], actors["y"], actors["z"], actors["yaw"] = (
        centre[1:].real,
        centre[1:].imag,
        z[1:],
        np.angle(heading[1:]),
    )
    actors["vx"], actors["vy"] = velocity.real, velocity.imag
    actors["length"], actors["width"], actors["height"] = SIZES[kind]
    return actors


def join_actors(*groups: Actors) -> Actors:
    """Along their last axis."""
    # By bytes, because numpy.concatenate takes ten times as long over the fields of a structured type.
    return np.concatenate([group.view(np.uint8) for group in groups], axis=-1).view(ACTOR)


def axis_depths(first: Boxes, second: Boxes) -> tuple[Any, Any, Any, Any]:
    """The overlap of two footprints along the first's length and width, and then along the second's."""
    between = second.centre - first.centre
    turn = second.heading * first.heading.conjugate()
    cos, sin = abs(turn.real), abs(turn.imag)
    in_first, in_second = between * first.heading.conjugate(), between * second.heading.conjugate()
    return (
        first.half_length + second.half_length * cos + second.half_width * sin - abs(in_first.real),
        first.half_width + second.half_length * sin + second.half_width * cos - abs(in_first.imag),
        second.half_length + first.half_length * cos + first.half_width * sin - abs(in_second.real),
        second.half_width + first.half_length * sin + first.half_width * cos - abs(in_second.imag),
    )


def gaps(first: Boxes, second: Boxes) -> Any:
    """The room between road users along the axis that parts them best: negative in overlap, infinite across levels."""
    along, across, other_along, other_across = axis_depths(first, second)
    depth = np.minimum(np.minimum(along, across), np.minimum(other_along, other_across))
    return np.where(abs(first.z - second.z) < SAME_LEVEL, -depth, np.inf)
