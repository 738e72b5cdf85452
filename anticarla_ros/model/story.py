"""What happens in a scene: its actors, and the events that move them. Numbers are in SI units."""

from dataclasses import dataclass, field
from typing import Literal

from anticarla_ros.model.actors import ActorModel
from anticarla_ros.model.formula import Formula

Shape = Literal["step", "linear", "sinusoidal", "cubic"]
"""How a change is spread over its time."""


@dataclass(frozen=True)
class OnRoute:
    """The actor's middle is `at` along the ego's route, `lane` lanes and then `lateral` to the left.

    It faces `heading` to the left of that lane's traffic.
    """

    at: float
    lane: int = 0
    lateral: float = 0.0
    heading: float = 0.0
    kind: Literal["route"] = "route"


@dataclass(frozen=True)
class AtJunction:
    """The actor comes to the route's first junction from `at` on. `approach` is the side, as the ego sees it."""

    approach: Literal["left", "right", "opposite"]
    turn: Literal["left", "straight", "right"] = "straight"
    at: float = 0.0
    lateral: float = 0.0
    kind: Literal["junction"] = "junction"


Placement = OnRoute | AtJunction


@dataclass(frozen=True)
class Actor:
    """`model` has the size that the scene gives it. A negative speed is backwards."""

    name: str
    model: ActorModel
    place: Placement
    speed: float = 0.0


@dataclass(frozen=True)
class ChangeSpeed:
    """At `acceleration`, which has no sign, or else at once.

    With `meet`, the event waits until the actor would reach the ego's front at that share of its width, from 0 to 1.
    """

    speed: float
    acceleration: float | None = None
    meet: float | None = None
    kind: Literal["speed"] = "speed"


@dataclass(frozen=True)
class ChangeLane:
    """To the middle of the lane that is `lanes` to the actor's own left."""

    lanes: int
    over: float
    shape: Shape = "sinusoidal"
    kind: Literal["lane_change"] = "lane_change"


@dataclass(frozen=True)
class ChangeLateral:
    """To `lateral` from the middle of its lane, measured as the actor's own `lateral` is."""

    lateral: float
    over: float
    shape: Shape = "sinusoidal"
    kind: Literal["lateral"] = "lateral"


@dataclass(frozen=True)
class ChangeHeading:
    """To `heading` from its lane's direction, at once."""

    heading: float
    kind: Literal["heading"] = "heading"


@dataclass(frozen=True)
class Remove:
    kind: Literal["remove"] = "remove"


@dataclass(frozen=True)
class HoldLight:
    """Holds the route's next light until the ego has passed it."""

    colour: Literal["red", "yellow", "green", "off"]
    kind: Literal["light"] = "light"


@dataclass(frozen=True)
class ChangeWeather:
    """Moves fields of `Weather` to these values, in CARLA's units."""

    values: dict[str, float] = field(default_factory=dict)
    over: float = 0.0
    kind: Literal["weather"] = "weather"


@dataclass(frozen=True)
class EndTest:
    kind: Literal["end"] = "end"


Action = ChangeSpeed | ChangeLane | ChangeLateral | ChangeHeading | Remove | HoldLight | ChangeWeather | EndTest


@dataclass(frozen=True)
class StoryEvent:
    """It starts `delay` after `when` first holds. With `after`, `when` is read only once that event has started."""

    name: str
    actions: tuple[Action, ...] = ()
    actor: str = ""
    when: Formula | None = None
    after: str = ""
    delay: float = 0.0


@dataclass(frozen=True)
class Story:
    """Actors of model `none` are left out. An event on an actor that is absent never starts."""

    actors: tuple[Actor, ...] = ()
    events: tuple[StoryEvent, ...] = ()
