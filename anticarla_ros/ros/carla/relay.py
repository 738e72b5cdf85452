"""Gathers the bridge's messages tick by tick, and passes each tick on whole, under the stack's own clock and frames."""

from collections import deque
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from scipy.spatial.transform import Rotation

from anticarla_ros.faults import FaultInjector, damaged_by
from anticarla_ros.model import RATE, STEP, STEP_NANOSECONDS, Agent
from anticarla_ros.ros.bridge import Names, messages, sensor_messages
from anticarla_ros.ros.carla.damage import Damage
from anticarla_ros.ros.carla.topics import ALL_OBJECTS, INCIDENTAL, NEW_TEST, OBJECTS, Cue, RelayReport, periodic, usual

_LATE_STEPS = 5
"""An incidental message that is older than this belongs to the start-up, or to another test."""
_BACKLOG = 1000  # messages


class Relay:
    """The server's clock starts again with each test, and the stack's does not: a cue says how the two now stand."""

    def __init__(self, agent: Agent, publish: Callable[[str, Any], None], is_read: Callable[[str], bool]) -> None:
        """`is_read` says whether the stack subscribes to a topic."""
        self._agent = agent
        self._names = Names(agent)
        self._publish = publish
        self._is_read = is_read
        self._periodic = periodic(agent)
        self._latest: dict[str, Any] = {}
        self._object_lists: dict[str, Any] = {}
        self._incidental: deque[tuple[str, Any]] = deque(maxlen=_BACKLOG)
        self._cue = NEW_TEST
        self._done = RelayReport(self._cue.stamp)
        self._damage = self._new_damage()

    def cue(self, cue: Cue) -> None:
        """While the bridge starts, several ticks are offered under one stamp. Only one is ever passed on."""
        if cue == NEW_TEST:
            self._cue, self._done = cue, RelayReport(cue.stamp)
        elif cue.stamp != self._done.stamp:
            self._cue = cue

    def receive(self, topic: str, message: Any) -> None:
        if topic not in INCIDENTAL:
            self._latest[topic] = message
            return
        self._incidental.append((topic, message))
        if self._done.stamp == self._cue.stamp:
            self._pass_incidental(keep_early=True)

    def advance(self, *, is_overdue: bool = False) -> RelayReport:
        """Passes the cued tick on if it is complete, and says how it stands.

        The bridge sends no object lists from when an actor goes until it notices, a tick or two later.
        An overdue tick that lacks nothing else gets those of the tick before.
        """
        cue = self._cue
        if cue.stamp == self._done.stamp:
            return self._done
        missing = [topic for topic in self._periodic if not self._has(topic)]
        if is_overdue and cue.step > 0 and set(missing) <= self._object_lists.keys():
            self._latest |= {topic: deepcopy(self._object_lists[topic]) for topic in missing}
        elif missing:
            return RelayReport(cue.stamp, tuple(usual(self._agent, topic) for topic in missing))
        if cue.step == 0:
            self._damage = self._new_damage()
        for fault in cue.faults:
            if fault.when is None:
                self._damage.faults.begin(fault.name, round(fault.start * RATE))
        self._pass_incidental(keep_early=False)
        tick, self._latest = self._latest, {}
        self._object_lists = {topic: tick[topic] for topic in (OBJECTS, ALL_OBJECTS)}
        for message in tick.values():
            self._adapt(message, cue.stamp)
        for topic, message in self._damage.apply(cue.step, tick):
            self._publish(topic, message)
        self._done = RelayReport(cue.stamp, events=self._damage.faults.take_events(self._ignored()))
        return self._done

    def _new_damage(self) -> Damage:
        cue, sensors = self._cue, self._agent.sensors
        return Damage(sensors, FaultInjector(() if cue.held else cue.faults, sensors, cue.seed))

    def _ignored(self) -> list[str]:
        """No fault fires on a sensor that only somebody who watches reads."""
        targets = {target for fault in self._cue.faults for target in damaged_by(fault, self._agent.sensors)}
        faulty = (sensor for sensor in self._agent.sensors if sensor.id in targets)
        return [sensor.id for sensor in faulty if not self._is_read(sensor_messages.sensor_topic(sensor))]

    def _has(self, topic: str) -> bool:
        return topic in self._latest and self._steps_after_cue(self._latest[topic]) == 0

    def _steps_after_cue(self, message: Any) -> int:
        seconds = messages.nanoseconds(_stamped_parts(message)[0].header.stamp) / 1e9
        return round((seconds - self._cue.server_time) / STEP)

    def _pass_incidental(self, *, keep_early: bool) -> None:
        """A message is early when it has overtaken the cue of its tick."""
        for _ in range(len(self._incidental)):
            topic, message = self._incidental.popleft()
            steps = self._steps_after_cue(message)
            if steps > 0 and keep_early:
                self._incidental.append((topic, message))
            elif -min(_LATE_STEPS, self._cue.step) <= steps <= 0:
                self._adapt(message, self._cue.stamp + steps * STEP_NANOSECONDS)
                self._publish(topic, message)

    def _adapt(self, message: Any, stamp: int) -> None:
        for part in _stamped_parts(message):
            if self._agent.body.origin and getattr(part, "child_frame_id", None) == self._agent.role_name:
                _move_forward(part, self._agent.body.origin)
            part.header = messages.header(stamp, self._names.frame(part.header.frame_id))
            if hasattr(part, "child_frame_id"):
                part.child_frame_id = self._names.frame(part.child_frame_id)


def _move_forward(placed: Any, metres: float) -> None:
    """Moves odometry or a transform from the origin of CARLA's vehicle to that of the stack's frame."""
    if hasattr(placed, "transform"):
        position, turn = placed.transform.translation, placed.transform.rotation
    else:
        position, turn = placed.pose.pose.position, placed.pose.pose.orientation
        placed.twist.twist.linear.y += placed.twist.twist.angular.z * metres
    messages.fill(position, messages.xyz(position) + Rotation.from_quat(messages.xyzw(turn)).apply((metres, 0, 0)))


def _stamped_parts(message: Any) -> list[Any]:
    return getattr(message, "transforms", None) or [message, *getattr(message, "objects", ())]
