"""Findings in words."""

from collections.abc import Sequence

from anticarla_ros.findings.explanation import Condition
from anticarla_ros.model import Value

_DEEDS = {
    "collisions_pedestrian": "hits a pedestrian",
    "collisions_vehicle": "hits a vehicle",
    "collisions_layout": "hits the scenery",
    "red_light": "runs a red light",
    "stop_infraction": "runs a stop sign",
    "outside_route_lanes": "leaves its lanes",
    "solid_line": "crosses a solid line",
    "route_dev": "leaves its route",
    "vehicle_blocked": "gets stuck",
    "route_timeout": "runs out of time",
    "timidity": "stands or creeps without cause",
    "stack_crash": "dies or hangs",
}


def describe_deed(failure: str) -> str:
    """What the stack did, from a `Result.mode`."""
    kind, _, hazard = failure.partition(":")
    deed = _DEEDS.get(kind, f"commits {kind}")
    return f"{deed} (hazard {hazard})" if hazard else deed


def describe_condition(condition: Condition) -> str:
    if condition.options:
        return f"{condition.name} is {listed([_shown(option) for option in condition.options], 'or')}"
    low, high = condition.at_least, condition.at_most
    if low is not None and high is not None:
        bounds = _shown(low) if low == high else f"between {_shown(low)} and {_shown(high)}"
    else:
        bounds = f"at most {_shown(high)}" if low is None else f"at least {_shown(low)}"
    return f"{condition.name} is {bounds} {condition.unit}".strip()


def sentence(failure: str, conditions: Sequence[Condition], *, no_adversity: bool, minimal: bool) -> str:
    """As in `runs a red light when weather.fog_density is at least 62 %; nothing else is needed`."""
    when = f" when {listed([describe_condition(condition) for condition in conditions])}" if conditions else ""
    if no_adversity:
        return f"fails with no adversity: {describe_deed(failure)}{when}"
    return f"{describe_deed(failure)}{when}; {'nothing else is needed' if minimal else 'not fully minimised'}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _shown(value: Value | None) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
