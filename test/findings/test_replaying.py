from dataclasses import replace

import pytest
from planted import ERROR, Oracle, Swerver, campaign

from anticarla_ros.findings import replay
from anticarla_ros.model import EnvironmentFailure, InputError, OutsideStack, Status

SCENE = "scene swerve { track { length: 100 m  duration: 3 s } traffic { vehicles: 3 } }"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with campaign(tmp_path_factory.mktemp("replay") / "campaign", SCENE, Swerver(lambda scene: True), tests=1) as store:
        yield store


def test_an_unchanged_stack_reproduces_exactly_from_the_store_alone(store):
    again = replay(store, 1, store.plan.setup, Swerver(lambda scene: True).workers)
    assert (again.reproduced, again.largest_gap, again.result.status) == (True, 0, Status.FAILED)


def test_a_tighter_tolerance_finds_a_changed_stack_diverging_sooner(store):
    mended = Swerver(lambda scene: False).workers
    close, loose, blind = (replay(store, 1, store.plan.setup, mended, metres) for metres in (0.01, 0.5, 1000))
    assert 0 < close.divergence.time < loose.divergence.time < 3
    assert (blind.divergence, blind.same_outcome, blind.reproduced) == (None, False, False)


def test_an_error_is_neither_a_reproduction_nor_a_divergence(store):
    with pytest.raises(EnvironmentFailure, match="the simulator died"):
        replay(store, 1, store.plan.setup, Oracle(lambda scene: ERROR).workers)


def test_an_unknown_test_is_refused(store):
    with pytest.raises(InputError, match="there is no test 2"):
        replay(store, 2, store.plan.setup, Oracle(lambda scene: "").workers)


def test_a_divergence_says_whether_the_failure_recurred_and_what_would_make_it_exact(store):
    agent = replace(store.plan.setup.agent, stack=OutsideStack((("drive",),), restart=False))
    setup = replace(store.plan.setup, agent=agent, in_process=False)
    stored = store.record(1).result.worst_failure.kind
    same, other = (replay(store, 1, setup, Oracle(lambda _, kind=kind: kind).workers) for kind in (stored, "timidity"))
    assert (same.failure_recurred, other.failure_recurred) == (True, False)
    assert same.causes[0] == "the agent. stack: builtin -> outside"
    assert ["restart: true" in same.causes[1], "lock step" in same.causes[2]] == [True, True]
