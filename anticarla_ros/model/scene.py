"""One concrete draw from a scenario: all that a simulator needs."""

from dataclasses import dataclass, field

from anticarla_ros.model.air import Weather as Weather  # noqa: PLC0414
from anticarla_ros.model.expression import Value
from anticarla_ros.model.formula import Expectation, Formula
from anticarla_ros.model.frame import HAZARD_IDS
from anticarla_ros.model.route import Route, Town
from anticarla_ros.model.story import Story


@dataclass(frozen=True)
class Traffic:
    vehicles: int = 0
    pedestrians: int = 0
    cyclists: int = 0
    parked: int = 0
    heavy: float = 0.0
    """The share of `vehicles` that are vans, trucks and buses, from 0 to 1."""


@dataclass(frozen=True)
class EgoStart:
    """Where the ego begins: `start_offset` along the route, and `lateral_offset` to its left."""

    start_offset: float = 0.0
    lateral_offset: float = 0.0
    initial_speed: float = 0.0


@dataclass(frozen=True)
class Scoring:
    """The scoring profile, and the weights and thresholds that the scenario changes, by name."""

    profile: str = "leaderboard-2.1"
    settings: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Hazard:
    """A scripted danger `at` a distance along the route, set off when the ego is `trigger_distance` short of it."""

    name: str
    kind: str
    at: float
    trigger_distance: float
    speed: float
    deceleration: float = 6.0
    side: str = "right"
    options: dict[str, Value] = field(default_factory=dict, hash=False)
    """The properties that only its kind has, in SI units."""


@dataclass(frozen=True)
class Fault:
    """Damage to what `sensors` deliver, or to the actuators. A severity of 1 is total."""

    name: str
    kind: str
    sensors: tuple[str, ...]
    start: float
    duration: float
    severity: float
    direction: float = 0.0
    """The bearing of a blind sector, in radians to the left of the sensor's axis."""
    when: Formula | None = None
    """In place of `start`: it starts when this first holds."""
    options: dict[str, Value] = field(default_factory=dict, hash=False)
    """The properties that only its kind has, in SI units."""


@dataclass(frozen=True)
class Scene:
    """Hazards and faults of kind `none` are left out."""

    name: str
    seed: int
    town: Town
    route: Route
    target_speed: float
    duration: float
    weather: Weather = Weather()
    traffic: Traffic = Traffic()
    ego: EgoStart = EgoStart()
    scoring: Scoring = field(default_factory=Scoring)
    hazards: tuple[Hazard, ...] = ()
    faults: tuple[Fault, ...] = ()
    clear_sensors: bool = False
    """A counterfactual: sensors see a clear day, whatever the weather."""
    dry_grip: bool = False
    """A counterfactual: tyres have dry grip, whatever the weather."""
    story: Story = Story()
    expectations: tuple[Expectation, ...] = ()
    stack: dict[str, Value] = field(default_factory=dict)
    """Parameters for the stack under test, by name, in the unit that the scenario writes."""

    @property
    def actor_ids(self) -> dict[str, int]:
        """By name: the id of each hazard's actor, and then of each actor of the story."""
        names = [part.name for parts in (self.hazards, self.story.actors) for part in parts]
        return dict(zip(names, HAZARD_IDS, strict=False))
