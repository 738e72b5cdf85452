"""When a part of a story starts or stops."""

from dataclasses import dataclass
from typing import Literal

from anticarla_ros.model.expression import Operator, Value
from anticarla_ros.model.formula import Formula
from anticarla_ros.model.positions import Position


@dataclass(frozen=True)
class Holds:
    """A condition over the signals of the catalogue."""

    formula: Formula
    kind: Literal["formula"] = "formula"


@dataclass(frozen=True)
class InState:
    """A group, event or named action is in a state, or has just made a transition."""

    name: str
    state: Literal["standby", "running", "complete", "start", "end", "stop", "skip"]
    kind: Literal["state"] = "state"


@dataclass(frozen=True)
class VariableIs:
    name: str
    operator: Operator
    value: Value
    kind: Literal["variable"] = "variable"


@dataclass(frozen=True)
class Separation:
    """Compares the distance from an actor to another one or to a position, or a time that follows from it.

    It is measured between reference points or, with `between_boxes`, between bodies. `axis` is along or across the
    actor or, with `on_road`, its road.
    """

    actor: str
    target: str | Position
    operator: Operator
    value: float
    measure: Literal["distance", "headway", "ttc"] = "distance"
    axis: Literal["shortest", "along", "across"] = "shortest"
    on_road: bool = False
    between_boxes: bool = False
    kind: Literal["separation"] = "separation"


@dataclass(frozen=True)
class Travelled:
    actor: str
    distance: float
    kind: Literal["travelled"] = "travelled"


@dataclass(frozen=True)
class Facing:
    actor: str
    heading: float
    tolerance: float
    kind: Literal["facing"] = "facing"


@dataclass(frozen=True)
class Touching:
    """The actor touches one of the others."""

    actor: str
    others: tuple[str, ...]
    kind: Literal["touching"] = "touching"


@dataclass(frozen=True)
class Remains:
    """The actor has been in this state for `duration`, without a break."""

    actor: str
    state: Literal["standing", "end_of_road", "off_road"]
    duration: float = 0.0
    kind: Literal["remains"] = "remains"


@dataclass(frozen=True)
class Clear:
    """One of `lanes` is a driving lane, and none of the others is in them from `behind` to `ahead` of the actor.

    `lanes` are ranges, counted to the actor's left. Those of the oncoming traffic count only `with_oncoming`.
    """

    actor: str
    others: tuple[str, ...]
    ahead: float
    behind: float
    lanes: tuple[tuple[int, int], ...]
    with_oncoming: bool = False
    between_boxes: bool = False
    kind: Literal["clear"] = "clear"


Check = Holds | InState | VariableIs | Separation | Travelled | Facing | Touching | Remains | Clear


@dataclass(frozen=True)
class Condition:
    """Any of the checks holds or, with `needs_all`, each. The edge is taken of that, and the result is then delayed.

    An edge needs an earlier sample, so none is seen in what is true from the start. `once` stays true for good.
    """

    checks: tuple[Check, ...]
    edge: Literal["none", "rising", "falling", "either", "once"] = "none"
    delay: float = 0.0
    needs_all: bool = False


Trigger = tuple[tuple[Condition, ...], ...]
"""It fires when all conditions of one of its groups hold. With no group it never fires."""
