"""The topics that a recording holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from carla_msgs import msg as carla
from derived_object_msgs.msg import ObjectArray
from nav_msgs import msg as nav
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Float32
from tf2_msgs.msg import TFMessage

from anticarla_ros.model import Agent, BuiltinStack, OutsideStack
from anticarla_ros.model.topics import Names, sensor_topics
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge import lights, sensor_messages
from anticarla_ros.ros.bridge.commands import COMMAND_TYPES
from anticarla_ros.ros.interfaces import GROUND_TRUTH, INFRACTIONS

_STREAMS = {
    "/clock": Clock,
    "/tf": TFMessage,
    "odometry": nav.Odometry,
    "speedometer": Float32,
    "collision": carla.CarlaCollisionEvent,
    "lane_invasion": carla.CarlaLaneInvasionEvent,
    GROUND_TRUTH.path: GROUND_TRUTH.message_type,
    INFRACTIONS.path: INFRACTIONS.message_type,
}
_STANDING = {
    "vehicle_info": carla.CarlaEgoVehicleInfo,
    lights.INFO: carla.CarlaTrafficLightInfoList,
    lights.STATUS: carla.CarlaTrafficLightStatusList,
}


@dataclass(frozen=True, eq=False)
class Channel:
    topic: str
    message_type: Any
    qos: QoSProfile
    period: int | None = None
    """At most one message is kept in each span of this many nanoseconds."""
    is_standing: bool = False
    """Its latest message holds for later tests too, in which it may not be sent again."""

    @property
    def has_header(self) -> bool:
        return hasattr(self.message_type, "header")


def channels_of(agent: Agent) -> Iterator[Channel]:
    """By the names that the stack uses."""
    names = Names(agent)
    command_type = agent.stack.command_type if isinstance(agent.stack, OutsideStack) else "carla"
    yield Channel(names.command_topic, COMMAND_TYPES[command_type], qos.UNHURRIED)
    yield Channel(names.topic("waypoints"), nav.Path, qos.LATCHED)
    for name, message_type in _STREAMS.items():
        yield Channel(names.topic(name), message_type, qos.UNHURRIED)
    # The perceiving pilot reads no object list, and one made just for the bag would slow each step by a quarter.
    if agent.stack != BuiltinStack("sensors"):
        yield Channel(names.topic("objects"), ObjectArray, qos.UNHURRIED)
    for name, message_type in _STANDING.items():
        yield Channel(names.topic(name), message_type, qos.LATCHED_STREAM, is_standing=True)
    period = round(1e9 / agent.record.frequency)
    for sensor in agent.sensors:
        if sensor.id in agent.record.sensors:
            topic = names.sensor_topic(sensor)
            yield Channel(topic, sensor_messages.message_type(sensor), qos.UNHURRIED, period)
            for info in sensor_topics(sensor)[1:]:
                yield Channel(names.topic(info), CameraInfo, qos.UNHURRIED, period)
