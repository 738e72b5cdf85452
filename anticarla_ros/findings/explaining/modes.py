"""From findings to the modes that are shown, in order of harm."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from anticarla_ros.campaign.terminal import describe_deed
from anticarla_ros.findings.explaining.finding import Finding, by_cause, stated
from anticarla_ros.findings.explaining.headlines import cause_of, sentence_of
from anticarla_ros.findings.explaining.probes import FailingTest
from anticarla_ros.findings.explaining.reduction import Reduction
from anticarla_ros.findings.explanation import Condition, Mode, Reproduction
from anticarla_ros.findings.harm import Harm, harm_of
from anticarla_ros.model import Infraction, Sensor, Values
from anticarla_ros.model.wording import counted, listed
from anticarla_ros.sdl.properties import NO_KIND


def ranked_modes(findings: Sequence[Finding], sensors: Sequence[Sensor]) -> list[tuple[Mode, Finding]]:
    """Each with the finding that gives its scene. Of two that do the same harm, the one in milder conditions leads."""
    groups = by_cause(findings)
    rows = []
    for group, tests, shown in zip(groups, *_share_out(groups), strict=True):
        first = group[0]
        worst = max(tests.values(), key=lambda failed: _known_harm(_as_seen(failed, first)), default=first.example)
        harshness = first.reduction.parameters.harshness(first.reduction.settings)
        rank = (first.reproduced, harm_of(_as_seen(worst, first)), -harshness, len(tests))
        mode = replace(_mode(group, tests, worst, sensors), shared_tests=tuple(sorted(shown - tests.keys())))
        rows.append((rank, mode, first))
    return [(mode, first) for _, mode, first in sorted(rows, key=lambda row: row[0], reverse=True)]


def _share_out(groups: Sequence[Sequence[Finding]]) -> tuple[list[dict[int, FailingTest]], list[set[int]]]:
    """Each mode's own tests, and all those in which its cause is enough. A test is one mode's own."""
    members = [[failed for finding in group for failed in finding.members] for group in groups]
    own = [{failed.test: failed for failed in tests if failed.stands_for_test} for tests in members]
    shown = [{failed.test for failed in tests} for tests in members]
    firsts = [group[0] for group in groups]
    sure = [at for at, first in enumerate(firsts) if first.is_polished and not first.reduction.passes_within()]
    for home, tests in enumerate(members):
        for failed in (failed for failed in tests if failed.stands_for_test and failed.test in own[home]):
            others = [at for at in sure if at != home and _is_within(failed, firsts[at])]
            for at in others:
                if not firsts[at].reduction.shortfall(failed.settings):
                    shown[at].add(failed.test)
            # Its impact speed must not be blamed on a cause that would have done less.
            nearest = min((home, *others), key=lambda at: _harm_gap(failed, firsts[at]))
            if len(own[home]) > 1:
                own[nearest][failed.test] = own[home].pop(failed.test)
    # A cause that was only seen behind another takes a test from it, with the harm that it does alone.
    for mine, tests in zip(own, members, strict=True):
        for failed, theirs in product(tests, own):
            if not mine and len(theirs) > 1 and failed.test in theirs and theirs[failed.test].failure == failed.failure:
                del theirs[failed.test]
                mine[failed.test] = failed
    return own, shown


def _is_within(failed: FailingTest, finding: Finding) -> bool:
    example, reduction = finding.example, finding.reduction
    is_alike = failed.origin is example.origin and failed.failure == example.failure
    return (
        is_alike
        and finding.counterparts(failed) is not None
        and not _misses(failed.settings, stated(reduction), reduction)
    )


def _harm_gap(failed: FailingTest, finding: Finding) -> float:
    return abs(harm_of(failed.result).impact_speed - finding.harm.impact_speed) if finding.harm else math.inf


def _known_harm(found: Infraction) -> tuple[int, bool, Harm]:
    return harm_of(found).victim, found.impact_speed is not None, harm_of(found)


def _as_seen(failed: FailingTest, finding: Finding) -> Infraction:
    """A row of format 1 does not say what was hit or how fast, but its rerun does."""
    if failed is finding.example and failed.infraction.is_collision and failed.infraction.impact_speed is None:
        probe = finding.reduction.probe
        return next(iter(probe.infractions(probe.scene(failed.settings))), failed.infraction)
    return failed.infraction


def _mode(
    group: Sequence[Finding], tests: dict[int, FailingTest], worst: FailingTest, sensors: Sequence[Sensor]
) -> Mode:
    first = group[0]
    example, reduction, hit = first.example, first.reduction, _as_seen(worst, first)
    members = [failed for finding in group for failed in finding.members]
    mode = Mode(
        example.result.mode,
        tuple(sorted(tests)),
        example.test,
        sentence_of(group, hit, sensors),
        reproduction=sum((finding.reproduction for finding in group), Reproduction()),
        worst_failure=example.failure,
        scenarios=tuple(dict.fromkeys(failed.origin.name for failed in (example, *members))),
        other_class=hit.other_class,
        impact_speed=hit.impact_speed,
        worst_test=worst.test if tests else None,
    )
    if not first.reproduced:
        return mode
    adversities = reduction.parameters.adversities(reduction.settings)
    local = {test: failed.settings for test, failed in tests.items() if failed.origin is example.origin}
    conditions = tuple(_with_models(condition, local.values()) for condition in stated(reduction))
    outside = (test for test in sorted(local) if _misses(local[test], conditions, reduction))
    return replace(
        mode,
        conditions=conditions if first.has_cause else (),
        other_thresholds=tuple(outside),
        no_adversity=first.has_cause and not (adversities or first.scene.story.actors),
        counterfactuals=first.counterfactuals,
        cause=cause_of(first, sensors),
        avoidable=first.avoidable,
        notes=(*_limits(first), *_other_deeds(tests), *first.notes),
        settings=reduction.settings,
        seed=example.seed,
    )


def _with_models(condition: Condition, tests: Iterable[Values]) -> Condition:
    """An actor that is needed may be of any model that the mode's tests give it."""
    if not (condition.name.endswith(".model") and condition.options):
        return condition
    models = {*condition.options, *(settings[condition.name] for settings in tests)} - {NO_KIND}
    return replace(condition, options=tuple(sorted(models, key=str)))


def _misses(settings: Values, conditions: Iterable[Condition], reduction: Reduction) -> bool:
    """A threshold lies between the mark that failed and the one that passed."""
    for condition in conditions:
        low, high = (reduction.passing.get((condition.name, is_least)) for is_least in (True, False))
        widened = replace(
            condition,
            at_least=None if condition.at_least is None else low,
            at_most=None if condition.at_most is None else high,
        )
        if not widened.holds(settings):
            return True
    return False


def _limits(finding: Finding) -> Iterator[str]:
    reduction = finding.reduction
    yield from (f"{name} could not be tested: {error}" for name, error in reduction.untested.items())
    if reduction.premise:
        yield "its actors and events all stay in the scene: without them, the ground-truth pilot fails too"
    if finding.is_polished and (held := [parameter.name for parameter in reduction.held]):
        yield f"a `require` line keeps {listed(held)} in the scene"
    if finding.is_polished and (passes := len(reduction.passes_within())):
        yield f"{counted(passes, 'test')} passed under these conditions, so the place or the timing matters too"


def _other_deeds(tests: dict[int, FailingTest]) -> Iterator[str]:
    deeds = Counter(describe_deed(replace(failed.infraction, impact_speed=None)) for failed in tests.values())
    if len(deeds) > 1:
        yield f"it {listed([f'{deed} in {count}' for deed, count in deeds.most_common()])} of its tests"
