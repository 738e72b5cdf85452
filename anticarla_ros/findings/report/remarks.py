"""What is listed apart from the findings: errors, rule conflicts, and whatever makes a pass mean less."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from anticarla_ros.model import Record, Result, Status

_LONGEST_TEXT = 2000  # characters; an error may quote a stack's whole log


@dataclass(frozen=True)
class Remark:
    text: str
    tests: list[int]


@dataclass(frozen=True)
class Remarks:
    errors: list[Remark]
    retried: list[Remark]
    conflicts: list[Remark]
    unavoidable: list[Remark]
    unfit: list[Remark]
    unfired: list[Remark]
    blameless: list[Remark]
    late: list[Remark]


def collect_remarks(records: Sequence[Record], incidents: Mapping[int, str]) -> Remarks:
    """`incidents` says what interrupted each test that was driven twice."""
    judged = [record for record in records if record.result.status is not Status.ERROR]
    errors = [record for record in records if record.result.status is Status.ERROR]
    return Remarks(
        errors=_among(errors, lambda result: [result.error or ""]),
        retried=_grouped((record.test, incidents[record.test]) for record in judged if record.test in incidents),
        conflicts=_among(records, _conflicts),
        unavoidable=_among(judged, lambda result: (h.name for h in result.hazards if not h.avoidable)),
        unfit=_among(judged, lambda result: (f"{h.name}: {h.unfit}" for h in result.hazards if h.unfit)),
        unfired=_among(judged, _unfired),
        blameless=_among(judged, lambda result: (found.kind for found in result.infractions if not found.at_fault)),
        late=_among(judged, lambda result: ["at least one step"] if result.missed_deadlines else []),
    )


def _conflicts(result: Result) -> Iterator[str]:
    for conflict in result.rule_conflicts:
        yield " and ".join(f"{name} (rule {rule})" for rule, name in zip(conflict.rules, conflict.names, strict=True))


def _unfired(result: Result) -> Iterator[str]:
    yield from (f"hazard {hazard.name}" for hazard in result.hazards if not (hazard.fired or hazard.unfit))
    yield from (f"fault {fault.name}" for fault in result.faults if not fault.fired)


def _among(records: Iterable[Record], texts_of: Callable[[Result], Iterable[str]]) -> list[Remark]:
    return _grouped((record.test, text) for record in records for text in dict.fromkeys(texts_of(record.result)))


def _grouped(texts: Iterable[tuple[int, str]]) -> list[Remark]:
    """The commonest first."""
    tests: dict[str, list[int]] = defaultdict(list)
    for test, text in texts:
        tests[text[:_LONGEST_TEXT]].append(test)
    return sorted(map(Remark, tests, tests.values()), key=lambda remark: -len(remark.tests))
