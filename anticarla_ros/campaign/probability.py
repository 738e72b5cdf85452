"""The probability of failure under a scenario's declared distributions, with its interval."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from anticarla_ros.campaign.store import Store
from anticarla_ros.model import Result, SamplerSettings, Space, Status, Trial, Values
from anticarla_ros.sampling.axes import Floats, Mask
from anticarla_ros.sampling.importance import IMPORTANCE, PLAIN, WEIGHT, allowed_shares

TAIL = 0.025
"""The chance that the truth lies beyond one end of an interval."""
MOST_TESTS_NEEDED = 10**12
_PLAIN_SAMPLERS = ("halton", "random")
_LEAST_ALLOWED = 1e-3
"""Below this share, drawing until the `require` lines hold may give up, and a solver chooses the scene."""


@dataclass(frozen=True)
class Interval:
    """`low` counts each error as a pass, and `high` and `safe_bound` as a failure. `probability` leaves errors out."""

    probability: float
    low: float
    high: float
    safe_bound: float
    """An upper bound that also holds if the search has missed a cause. For plain draws it is `high`."""


@dataclass(frozen=True)
class Estimate(Interval):
    method: str
    """`halton`, `random` or `importance`."""
    tests: int
    """Those that make the estimate. `failures` and `errors` are among them."""
    failures: int
    errors: int
    plain_tests: int
    """Those drawn from the declared distributions. They make the safe bound."""
    by_kind: dict[str, Interval]
    """A test counts for each kind of infraction that it failed with."""

    def tests_for(self, bound: float) -> int | None:
        """The plain tests that bring the safe bound down to `bound`, if failures and errors stay as frequent."""
        rate = self.probability + (1 - self.probability) * self.errors / self.tests

        def suffices(tests: int) -> bool:
            return exact_interval(rate * tests, tests)[1] <= bound

        if not suffices(MOST_TESTS_NEEDED):
            return None
        return 1 + bisect_left(range(1, MOST_TESTS_NEEDED), True, key=suffices)


def why_no_estimate(settings: SamplerSettings, spaces: Sequence[Space]) -> str:
    """Why the tests of such a campaign say nothing of a probability, and the fix. Empty if they do."""
    if settings.name not in (*_PLAIN_SAMPLERS, IMPORTANCE) or settings.listed:
        chooser = "a file lists its scenes" if settings.listed else f"the {settings.name} sampler chooses its scenes"
        return f"{chooser}, so their share of failures is no probability; use halton, random or importance"
    if settings.gradual or any(settings.options.values()):
        return "with `gradual`, `start` or `in_order`, scenes do not follow the declared distributions; remove that"
    if any(share < _LEAST_ALLOWED for space in spaces for share in allowed_shares(space)):
        return (
            f"fewer than 1 in {1 / _LEAST_ALLOWED:.0f} drawn scenes meet the `require` lines, too few to draw fairly;"
            " narrow the ranges, or compute a property from the others in place of an equality"
        )
    return ""


def estimate_of(store: Store) -> Estimate | None:
    """None where `why_no_estimate` gives a reason, and until a test that counts has a verdict.

    In a suite, it is the probability for a scenario that is picked as often as it was tested.
    """
    settings = store.plan.sampler
    if why_no_estimate(settings, ()) or why_no_estimate(settings, [own.space for own in store.scenarios.values()]):
        return None
    asked = (call for call in store.journal() if isinstance(call, Trial)) if settings.name == IMPORTANCE else ()
    notes = {trial.number: {key: trial.values[key] for key in trial.values.keys() & {PLAIN, WEIGHT}} for trial in asked}
    return estimate_from(settings.name, ((notes.get(record.test, {}), record.result) for record in store.records()))


def estimate_from(method: str, tests: Iterable[tuple[Values, Result]]) -> Estimate | None:
    """Of each test, the values of its trial and its result."""
    is_weighted = method == IMPORTANCE
    rows: list[tuple[object, object, bool]] = []
    by_kind = defaultdict(list)
    for values, result in tests:
        for kind in _kinds(result):
            by_kind[kind].append(len(rows))
        rows.append((values.get(WEIGHT, not is_weighted), values.get(PLAIN, 1), result.status is Status.ERROR))
    weights, is_plain, is_error = np.array(rows, dtype=float).reshape(-1, 3).T
    draws = _Draws(weights, is_plain > 0, is_error > 0, is_weighted)
    counts = weights > 0
    if draws.is_error[counts].all():
        return None
    failed = sorted({at for places in by_kind.values() for at in places})
    return Estimate(
        **vars(draws.interval(failed)),
        method=method,
        tests=int(counts.sum()),
        failures=int(counts[failed].sum()),
        errors=int(is_error[counts].sum()),
        plain_tests=int(is_plain.sum()),
        by_kind={kind: draws.interval(by_kind[kind]) for kind in sorted(by_kind)},
    )


@dataclass(frozen=True, eq=False)
class _Draws:
    """An entry for each test. One that is no part of the estimate has the weight 0."""

    weights: Floats
    is_plain: Mask
    is_error: Mask
    is_weighted: bool

    def interval(self, failed: list[int]) -> Interval:
        """`failed` has the places of the tests that count as failures."""
        hits = np.isin(np.arange(len(self.weights)), failed)
        safe = exact_interval((hits | self.is_error)[self.is_plain].sum(), int(self.is_plain.sum()))[1]
        if not self.is_weighted:
            return Interval(float(hits[~self.is_error].mean()), exact_interval(hits.sum(), len(hits))[0], safe, safe)
        counts = self.weights > 0
        weights, hits, errors = self.weights[counts], hits[counts], self.is_error[counts]
        low, high = _gamma_interval(weights * hits, safe)[0], _gamma_interval(weights * (hits | errors), safe)[1]
        judged = 1 - (weights * errors).sum() / weights.sum()
        return Interval(min(float((weights * hits).mean() / judged), high), low, high, max(safe, high))


def exact_interval(failures: float, tests: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval."""
    from scipy.special import betaincinv

    low = betaincinv(failures, tests - failures + 1, TAIL) if failures else 0.0
    high = betaincinv(failures + 1, tests - failures, 1 - TAIL) if failures < tests else 1.0
    return float(low), float(high)


