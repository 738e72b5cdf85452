"""What is listed apart from the findings: errors, requirements, and whatever makes a pass mean less."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from anticarla_ros.campaign.caveats import caveats_of
from anticarla_ros.model import Record, Result, Status

_LONGEST_TEXT = 2000  # characters; an error may quote a stack's whole log
_OWN_SECTIONS = {"excused", "undecided", "vacuous"}
_VERDICTS = ("violated", "met", "undecided", "vacuous")


@dataclass(frozen=True)
class Remark:
    text: str
    tests: list[int]


@dataclass(frozen=True)
class Remarks:
    """Most fields are the topic of a `Caveat`."""

    errors: list[Remark]
    retried: list[Remark]
    unavoidable: list[Remark] = field(default_factory=list)
    unfit: list[Remark] = field(default_factory=list)
    unfired: list[Remark] = field(default_factory=list)
    blameless: list[Remark] = field(default_factory=list)
    late: list[Remark] = field(default_factory=list)
    unfair: list[Remark] = field(default_factory=list)
    short: list[Remark] = field(default_factory=list)
    unmet: list[Remark] = field(default_factory=list)
    invalid: list[Remark] = field(default_factory=list)


def collect_remarks(records: Sequence[Record], incidents: Mapping[int, str]) -> Remarks:
    """`incidents` says what interrupted each test that was driven twice."""
    judged = [record for record in records if record.result.status is not Status.ERROR]
    errors = [record for record in records if record.result.status is Status.ERROR]
    by_topic: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for record in records:
        for topic, text, reason in dict.fromkeys(caveats_of(record.result)):
            by_topic[topic].append((record.test, f"{text}: {reason}" if reason else text))
    return Remarks(
        errors=_among(errors, lambda result: [] if result.set_apart else [result.error or ""]),
        unfair=_among(errors, lambda result: [result.error or ""] if result.set_apart else []),
        retried=_grouped((record.test, incidents[record.test]) for record in judged if record.test in incidents),
        **{topic: _grouped(texts) for topic, texts in by_topic.items() if topic not in _OWN_SECTIONS},
    )


def tally_requirements(judged: Iterable[Record]) -> dict[str, dict[str, list[int]]]:
    """For each `expect` line, by its name: the tests with each verdict."""
    tallies: dict[str, dict[str, list[int]]] = defaultdict(lambda: {verdict: [] for verdict in _VERDICTS})
    for record in judged:
        for report in record.result.expectations:
            tallies[report.name][report.verdict].append(record.test)
    return dict(sorted(tallies.items(), key=lambda item: -len(item[1]["violated"])))


def _among(records: Iterable[Record], texts_of: Callable[[Result], Iterable[str]]) -> list[Remark]:
    return _grouped((record.test, text) for record in records for text in dict.fromkeys(texts_of(record.result)))


def _grouped(texts: Iterable[tuple[int, str]]) -> list[Remark]:
    """The commonest first."""
    tests: dict[str, list[int]] = defaultdict(list)
    for test, text in texts:
        tests[text[:_LONGEST_TEXT]].append(test)
    return sorted(map(Remark, tests, tests.values()), key=lambda remark: -len(remark.tests))
