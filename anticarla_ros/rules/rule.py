"""Rules, once their words have a meaning."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from anticarla_ros.model import RuleSources
from anticarla_ros.rules.constraint import Constraint
from anticarla_ros.rules.vocabulary import Vocabulary


@dataclass(frozen=True)
class Term:
    """A trigger, condition, action or exit. `always` has no constraint, and any other test has one."""

    section: str
    line: int
    text: str
    constraints: tuple[Constraint, ...]
    alone: str = ""
    """For one member of a list, such as one lamp of several: an action that sets just that member."""

    def negated(self) -> "Term":
        text = self.text[1:].lstrip() if self.text.startswith("!") else f"!{self.text}"
        return Term(self.section, self.line, text, tuple(test.negated() for test in self.constraints))


def constraints_of(terms: Iterable[Term]) -> tuple[Constraint, ...]:
    return tuple(constraint for term in terms for constraint in term.constraints)


@dataclass(frozen=True)
class Rule:
    """Names may repeat, so a rule is known by its `id`: its position from 1, with repairs after permanent rules."""

    id: int
    name: str
    file: str
    line: int
    repair: bool
    trigger: Term
    conditions: tuple[Term, ...]
    actions: tuple[Term, ...]
    until: Term | None
    span: tuple[int, int] = field(repr=False)
    """Where it starts and ends in its file's text."""
    priority: float = 0.0
    """Of two rules with the same standing, the one with the higher priority wins."""

    @cached_property
    def tests(self) -> tuple[Constraint, ...]:
        """What the trigger and the conditions ask."""
        return constraints_of((self.trigger, *self.conditions))

    @cached_property
    def effects(self) -> tuple[Constraint, ...]:
        return tuple(dict.fromkeys(constraints_of(self.actions)))

    @cached_property
    def held_while(self) -> tuple[Constraint, ...]:
        """What keeps the rule active after its conditions lapse: its exit, negated. Empty if nothing does."""
        return self.until.negated().constraints if self.until else ()

    @property
    def variables(self) -> frozenset[str]:
        return frozenset(test.name for test in (*self.tests, *self.held_while))

    @property
    def settings(self) -> frozenset[str]:
        return frozenset(effect.name for effect in self.effects)

    @property
    def standing(self) -> str:
        return "repair" if self.repair else "permanent"

    def __str__(self) -> str:
        return f"rule {self.id} {self.name!r} ({self.standing}, {self.file}:{self.line})"


@dataclass(frozen=True)
class RuleSet:
    """The rules of some files, and what they were read from."""

    rules: tuple[Rule, ...]
    vocabulary: Vocabulary = field(repr=False)
    sources: RuleSources
