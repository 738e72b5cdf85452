"""A test's faults, applied to the bridge's messages. A message that no fault changes is passed on as it came."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from derived_object_msgs.msg import ObjectArray
from std_msgs.msg import Float32

from anticarla_ros.faults import FaultInjector
from anticarla_ros.model import Frame, Odometry, Scene, Sensor, SensorKind
from anticarla_ros.ros.bridge import messages, sensor_messages
from anticarla_ros.ros.carla.topics import ALL_OBJECTS, OBJECTS, ODOMETRY, SPEEDOMETER
from anticarla_ros.signals import Signals

_SWEEPING = (SensorKind.LIDAR, SensorKind.RADAR)


class FaultTriggers:
    """Reads each fault's `when` in the simulator's process, as the injector's has no ground truth."""

    def __init__(self, scene: Scene) -> None:
        self.faults = scene.faults
        """A fault whose `when` has held has that time as its `start`, and no `when`."""
        self._signals = Signals(scene)

    def update(self, frame: Frame) -> None:
        if any(fault.when for fault in self.faults):
            self._signals.update(frame)
            self.faults = tuple(
                replace(fault, when=None, start=frame.time) if fault.when and self._signals.holds(fault.when) else fault
                for fault in self.faults
            )


class Damage:
    def __init__(self, sensors: Sequence[Sensor], faults: FaultInjector) -> None:
        self._sensors = sensors
        self.faults = faults
        self._swept: dict[str, list[Any]] = defaultdict(list)
        self._object_list = messages.ObjectList()

    def apply(self, step: int, tick: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        """From one tick's messages to those that the stack gets at that step. Odometry, which most act on, is last."""
        odometry = tick[ODOMETRY]
        true = messages.odometry_of(odometry)
        yield "vehicle_status", tick["vehicle_status"]
        yield from self._objects(step, tick[OBJECTS], tick[ALL_OBJECTS], true)
        for sensor in self._sensors:
            yield from self._readings(step, sensor, tick)
        # The bridge's own speedometer has no stamp by which to tell its tick. It holds this same number.
        yield SPEEDOMETER, Float32(data=float(self.faults.speed(step, true.velocity[0])))
        if (damaged := self.faults.odometry(step, true)) is not true:
            odometry = messages.odometry_message(damaged, odometry.header, odometry.child_frame_id)
        yield ODOMETRY, odometry

    def _objects(self, step: int, others: Any, everybody: Any, odometry: Odometry) -> Iterator[tuple[str, Any]]:
        true = messages.actors_of(others)
        damaged = self.faults.objects(step, true, odometry)
        classes = self.faults.classes(damaged, messages.classes_of(others))
        if damaged is not true:
            ego = [found for found in everybody.objects if found.id not in true["id"]]
            others = self._object_list.message(damaged, others.header, classes)
            everybody = ObjectArray(header=everybody.header, objects=[*ego, *others.objects])
        yield OBJECTS, others
        yield ALL_OBJECTS, everybody

    def _readings(self, step: int, sensor: Sensor, tick: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        """CARLA reads at every tick. A lidar's or radar's reading holds all that it swept since its last."""
        topic = sensor_messages.sensor_topic(sensor)
        message = tick[topic]
        latest = reading = sensor_messages.reading_of(sensor, message)
        if sensor.kind in _SWEEPING:
            self._swept[topic].append(latest)
        if not sensor.is_due(step):
            return
        if len(sweeps := self._swept.pop(topic, [])) > 1:
            reading = np.concatenate(sweeps)
        if (damaged := self.faults.reading(sensor.id, step, reading)) is not latest:
            message = sensor_messages.reading_message(sensor, damaged, message.header)
        if (info := f"{sensor.id}/camera_info") in tick:
            yield info, tick[info]
        yield topic, message
