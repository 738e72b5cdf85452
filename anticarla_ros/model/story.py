"""What happens in a scene: its actors, and the events that move them. Numbers are in SI units."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from anticarla_ros.model.actors import ActorModel
from anticarla_ros.model.expression import Value
from anticarla_ros.model.formula import Formula
from anticarla_ros.model.frame import Body
from anticarla_ros.model.positions import Position, Trajectory
from anticarla_ros.model.route import Pose
from anticarla_ros.model.triggers import Trigger

EGO = "ego"
"""What events and signals call the ego."""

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
    """`model` has the size that the scene gives it. A negative speed is backwards.

    With no `place` it is absent until an action places it.
    """

    name: str
    model: ActorModel
    place: Placement | None
    speed: float = 0.0
    centre: tuple[float, float] = (0.0, 0.0)
    """How far the middle of its box is ahead of its reference point, and to the left of it."""
    keeps_heading: bool = False
    """After a `Teleport` it moves the way that it faces, and not along the road."""


@dataclass(frozen=True)
class Dynamics:
    """How long a change takes: `value` is its time, the way on which it happens, or its peak rate or acceleration."""

    shape: Shape
    by: Literal["time", "distance", "rate", "acceleration"]
    value: float


@dataclass(frozen=True)
class SpeedOf:
    """An actor's speed times `factor` is added to the speed that an action names."""

    actor: str
    factor: float = 1.0


@dataclass(frozen=True)
class ChangeSpeed:
    """At `acceleration`, which has no sign, or by `dynamics` within the model's limits, or else at once.

    With `meet`, the event waits until the actor would reach the ego's front at that share of its width, from 0 to 1.
    """

    speed: float
    acceleration: float | None = None
    meet: float | None = None
    kind: Literal["speed"] = "speed"
    dynamics: Dynamics | None = None
    relative: SpeedOf | None = None
    continuous: bool = False
    """It goes on following the `relative` speed."""
    lasting: Dynamics | None = None
    """The action runs for at least this time or distance."""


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
class ChangeRoadOffset:
    """Moves sideways to a place that road coordinates give. `offset` is along the road's t.

    It counts from the middle of its own `lane`, of the lane with the id `lane`, or of the lane that is `lane` lanes
    to the left of the actor `of`. With `of` and no `lane`, it counts from that actor, to that actor's left.
    """

    dynamics: Dynamics
    offset: float = 0.0
    lane: int | None = None
    of: str = ""
    continuous: bool = False
    kind: Literal["road_offset"] = "road_offset"


@dataclass(frozen=True)
class Limits:
    acceleration: float
    deceleration: float
    speed: float


@dataclass(frozen=True)
class FollowSpeeds:
    """Changes evenly to each of `speeds` in turn, each over its one of `durations`, or more slowly for its `limits`.

    With no duration it goes as fast as those and the model allow. The speed of the actor `relative` is added.
    """

    speeds: tuple[float, ...]
    durations: tuple[float | None, ...]
    relative: str = ""
    limits: Limits | None = None
    kind: Literal["speeds"] = "speeds"


@dataclass(frozen=True)
class KeepDistance:
    """Goes to `distance`, plus `time_gap` at the other's speed, from the actor `to`. With no `limits` it jumps there.

    `side` is 1 for ahead of the other or to its left, -1 for behind or to its right, and 0 for the side that it is on.
    """

    to: str
    axis: Literal["along", "across"]
    distance: float = 0.0
    time_gap: float = 0.0
    side: int = 0
    between_boxes: bool = False
    on_road: bool = False
    continuous: bool = False
    limits: Limits | None = None
    kind: Literal["distance"] = "distance"


@dataclass(frozen=True)
class Synchronise:
    """Adapts the speed to be at `target` when `master` is at `master_target`.

    With a final `speed`, it has that speed over the last `steady_distance` or `steady_time`, and no longer adapts.
    """

    master: str
    master_target: Position
    target: Position
    speed: float | None = None
    relative: SpeedOf | None = None
    steady_distance: float = 0.0
    steady_time: float = 0.0
    tolerance: float = 0.0
    master_tolerance: float = 0.0
    kind: Literal["synchronise"] = "synchronise"


@dataclass(frozen=True)
class Teleport:
    """Puts the actor there, also if it was absent. It then keeps its lane and its offset."""

    position: Position
    kind: Literal["teleport"] = "teleport"


