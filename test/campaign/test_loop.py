"""The loop over tests, with a pool that answers from the scene's values so that order and errors can be chosen."""

import random

import pytest

from anticarla_ros.campaign import Campaign, Controls, Observer, Tell, build_sampler, create_campaign, reopen_campaign
from anticarla_ros.model import EnvironmentFailure, Infraction, Outcome, Result, Status
from anticarla_ros.sampling import make_sampler
from anticarla_ros.sdl import restore_scenario


class ShuffledPool:
    def __init__(self, workers=1, order=0, broken=(), ending=""):
        self.workers = workers
        self._order = random.Random(order)
        self._broken, self._ending = broken, ending
        self._jobs = []

    def submit(self, job):
        self._jobs.append(job)

    def take(self):
        job = self._jobs.pop(self._order.randrange(len(self._jobs)))
        if job.test in self._broken:
            return job, Outcome(Result(Status.ERROR, error="no server", ending=self._ending))
        margin = 0.7 - job.scene.weather.wetness / 100
        infractions = (Infraction("red_light", 1.0, 0.0, 0.0),) if margin < 0 else ()
        return job, Outcome(
            Result(Status.FAILED if infractions else Status.PASSED, margin=margin, infractions=infractions)
        )


class StopAfter(Observer):
    def __init__(self, tests, controls):
        self._left, self._controls = tests, controls

    def finished(self, record):
        self._left -= 1
        if self._left == 0:
            self._controls.stopped.set()


def run(store, pool, stop_after=-1):
    with store:
        generator = restore_scenario(store.plan.scenario)
        controls = Controls()
        sampler = build_sampler(store.plan.sampler, generator.space)
        Campaign(store, generator, sampler, pool, [StopAfter(stop_after, controls)]).run(controls)
        return list(store.records())


def test_rows_do_not_depend_on_which_test_ends_first(options):
    first, second = (
        run(create_campaign(options(f"order {order}", sampler="rns", tests=40)), ShuffledPool(3, order))
        for order in (1, 2)
    )
    assert [record.test for record in first] == list(range(1, 41))
    assert first == second


@pytest.mark.parametrize("workers", [1, 3])
def test_a_campaign_that_is_stopped_again_and_again_has_the_rows_of_one_that_is_not(options, workers):
    whole = run(create_campaign(options("whole", sampler="rns", tests=30)), ShuffledPool(workers))
    pieces = options("pieces", sampler="rns", tests=30)
    rows = run(create_campaign(pieces), ShuffledPool(workers), stop_after=7)
    assert len(rows) == 7
    while len(rows) < 30:
        rows = run(reopen_campaign(pieces.out), ShuffledPool(workers, order=len(rows)), stop_after=5)
    assert rows == whole


def test_an_error_is_kept_and_teaches_the_sampler_nothing(options):
    rows = run(create_campaign(options()), ShuffledPool(broken={2}))
    assert (rows[1].result.status, rows[1].result.error, len(rows)) == (Status.ERROR, "no server", 6)
    with reopen_campaign(options().out) as store:
        assert Tell(2, None, "") in store.journal()


@pytest.mark.parametrize("workers", [1, 3])
def test_a_campaign_that_an_earlier_niche_began_resumes_with_all_its_rows(options, workers):
    """Random draws stand for the earlier version's, which this one does not repeat."""
    with create_campaign(options(sampler="niche", tests=45)) as store:
        generator, controls = restore_scenario(store.plan.scenario), Controls()
        earlier = make_sampler("random", generator.space)
        Campaign(store, generator, earlier, ShuffledPool(workers), [StopAfter(30, controls)]).run(controls)
        begun = list(store.records())
    rows = run(reopen_campaign(options().out), ShuffledPool(workers))
    assert [record.test for record in rows] == list(range(1, 46))
    assert [rows[record.test - 1] for record in begun] == begun


def test_repeated_errors_stop_the_campaign_and_are_driven_again_on_resume(options):
    with pytest.raises(EnvironmentFailure, match="no server"):
        run(create_campaign(options()), ShuffledPool(broken=range(2, 7)))
    assert run(reopen_campaign(options().out), ShuffledPool()) == run(create_campaign(options("b")), ShuffledPool())


def test_a_sampler_that_runs_out_ends_the_campaign(options, tmp_path):
    (tmp_path / "scenes.csv").write_text(
        "track.route,weather.wetness,traffic.vehicles,parked.at,brakes.severity\n1,5,0,40,0\n2,90,1,41,0.5\n"
    )
    rows = run(create_campaign(options(sampler=str(tmp_path / "scenes.csv"), tests=10)), ShuffledPool(2))
    assert [record.result.status for record in rows] == [Status.PASSED, Status.FAILED]


def test_tests_that_are_set_apart_stop_no_campaign_and_are_not_driven_again(options):
    rows = run(create_campaign(options()), ShuffledPool(broken=range(1, 6), ending="gridlock"))
    assert [record.result.set_apart for record in rows] == [True] * 5 + [False]
    assert run(reopen_campaign(options().out), ShuffledPool()) == rows
