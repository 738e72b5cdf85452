import numpy as np
import pytest

from anticarla_ros.campaign import settle
from anticarla_ros.model import TRACK, Infraction, Job, Outcome, Result, Status, Trace

TRACE = Trace(np.zeros(201, TRACK))
RED_LIGHT = (Infraction("red_light", 3.0, 0.0, 0.0),)


def outcome(*, infractions=(), missed=0, interruption="", crashed=False):
    result = Result(
        Status.FAILED if infractions else Status.PASSED,
        test_score=0.4 * len(infractions),
        driving_score=50.0,
        route_completion=50.0,
        margin=-0.4 if infractions else 0.5,
        infractions=infractions,
        simulated_seconds=10.0,
        ending="" if interruption else "duration",
        missed_deadlines=missed,
    )
    return Outcome(result, TRACE, interruption, crashed)


PASS = outcome()
FAIL = outcome(infractions=RED_LIGHT)
RUSHED = outcome(infractions=RED_LIGHT, missed=40)
LOST = outcome(interruption="the simulator died")
CRASH = outcome(interruption="the stack died", crashed=True)
FAIL_THEN_LOST = outcome(infractions=RED_LIGHT, interruption="the simulator died")
FAIL_THEN_CRASH = outcome(infractions=RED_LIGHT, interruption="the stack died", crashed=True)


class Scripted:
    def __init__(self, *outcomes):
        self.outcomes = list(outcomes)
        self.jobs = []

    def run(self, job):
        self.jobs.append(job)
        return self.outcomes.pop(0)


@pytest.mark.parametrize(
    ("drives", "status", "kinds"),
    [
        pytest.param([PASS], Status.PASSED, [], id="a pass stands"),
        pytest.param([FAIL], Status.FAILED, ["red_light"], id="a failure stands"),
        pytest.param([LOST, PASS], Status.PASSED, [], id="a lost simulator is retried"),
        pytest.param([LOST, LOST], Status.ERROR, [], id="a simulator lost twice is an error"),
        pytest.param([CRASH, PASS], Status.PASSED, [], id="one crash of the stack is no finding"),
        pytest.param([CRASH, LOST], Status.ERROR, [], id="nor is it with a lost simulator"),
        pytest.param([CRASH, CRASH], Status.FAILED, ["stack_crash"], id="two crashes of the stack are"),
        pytest.param([FAIL_THEN_LOST, PASS], Status.FAILED, ["red_light"], id="an infraction is never forgotten"),
        pytest.param([FAIL_THEN_CRASH, CRASH], Status.FAILED, ["red_light", "stack_crash"], id="not even in a crash"),
        pytest.param([RUSHED, FAIL], Status.FAILED, ["red_light"], id="a rushed failure that recurs stands"),
        pytest.param([RUSHED, PASS], Status.ERROR, [], id="a rushed failure that goes away is an error"),
    ],
)
def test_which_drive_counts(short_scene, drives, status, kinds):
    runner = Scripted(*drives)
    result = settle(runner, Job(1, short_scene)).result
    assert (result.status, [found.kind for found in result.infractions]) == (status, kinds)
    assert not runner.outcomes
    assert (result.margin is None) == (status is Status.ERROR)


def test_a_rushed_failure_is_driven_again_more_slowly(short_scene):
    runner = Scripted(RUSHED, PASS)
    assert "pacing.deadline" in settle(runner, Job(1, short_scene)).result.error
    assert runner.jobs[1].slowdown > runner.jobs[0].slowdown


@pytest.mark.parametrize(
    ("drives", "cause"),
    [
        ([LOST, LOST], "the simulator died"),
        ([CRASH, LOST], "the stack died; then the simulator died"),
        ([RUSHED, LOST, LOST], "the simulator died"),
    ],
    ids=["one cause", "two causes", "a slower drive that never ended"],
)
def test_an_error_names_what_went_wrong(short_scene, drives, cause):
    assert settle(Scripted(*drives), Job(1, short_scene)).result.error == cause


def test_the_cause_of_a_retry_is_kept(short_scene):
    assert settle(Scripted(LOST, PASS), Job(1, short_scene)).interruption == "the simulator died"
