"""Every signal: its name, its unit and how it is measured."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from anticarla_ros.model import RATE, Signal, visibility
from anticarla_ros.signals import relations
from anticarla_ros.signals.boxes import Floats
from anticarla_ros.signals.window import EGO, Window, once

ROLES = (EGO, *relations.GROUPS)
"""What a signal can be read of, beside named actors. A group can only be the last of two."""


@dataclass(frozen=True)
class SignalKind:
    """`measure` takes a window and `actors` names, and gives a value for each frame: NaN where there is none.

    `scale` is a difference that counts as comfortable. It makes margins in different units comparable.
    """

    meaning: str
    unit: str
    actors: int
    scale: float
    measure: Callable[..., Floats]


def _time(window: Window) -> Floats:
    return np.array([frame.time for frame in window.frames])


def _speed(window: Window, name: str) -> Floats:
    if name == EGO:
        return np.array([frame.ego.speed for frame in window.frames], float)
    steps, boxes = window.named(name)
    return window.spread(steps, (boxes.velocity * boxes.direction.conj()).real)


def _acceleration(window: Window, name: str) -> Floats:
    if name == EGO:
        return np.array([frame.ego.acceleration for frame in window.frames], float)
    return _rate(window, _speed(window.extended, name))


def _jerk(window: Window, name: str) -> Floats:
    return _rate(window, _acceleration(window.extended, name))


def _lateral_acceleration(window: Window, name: str) -> Floats:
    if name == EGO:
        return np.array([frame.ego.lateral_acceleration for frame in window.frames], float)
    steps, boxes = window.extended.named(name)
    yaw = window.extended.spread(steps, np.unwrap(np.angle(boxes.direction)))
    return _speed(window, name) * _rate(window, yaw)


def _rate(window: Window, extended: Floats) -> Floats:
    """The change in a second of values from the extended window. It is 0 in an actor's first frame."""
    change = np.diff(extended, prepend=math.nan)
    return np.where(np.isnan(change) & ~np.isnan(extended), 0.0, change * RATE)[-len(window) :]


def _lane_offset(window: Window, name: str) -> Floats:
    return window.spread(window.named(name).steps, window.lanes(name).offset)


def _progress(window: Window, name: str) -> Floats:
    return window.spread(window.named(name).steps, window.on_route(name)[0])


def _speed_limit(window: Window) -> Floats:
    return window.lanes(EGO).speed_limit


def _visibility(window: Window) -> Floats:
    return np.array([visibility(frame.weather or window.setting.scene.weather) for frame in window.frames])


def _rule_variable(name: str) -> Callable[[Window], Floats]:
    return lambda window: np.array([situation[name] for situation in window.situations], float)


SIGNALS: Mapping[str, SignalKind] = {
    "time": SignalKind("Since the start of the test", "s", 0, 2.0, _time),
    "road.speed_limit": SignalKind("Of the ego's lane", "m/s", 0, 3.0, _speed_limit),
    "road.light_distance": SignalKind(
        "From the ego's front to the next light's stop line", "m", 0, 5.0, _rule_variable("traffic_light_distance")
    ),
    "road.stop_sign_distance": SignalKind(
        "From the ego's front to the next stop sign's line", "m", 0, 5.0, _rule_variable("stop_sign_distance")
    ),
    "road.junction_distance": SignalKind(
        "From the ego's front to the next junction", "m", 0, 5.0, _rule_variable("intersection_distance")
    ),
    "road.visibility": SignalKind("How far one can see in the fog and dust", "m", 0, 50.0, _visibility),
    "speed": SignalKind("Forwards; negative when reversing", "m/s", 1, 3.0, _speed),
    "acceleration": SignalKind("Forwards; negative when braking", "m/s2", 1, 2.0, _acceleration),
    "jerk": SignalKind("The rate at which the acceleration changes", "m/s3", 1, 10.0, _jerk),
    "lateral_acceleration": SignalKind("To its left", "m/s2", 1, 2.0, _lateral_acceleration),
    "lane_offset": SignalKind("To its left, from the middle of the nearest lane", "m", 1, 0.5, _lane_offset),
    "progress": SignalKind("Of its middle, along the ego's route", "m", 1, 20.0, _progress),
    "distance": SignalKind("The shortest way between the two boxes", "m", 2, 2.0, relations.distance),
    "gap": SignalKind("Between the two boxes, along the route", "m", 2, 5.0, relations.gap),
    "headway": SignalKind("The gap to what is ahead, over the speed of the first", "s", 2, 1.0, relations.headway),
    "ttc": SignalKind("Time to collision, if both keep their velocity", "s", 2, 1.5, relations.time_to_collision),
}


@once
def measure(window: Window, signal: Signal) -> Floats:
    return SIGNALS[signal.name].measure(window, *signal.actors)


def label(signal: Signal) -> str:
    """As a scenario writes it."""
    if len(signal.actors) < 2:
        return ".".join((*signal.actors, signal.name))
    return f"{signal.name}({', '.join(signal.actors[signal.actors[0] == EGO :])})"
