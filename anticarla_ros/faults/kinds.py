"""The kinds of fault, and what each can act on."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from anticarla_ros.faults import actuators, camera, navigation, objects, points, timing
from anticarla_ros.faults.strength import FaultStrength
from anticarla_ros.model import Fault, Sensor, SensorKind, suggest
from anticarla_ros.model.properties import Property
from anticarla_ros.model.registry import Registry
from anticarla_ros.model.sensor import CAMERAS

Target = SensorKind | str
Effect = Callable[[Any, FaultStrength], Any] | timing.Stale

ACTUATORS = "actuators"
"""The target of the faults that name no sensor."""
OBJECTS, ODOMETRY, SPEEDOMETER = BUILTIN_TARGETS = ("objects", "odometry", "speedometer")
"""What each car has, whatever its agent file lists."""

_RANGERS = (SensorKind.LIDAR, SensorKind.RADAR)
_NAVIGATION = (SensorKind.GNSS, SensorKind.IMU)
_ALL_SENSORS = (*SensorKind, *BUILTIN_TARGETS)
_GROUPS: dict[str, tuple[Target, ...]] = {
    "perception": (*CAMERAS, *_RANGERS, OBJECTS),
    "localisation": (*_NAVIGATION, ODOMETRY),
}
"""Names for whichever of these a car has, so that one scenario fits any agent."""


@dataclass(frozen=True, eq=False)
class FaultKind(Mapping[Target, Effect]):
    """A kind of fault. As a mapping it is its `effects`: what it does to each target that it applies to.

    `properties` are those that only this kind has, and arrive in `Fault.options`.
    """

    wording: str
    effects: Mapping[Target, Effect]
    properties: Mapping[str, Property] = field(default_factory=dict)

    def __getitem__(self, target: Target) -> Effect:
        return self.effects[target]

    def __iter__(self) -> Iterator[Target]:
        return iter(self.effects)

    def __len__(self) -> int:
        return len(self.effects)


def _on(targets: Iterable[Target], effect: Effect) -> dict[Target, Effect]:
    return dict.fromkeys(targets, effect)


_BUILT_IN = {
    "blur": FaultKind("a blurred image", _on(CAMERAS, camera.blur)),
    "occlusion": FaultKind("a partly covered camera", _on(CAMERAS, camera.occlusion)),
    "exposure": FaultKind("an overexposed image", {SensorKind.RGB: camera.exposure}),
    "blackout": FaultKind("a dark image", {**_on(CAMERAS, camera.dead_pixels), SensorKind.RGB: camera.darken}),
    "noise": FaultKind(
        "a noisy sensor",
        {
            SensorKind.RGB: camera.snow,
            SensorKind.DEPTH: camera.depth_noise,
            SensorKind.SEMANTIC: camera.class_noise,
            SensorKind.LIDAR: points.lidar_noise,
            SensorKind.RADAR: points.radar_noise,
            **_on(_NAVIGATION, navigation.noise),
        },
    ),
    "dropout": FaultKind("a sensor that loses points", _on(_RANGERS, points.dropout)),
    "blind_sector": FaultKind("a sensor with a blind sector", _on(_RANGERS, points.blind_sector)),
    "bias": FaultKind("a sensor with a steady error", _on(_NAVIGATION, navigation.bias)),
    "drift": FaultKind("a sensor that drifts", _on(_NAVIGATION, navigation.drift)),
    "missed_objects": FaultKind("an object list that misses objects", {OBJECTS: objects.missed_objects}),
    "ghosts": FaultKind("an object list with false objects", {OBJECTS: objects.ghosts}),
    "position_error": FaultKind("an object list with wrong positions", {OBJECTS: objects.position_error}),
    "freeze": FaultKind("a sensor that freezes", _on(_ALL_SENSORS, timing.Stale(timing.freeze))),
    "latency": FaultKind("a sensor that delivers late", _on(_ALL_SENSORS, timing.Stale(timing.latency))),
    "delay": FaultKind("a delay in the actuators", {ACTUATORS: timing.Stale(timing.latency)}),
    "steering_offset": FaultKind("steering that pulls to one side", {ACTUATORS: actuators.steering_offset}),
    "weak_brakes": FaultKind("weak brakes", {ACTUATORS: actuators.weak_brakes}),
}
FAULT_KINDS: Mapping[str, FaultKind] = Registry("faults", FaultKind, _BUILT_IN)
"""Each kind but `none`. Another package adds one with an entry point in `anticarla.faults`."""


def targets_by_id(sensors: Iterable[Sensor]) -> dict[str, Target]:
    return {**{name: name for name in BUILTIN_TARGETS}, **{sensor.id: sensor.kind for sensor in sensors}}


def damaged_by(fault: Fault, sensors: Iterable[Sensor]) -> dict[str, Target]:
    """By id, what a fault names and can act on. A sensor's own id wins over a group's name."""
    targets = targets_by_id(sensors)
    grouped = {target for name in fault.sensors if name not in targets for target in _GROUPS.get(name, ())}
    named = {name: target for name, target in targets.items() if name in fault.sensors or target in grouped}
    return {name: target for name, target in named.items() if target in FAULT_KINDS[fault.kind]}


def check_target(kind: str, sensor_id: str | None, sensors: Iterable[Sensor]) -> str | None:
    """Why a fault of this kind cannot act on this sensor of the car (None for no sensor), and the fix."""
    if kind not in FAULT_KINDS:
        return None if kind == "none" else f"unknown fault '{kind}'; {suggest(kind, FAULT_KINDS)}"
    effects = FAULT_KINDS[kind]
    if ACTUATORS in effects:
        return f"'{kind}' acts on the actuators, not on a sensor; remove 'sensor'" if sensor_id else None
    targets = targets_by_id(sensors)
    fitting = [name for name, target in targets.items() if target in effects]
    if sensor_id in fitting:
        return None
    if sensor_id in _GROUPS and sensor_id not in targets:
        groups = [name for name, members in _GROUPS.items() if any(member in effects for member in members)]
        fix = f"name {groups[0]} or a sensor" if groups else "name a sensor"
        return None if sensor_id in groups else f"'{kind}' acts on no sensor of '{sensor_id}'; {fix}"

    if not sensor_id:
        problem = f"'{kind}' needs a 'sensor'"
    elif sensor_id in targets:
        problem = f"'{kind}' cannot act on '{sensor_id}'"
    else:
        problem = f"the agent has no sensor '{sensor_id}'"
    if not fitting:
        blueprints = " or ".join(blueprint.value for blueprint in SensorKind if blueprint in effects)
        return f"{problem}; add a {blueprints} to the agent file, and name it here"
    misspelt = sensor_id if sensor_id and sensor_id not in targets else ""
    return f"{problem}; {suggest(misspelt, fitting)}"
