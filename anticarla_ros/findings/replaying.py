"""Drives a stored test again, and compares the two drives."""

from dataclasses import dataclass

import numpy as np

from anticarla_ros.campaign import Store
from anticarla_ros.findings.extra_tests import Budget, Workers, extra_tests
from anticarla_ros.model import RATE, EnvironmentFailure, Result, Setup, Status, Trace

TOLERANCE = 0.5  # m


@dataclass(frozen=True)
class Divergence:
    """The first step in which the two egos were too far apart. The position is the stored one."""

    time: float
    x: float
    y: float
    stored_speed: float
    speed: float


@dataclass(frozen=True)
class Replay:
    stored: Result
    result: Result
    largest_gap: float
    """Between the two egos at any one time, in metres."""
    divergence: Divergence | None

    @property
    def same_outcome(self) -> bool:
        return _outcome(self.stored) == _outcome(self.result)

    @property
    def reproduced(self) -> bool:
        return self.same_outcome and self.divergence is None


def replay(
    store: Store, test: int, setup: Setup, workers: Workers, tolerance: float = TOLERANCE, *, real_time: bool = False
) -> Replay:
    """It needs none of the user's files. A drive that ends in an error raises `EnvironmentFailure`."""
    stored, scene = store.record(test).result, store.scene(test)
    with extra_tests(setup, workers, Budget(1)) as tests:
        (outcome,) = tests.drive([scene], real_time=real_time)
    if outcome.result.status is Status.ERROR:
        raise EnvironmentFailure(f"test {test} could not be driven again: {outcome.result.error}")
    return Replay(stored, outcome.result, *_compare(store.trace(test), outcome.trace, tolerance))


def _compare(stored: Trace, again: Trace, tolerance: float) -> tuple[float, Divergence | None]:
    steps = min(len(stored.track), len(again.track))
    then, now = stored.track[:steps], again.track[:steps]
    gaps = np.hypot(then["x"] - now["x"], then["y"] - now["y"])
    largest = float(gaps.max(initial=0.0))
    if not (apart := gaps > tolerance).any():
        return largest, None
    step = int(apart.argmax())
    x, y, speed = (float(then[name][step]) for name in ("x", "y", "speed"))
    return largest, Divergence(step / RATE, x, y, speed, float(now["speed"][step]))


def _outcome(result: Result) -> object:
    return result.status, result.ending, [(found.kind, found.other, found.at_fault) for found in result.infractions]
