"""A test's result in words. Every speed is in km/h."""

import re
from collections.abc import Iterator

from anticarla_ros.campaign.caveats import careful_driver_remark, caveats_of
from anticarla_ros.campaign.terminal import describe_infraction
from anticarla_ros.model import CloseCall, ExpectationReport, Infraction, Result, Status
from anticarla_ros.model.wording import counted
from anticarla_ros.rules import KMH_PER_MPS

_SPEED = re.compile(r"`[^`]*`|(?<![\w.])(\d+(?:\.\d+)?) m/s(?![²³^\w])")
_NOUNS = {"adult": "a pedestrian", "bicycle": "a cyclist", "motorbike": "a motorcyclist", "debris": "debris"}
_NEARLY = {
    "red_light": "running a red light",
    "stop_infraction": "running a stop sign",
    "outside_route_lanes": "leaving its lanes",
    "route_dev": "leaving its route",
    "timidity": "standing without cause",
    "phantom_braking": "braking hard without cause",
    "requirement": "breaking the requirement",
}
_TOLD_ELSEWHERE = {"excused", "blameless", "undecided", "vacuous", "unfired"}
"""The topics of the caveats that another line of `facts_of` covers."""


def in_kmh(text: str) -> str:
    """Converts the speeds in a detail. What it quotes of the user's own text, in backticks, stays as it is."""
    return _SPEED.sub(lambda found: f"{float(found[1]) * KMH_PER_MPS:.0f} km/h" if found[1] else found[0], text)


def deed(found: Infraction) -> str:
    """As in `hits a child at 39 km/h, after 4.2 s (kid)`."""
    which = found.name or found.other
    return describe_infraction(found) + (f" ({which})" if which else "")


def reason(found: Infraction) -> str:
    """The scorer's own account. That of a stack's crash quotes its output, and is left as it is."""
    detail = found.detail if found.kind == "stack_crash" else in_kmh(found.detail)
    if found.is_collision and detail.startswith("at "):
        # The ego's speed is rounded there, and could disagree with the player's. Format 1 has no other.
        detail = f"the ego was {detail}" if found.impact_speed is None else detail.partition("; ")[2]
    return ". ".join(filter(None, (detail, careful_driver_remark(found))))


def close_call(call: CloseCall | None) -> str:
    """What a pass came close to, as in `a collision with a child (kid), after 4.2 s`."""
    if call is None:
        return ""
    if call.other_class:
        article = "an" if call.other_class[0] in "aeiou" else "a"
        what = f"a collision with {_NOUNS.get(call.other_class, f'{article} {call.other_class}')}"
    else:
        what = _NEARLY.get(call.kind, call.kind.replace("_", " "))
    return (
        what + (f" ({call.other})" if call.other else "") + ("" if call.time is None else f", after {call.time:.1f} s")
    )


def summary(result: Result) -> str:
    """One line for a table."""
    if result.status is Status.ERROR:
        return result.error or ""
    if result.status is Status.FAILED:
        return deed(result.worst_failure) + (f", and {more} more" if (more := len(result.infractions) - 1) else "")
    if result.excused:
        return f"excused: {deed(result.excused[0])}"
    return f"closest to {close_call(result.close_call)}" if result.close_call else ""


def facts_of(result: Result) -> Iterator[tuple[str, str]]:
    """All that a test's own view says of it, as labels and texts."""
    if result.error:
        yield "Set apart" if result.set_apart else "Error", result.error
    for found in result.infractions:
        yield "Infraction" if found.at_fault else "Excused", ": ".join(filter(None, (deed(found), reason(found))))
    if result.close_call:
        yield "Closest to", close_call(result.close_call)
    if fired := "; ".join(_fired(result)):
        yield "Scene", fired
    for report in result.expectations:
        yield "Requirement", _expectation(report)
    yield from _rules(result)
    for topic, text, why in dict.fromkeys(caveats_of(result)):
        if topic not in _TOLD_ELSEWHERE:
            yield "Note", f"{text}: {why}" if why else text


def _fired(result: Result) -> Iterator[str]:
    for what, parts in (("hazard", result.hazards), ("event", result.events), ("fault", result.faults)):
        for part in parts:
            when = "" if part.time is None else f" at {part.time:.2f} s"
            yield f"{what} {part.name} {f'fired{when}' if part.fired else 'never fired'}"


def _expectation(report: ExpectationReport) -> str:
    return f"{report.name} was {report.verdict}" + (f": {in_kmh(report.detail)}" if report.detail else "")


def _rules(result: Result) -> Iterator[tuple[str, str]]:
    for rule in result.rules:
        broken = f", and was broken at {rule.time or 0.0:.1f} s: {in_kmh(rule.broken)}" if rule.broken else ""
        yield "Rule", f"{rule.name} was active for {rule.active_seconds:.1f} s{broken}"
    for conflict in result.rule_conflicts:
        yield "Rule clash", f"{' and '.join(conflict.names)}, from {conflict.time:.1f} s"
    if guard := result.guard:
        yield "Guard", f"{counted(guard.interventions, 'intervention')}, for {guard.seconds:.1f} s"
