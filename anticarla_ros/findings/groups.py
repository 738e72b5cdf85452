"""Failures grouped by what happened, which costs no test."""

from collections import defaultdict
from collections.abc import Collection

from anticarla_ros.campaign import Store
from anticarla_ros.campaign.terminal import describe_deed
from anticarla_ros.findings.explanation import Mode, load_explanation
from anticarla_ros.findings.harm import harm_of
from anticarla_ros.model import Infraction, Status


def group_failures(store: Store, leaving_out: Collection[int] = ()) -> tuple[Mode, ...]:
    """The failed rows by their worst infraction, in order of harm. A group's example is its worst, quickest failure."""
    failures: dict[str, dict[int, Infraction]] = defaultdict(dict)
    for record in store.records():
        if record.result.status is Status.FAILED and record.test not in leaving_out:
            failures[record.result.worst_mode][record.test] = record.result.worst_failure
    ranked = sorted(failures.values(), key=lambda tests: (max(map(harm_of, tests.values())), len(tests)), reverse=True)
    return tuple(_group(store, tests) for tests in ranked)


def _group(store: Store, tests: dict[int, Infraction]) -> Mode:
    example = max(tests, key=lambda test: (harm_of(tests[test]), -tests[test].time))
    worst = tests[example]
    return Mode(
        store.record(example).result.mode,
        tuple(tests),
        example,
        describe_deed(worst),
        worst_failure=worst.mode,
        examined=False,
        scenarios=tuple(dict.fromkeys(map(store.scenario_name, (example, *tests)))),
        other_class=worst.other_class,
        impact_speed=worst.impact_speed,
        worst_test=example,
    )


def modes_of(store: Store) -> tuple[Mode, ...]:
    """Every failure, once: the modes of `explain` if it has run, and then groups of the failures that it left."""
    explanation = load_explanation(store)
    explained = explanation.modes if explanation else ()
    return (*explained, *group_failures(store, {test for mode in explained for test in mode.tests}))
