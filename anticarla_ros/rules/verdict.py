"""What the verifier found."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from anticarla_ros.rules.constraint import Constraint, Value
from anticarla_ros.rules.relation import Relation
from anticarla_ros.rules.rule import Rule, RuleSet


@dataclass(frozen=True, slots=True)
class CoreEntry:
    """One term of a minimal unsat core."""

    rule: int
    section: str
    line: int
    original: str
    z3: str


@dataclass(frozen=True, slots=True)
class Clash:
    """A smallest set of effects that cannot all hold, and the relations that forbid it, if it takes any."""

    effects: tuple[Constraint, ...]
    relations: tuple[Relation, ...] = ()


@dataclass(frozen=True, slots=True)
class Overlap:
    """Where some rules are active together: all of `region` holds, as it does in `witness`."""

    region: tuple[Constraint, ...]
    witness: Mapping[str, Value]
    held: tuple[int, ...] = ()
    """The rules that are active only because they fired earlier and their exit has not come."""


@dataclass(frozen=True, slots=True)
class Conflict:
    """A smallest group of rules that can be active together while their actions cannot all hold."""

    rules: tuple[Rule, ...]
    clashes: tuple[Clash, ...]
    core: tuple[CoreEntry, ...]
    """The actions of the first clash."""
    overlap: Overlap

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(rule.id for rule in self.rules)


@dataclass(frozen=True, slots=True)
class Inconsistency:
    """A rule whose `conditions` can never hold, or whose own `actions` clash. It takes part in no conflict."""

    rule: Rule
    kind: Literal["conditions", "actions"]
    core: tuple[CoreEntry, ...]
    relations: tuple[Relation, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """Conflicts are in the order of their rules' ids."""

    rule_set: RuleSet
    conflicts: tuple[Conflict, ...]
    inconsistent: tuple[Inconsistency, ...]

    @property
    def clean(self) -> bool:
        return not self.conflicts and not self.inconsistent
