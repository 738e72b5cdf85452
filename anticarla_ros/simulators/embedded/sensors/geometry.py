"""Poses as 4 x 4 matrices that take a body's own coordinates into its parent's."""

import math
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Body, Ego, Mount, Quaternion


def pose_matrix(x: float, y: float, z: float, yaw: float, pitch: float = 0.0, roll: float = 0.0) -> NDArray[Any]:
    cy, cp, cr = math.cos(yaw), math.cos(pitch), math.cos(roll)
    sy, sp, sr = math.sin(yaw), math.sin(pitch), math.sin(roll)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, x],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, y],
            [-sp, cp * sr, cp * cr, z],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def inverse(pose: NDArray[Any]) -> NDArray[Any]:
    """The top three rows of a pose's inverse."""
    rows = pose.T[:3].copy()
    rows[:, 3] = -pose[:3, 3] @ pose[:3, :3]
    return rows


@cache
def on_ego(mount: Mount) -> NDArray[Any]:
    return pose_matrix(mount.x, mount.y, mount.z, mount.yaw, mount.pitch, mount.roll)


def from_middle(mount: Mount, body: Body) -> Mount:
    """The same place, measured from the middle of the ego's box and not from the origin of the stack's frame."""
    return replace(mount, x=mount.x + body.origin) if body.origin else mount


def in_map(mount: Mount, ego: Ego) -> NDArray[Any]:
    return pose_matrix(ego.x, ego.y, ego.z, ego.yaw, ego.pitch) @ on_ego(from_middle(mount, ego.body))


def velocity_on_ego(mount: Mount, ego: Ego) -> NDArray[Any]:
    """How fast a mount moves over the ground, along the ego's axes."""
    mount = from_middle(mount, ego.body)
    return np.array([ego.speed - ego.yaw_rate * mount.y, ego.lateral_speed + ego.yaw_rate * mount.x, 0.0])


def quaternion(pose: NDArray[Any]) -> Quaternion:
    """The rotation of a pose. SciPy's conversion would cost more than all the rest of an IMU reading."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = pose[:3, :3].tolist()
    multiples = [
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    ]
    # Each row is a multiple of the quaternion, and the longest is the most exact.
    x, y, z, w = max(multiples, key=lambda row: math.hypot(*row))
    length = math.copysign(math.hypot(x, y, z, w), w)
    return x / length, y / length, z / length, w / length


def unit_vectors(bearings: NDArray[Any], elevations: NDArray[Any]) -> NDArray[Any]:
    """Bearings run to the left of x, and elevations upwards. The two are broadcast against each other."""
    flat = np.cos(elevations)
    parts = np.broadcast_arrays(flat * np.cos(bearings), flat * np.sin(bearings), np.sin(elevations))
    return np.stack(parts, axis=-1).reshape(-1, 3)
