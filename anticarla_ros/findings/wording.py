"""Findings in words."""

import math
from collections.abc import Sequence

from anticarla_ros.findings.explanation import EVENT_SWITCH, Condition
from anticarla_ros.model import Value
from anticarla_ros.model.wording import listed

_AHEAD, _BEHIND = math.radians(10), math.radians(135)


def bearing(angle: float) -> str:
    """An angle to the left, in radians, as `ahead`, `to the left`, `to the right` or `behind`."""
    angle = math.remainder(angle, math.tau)
    if abs(angle) < _AHEAD:
        return "ahead"
    return "behind" if abs(angle) > _BEHIND else "to the left" if angle > 0 else "to the right"


def threshold_rows(conditions: Sequence[Condition]) -> list[tuple[str, str]]:
    """The table beneath a headline: each property's name, and what it must be."""
    return [(condition.name, _requirement(condition)) for condition in conditions]


def _requirement(condition: Condition) -> str:
    if condition.name.endswith(EVENT_SWITCH) and condition.options == (1,):
        return "true"
    if condition.options:
        return listed([_shown(option) for option in condition.options], "or")
    low, high = condition.at_least, condition.at_most
    if low is None and high is None:
        return f"{_shown(condition.value)} {condition.unit}".strip() + " in this scene (not bisected)"
    if low is not None and high is not None:
        bounds = _shown(low) if low == high else f"between {_shown(low)} and {_shown(high)}"
    else:
        bounds = f"at most {_shown(high)}" if low is None else f"at least {_shown(low)}"
    return f"{bounds} {condition.unit}".strip()


def _shown(value: Value | None) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
