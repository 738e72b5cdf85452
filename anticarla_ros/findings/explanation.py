"""What `explain` found. These values are kept in the store as JSON, so a change here is a change of its format."""

from dataclasses import dataclass, field
from enum import Enum

from pydantic import TypeAdapter

from anticarla_ros.campaign import Store
from anticarla_ros.model import Value, Values

EVENT_SWITCH = ".enabled"
"""The end of the name of the property that takes an event out of a scene."""
_DOCUMENT = "explanation"


@dataclass(frozen=True)
class Condition:
    """What one property must be for a failure: one of `options`, or else within the thresholds that are given.

    A threshold has been bisected. A number with no threshold is known to matter, but has not been bisected.
    """

    name: str
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None
    options: tuple[Value, ...] = ()
    value: Value | None = None
    """What it is in the mode's scene. None in format 1."""

    def holds(self, settings: Values) -> bool:
        value = settings.get(self.name)
        if self.options or value is None or isinstance(value, str):
            return value in self.options
        return (self.at_least is None or value >= self.at_least) and (self.at_most is None or value <= self.at_most)


@dataclass(frozen=True)
class Reproduction:
    """Of so many `runs` of scenes that had failed, so many failed in the same way. Errors are not counted."""

    runs: int = 0
    failures: int = 0

    def __add__(self, other: "Reproduction") -> "Reproduction":
        return Reproduction(self.runs + other.runs, self.failures + other.failures)

    @property
    def flaky(self) -> bool:
        return self.failures < self.runs


class Change(str, Enum):
    WITHOUT_FAULTS = "without faults"
    CLEAR_SENSORS = "with clear sensors"
    DRY_GRIP = "with dry grip"
    AS_CAR = "with a car in its place"
    AS_ADULT = "with an adult in its place"


@dataclass(frozen=True)
class Counterfactual:
    change: Change
    still_fails: bool


@dataclass(frozen=True)
class Mode:
    """Failures that have one cause. A group of failures that `explain` has not `examined` has this type too."""

    failure: str
    """The `Result.mode` of its example: what went wrong first."""
    tests: tuple[int, ...]
    """It is empty if only the drive of a route under benign values failed so."""
    example: int
    """The test whose scene was minimised, or that stands for the group."""
    sentence: str
    """It completes "The stack ...". See `headline`."""
    conditions: tuple[Condition, ...] = ()
    other_thresholds: tuple[int, ...] = ()
    """Those of `tests` that need the same parameters, but lie outside `conditions`."""
    no_adversity: bool = False
    reproduction: Reproduction = Reproduction()
    counterfactuals: tuple[Counterfactual, ...] = ()
    cause: str = ""
    """What it does not fail without, in words."""
    avoidable: bool | None = None
    """Whether the ground-truth pilot avoids the minimised scene. None where that is not known."""
    file: str = ""
    """The minimised scene, within the campaign's folder. Empty if there is none."""
    scene_text: str = ""
    notes: tuple[str, ...] = ()
    """What was left undone for this mode, and what else limits it."""
    worst_failure: str = ""
    """The `Result.worst_mode` of its scene. Its other tests may fail in other ways. Empty in format 1."""
    examined: bool = True
    """False for failures that are only grouped by what happened. Such a group is no mode, and has no number."""
    scenarios: tuple[str, ...] = ()
    """The names of the scenarios that it showed in, that of `example` first. `conditions` are in that one's names."""
    other_class: str = ""
    """What was hit in `worst_test`, such as `child`."""
    impact_speed: float | None = None
    """Of `worst_test`, in m/s."""
    worst_test: int | None = None
    """The one of `tests` that did most harm."""
    shared_tests: tuple[int, ...] = ()
    """Tests that another mode lists, in which this mode's cause would also have been enough."""
    settings: Values = field(default_factory=dict, hash=False)
    """With `seed`, these give the mode's scene: `store.scenario_of(example).scene(settings, seed)`."""
    seed: int | None = None

    @property
    def headline(self) -> str:
        """As in `Hits a pedestrian at 39 km/h when the lidar is blind to the right.`, with its full stop."""
        return f"{self.sentence[:1].upper()}{self.sentence[1:]}."


@dataclass(frozen=True)
class Explanation:
    modes: tuple[Mode, ...]
    """The most harmful comes first. Mode N is `modes[N - 1]`."""
    budget: int
    extra_tests: int
    undone: tuple[str, ...] = ()
    unexamined: tuple[int, ...] = ()
    """The failed tests that are in no mode."""
    finished: bool = True
    """False if running `explain` again, with a larger budget, would find out more."""


_CODEC = TypeAdapter(Explanation)


def load_explanation(store: Store) -> Explanation | None:
    text = store.document(_DOCUMENT)
    with store.reading("the explanation"):
        return None if text is None else _CODEC.validate_json(text)


def save_explanation(store: Store, explanation: Explanation) -> None:
    store.put_document(_DOCUMENT, _CODEC.dump_json(explanation).decode())
