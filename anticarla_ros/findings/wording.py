"""Findings in words."""

from collections.abc import Sequence

from anticarla_ros.findings.explanation import EVENT_SWITCH, Condition
from anticarla_ros.model import Result, Value
from anticarla_ros.scoring import describe_kind

_HITS = {"bicycle": "hits a cyclist", "motorbike": "hits a motorcyclist", "animal": "hits an animal"}
"""These are scored as pedestrians are, but not called so."""


def describe_deed(failure: str, result: Result | None = None) -> str:
    """What the stack did, from a `Result.worst_mode`. A result that failed so tells what the name in it stands for."""
    kind, _, name = failure.partition(":")
    deed = (result and _HITS.get(result.worst_failure.other_class)) or describe_kind(kind)
    if not name:
        return deed
    if result and result.worst_failure.name:
        return f"{deed} ({name})"
    is_actor = result and any(actor.name == name for actor in result.actors)
    return f"{deed} ({'actor' if is_actor else 'hazard'} {name})"


def describe_condition(condition: Condition) -> str:
    if condition.name.endswith(EVENT_SWITCH) and condition.options == (1,):
        return f"event {condition.name.removesuffix(EVENT_SWITCH)} happens"
    return f"{condition.name} is {_requirement(condition)}"


def threshold_rows(conditions: Sequence[Condition]) -> list[tuple[str, str]]:
    """The table beneath a headline: each property's name, and what it must be."""
    return [(condition.name, _requirement(condition)) for condition in conditions]


def _requirement(condition: Condition) -> str:
    if condition.options:
        return listed([_shown(option) for option in condition.options], "or")
    low, high = condition.at_least, condition.at_most
    if low is None and high is None:
        return f"{_shown(condition.value)} {condition.unit}".strip() + " in this scene (no threshold was found yet)"
    if low is not None and high is not None:
        bounds = _shown(low) if low == high else f"between {_shown(low)} and {_shown(high)}"
    else:
        bounds = f"at most {_shown(high)}" if low is None else f"at least {_shown(low)}"
    return f"{bounds} {condition.unit}".strip()


def sentence(
    failure: str, conditions: Sequence[Condition], *, no_adversity: bool, minimal: bool, result: Result | None = None
) -> str:
    """As in `runs a red light when weather.fog_density is at least 62 %; nothing else is needed`."""
    when = f" when {listed([describe_condition(condition) for condition in conditions])}" if conditions else ""
    if no_adversity:
        return f"fails with no adversity: {describe_deed(failure, result)}{when}"
    return f"{describe_deed(failure, result)}{when}; {'nothing else is needed' if minimal else 'not fully minimised'}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _shown(value: Value | None) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
