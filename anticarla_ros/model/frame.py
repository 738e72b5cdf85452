"""Ground truth: what really happened in one step."""

from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model.actors import ActorClass, Classes
from anticarla_ros.model.actors import ActorKind as ActorKind  # noqa: PLC0414
from anticarla_ros.model.air import Weather

RATE = 20
"""Steps in a simulated second."""
STEP = 1 / RATE
STEP_NANOSECONDS = 10**9 // RATE


ACTOR = np.dtype(
    [("id", "<u4"), ("kind", "<u4")]
    + [(name, "<f4") for name in ("x", "y", "z", "yaw", "vx", "vy", "length", "width", "height")]
)
"""An upright box. Its position is the middle of its underside, and its velocity is in the map frame."""

Actors: TypeAlias = NDArray[np.void]
"""Rows of `ACTOR`."""

EGO_ID = 1
HAZARD_IDS = range(100, 1000)
"""The ids of scripted actors. Traffic has higher ones, and scenery has 0."""


class LightState(IntEnum):
    """The bridge's numbers."""

    RED = 0
    YELLOW = 1
    GREEN = 2
    OFF = 3
    UNKNOWN = 4


@dataclass(frozen=True, slots=True)
class Control:
    """The bridge's vehicle command. As in CARLA, positive `steer` turns right."""

    throttle: float = 0.0
    steer: float = 0.0
    brake: float = 0.0
    hand_brake: bool = False
    reverse: bool = False


@dataclass(frozen=True, slots=True)
class Body:
    """The ego's build. The defaults are near CARLA's Lincoln MKZ."""

    length: float = 4.9
    width: float = 1.85
    height: float = 1.5
    wheelbase: float = 2.86
    max_steer: float = 1.2217
    mass: float = 1700.0
    origin: float = 0.0
    """How far ahead of the box's middle the stack's frame is. Odometry, `/tf` and sensor mounts use that frame."""
    actor_class: ActorClass = ActorClass.CAR


@dataclass(frozen=True, slots=True)
class Ego:
    """The car under test. Its position is the middle of its underside, and rates are in its own frame."""

    x: float
    y: float
    z: float = 0.0
    yaw: float = 0.0
    pitch: float = 0.0
    """Positive is nose down, as everywhere in ROS."""
    speed: float = 0.0
    """Forwards; negative when reversing."""
    lateral_speed: float = 0.0
    yaw_rate: float = 0.0
    acceleration: float = 0.0
    lateral_acceleration: float = 0.0
    control: Control = Control()
    body: Body = Body()


@dataclass(frozen=True, slots=True)
class Collision:
    """Contact with another body, reported on each step for which it lasts. The impulse is in the map frame."""

    actor: int
    kind: ActorKind
    impulse_x: float = 0.0
    impulse_y: float = 0.0


class EventKind(str, Enum):
    HAZARD_FIRED = "hazard_fired"
    HAZARD_UNFIT = "hazard_unfit"
    HAZARD_UNAVOIDABLE = "hazard_unavoidable"
    """Only in recordings of version 0.1."""
    FAULT_FIRED = "fault_fired"
    DEADLINE_MISSED = "deadline_missed"
    INVALID_COMMAND = "invalid_command"
    """The stack's command held a NaN."""
    ACTOR_UNFIT = "actor_unfit"
    """An actor of the story cannot be where the scene puts it. `detail` says why."""
    EVENT_FIRED = "event_fired"
    EVENT_UNFIT = "event_unfit"
    """An event of the story cannot do what it says. `detail` says why."""
    STORY_ENDED = "story_ended"


@dataclass(frozen=True, slots=True)
class Event:
    """Something that the test itself did. `name` is the hazard, actor, event, fault or late topic."""

    kind: EventKind
    name: str
    actor: int = 0
    detail: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """The world after `step` steps of a test. `actors` leaves out the ego and the map's scenery."""

    step: int
    ego: Ego
    actors: Actors
    lights: NDArray[np.uint8]
    """A `LightState` for each of the road map's lights, in their order."""
    collisions: tuple[Collision, ...] = ()
    crossed_markings: tuple[int, ...] = ()
    """CARLA's numbers for the lane markings that the ego began to cross."""
    events: tuple[Event, ...] = ()
    classes: Classes = field(default_factory=dict)
    grip: float | None = None
    """The peak friction coefficient of the tyres, where the simulator says."""
    weather: Weather | None = None
    """None until an event has changed the scene's."""

    @property
    def time(self) -> float:
        return self.step / RATE
