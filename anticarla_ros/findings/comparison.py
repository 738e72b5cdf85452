"""Two campaigns side by side."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from statistics import fmean

from anticarla_ros.campaign import Plan, Store
from anticarla_ros.model import Record, Scene, Status, Town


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
    ours, theirs = (
        [record for record in store.records() if record.result.status is not Status.ERROR] for store in (first, second)
    )
    # Reading a scene costs far more than its row, and identical scenes have the same seed.
    shared_seeds = {record.seed for record in ours} & {record.seed for record in theirs}
    by_scene = [_by_scene(store, records, shared_seeds) for store, records in ((first, ours), (second, theirs))]
    pairs = (pair for scene, records in by_scene[0].items() for pair in zip(records, by_scene[1][scene], strict=False))
    return Comparison(
        (_tally(first, ours), _tally(second, theirs)),
        _differences(first.plan, second.plan),
        tuple(sorted(pairs, key=lambda pair: pair[0].test)),
    )


def _by_scene(store: Store, records: list[Record], seeds: set[int]) -> dict[bytes, list[Record]]:
    by_scene: dict[bytes, list[Record]] = defaultdict(list)
    for record in records:
        if record.seed in seeds:
            by_scene[fingerprint(store.scene(record.test))].append(record)
    return by_scene


def _tally(store: Store, driven: list[Record]) -> Tally:
    failed = [record for record in driven if record.result.status is Status.FAILED]
    scores = [record.result.driving_score for record in driven if record.result.driving_score is not None]
    return Tally(
        store.counts(),
        Counter(record.result.mode for record in failed),
        failed[0].test if failed else None,
        fmean(scores) if scores else None,
        Counter(record.result.worst_mode for record in failed),
    )


def _differences(first: Plan, second: Plan) -> tuple[str, ...]:
    ours, theirs = _inputs(first), _inputs(second)
    return tuple(name for name in ours if ours[name] != theirs[name])


def _inputs(plan: Plan) -> dict[str, object]:
    sampler = plan.sampler
    return {
        "scenario": sorted(plan.scenario.files.values()),
        "sampler": (sampler.name, sampler.gradual, sampler.options),
        "seed": sampler.seed,
        "label": plan.label,
        "agent": plan.setup.agent,
        "rules": [(file.text, file.repair) for file in plan.setup.rules.files],
        "simulator": plan.setup.simulator,
    }


def fingerprint(scene: Scene) -> bytes:
    """The same for two scenes that give a simulator the same. The scene's name is no part of it."""
    bare = replace(scene, name="", town=Town(scene.town.digest, b""))
    return hashlib.sha256(repr(bare).encode()).digest()
