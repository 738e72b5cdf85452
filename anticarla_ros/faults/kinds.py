"""The kinds of fault, and what each can act on."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from anticarla_ros.faults import actuators, camera, navigation, objects, points, timing
from anticarla_ros.faults.dose import Dose
from anticarla_ros.model import Sensor, SensorKind, suggest

Target = SensorKind | str
Effect = Callable[[Any, Dose], Any] | timing.Stale

ACTUATORS = "actuators"
"""The target of the faults that name no sensor."""
OBJECTS, ODOMETRY, SPEEDOMETER = BUILTIN_TARGETS = ("objects", "odometry", "speedometer")
"""What each car has, whatever its agent file lists."""

_CAMERAS = (SensorKind.RGB, SensorKind.DEPTH, SensorKind.SEMANTIC)
_RANGERS = (SensorKind.LIDAR, SensorKind.RADAR)
_NAVIGATION = (SensorKind.GNSS, SensorKind.IMU)
_ALL_SENSORS = (*SensorKind, *BUILTIN_TARGETS)


def _on(targets: Iterable[Target], effect: Effect) -> dict[Target, Effect]:
    return dict.fromkeys(targets, effect)


FAULT_KINDS: Mapping[str, Mapping[Target, Effect]] = {
    "blur": _on(_CAMERAS, camera.blur),
    "occlusion": _on(_CAMERAS, camera.occlusion),
    "exposure": {SensorKind.RGB: camera.exposure},
    "blackout": {**_on(_CAMERAS, camera.dead_pixels), SensorKind.RGB: camera.darken},
    "noise": {
        SensorKind.RGB: camera.snow,
        SensorKind.DEPTH: camera.depth_noise,
        SensorKind.SEMANTIC: camera.class_noise,
        SensorKind.LIDAR: points.lidar_noise,
        SensorKind.RADAR: points.radar_noise,
        **_on(_NAVIGATION, navigation.noise),
    },
    "dropout": _on(_RANGERS, points.dropout),
    "blind_sector": _on(_RANGERS, points.blind_sector),
    "bias": _on(_NAVIGATION, navigation.bias),
    "drift": _on(_NAVIGATION, navigation.drift),
    "missed_objects": {OBJECTS: objects.missed_objects},
    "ghosts": {OBJECTS: objects.ghosts},
    "position_error": {OBJECTS: objects.position_error},
    "freeze": _on(_ALL_SENSORS, timing.Stale(timing.freeze)),
    "latency": _on(_ALL_SENSORS, timing.Stale(timing.latency)),
    "delay": {ACTUATORS: timing.Stale(timing.latency)},
    "steering_offset": {ACTUATORS: actuators.steering_offset},
    "weak_brakes": {ACTUATORS: actuators.weak_brakes},
}
"""For each kind but `none`, its effect on each target that it applies to."""


def targets_by_id(sensors: Iterable[Sensor]) -> dict[str, Target]:
    return {**{name: name for name in BUILTIN_TARGETS}, **{sensor.id: sensor.kind for sensor in sensors}}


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
