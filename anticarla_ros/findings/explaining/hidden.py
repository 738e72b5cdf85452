"""Looks for causes that known ones hide: it drives failing tests again with the known causes taken away."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from anticarla_ros.findings.explaining.analysis import FailureAnalysis
from anticarla_ros.findings.explaining.examination import survey
from anticarla_ros.findings.explaining.finding import Finding, by_cause
from anticarla_ros.findings.explaining.parameters import ReducibleParameter, Role
from anticarla_ros.findings.explaining.probes import DriveCache, FailingTest, Inconclusive, Probe
from anticarla_ros.findings.explaining.reduction import Reduction
from anticarla_ros.model import Status, Value, Values

MAX_WAYS = 3
HIDING_PLACES = 3
"""Tests that are searched at a time."""
MAX_HIDDEN = 6
"""Causes that are sought behind one failure of one scenario."""


class HiddenCauses:
    def __init__(self, analysis: FailureAnalysis, drives: DriveCache) -> None:
        self._analysis, self._drives = analysis, drives

    def find(self) -> None:
        findings = self._analysis.findings
        searched: set[Finding] = set()
        while fresh := [each for each in findings if each.has_cause and each not in searched]:
            searched.update(fresh)
            for group in by_cause(fresh):
                self._look_behind(group[0].example)
        alike: dict[object, list[FailingTest]] = defaultdict(list)
        for failed in (failed for finding in findings for failed in finding.may_hide):
            alike[failed.origin, failed.failure].append(failed)
        for tests in alike.values():
            for _ in range(MAX_HIDDEN):
                if not self._screen(tests):
                    break

    def find_rival(self, group: Sequence[Finding], rivals: Sequence[Finding]) -> Finding | None:
        """A second cause among a mode's tests that needs none of the timing that the mode and its rivals need."""
        first = group[0]
        known = (first, *rivals)
        members = (each for finding in group for each in finding.members if each.origin is first.example.origin)
        alike = [each for each in members if each.failure == first.example.failure]
        alike.sort(key=lambda failed: -min(finding.reduction.shortfall(failed.settings) for finding in known))
        for failed in dict.fromkeys((*alike[: HIDING_PLACES - 1], first.example)):
            left = self._failing(failed, _with_easy_timing(failed, known))
            if left and left.failure == failed.failure:
                with suppress(Inconclusive):
                    rival = self._analysis.examine(Reduction(Probe(self._drives, left)))
                    rival.members.append(left)
                    if rival.has_cause:
                        survey(rival)
                    return rival if all(each.cause.is_independent_of(rival.cause) for each in known) else None
        return None

    def _failing(self, failed: FailingTest, settings: Values) -> FailingTest | None:
        """The test with other settings, if it then fails in any way."""
        with suppress(Inconclusive):
            scene = Probe(self._drives, failed).scene(settings)
            self._drives.drive([scene])
            if (result := self._drives.results(scene)[0]).status is Status.FAILED:
                return replace(failed, settings=settings, result=result, stands_for_test=False)
        return None

    def _look_behind(self, failed: FailingTest, first: Collection[str] = ()) -> bool:
        """Examines what is left of a failure without the known causes. True if that shows a new one."""
        before = len(by_cause(self._analysis.findings))
        for settings in _without_causes(failed, self._analysis.known(failed), first):
            left = self._failing(failed, settings)
            # Without one of its actors or events, a scenario's other checks may no longer be fair.
            story = failed.origin.parameters.adversities(failed.settings, Role.STORY)
            if left and (left.failure == failed.failure or all(each.is_adverse(settings) for each in story)):
                self._analysis.place(left, first)
        return len(by_cause(self._analysis.findings)) > before

    def _screen(self, tests: Sequence[FailingTest]) -> bool:
        """Looks behind many tests at once, in a scene that is as harsh as all of them. True if it finds a cause."""
        known, are_few = self._analysis.known(tests[0]), len(tests) <= HIDING_PLACES
        # A circumstance has no harsh end.
        if are_few or any(finding.telling for finding in known):
            spread = tests[:: math.ceil(len(tests) / HIDING_PLACES)]
            if (is_found := any(map(self._look_behind, spread))) or are_few:
                return is_found
        harshest = replace(tests[0], settings=_harshest_of(tests), result=replace(tests[0].result, faults=()))
        for settings in _without_causes(harshest, known):
            left = self._failing(harshest, settings)
            if left and left.failure == harshest.failure:
                # No test was so harsh, so what that scene needs only says in which tests to look.
                reduction = Reduction(Probe(self._drives, left))
                reduction.remove_adversities()
                likeliest = sorted(tests, key=lambda failed: reduction.shortfall(failed.settings))
                if any(self._look_behind(failed, reduction.conditions) for failed in likeliest[:HIDING_PLACES]):
                    return True
        return False


def share_out(group: Sequence[Finding], rivals: Sequence[Finding]) -> None:
    """Each of a mode's tests goes to the one of its rivals whose thresholds it comes nearest to."""
    first = group[0]
    for finding in group:
        for failed in list(finding.members):
            if failed.origin is first.example.origin and failed is not first.example:
                nearest = min((first, *rivals), key=lambda each: each.reduction.shortfall(failed.settings))
                finding.members.remove(failed)
                nearest.members.append(failed)
    for finding in (first, *rivals):
        finding.has_rival = True


def _with_easy_timing(failed: FailingTest, known: Sequence[Finding]) -> Values:
    parameters, first = failed.origin.parameters, known[0].reduction
    kept = {*first.conditions, *(each.name for each in parameters.adversities(failed.settings, Role.OTHER))}
    settings = parameters.calmed(failed.settings, kept)
    for finding in known:
        for each in finding.timing:
            if each.options:
                end = finding.passing_value(each, finding.reduction.settings[each.name])
            else:
                end = each.low if (each.name, True) in finding.reduction.passing else each.high
            settings = parameters.furthest(settings, each, end)
    return settings


def _without_causes(failed: FailingTest, known: Sequence[Finding], keeping: Collection[str] = ()) -> list[Values]:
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


def _harshest_of(tests: Sequence[FailingTest]) -> Values:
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
