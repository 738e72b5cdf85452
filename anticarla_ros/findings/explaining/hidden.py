"""Scenes that show whether a known cause hides another: a failing test's, with the known causes taken away."""

from collections.abc import Collection, Sequence

from anticarla_ros.findings.explaining.finding import Finding
from anticarla_ros.findings.explaining.parameters import ReducibleParameter, Role
from anticarla_ros.findings.explaining.probes import FailingTest
from anticarla_ros.model import Value, Values

MAX_WAYS = 3


def without_causes(failed: FailingTest, known: Sequence[Finding], keeping: Collection[str] = ()) -> list[Values]:
    """A cause of several parts can be taken away in several ways. Each leaves a part that another cause may share."""
    causes = [parts for finding in known if (parts := _parts(finding, failed, keeping))]
    parameters, ways = failed.origin.parameters, []
    for way in range(min(MAX_WAYS, max(map(len, causes), default=0))):
        settings = failed.settings
        for parts in causes:
            if all(settings[each.name] == failed.settings[each.name] for each, _ in parts):
                settings = parameters.furthest(settings, *parts[way % len(parts)])
        if settings != failed.settings and settings not in ways:
            ways.append(settings)
    return ways


def _parts(finding: Finding, failed: FailingTest, keeping: Collection[str]) -> list[tuple[ReducibleParameter, Value]]:
    if (found := finding.counterparts(failed)) is None:
        return []
    if not found and failed.origin is finding.example.origin:
        users = finding.reduction.needed(Role.STORY, Role.TRAFFIC)
        others = [each for each in users if each.entity != failed.infraction.other]
        found = {each: each.benign or 0 for each in others if each.is_adverse(failed.settings)}
    parts = list(found.items())
    return [part for part in parts if part[0].name not in keeping] or parts


def harshest_of(tests: Sequence[FailingTest]) -> Values:
    """The first test's settings, with each fault and weather value at the harshest that any of them has."""
    parameters, settings = tests[0].origin.parameters, tests[0].settings
    for parameter in parameters.all:
        if parameter.role is Role.FAULT:
            own = [each for each in parameters.all if each.entity == parameter.entity]
            firing = (test.settings for test in tests if parameter.entity not in test.idle_faults)
            faulty = [row for row in firing if parameter.is_adverse(row)] or [settings]
            worst = max(faulty, key=lambda row: sum(each.harshness(row) for each in own))
            if parameters.allows(trial := {**settings, **{each.name: worst[each.name] for each in own}}):
                settings = trial
    # A `require` line may hold one back until another has moved.
    for parameter in 2 * [each for each in parameters.all if each.role is Role.WEATHER]:
        worst = max((test.settings for test in tests), key=parameter.harshness)
        settings = parameters.furthest(settings, parameter, worst[parameter.name])
    return settings
