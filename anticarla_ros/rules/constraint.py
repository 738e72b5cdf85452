"""What rules are made of: one named quantity compared with one value."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from anticarla_ros.signals.situation import Situation as Situation  # noqa: PLC0414
from anticarla_ros.signals.situation import Value as Value  # noqa: PLC0414

COMPARISONS: Mapping[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_OPPOSITES = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}
_LOWER_BOUNDS = (">", ">=")
_UPPER_BOUNDS = ("<", "<=")


class Constraint(NamedTuple):
    """A test of a variable or, with `==`, the value that an action gives to a setting."""

    name: str
    operator: str
    value: Value

    def negated(self) -> "Constraint":
        if isinstance(self.value, bool):
            return self._replace(value=not self.value)
        return self._replace(operator=_OPPOSITES[self.operator])

    def holds(self, situation: Situation) -> bool:
        return COMPARISONS[self.operator](situation[self.name], self.value)


def by_name(constraints: Iterable[Constraint]) -> dict[str, tuple[Constraint, ...]]:
    """The constraints on each quantity, without the bounds that a tighter one implies."""
    groups: dict[str, tuple[Constraint, ...]] = {}
    for constraint in constraints:
        name = constraint.name
        groups[name] = _tightened(groups[name], constraint) if name in groups else (constraint,)
    return groups


def _tightened(group: tuple[Constraint, ...], new: Constraint) -> tuple[Constraint, ...]:
    if any(_implies(old, new) for old in group):
        return group
    return tuple(sorted([new, *(old for old in group if not _implies(new, old))], key=_lower_bound_first))


def _implies(one: Constraint, other: Constraint) -> bool:
    same_side = any(one.operator in side and other.operator in side for side in (_LOWER_BOUNDS, _UPPER_BOUNDS))
    return one == other or (same_side and COMPARISONS[other.operator](one.value, other.value))


def _lower_bound_first(constraint: Constraint) -> tuple[bool, Constraint]:
    return constraint.operator not in _LOWER_BOUNDS, constraint


def spell(value: Value) -> str:
    """A value as rule text has it."""
    return str(value).lower().removesuffix(".0")
