"""What is listed apart from the findings: errors, rule conflicts, and whatever makes a pass mean less."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from anticarla_ros.campaign.caveats import EventTimes, caveats_of
from anticarla_ros.model import Record, Result, Status

_LONGEST_TEXT = 2000  # characters; an error may quote a stack's whole log


@dataclass(frozen=True)
class Remark:
    text: str
    tests: list[int]


@dataclass(frozen=True)
class Remarks:
    """Most fields are the topic of a `Caveat`."""

    errors: list[Remark]
    retried: list[Remark]
    conflicts: list[Remark]
    unavoidable: list[Remark] = field(default_factory=list)
    unfit: list[Remark] = field(default_factory=list)
    unfired: list[Remark] = field(default_factory=list)
    blameless: list[Remark] = field(default_factory=list)
    late: list[Remark] = field(default_factory=list)
    unfair: list[Remark] = field(default_factory=list)
    events: list[Remark] = field(default_factory=list)
    short: list[Remark] = field(default_factory=list)
    unmet: list[Remark] = field(default_factory=list)
    excused: list[Remark] = field(default_factory=list)
    undecided: list[Remark] = field(default_factory=list)
    vacuous: list[Remark] = field(default_factory=list)
    invalid: list[Remark] = field(default_factory=list)


def collect_remarks(records: Sequence[Record], incidents: Mapping[int, str]) -> Remarks:
    """`incidents` says what interrupted each test that was driven twice."""
    judged = [record for record in records if record.result.status is not Status.ERROR]
    errors = [record for record in records if record.result.status is Status.ERROR]
    by_topic: dict[str, list[tuple[int, str]]] = defaultdict(list)
    events = EventTimes()
    for record in records:
        events.add(record)
        for topic, text, reason in dict.fromkeys(caveats_of(record.result)):
            by_topic[topic].append((record.test, f"{text}: {reason}" if reason else text))
    return Remarks(
        errors=_among(errors, lambda result: [] if result.set_apart else [result.error or ""]),
        unfair=_among(errors, lambda result: [result.error or ""] if result.set_apart else []),
        retried=_grouped((record.test, incidents[record.test]) for record in judged if record.test in incidents),
        conflicts=_among(records, _conflicts),
        events=[Remark(text, tests) for text, tests in events.summary().items()],
        **{topic: _grouped(texts) for topic, texts in by_topic.items()},
    )


def _conflicts(result: Result) -> Iterator[str]:
    for conflict in result.rule_conflicts:
        yield " and ".join(f"{name} (rule {rule})" for rule, name in zip(conflict.rules, conflict.names, strict=True))


def _among(records: Iterable[Record], texts_of: Callable[[Result], Iterable[str]]) -> list[Remark]:
    return _grouped((record.test, text) for record in records for text in dict.fromkeys(texts_of(record.result)))


def _grouped(texts: Iterable[tuple[int, str]]) -> list[Remark]:
    """The commonest first."""
    tests: dict[str, list[int]] = defaultdict(list)
    for test, text in texts:
        tests[text[:_LONGEST_TEXT]].append(test)
    return sorted(map(Remark, tests, tests.values()), key=lambda remark: -len(remark.tests))
