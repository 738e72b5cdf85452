"""Records what the stack was told and what it answered, one bag for each test."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from carla_msgs import msg as carla
from derived_object_msgs.msg import ObjectArray
from nav_msgs import msg as nav
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs import msg as sensor_msgs
from tf2_msgs.msg import TFMessage

from anticarla_ros.model import Agent, EnvironmentFailure, OutsideStack, Sensor, SensorKind
from anticarla_ros.nodes import qos
from anticarla_ros.nodes.interfaces import GROUND_TRUTH, INFRACTIONS
from anticarla_ros.nodes.watch.bag import Bag
from anticarla_ros.nodes.watch.quota import BAGS

_STAMP = struct.Struct("<4xiI")
"""A clock, or the start of a header, after CDR's own four bytes."""
_POINT_SENSORS = {
    SensorKind.LIDAR: sensor_msgs.PointCloud2,
    SensorKind.RADAR: sensor_msgs.PointCloud2,
    SensorKind.GNSS: sensor_msgs.NavSatFix,
    SensorKind.IMU: sensor_msgs.Imu,
}


@dataclass(frozen=True, eq=False)
class Channel:
    topic: str
    message_type: Any
    qos: QoSProfile = field(default_factory=lambda: qos.UNHURRIED)
    period: int = 1
    """At most one message is kept in each span of this many nanoseconds."""
    is_standing: bool = False
    """Its latest message holds for later tests too, in which it may not be sent again."""


class Recorder:
    """Messages stay serialised, and are filed under simulated time."""

    def __init__(self, node: Node, agent: Agent) -> None:
        self._node = node
        self._bag: Bag | None = None
        self._room = 0
        self._clock: int | None = None
        self._spans: dict[Channel, int] = {}
        self._standing: dict[Channel, bytes] = {}
        self._early: list[tuple[Channel, bytes]] = []
        channels = _channels(agent) if agent.record.tests != "none" else ()
        self._subscriptions = [self._subscribe(_as_the_stack_names_it(channel, agent)) for channel in channels]

    def begin(self, folder: Path, test: int, room: int) -> None:
        self.close()
        self._room, self._clock, self._spans = room, None, {}
        self._early = list(self._standing.items())
        if not room:
            # Nobody builds a message that has no subscriber.
            while self._subscriptions:
                self._node.destroy_subscription(self._subscriptions.pop())
        elif self._subscriptions:
            with suppress(OSError):
                self._bag = Bag(folder / BAGS / f"{test:04d}")

    def close(self) -> None:
        """A bag that a full disk has cut short has no metadata, and is not kept."""
        bag, self._bag = self._bag, None
        if bag:
            with suppress(OSError):
                bag.close()

    def _subscribe(self, channel: Channel) -> Any:
        receive = partial(self._receive, channel)
        return self._node.create_subscription(channel.message_type, channel.topic, receive, channel.qos, raw=True)

    def _receive(self, channel: Channel, data: bytes) -> None:
        if channel.is_standing:
            self._standing[channel] = data
        if self._bag is None:
            return
        if channel.message_type is Clock:
            self._clock = _stamp(data)
        if self._clock is None:
            self._early = [early for early in self._early if not (channel.is_standing and early[0] is channel)]
        self._early.append((channel, data))
        while self._clock is not None and self._early:
            self._write(*self._early.pop(0), self._clock)

    def _write(self, channel: Channel, data: bytes, clock: int) -> None:
        has_header = "header" in channel.message_type.get_fields_and_field_types()
        # Many stacks leave their commands' stamps at zero.
        time = (has_header and _stamp(data)) or clock
        span = time // channel.period
        if self._bag is None or (channel.period > 1 and self._spans.get(channel) == span):
            return
        self._spans[channel] = span
        try:
            self._bag.write(channel.topic, channel.message_type, channel.qos, time, data)
        except (OSError, EnvironmentFailure) as error:
            self._node.get_logger().warning(f"recording stopped: {error}")
            self.close()
            return
        if self._bag.size >= self._room:
            self.close()


def _stamp(data: bytes) -> int:
    seconds, nanoseconds = _STAMP.unpack_from(data)
    return seconds * 10**9 + nanoseconds


def _as_the_stack_names_it(channel: Channel, agent: Agent) -> Channel:
    names = agent.stack.topics if isinstance(agent.stack, OutsideStack) else {}
    return replace(channel, topic=names.get(channel.topic, channel.topic))


def _channels(agent: Agent) -> Iterator[Channel]:
    ego = f"/carla/{agent.role_name}"
    standing = partial(Channel, qos=qos.LATCHED_STREAM, is_standing=True)
    yield Channel("/clock", Clock)
    yield Channel("/tf", TFMessage)
    yield Channel(f"{ego}/odometry", nav.Odometry)
    yield Channel(f"{ego}/objects", ObjectArray)
    yield Channel(f"{ego}/collision", carla.CarlaCollisionEvent)
    yield Channel(f"{ego}/lane_invasion", carla.CarlaLaneInvasionEvent)
    yield Channel(f"{ego}/vehicle_control_cmd", carla.CarlaEgoVehicleControl)
    yield standing(f"{ego}/waypoints", nav.Path)
    yield standing(f"{ego}/vehicle_info", carla.CarlaEgoVehicleInfo)
    yield standing("/carla/traffic_lights/info", carla.CarlaTrafficLightInfoList)
    yield standing("/carla/traffic_lights/status", carla.CarlaTrafficLightStatusList)
    for topic in (GROUND_TRUTH, INFRACTIONS):
        yield Channel(topic.path, topic.message_type)
    for sensor in agent.sensors:
        if sensor.id in agent.record.sensors:
            yield from _sensor_channels(f"{ego}/{sensor.id}", sensor, round(1e9 / agent.record.frequency))


def _sensor_channels(prefix: str, sensor: Sensor, period: int) -> Iterator[Channel]:
    if sensor.kind in _POINT_SENSORS:
        yield Channel(prefix, _POINT_SENSORS[sensor.kind], period=period)
    else:
        yield Channel(f"{prefix}/image", sensor_msgs.Image, period=period)
        yield Channel(f"{prefix}/camera_info", sensor_msgs.CameraInfo, period=period)
