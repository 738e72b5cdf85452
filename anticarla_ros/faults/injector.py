"""Applies a scene's faults to the data that passes between a simulator and a stack."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from anticarla_ros.faults.kinds import ACTUATORS, FAULT_KINDS, OBJECTS, ODOMETRY, SPEEDOMETER, Effect, damaged_by
from anticarla_ros.faults.strength import FaultStrength
from anticarla_ros.faults.timing import History, Stale
from anticarla_ros.model import RATE, Actors, Control, Event, EventKind, Fault, Observation, Odometry, Reading, Sensor
from anticarla_ros.model.actors import ActorClass, Classes
from anticarla_ros.model.formula import Formula

Data = TypeVar("Data")


@dataclass(frozen=True)
class _Armed:
    """One fault on one target."""

    fault: Fault
    effect: Effect
    history: History = field(default_factory=History)


class FaultInjector:
    """The faults of one test. Several on one target act in the order of the scene. No input is ever changed in place.

    A fault on a target that it does not fit, which `check_target` reports, never fires.
    """

    def __init__(self, faults: Iterable[Fault], sensors: Iterable[Sensor], seed: int) -> None:
        self._sensors = {sensor.id: sensor for sensor in sensors}
        self._seed = seed
        self._on_sensors: dict[str, list[_Armed]] = defaultdict(list)
        self._on_actuators: list[_Armed] = []
        self._fired: set[str] = set()
        self._events: list[Event] = []
        self._first_steps: dict[str, int] = {}
        self._waiting: dict[str, Formula] = {}
        self._classes: dict[int, ActorClass] = {}
        for fault in faults:
            if fault.severity > 0:
                self._arm(fault)

    @property
    def waiting(self) -> bool:
        """Whether some fault waits for its `when`."""
        return bool(self._waiting)

    def trigger(self, step: int, holds: Callable[[Formula], bool]) -> list[str]:
        """Begins each fault whose `when` first holds at this step, and gives their names."""
        names = [name for name, when in self._waiting.items() if holds(when)]
        for name in names:
            self.begin(name, step)
        return names

    def begin(self, name: str, step: int) -> None:
        """Begins a waiting fault whose `when` was read elsewhere."""
        if self._waiting.pop(name, None) is not None:
            self._first_steps[name] = step

    def observe(self, observation: Observation) -> Observation:
        if not self._on_sensors:
            return observation
        step = observation.step
        objects = self.objects(step, observation.objects, observation.odometry)
        return replace(
            observation,
            odometry=self.odometry(step, observation.odometry),
            speed=self.speed(step, observation.speed),
            objects=objects,
            classes=self.classes(objects, observation.classes),
            readings={name: self.reading(name, step, reading) for name, reading in observation.readings.items()},
        )

    def reading(self, sensor_id: str, step: int, reading: Reading) -> Reading:
        return self._sense(sensor_id, step, reading)

    def objects(self, step: int, objects: Actors, odometry: Odometry) -> Actors:
        """`odometry` is the true one; ghosts appear ahead of it."""
        return self._sense(OBJECTS, step, objects, odometry)

    def classes(self, objects: Actors, true: Classes) -> Classes:
        """The classes of this step's damaged objects. An old list can hold actors that are gone by now."""
        if OBJECTS not in self._on_sensors:
            return true
        self._classes.update(true)
        return {actor: self._classes[actor] for actor in objects["id"].tolist() if actor in self._classes}

    def odometry(self, step: int, odometry: Odometry) -> Odometry:
        return self._sense(ODOMETRY, step, odometry)

    def speed(self, step: int, speed: float) -> float:
        return self._sense(SPEEDOMETER, step, speed)

    def control(self, step: int, control: Control) -> Control:
        for armed in self._on_actuators:
            control = self._apply(armed, ACTUATORS, step, control, None)
        return control

    def take_events(self, ignored: Collection[str] = ()) -> tuple[Event, ...]:
        """One event for each fault that has first changed data since the last call, `ignored` sensors aside."""
        events: dict[str, Event] = {}
        for event in self._events:
            if event.detail not in ignored:
                events.setdefault(event.name, event)
        self._fired.update(events)
        self._events = []
        return tuple(events.values())

    def _arm(self, fault: Fault) -> None:
        if fault.when is not None:
            self._waiting[fault.name] = fault.when
        effects = FAULT_KINDS[fault.kind]
        if ACTUATORS in effects:
            self._on_actuators.append(_Armed(fault, effects[ACTUATORS]))
        for name, target in damaged_by(fault, self._sensors.values()).items():
            self._on_sensors[name].append(_Armed(fault, effects[target]))

    def _sense(self, target: str, step: int, data: Data, odometry: Odometry | None = None) -> Data:
        for armed in self._on_sensors.get(target, ()):
            data = self._apply(armed, target, step, data, odometry)
        return data

    def _age(self, fault: Fault, step: int) -> int | None:
        """Steps since the fault began, or None while it is not active."""
        first = self._first_steps.get(fault.name) if fault.when else round(fault.start * RATE)
        return step - first if first is not None and 0 <= (step - first) / RATE < fault.duration else None

    def _apply(self, armed: _Armed, target: str, step: int, data: Data, odometry: Odometry | None) -> Data:
        age = self._age(armed.fault, step)
        if age is None:
            # Old data has to be at hand by the time that the fault begins.
            return armed.history.exchange(step, data, 0) if isinstance(armed.effect, Stale) else data
        strength = FaultStrength(armed.fault, target, self._seed, age, self._sensors.get(target), odometry)
        if isinstance(armed.effect, Stale):
            damaged = armed.history.exchange(step, data, armed.effect.lag(strength))
        else:
            damaged = armed.effect(data, strength)
        if armed.fault.name not in self._fired and _differs(data, damaged):
            self._events.append(Event(EventKind.FAULT_FIRED, armed.fault.name, detail=target))
        return damaged


def _differs(first: object, second: object) -> bool:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return not np.array_equal(first, second)
    return first != second
