"""Drives a stored test again, and compares the two drives."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from anticarla_ros.campaign import Store, installed_versions
from anticarla_ros.findings.comparison import agent_differences
from anticarla_ros.findings.evidence import keep
from anticarla_ros.findings.extra_tests import Budget, Workers, extra_tests
from anticarla_ros.model import RATE, Agent, EnvironmentFailure, Job, Result, Setup, Status, Trace
from anticarla_ros.model.agent import BuiltinStack, OutsideStack, PassiveStack

TOLERANCE = 0.5  # m
_NO_KNOWN_CAUSE = "none is known. For an exact replay, use the same build of anticarla on the same kind of machine"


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
    causes: tuple[str, ...] = ()
    """Why two drives of this test can differ, each with what would make them the same."""
    trace: Trace = field(default_factory=Trace, compare=False, repr=False)
    """Of the new drive."""

    @property
    def failure_recurred(self) -> bool:
        """Whether the stored test's worst infraction happened again, at whatever time or place."""
        is_failed = self.stored.status is self.result.status is Status.FAILED
        worst = self.stored.worst_failure if is_failed else None
        return worst is not None and any(
            (found.mode, found.at_fault) == (worst.mode, worst.at_fault) for found in self.result.infractions
        )

    @property
    def same_outcome(self) -> bool:
        return _outcome(self.stored) == _outcome(self.result)

    @property
    def reproduced(self) -> bool:
        return self.same_outcome and self.divergence is None


def replay(
    store: Store,
    test: int,
    setup: Setup,
    workers: Workers,
    tolerance: float = TOLERANCE,
    *,
    real_time: bool = False,
    evidence: Store | None = None,
) -> Replay:
    """It needs none of the user's files. A drive that ends in an error is kept, and raises `EnvironmentFailure`."""
    stored, scene, trace = store.record(test).result, store.scene(test), store.trace(test)
    with extra_tests(setup, workers, Budget(1), keep_files=evidence is not None) as tests:
        ((_, outcome),) = tests.drive_jobs([Job(test, scene, real_time=real_time)])
        if evidence:
            keep(evidence, store.trial(test), scene, outcome)
    if outcome.result.status is Status.ERROR and not outcome.result.set_apart:
        raise EnvironmentFailure(f"test {test} could not be driven again: {outcome.result.error}")
    late = max(stored.missed_deadlines, outcome.result.missed_deadlines)
    changes = (*_changed_agent(store.plan.setup.agent, setup.agent), *_changed_software(store.versions_of(test)))
    causes = (*changes, *_unrepeatable(setup, late)) or (_NO_KNOWN_CAUSE,)
    return Replay(stored, outcome.result, *_compare(trace, outcome.trace, tolerance), causes, outcome.trace)


def for_watching(setup: Setup) -> Setup:
    """Its drives keep their surroundings and their camera from start to end, and a bag whatever their verdict."""
    record = replace(setup.agent.record, tests="all", whole_trace=True)
    return replace(setup, agent=replace(setup.agent, record=record))


def _changed_agent(then: Agent, now: Agent) -> Iterator[str]:
    if changes := agent_differences(then, replace(now, record=then.record)):
        yield f"the agent. {'; '.join(changes)}"


def _changed_software(then: Mapping[str, str]) -> Iterator[str]:
    now = installed_versions()
    changed = [name for name in then if then[name] != now.get(name, then[name])]
    if "anticarla" in changed:
        yield (
            f"the version. anticarla {then['anticarla']} drove the stored test, and this is {now['anticarla']}, which"
            f" may move and score a scene differently. For an exact replay, use {then['anticarla']}"
        )
    elif changed:
        versions = ", ".join(f"{name} {then[name]} (now {now[name]})" for name in changed)
        yield f"the version of a library. For an exact replay, install {versions}"


def _unrepeatable(setup: Setup, missed_deadlines: int) -> Iterator[str]:
    stack = setup.agent.stack
    if setup.simulator == "carla":
        yield "CARLA does not repeat a drive exactly. Raise --tolerance, or use the embedded simulator"
    if missed_deadlines:
        yield f"the stack missed {missed_deadlines} deadlines. Raise pacing.deadline in the agent file"
    if isinstance(stack, OutsideStack):
        if not (stack.restart and stack.commands):
            yield "the stack keeps its state between tests. Let the agent file start it, with `restart: true`"
        yield (
            "the stack's timing. For an exact replay, stamp each command with its input's time (lock step),"
            " set use_sim_time, and list the topics between your nodes in pacing.wait_for"
        )
    if not isinstance(stack, BuiltinStack | PassiveStack):
        yield "the stack's code has changed, or it draws random numbers. Use the same build, and a fixed seed"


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
    return result.status, result.ending, [(found.mode, found.at_fault) for found in result.infractions]
