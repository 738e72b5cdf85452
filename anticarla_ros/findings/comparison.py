"""Campaigns side by side."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from enum import Enum
from statistics import fmean

from anticarla_ros.campaign import Plan, Store
from anticarla_ros.model import Agent, Record, Scene, Sensor, Status, Town


@dataclass(frozen=True)
class Tally:
    """One campaign's figures."""

    counts: Counter[Status]
    failures: Counter[str]
    """By `Result.mode`."""
    first_failure: int | None
    driving_score: float | None
    """The mean."""
    worst_failures: Counter[str] = field(default_factory=Counter)
    """By `Result.worst_mode`."""
    by_scenario: Counter[str] = field(default_factory=Counter)
    """The failures of a suite."""

    @property
    def driven(self) -> int:
        return self.counts[Status.PASSED] + self.counts[Status.FAILED]


@dataclass(frozen=True)
class Comparison:
    tallies: tuple[Tally, Tally]
    differences: tuple[str, ...]
    """What the two campaigns were given differently."""
    pairs: tuple[tuple[Record, Record], ...]
    """Tests of identical scenes, neither of them an error."""

    @property
    def fully_paired(self) -> bool:
        return bool(self.pairs) and all(tally.driven == len(self.pairs) for tally in self.tallies)

    def pairs_with(self, first: Status, second: Status) -> list[tuple[Record, Record]]:
        return [pair for pair in self.pairs if (pair[0].result.status, pair[1].result.status) == (first, second)]

    @property
    def p_value(self) -> float | None:
        """Of McNemar's exact test, two-sided. None where no pair disagrees."""
        from scipy.stats import binomtest

        only_first = len(self.pairs_with(Status.FAILED, Status.PASSED))
        disagreeing = only_first + len(self.pairs_with(Status.PASSED, Status.FAILED))
        return float(binomtest(only_first, disagreeing).pvalue) if disagreeing else None


def compare(first: Store, second: Store) -> Comparison:
    return compare_groups([first], [second])


def pool_by_seed(stores: Sequence[Store]) -> list[list[Store]]:
    """Groups of campaigns that differ only in their seed. Two with the same seed are no independent repeats."""
    groups: list[list[Store]] = []
    for store in stores:
        for group in groups:
            if all(_differences(store.plan, other.plan) == ("seed",) for other in group) and (
                store.plan.sampler.tests == group[0].plan.sampler.tests
            ):
                group.append(store)
                break
        else:
            groups.append([store])
    return groups


def compare_groups(first: Sequence[Store], second: Sequence[Store]) -> Comparison:
    """Each side is a group of `pool_by_seed`."""
    ours, theirs = ([(store, record) for store in group for record in _driven(store)] for group in (first, second))
    # Reading a scene costs far more than its row, and identical scenes have the same seed.
    shared_seeds = {record.seed for _, record in ours} & {record.seed for _, record in theirs}
    by_scene = [_by_scene(tests, shared_seeds) for tests in (ours, theirs)]
    pairs = (pair for scene, records in by_scene[0].items() for pair in zip(records, by_scene[1][scene], strict=False))
    differences = [name for name in _differences(first[0].plan, second[0].plan) if name != "seed"]
    if {store.plan.sampler.seed for store in first} != {store.plan.sampler.seed for store in second}:
        differences.append("seed")
    return Comparison(
        (tally_of(first), tally_of(second)),
        tuple(name for name in _inputs(first[0].plan) if name in differences),
        tuple(sorted(pairs, key=lambda pair: pair[0].test)),
    )


def tally_of(stores: Sequence[Store]) -> Tally:
    """Of all their tests together."""
    driven = [(store, record) for store in stores for record in _driven(store)]
    failed = [(store, record) for store, record in driven if record.result.status is Status.FAILED]
    scores = [record.result.driving_score for _, record in driven if record.result.driving_score is not None]
    return Tally(
        sum((store.counts() for store in stores), Counter()),
        Counter(record.result.mode for _, record in failed),
        min((record.test for _, record in failed), default=None),
        fmean(scores) if scores else None,
        Counter(record.result.worst_mode for _, record in failed),
        Counter(store.scenario_name(record.test) for store, record in failed if store.plan.is_suite),
    )


def agent_differences(first: Agent, second: Agent) -> list[str]:
    """Each setting that differs, as in `stack.perception: sensors -> ground_truth`. Numbers are in SI units."""
    return list(_changes("", first, second))


def _changes(name: str, old: object, new: object) -> Iterator[str]:
    if old == new:
        return
    before, after = _parts(old), _parts(new)
    if before is None or after is None or type(old) is not type(new):
        yield f"{name}: {_shown(old)} -> {_shown(new)}"
    elif before == after:
        yield f"{name}: another order"
    else:
        for key in before | after:
            yield from _changes(f"{name}.{key}".lstrip("."), before.get(key), after.get(key))


def _parts(value: object) -> dict[str, object] | None:
    if is_dataclass(value):
        return {part.name: getattr(value, part.name) for part in fields(value)}
    if isinstance(value, tuple) and all(isinstance(part, Sensor) for part in value):
        return {sensor.id: sensor for sensor in value}
    return value if isinstance(value, dict) else None


def _shown(value: object) -> str:
    match value:
        case None | "" | ():
            return "none"
        case Sensor():
            return value.kind.value
        case Enum():
            return str(value.value)
        case float():
            return f"{value:.10g}"
        case tuple():
            return ("; " if isinstance(value[0], tuple) else " ").join(map(_shown, value))
    return type(value).__name__.removesuffix("Stack").lower() if is_dataclass(value) else str(value)


def _driven(store: Store) -> Iterator[Record]:
    return (record for record in store.records() if record.result.status is not Status.ERROR)


def _by_scene(tests: Sequence[tuple[Store, Record]], seeds: set[int]) -> dict[bytes, list[Record]]:
    by_scene: dict[bytes, list[Record]] = defaultdict(list)
    for store, record in tests:
        if record.seed in seeds:
            by_scene[fingerprint(store.scene(record.test))].append(record)
    return by_scene


def _differences(first: Plan, second: Plan) -> tuple[str, ...]:
    ours, theirs = _inputs(first), _inputs(second)
    return tuple(name for name in ours if ours[name] != theirs[name])


def _inputs(plan: Plan) -> dict[str, object]:
    sampler = plan.sampler
    return {
        "scenario": sorted(plan.scenario.files.values()),
        "sampler": (sampler.name, sampler.gradual, sampler.options, sorted(sampler.listed)),
        "seed": sampler.seed,
        "label": plan.label,
        "agent": plan.setup.agent,
        "rules": [(file.text, file.repair) for file in plan.setup.rules.files],
        "guard": plan.setup.guard,
        "simulator": plan.setup.simulator,
    }


def fingerprint(scene: Scene) -> bytes:
    """The same for two scenes that give a simulator the same. The scene's name is no part of it."""
    bare = replace(scene, name="", town=Town(scene.town.digest, b""))
    return hashlib.sha256(repr(bare).encode()).digest()
