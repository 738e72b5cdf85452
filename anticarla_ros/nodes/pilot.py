"""The `pilot` node: the reference stack, driving through the bridge's topics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np
from carla_msgs.msg import CarlaEgoVehicleControl, CarlaTrafficLightStatusList
from derived_object_msgs.msg import ObjectArray
from nav_msgs import msg as nav
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, Float32

from anticarla_ros.model import ACTOR, Agent, Mission, Observation, Odometry, Setup
from anticarla_ros.model.topics import Names
from anticarla_ros.pilot import Driver, Pilot
from anticarla_ros.processes import uncollected
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge import lights, messages, sensor_messages
from anticarla_ros.ros.bridge.discovery import includes
from anticarla_ros.ros.bridge.pilot_link import MISSION
from anticarla_ros.ros.convert import from_message
from anticarla_ros.ros.endpoints import Inbox, show_parameters
from anticarla_ros.ros.interfaces import RAIN
from anticarla_ros.ros.rig.plan import RigPlan
from anticarla_ros.ros.spinning import NAMESPACE, spin

_DISCOVERY_POLL = 0.02  # s
_NO_GROUND_TRUTH: dict[str, Any] = {
    "odometry": Odometry((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), (0.0, 0.0, 0.0), 0.0),
    "objects": np.empty(0, ACTOR),
    "lights": np.empty(0, np.uint8),
}


@dataclass(frozen=True)
class _Input:
    topic: str
    message_type: Any
    decode: Callable[[Any], Any]
    period: int = 1


class PilotNode(Node):
    """Answers a step once every input that is due in it has come. The simulator sends no more until then."""

    def __init__(self, setup: Setup) -> None:
        super().__init__("pilot", namespace=NAMESPACE)
        names = Names(setup.agent)
        self._pilot = Pilot(setup.agent, setup.rules)
        self._driver: Driver | None = None
        self._step = 0
        self._received: dict[str, Any] = {}
        self._sensor_inputs = _sensor_inputs(setup.agent, self._pilot, names)
        self._state_inputs = _state_inputs(names, on_ground_truth=not self._sensor_inputs)
        if self._pilot.reads_rain:
            decode = partial(from_message, value_type=RAIN.value_type)
            self._state_inputs["rain"] = _Input(RAIN.path, RAIN.message_type, decode)
        perception = "sensors" if self._sensor_inputs else "ground_truth"
        show_parameters(self, {"perception": perception, "sensors": tuple(self._sensor_inputs)})
        inputs = (*self._state_inputs.values(), *self._sensor_inputs.values())
        self._inputs = list({found.topic: found for found in inputs}.values())
        self._timekeeper = _timekeeper(self._inputs, names)
        if self._timekeeper not in self._inputs:
            self._inputs.append(self._timekeeper)
        self._commands = self.create_publisher(CarlaEgoVehicleControl, names.command_topic, qos.STREAM)
        self._status = self.create_publisher(Bool, names.topic("status"), qos.LATCHED)
        self._discovery = self.create_timer(_DISCOVERY_POLL, self._report_once_connected)
        self._discovery.cancel()
        # In the order in which the simulator sends them.
        self._inputs.sort(key=lambda source: source.message_type in (nav.Odometry, Clock))
        self._inboxes = {
            source.topic: Inbox(
                self, source.message_type, source.topic, qos.STREAM, partial(self._receive, source.topic)
            )
            for source in self._inputs
        }
        MISSION.subscribe(self, self._begin)

    def _begin(self, mission: Mission) -> None:
        self._take_all()
        self._driver, self._step, self._received = self._pilot.driver(mission), 0, {}
        self._await_last_input()
        self._discovery.reset()

    def _report_once_connected(self) -> None:
        """A Leaderboard agent says that it is ready in the same way."""
        is_heard = includes(self.get_subscriptions_info_by_topic(self._commands.topic_name), "simulator")
        if is_heard and all(self.count_publishers(source.topic) for source in self._inputs):
            self._discovery.cancel()
            self._status.publish(Bool(data=True))

    def _receive(self, topic: str, message: Any) -> None:
        self._received[topic] = message
        self._take_all()
        if self._driver is None or self._await_last_input():
            return
        state = _NO_GROUND_TRUTH | self._decode(self._state_inputs)
        observation = Observation(self._step, **state, readings=self._decode(self._sensor_inputs))
        command = messages.control_message(self._driver.drive(observation))
        timed = self._received[self._timekeeper.topic]
        command.header.stamp = timed.clock if isinstance(timed, Clock) else timed.header.stamp
        self._step, self._received = self._step + 1, {}
        self._commands.publish(command)
        self._await_last_input()

    def _take_all(self) -> None:
        self._received |= {topic: message for topic, inbox in self._inboxes.items() for message, _ in inbox.take()}

    def _await_last_input(self) -> bool:
        """Of those that this step still lacks, so that the node mostly wakes once a step. False if there is none."""
        due = (source.topic for source in reversed(self._inputs) if self._step % source.period == 0)
        last = next((topic for topic in due if topic not in self._received), None)
        for topic, inbox in self._inboxes.items():
            inbox.awaited = topic == last
        return last is not None

    def _decode(self, inputs: dict[str, _Input]) -> dict[str, Any]:
        received = self._received
        return {name: found.decode(received[found.topic]) for name, found in inputs.items() if found.topic in received}


def _sensor_inputs(agent: Agent, pilot: Pilot, names: Names) -> dict[str, _Input]:
    return {
        sensor.id: _Input(
            names.sensor_topic(sensor),
            sensor_messages.message_type(sensor),
            partial(sensor_messages.reading_of, sensor),
            sensor.period,
        )
        for sensor in agent.sensors
        if sensor.id in pilot.reads()
    }


def _state_inputs(names: Names, on_ground_truth: bool) -> dict[str, _Input]:
    """By their fields in an `Observation`."""
    inputs = {"speed": _Input(names.topic("speedometer"), Float32, attrgetter("data"))}
    if on_ground_truth:
        inputs["odometry"] = _Input(names.topic("odometry"), nav.Odometry, messages.odometry_of)
        inputs["objects"] = _Input(names.topic("objects"), ObjectArray, messages.actors_of)
        inputs["classes"] = _Input(names.topic("objects"), ObjectArray, messages.classes_of)
        inputs["lights"] = _Input(names.topic(lights.STATUS), CarlaTrafficLightStatusList, lights.lights_of)
    return inputs


def _timekeeper(inputs: list[_Input], names: Names) -> _Input:
    """An input that tells the stamp of every step. `/clock` is the last choice, as it is a step's last message."""
    stamped = (found for found in inputs if found.period == 1 and hasattr(found.message_type, "header"))
    return next(stamped, _Input(names.topic("/clock"), Clock, attrgetter("clock")))


def main(arguments: Sequence[str]) -> None:
    node = PilotNode(RigPlan.load(arguments[0]).setup)
    # The pilot would import these in its first test. Now the simulator is starting too.
    with uncollected():
        for module in ("scipy.ndimage", "scipy.optimize"):
            import_module(module)
    spin(node)