def _gamma_interval(weighted: Floats, with_no_failure: float) -> tuple[float, float]:
    """Fay and Feuer's interval for a mean of weighted counts. Its upper end adds one failure of the largest weight."""
    from scipy.special import gammaincinv

    if not weighted.any():
        return 0.0, with_no_failure

    def quantile(mean: float, variance: float, share: float) -> float:
        return min(float(gammaincinv(mean**2 / variance, share) * variance / mean), 1.0)

    parts = weighted / len(weighted)
    mean, variance, unseen = parts.sum(), (parts**2).sum(), parts.max()
    return quantile(mean, variance, TAIL), quantile(mean + unseen, variance + unseen**2, 1 - TAIL)


def _kinds(result: Result) -> set[str]:
    if result.status is not Status.FAILED:
        return set()
    return {result.worst_failure.kind, *(found.kind for found in result.infractions if found.at_fault)}


def describe_probability(found: Interval) -> str:
    """As in `1.2% (95% interval: 0.7% to 1.9%)`."""
    return f"{percent(found.probability)} (95% interval: {percent(found.low)} to {percent(found.high)})"


def percent(share: float) -> str:
    """With three figures, and no exponent."""
    return f"{np.format_float_positional(100 * share, 3, fractional=False, trim='-')}%"


def assumptions_of(estimate: Estimate) -> list[str]:
    """What each figure rests on, in sentences."""
    lines = ["These figures hold for the declared distributions in this simulator. They are no real-world rate."]
    if estimate.method == IMPORTANCE:
        lines.append(
            f"The estimate is by importance sampling, from the last {estimate.tests} tests. Its interval assumes that"
            " the earlier tests came near every cause of failure: a cause with no near misses can be left out of it."
        )
        lines.append(
            f"The safe bound does not assume that. It is the exact bound of the {estimate.plain_tests} plain draws,"
            " or the interval's upper end if that is higher."
        )
    else:
        lines.append(
            f"The interval is exact (Clopper-Pearson) for {estimate.tests} independent draws, and its upper end is the"
            " safe bound." + (" Halton draws are more even, and usually do better." * (estimate.method == "halton"))
        )
    if estimate.errors:
        lines.append(
            f"Errors ({estimate.errors}) are left out of the estimate. They count as passes at the interval's lower"
            " end, and as failures at its upper end and in the safe bound."
        )
    return lines


def next_bound(estimate: Estimate) -> float:
    """A round bound to aim for: below the safe bound, and above the estimate."""
    if not estimate.probability:
        return float(10.0 ** (math.ceil(math.log10(estimate.safe_bound)) - 1))
    return float(f"{(estimate.probability + estimate.safe_bound) / 2:.3g}")
