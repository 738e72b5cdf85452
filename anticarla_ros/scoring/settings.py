"""What a scenario's `scoring` entity may set. Each criterion declares its own part."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from anticarla_ros.model import Scoring

if TYPE_CHECKING:
    from anticarla_ros.scoring.criteria.base import Criterion

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    """A number in `unit`. A switch is 0 for off and 1 for on."""

    default: float
    unit: str
    low: float
    high: float
    meaning: str
    is_switch: bool = False


@dataclass(frozen=True)
class InfractionKind:
    """`wording` completes "The stack ...", as in "runs a red light". The weight is a setting with the kind's name."""

    weight: float
    wording: str


def switch(meaning: str) -> Setting:
    """A switch that is off by default."""
    return Setting(0.0, "", 0.0, 1.0, meaning, is_switch=True)


class _Declared(Mapping[str, T]):
    """What all criteria declare. It is gathered on first use, because other packages' criteria import this module."""

    def __init__(self, part_of: Callable[[type["Criterion"]], Mapping[str, T]], others: Mapping[str, T]) -> None:
        self._part_of = part_of
        self._others = others
        self._gathered: dict[str, T] | None = None

    def __getitem__(self, name: str) -> T:
        return self._rows()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows())

    def __len__(self) -> int:
        return len(self._rows())

    def _rows(self) -> dict[str, T]:
        if self._gathered is None:
            from anticarla_ros.scoring.criteria import gather

            self._gathered = gather(self._part_of, self._others)
        return self._gathered


def _weights(kinds: Mapping[str, InfractionKind]) -> dict[str, Setting]:
    return {
        name: Setting(kind.weight, "", 0.0, 1000.0, f"The weight when the stack {kind.wording}; 0 turns the check off.")
        for name, kind in kinds.items()
    }


_RAISED_ELSEWHERE = {
    "stack_crash": InfractionKind(1.0, "dies or hangs"),
    "rule_broken": InfractionKind(0.0, "breaks a rule"),
}

INFRACTION_KINDS: Mapping[str, InfractionKind] = _Declared(lambda each: each.kinds, _RAISED_ELSEWHERE)
SETTINGS: Mapping[str, Setting] = _Declared(
    lambda each: {**(_weights(each.kinds) if each.has_weights else {}), **each.settings}, _weights(_RAISED_ELSEWHERE)
)


def settings_of(scoring: Scoring) -> Mapping[str, float]:
    """Every setting: the scenario's value where it gives one, and else the default."""
    return {name: scoring.settings.get(name, setting.default) for name, setting in SETTINGS.items()}


def describe_kind(kind: str) -> str:
    """What the stack did, such as "runs a red light"."""
    return INFRACTION_KINDS[kind].wording if kind in INFRACTION_KINDS else f"commits {kind}"
