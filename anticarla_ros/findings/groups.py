"""Modes that cost no test."""

from collections import defaultdict
from collections.abc import Collection

from anticarla_ros.campaign import Store
from anticarla_ros.findings.explanation import Mode, load_explanation
from anticarla_ros.findings.wording import describe_deed
from anticarla_ros.model import Status


def group_failures(store: Store, leaving_out: Collection[int] = ()) -> tuple[Mode, ...]:
    """The failed rows by what happened, the largest group first. A group's example is its quickest failure."""
    times: dict[str, dict[int, float]] = defaultdict(dict)
    for record in store.records():
        if record.result.status is Status.FAILED and record.test not in leaving_out:
            times[record.result.worst_mode][record.test] = record.result.worst_failure.time
    groups = []
    for failure, tests in times.items():
        example = min(tests, key=tests.__getitem__)
        result = store.record(example).result
        words = describe_deed(failure, result)
        groups.append(Mode(result.mode, tuple(tests), example, words, worst_failure=failure, examined=False))
    return tuple(sorted(groups, key=lambda group: -len(group.tests)))


def modes_of(store: Store) -> tuple[Mode, ...]:
    """Every failure, once: the modes of `explain` if it has run, and then groups of the failures that it left."""
    explanation = load_explanation(store)
    explained = explanation.modes if explanation else ()
    return (*explained, *group_failures(store, {test for mode in explained for test in mode.tests}))
