"""Between the ROS frame and CARLA's, which is left-handed and has its angles in degrees."""

import math
from dataclasses import replace

import carla

from anticarla_ros.model import STEP, Mount, Pose


def transform_at(pose: Pose, lift: float = 0.0) -> carla.Transform:
    return transform_of(Mount(pose.x, pose.y, pose.z + lift, yaw=pose.yaw))


def transform_of(mount: Mount) -> carla.Transform:
    turn = carla.Rotation(pitch=-math.degrees(mount.pitch), yaw=-math.degrees(mount.yaw), roll=math.degrees(mount.roll))
    return carla.Transform(carla.Location(mount.x, -mount.y, mount.z), turn)


def vector_along(yaw: float, length: float) -> carla.Vector3D:
    return carla.Vector3D(length * math.cos(yaw), -length * math.sin(yaw), 0.0)


def a_step_before(pose: Pose, velocity: complex) -> Pose:
    return replace(pose, x=pose.x - velocity.real * STEP, y=pose.y - velocity.imag * STEP)


def planar(vector: carla.Vector3D) -> complex:
    """A point or a vector, seen from above."""
    return complex(vector.x, -vector.y)


def underside(transform: carla.Transform, box: carla.BoundingBox) -> Pose:
    """The middle of an actor's underside. Its own origin is on the ground for a car, and at the waist for a walker."""
    point = transform.transform(carla.Location(box.location.x, box.location.y, box.location.z - box.extent.z))
    return Pose(point.x, -point.y, point.z, -math.radians(transform.rotation.yaw))


def standing_at(pose: Pose, box: carla.BoundingBox, pitch: float = 0.0) -> carla.Transform:
    """The inverse of `underside`."""
    transform = transform_of(Mount(pose.x, pose.y, pose.z, pitch=pitch, yaw=pose.yaw))
    origin = transform.transform(carla.Location(-box.location.x, -box.location.y, box.extent.z - box.location.z))
    return carla.Transform(carla.Location(origin), transform.rotation)
