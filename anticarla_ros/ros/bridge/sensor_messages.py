"""Between readings and the bridge's sensor messages, both ways and bit for bit."""

import math
from array import array
from functools import reduce
from typing import Any

import numpy as np
from geometry_msgs.msg import Transform
from sensor_msgs import msg

from anticarla_ros.model import Gnss, Imu, Reading, Sensor, SensorKind
from anticarla_ros.model.sensor import CAMERAS
from anticarla_ros.model.topics import sensor_topics
from anticarla_ros.ros.bridge.messages import fill, xyz, xyzw

ENCODINGS = {SensorKind.RGB: "bgra8", SensorKind.SEMANTIC: "bgra8", SensorKind.DEPTH: "32FC1"}
"""Of the cameras. A pixel of either encoding has four bytes."""
_CLOUD_COLUMNS = {
    SensorKind.LIDAR: {"x": 0, "y": 1, "z": 2, "intensity": 3},
    # The bridge leaves a gap before the last field.
    SensorKind.RADAR: {"x": 0, "y": 1, "z": 2, "Range": 3, "Velocity": 4, "AzimuthAngle": 5, "ElevationAngle": 7},
}
_FLOAT_BYTES = 4
_TYPES = {
    **dict.fromkeys(CAMERAS, msg.Image),
    **dict.fromkeys(_CLOUD_COLUMNS, msg.PointCloud2),
    SensorKind.GNSS: msg.NavSatFix,
    SensorKind.IMU: msg.Imu,
}
_OPTICAL = (-0.5, 0.5, -0.5, 0.5)
"""Turns a camera's frame so that z looks forward and x to the right."""


def sensor_topic(sensor: Sensor) -> str:
    """Below the ego's own prefix."""
    return sensor_topics(sensor)[0]


def message_type(sensor: Sensor) -> Any:
    return _TYPES[sensor.kind]


def reading_message(sensor: Sensor, reading: Reading, header: Any) -> Any:
    if isinstance(reading, Gnss):
        return fix_message(reading, header)
    if isinstance(reading, Imu):
        message = msg.Imu(header=header)
        fill(message.orientation, reading.orientation)
        fill(message.angular_velocity, reading.angular_velocity)
        fill(message.linear_acceleration, reading.acceleration)
        return message
    if sensor.kind in _CLOUD_COLUMNS:
        return _cloud_message(_CLOUD_COLUMNS[sensor.kind], reading, header)
    height, width = reading.shape[:2]
    encoding, data = ENCODINGS[sensor.kind], array("B", reading.tobytes())
    return msg.Image(header=header, height=height, width=width, encoding=encoding, step=4 * width, data=data)


def reading_of(sensor: Sensor, message: Any) -> Reading:
    match sensor.kind:
        case SensorKind.GNSS:
            return Gnss(message.latitude, message.longitude, message.altitude)
        case SensorKind.IMU:
            return Imu(xyzw(message.orientation), xyz(message.angular_velocity), xyz(message.linear_acceleration))
        case SensorKind.DEPTH:
            return np.frombuffer(message.data, np.float32).reshape(message.height, message.width)
        case SensorKind.RGB | SensorKind.SEMANTIC:
            return np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 4)
    points = np.frombuffer(message.data, np.float32).reshape(message.width, message.point_step // _FLOAT_BYTES)
    return points.take(list(_CLOUD_COLUMNS[sensor.kind].values()), axis=1)


def fix_message(fix: Gnss, header: Any) -> Any:
    latitude, longitude, altitude = map(float, (fix.latitude, fix.longitude, fix.altitude))
    return msg.NavSatFix(header=header, latitude=latitude, longitude=longitude, altitude=altitude)


def camera_info_message(camera: Sensor, header: Any) -> Any:
    width, height = int(camera.number("image_size_x")), int(camera.number("image_size_y"))
    focal = width / (2 * math.tan(math.radians(camera.number("fov")) / 2))
    intrinsics = np.array([[focal, 0.0, width / 2], [0.0, focal, height / 2], [0.0, 0.0, 1.0]])
    return msg.CameraInfo(
        header=header,
        width=width,
        height=height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=intrinsics.ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([intrinsics, np.zeros(3)]).ravel(),
    )


def mount_transform(sensor: Sensor) -> Any:
    """From the ego's frame to the sensor's."""
    mount = sensor.mount
    turns = [_about(axis, angle) for axis, angle in ((2, mount.yaw), (1, mount.pitch), (0, mount.roll))]
    rotation = reduce(_product, [*turns, np.array(_OPTICAL)] if sensor.kind in CAMERAS else turns)
    transform = Transform()
    fill(transform.translation, (mount.x, mount.y, mount.z))
    fill(transform.rotation, rotation)
    return transform


def _about(axis: int, angle: float) -> Any:
    """A quaternion. SciPy's would add half a second to the simulator's start."""
    return np.append(np.eye(3)[axis] * math.sin(angle / 2), math.cos(angle / 2))


def _product(a: Any, b: Any) -> Any:
    return np.append(a[3] * b[:3] + b[3] * a[:3] + np.cross(a[:3], b[:3]), a[3] * b[3] - a[:3] @ b[:3])


def _cloud_message(columns: dict[str, int], reading: Any, header: Any) -> Any:
    places = list(columns.values())
    points = np.zeros((len(reading), places[-1] + 1), np.float32)
    points[:, places] = reading
    fields = [
        msg.PointField(name=name, offset=place * _FLOAT_BYTES, datatype=msg.PointField.FLOAT32, count=1)
        for name, place in columns.items()
    ]
    return msg.PointCloud2(
        header=header,
        height=1,
        width=len(points),
        fields=fields,
        point_step=points.shape[1] * _FLOAT_BYTES,
        row_step=points.nbytes,
        data=array("B", points.tobytes()),
    )
