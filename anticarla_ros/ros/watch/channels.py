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
from visualization_msgs.msg import MarkerArray

from anticarla_ros.model import Agent, BuiltinStack, OutsideStack
from anticarla_ros.model.topics import Names, sensor_topics
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge import lights, sensor_messages
from anticarla_ros.ros.bridge.commands import COMMAND_TYPES
from anticarla_ros.ros.interfaces import GROUND_TRUTH, INFRACTIONS
from anticarla_ros.ros.watch.markers import MARKER_TOPICS

_STREAMS = {
    "/clock": Clock,
    "/tf": TFMessage,
    "odometry": nav.Odometry,
    "speedometer": Float32,
    "collision": carla.CarlaCollisionEvent,
    "lane_invasion": carla.CarlaLaneInvasionEvent,
    GROUND_TRUTH.path: GROUND_TRUTH.message_type,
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
    is_scorers: bool = False
    """Its messages are about the step that is being scored, which may be behind the clock."""
    is_found: bool = False
    """It is here by a pattern of `record.topics`."""

    @property
    def has_header(self) -> bool:
        return next(iter(self.message_type.get_fields_and_field_types().values()), "") == "std_msgs/Header"


def period_of(agent: Agent) -> int:
    """Nanoseconds between two recorded messages of a sensor."""
    return round(1e9 / agent.record.frequency)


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
    yield Channel(INFRACTIONS.path, INFRACTIONS.message_type, qos.UNHURRIED, is_scorers=True)
    for layer, topic in MARKER_TOPICS.items() if agent.record.markers else ():
        yield Channel(topic, MarkerArray, qos.BACKLOG, is_standing=layer in ("road", "route"), is_scorers=True)
    period = period_of(agent)
    for sensor in agent.sensors:
        if sensor.id in agent.record.sensors:
            topic = names.sensor_topic(sensor)
            yield Channel(topic, sensor_messages.message_type(sensor), qos.UNHURRIED, period)
            for info in sensor_topics(sensor)[1:]:
                yield Channel(names.topic(info), CameraInfo, qos.UNHURRIED, period)
