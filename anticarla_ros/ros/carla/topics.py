"""Which of the bridge's topics go where, and the two by which the simulator leads the fault injector."""

from dataclasses import dataclass
from typing import Any

from anticarla import msg
from carla_msgs import msg as carla
from derived_object_msgs.msg import ObjectArray
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage

from anticarla_ros.model import Agent, Event, Fault
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge import Names, lights, sensor_messages
from anticarla_ros.ros.endpoints import Topic
from anticarla_ros.ros.spinning import NAMESPACE

ODOMETRY, SPEEDOMETER, OBJECTS, ALL_OBJECTS, TRANSFORMS = "odometry", "speedometer", "objects", "/carla/objects", "/tf"
INCIDENTAL = {
    TRANSFORMS: TFMessage,
    "collision": carla.CarlaCollisionEvent,
    "lane_invasion": carla.CarlaLaneInvasionEvent,
}
"""Relayed topics that have any number of messages in a tick. A name without a leading slash is one of the ego's."""
_UNSTAMPED = ("/carla/status", "/carla/world_info", "vehicle_info", lights.INFO, lights.STATUS)
"""The bridge publishes these straight to the stack."""
_CUT_OFF = ("/clock", "vehicle_control_cmd", "vehicle_control_cmd_manual", "enable_autopilot", "/carla/weather_control")
"""anticarla keeps the time, applies the commands and sets the weather."""


@dataclass(frozen=True)
class Cue:
    server_time: float
    stamp: int
    step: int
    held: bool
    seed: int
    faults: tuple[Fault, ...]


@dataclass(frozen=True)
class RelayReport:
    stamp: int
    missing: tuple[str, ...] = ()
    events: tuple[Event, ...] = ()


NEW_TEST = Cue(0.0, 0, 0, True, 0, ())
"""Comes before each test, whose stamps may be those of the test before."""
CUE = Topic("bridge/cue", Cue, msg.Cue, qos.LATCHED)
RELAY_REPORT = Topic("bridge/report", RelayReport, msg.RelayReport, qos.LATCHED)


def periodic(agent: Agent) -> dict[str, Any]:
    """Relayed topics that have one message in each tick, with their types."""
    topics = {ODOMETRY: Odometry, OBJECTS: ObjectArray, ALL_OBJECTS: ObjectArray}
    topics["vehicle_status"] = carla.CarlaEgoVehicleStatus
    for sensor in agent.sensors:
        topics[sensor_messages.sensor_topic(sensor)] = sensor_messages.message_type(sensor)
        if sensor.kind in sensor_messages.ENCODINGS:
            topics[f"{sensor.id}/camera_info"] = CameraInfo
    return topics


def usual(agent: Agent, topic: str) -> str:
    """The bridge's own name for a topic, whatever the agent file renames it to."""
    return Names(Agent(agent.role_name)).topic(topic)


def upstream(agent: Agent, topic: str) -> str:
    """Where the bridge has a topic that the stack is not to meet directly."""
    return f"/{NAMESPACE}/bridge{usual(agent, topic)}"


def remappings(agent: Agent) -> dict[str, str]:
    """For the bridge's command line."""
    names = Names(agent)
    hidden = {topic: upstream(agent, topic) for topic in [*periodic(agent), *INCIDENTAL, *_CUT_OFF]}
    direct = {topic: names.topic(topic) for topic in _UNSTAMPED}
    return {usual(agent, topic): target for topic, target in (hidden | direct).items()}