@dataclass(frozen=True)
class FollowTrajectory:
    """Puts the actor `skip` metres along it at once. One with times sets the speed too.

    Those count from the action's start or, with `on_the_clock`, from the test's.
    """

    trajectory: Trajectory
    skip: float = 0.0
    on_the_clock: bool = False
    kind: Literal["trajectory"] = "trajectory"


@dataclass(frozen=True)
class FollowRoute:
    """At junctions the actor takes the shortest way through the waypoints. With one, that is the way from here."""

    waypoints: tuple[Position, ...]
    kind: Literal["route"] = "route"


@dataclass(frozen=True)
class HandOver:
    """Gives the ego to the stack, or back to the story."""

    to_stack: bool = True
    kind: Literal["hand_over"] = "hand_over"


@dataclass(frozen=True)
class SetVariable:
    name: str
    value: Value
    operation: Literal["set", "add", "multiply"] = "set"
    kind: Literal["variable"] = "variable"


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


Action = (
    ChangeSpeed
    | FollowSpeeds
    | ChangeLane
    | ChangeLateral
    | ChangeRoadOffset
    | ChangeHeading
    | KeepDistance
    | Synchronise
    | Teleport
    | FollowTrajectory
    | FollowRoute
    | HandOver
    | SetVariable
    | Remove
    | HoldLight
    | ChangeWeather
    | EndTest
)


@dataclass(frozen=True)
class Order:
    """An action for an actor, or for the world. Orders with one `name` are one element that a trigger can watch.

    With no action, it ends as soon as it has begun.
    """

    action: Action | None
    actor: str = ""
    name: str = ""


@dataclass(frozen=True)
class StoryEvent:
    """It starts `delay` after `when` first holds. With `after`, `when` is read only once that event has started.

    In a group it has `orders` for any actors, and a `trigger` in place of `when`. It then runs until they have ended.
    """

    name: str
    actions: tuple[Action, ...] = ()
    actor: str = ""
    when: Formula | None = None
    after: str = ""
    delay: float = 0.0
    orders: tuple[Order, ...] = ()
    trigger: Trigger | None = None
    priority: Literal["parallel", "override", "skip"] = "parallel"
    """What it does if other events of its group are running: joins them, stops them, or does not start."""
    runs: int = 1
    is_reported: bool = True
    """False for one that the test does not depend on, such as one that notes a collision."""


@dataclass(frozen=True)
class Group:
    """Its parts can start only while it runs, and it ends with the last of them. With no `start` it starts at once."""

    name: str
    groups: tuple["Group", ...] = ()
    events: tuple[StoryEvent, ...] = ()
    start: Trigger | None = None
    stop: Trigger = ()
    runs: int = 1

    def all_events(self) -> Iterator[StoryEvent]:
        yield from self.events
        for group in self.groups:
            yield from group.all_events()


@dataclass(frozen=True)
class EgoRole:
    """The ego as an actor of the story. The story moves it until the stack takes over, and a passive one throughout."""

    actor: Actor
    """Its name is the one to show. Events call it `EGO`."""
    wheelbase: float
    start: Pose = Pose(0.0, 0.0)
    """Of its middle."""
    reverses: bool = False
    """It drives its route backwards."""
    waits_for_hand_over: bool = False
    needs_speed: bool = False
    """The story gives it none, so a passive stack drives at the target speed."""


@dataclass(frozen=True)
class Story:
    """Actors of model `none` are left out. One of `events` on an actor that is absent never starts."""

    actors: tuple[Actor, ...] = ()
    events: tuple[StoryEvent, ...] = ()
    opening: tuple[Order, ...] = ()
    """Given before the first step."""
    groups: tuple[Group, ...] = ()
    end: Trigger = ()
    variables: dict[str, Value] = field(default_factory=dict, hash=False)
    ego: EgoRole | None = None

    @property
    def reported_events(self) -> tuple[StoryEvent, ...]:
        grouped = (event for group in self.groups for event in group.all_events())
        return tuple(event for event in (*self.events, *grouped) if event.is_reported)

    @property
    def ego_name(self) -> str:
        return self.ego.actor.name if self.ego else EGO

    def ego_body(self, body: Body) -> Body:
        """The agent's body, with the box and the wheelbase of the story if that gives them."""
        if self.ego is None:
            return body
        model = self.ego.actor.model
        box = replace(body, length=model.length, width=model.width, height=model.height)
        return replace(box, wheelbase=self.ego.wheelbase, actor_class=model.actor_class)
