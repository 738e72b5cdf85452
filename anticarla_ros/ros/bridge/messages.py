"""Between the model's values and the bridge's messages about the ego and its surroundings.

Whatever is converted both ways comes back with the same bits.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from carla_msgs import msg as carla
from derived_object_msgs.msg import Object, ObjectArray
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from nav_msgs import msg as nav
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import Header

from anticarla_ros.model import (
    ACTOR,
    EGO_ID,
    ActorClass,
    ActorKind,
    Actors,
    Agent,
    Body,
    Classes,
    Control,
    Ego,
    Odometry,
    class_of,
)

_NANOSECONDS = 10**9
_CLASSIFICATIONS = {
    ActorClass.CAR: Object.CLASSIFICATION_CAR,
    ActorClass.VAN: Object.CLASSIFICATION_CAR,
    ActorClass.TRUCK: Object.CLASSIFICATION_TRUCK,
    ActorClass.BUS: Object.CLASSIFICATION_TRUCK,
    ActorClass.MOTORBIKE: Object.CLASSIFICATION_MOTORCYCLE,
    ActorClass.BICYCLE: Object.CLASSIFICATION_BIKE,
    ActorClass.ADULT: Object.CLASSIFICATION_PEDESTRIAN,
    ActorClass.CHILD: Object.CLASSIFICATION_PEDESTRIAN,
    ActorClass.ANIMAL: Object.CLASSIFICATION_UNKNOWN_MEDIUM,
    ActorClass.BARRIER: Object.CLASSIFICATION_BARRIER,
    ActorClass.CONE: Object.CLASSIFICATION_BARRIER,
    ActorClass.DEBRIS: Object.CLASSIFICATION_BARRIER,
}
_CLASSES = {number: actor_class for actor_class, number in reversed(_CLASSIFICATIONS.items())}
"""The message has fewer classes than the catalogue. A shared one is read as the first that has it."""
_KINDS = {number: actor_class.kind for number, actor_class in _CLASSES.items()}
_USUAL_CLASSIFICATIONS = {kind: _CLASSIFICATIONS[class_of({}, 0, kind)] for kind in ActorKind}
_CERTAIN = 255
_WHEEL_RADIUS = 35.0  # cm, which the bridge does not convert
_TRACK_SHARE = 0.85  # of the body's width


def stamp_message(stamp: int) -> Any:
    return Time(sec=stamp // _NANOSECONDS, nanosec=stamp % _NANOSECONDS)


def nanoseconds(stamp: Any) -> int:
    return stamp.sec * _NANOSECONDS + stamp.nanosec


def header(stamp: int, frame: str) -> Any:
    return Header(stamp=stamp_message(stamp), frame_id=frame)


def fill(message: Any, numbers: Iterable[float]) -> Any:
    """Sets a point, a vector or a quaternion. rclpy silently corrupts any number that is not a Python float."""
    for axis, number in zip("xyzw", numbers, strict=False):
        setattr(message, axis, float(number))
    return message


def xyz(message: Any) -> tuple[float, float, float]:
    return message.x, message.y, message.z


def xyzw(message: Any) -> tuple[float, float, float, float]:
    return message.x, message.y, message.z, message.w


def pose_message(x: float, y: float, z: float, yaw: float) -> Any:
    return Pose(position=fill(Point(), (x, y, z)), orientation=Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2)))


def odometry_message(odometry: Odometry, map_header: Any, ego_frame: str) -> Any:
    message = nav.Odometry(header=map_header, child_frame_id=ego_frame)
    fill(message.pose.pose.position, odometry.position)
    fill(message.pose.pose.orientation, odometry.orientation)
    fill(message.twist.twist.linear, odometry.velocity)
    message.twist.twist.angular.z = float(odometry.yaw_rate)
    return message


def odometry_of(message: Any) -> Odometry:
    pose, twist = message.pose.pose, message.twist.twist
    return Odometry(xyz(pose.position), xyzw(pose.orientation), xyz(twist.linear), twist.angular.z)


def control_message(control: Control, stamp: int = 0) -> Any:
    return carla.CarlaEgoVehicleControl(
        header=header(stamp, ""),
        throttle=float(control.throttle),
        steer=float(control.steer),
        brake=float(control.brake),
        hand_brake=control.hand_brake,
        reverse=control.reverse,
    )


def vehicle_status_message(ego: Ego, odometry: Odometry, map_header: Any) -> Any:
    message = carla.CarlaEgoVehicleStatus(header=map_header, control=control_message(ego.control))
    message.velocity = math.hypot(ego.speed, ego.lateral_speed)
    acceleration = _in_map(ego.acceleration, ego.lateral_acceleration, ego.yaw)
    fill(message.acceleration.linear, acceleration)
    fill(message.orientation, odometry.orientation)
    return message


def vehicle_info_message(agent: Agent, body: Body, mass: float | None = None) -> Any:
    """Places are in the stack's frame. The wheels are in CARLA's order: front left and right, rear left and right."""
    wheels = [
        carla.CarlaEgoVehicleInfoWheel(
            max_steer_angle=float(body.max_steer) if front > 0 else 0.0,
            radius=_WHEEL_RADIUS,
            position=Vector3(
                x=front * body.wheelbase / 2 - body.origin,
                y=left * body.width * _TRACK_SHARE / 2,
                z=_WHEEL_RADIUS / 100,
            ),
        )
        for front in (1, -1)
        for left in (1, -1)
    ]
    return carla.CarlaEgoVehicleInfo(
        id=EGO_ID,
        type=agent.vehicle,
        rolename=agent.role_name,
        wheels=wheels,
        mass=float(mass or body.mass),
        center_of_mass=Vector3(x=0.0 - body.origin),
        use_gear_autobox=True,
    )


def with_ego(actors: Actors, ego: Ego) -> Actors:
    body, velocity = ego.body, _in_map(ego.speed, ego.lateral_speed, ego.yaw)
    row = (EGO_ID, ActorKind.VEHICLE, ego.x, ego.y, ego.z, ego.yaw, *velocity, body.length, body.width, body.height)
    return np.concatenate([np.array([row], ACTOR), actors])


class ObjectList:
    """Builds object lists. Each reuses the parts of the one before, which cost far more to make than to fill."""

    def __init__(self) -> None:
        self._objects: dict[int, Any] = {}

    def message(self, actors: Actors, map_header: Any, classes: Classes | None = None) -> Any:
        classifications = {number: _CLASSIFICATIONS[found] for number, found in (classes or {}).items()}
        known, self._objects = self._objects, {}
        for number, kind, x, y, z, yaw, vx, vy, length, width, height in actors.tolist():
            found = self._objects[number] = known.get(number) or _new_object(number)
            found.header = map_header
            found.classification = classifications.get(number) or _USUAL_CLASSIFICATIONS[kind]
            found.classification_age += 1
            position, orientation, velocity = found.pose.position, found.pose.orientation, found.twist.linear
            position.x, position.y, position.z = x, y, z + _origin_height(kind, height)
            orientation.z, orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
            velocity.x, velocity.y = vx, vy
            size = found.shape.dimensions
            size[0], size[1], size[2] = length, width, height
        return ObjectArray(header=map_header, objects=list(self._objects.values()))


def actors_of(message: Any) -> Actors:
    return np.array([_actor_of(found) for found in message.objects], ACTOR)


def classes_of(message: Any) -> Classes:
    return {found.id: _CLASSES[found.classification] for found in message.objects if found.classification in _CLASSES}


def _actor_of(found: Any) -> tuple[float, ...]:
    kind = _KINDS.get(found.classification, ActorKind.VEHICLE)
    length, width, height = found.shape.dimensions
    x, y, z = xyz(found.pose.position)
    orientation, velocity = found.pose.orientation, found.twist.linear
    # Unlike the usual formula, this gives back any yaw within two half turns either way, and not its remainder.
    yaw = 2 * math.atan2(orientation.z, orientation.w)
    return found.id, kind, x, y, z - _origin_height(kind, height), yaw, velocity.x, velocity.y, length, width, height


def _new_object(number: int) -> Any:
    shape = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=[0.0, 0.0, 0.0])
    return Object(id=number, shape=shape, object_classified=True, classification_certainty=_CERTAIN)


def _origin_height(kind: int, height: float) -> float:
    """In CARLA a walker's origin is at its middle, and a vehicle's on the ground."""
    return height / 2 if kind == ActorKind.PEDESTRIAN else 0.0


def _in_map(forward: float, left: float, yaw: float) -> tuple[float, float]:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return forward * cos - left * sin, forward * sin + left * cos
