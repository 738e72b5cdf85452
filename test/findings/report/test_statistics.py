from dataclasses import replace

import numpy as np
import pytest
from made_up import RESULTS
from sklearn.metrics import silhouette_score

from anticarla_ros.campaign import Store
from anticarla_ros.findings.report.diversity import measure_diversity
from anticarla_ros.findings.report.importance import rank_parameters
from anticarla_ros.findings.report.playback import gaps, playback_of
from anticarla_ros.findings.report.rows import MOST_ROWS, listed
from anticarla_ros.findings.report.streets import Atlas
from anticarla_ros.model import ACTOR, TRACK, ActorClass, Body, Parameter, Record, Result, Status, Uniform

PARAMETERS = (Parameter("a.x", Uniform(0, 1)), Parameter("a.y", Uniform(0, 1)))


def records(points, fails):
    return [
        Record(test, 0, {"a.x": x, "a.y": y}, Result(Status.FAILED if fails(test, x, y) else Status.PASSED))
        for test, (x, y) in enumerate(np.asarray(points).tolist(), 1)
    ]


def test_a_parameter_that_fails_in_a_band_ranks_above_an_idle_one():
    points = np.random.default_rng(0).random((200, 2))
    band, idle = rank_parameters(PARAMETERS, records(points, lambda test, x, y: 0.4 < y < 0.6))
    assert (band.parameter.name, band.significant, idle.significant) == ("a.y", True, False)


def test_three_clumps_are_three_clusters_with_scikit_learns_silhouette():
    labels = np.arange(30) % 3
    points = np.array([(0.1, 0.1), (0.9, 0.2), (0.5, 0.9)])[labels] + np.random.default_rng(0).normal(0, 0.02, (30, 2))
    found = measure_diversity(PARAMETERS, records(points, lambda *_: True))
    assert (found.clusters, found.silhouette) == (3, pytest.approx(silhouette_score(points, labels)))


def test_a_long_table_is_thinned_without_losing_its_few_failures():
    kept = listed(records(np.zeros((2 * MOST_ROWS, 2)), lambda test, x, y: test % 1000 == 7))
    assert (len(kept), sum(record.result.status is Status.FAILED for record in kept)) == (MOST_ROWS, 10)


def test_gaps_are_between_bodies_and_a_car_alongside_is_not_ahead():
    cars = np.array([(0, 0, x, y, 0, 0, 0, 0, 4, 2, 1.5) for x, y in ((20, 0), (0, 3))], ACTOR)
    expected = (2 - Body().width / 2, 18 - Body().length / 2)
    assert gaps(np.zeros(1, TRACK)[0], cars) == pytest.approx(expected, abs=0.01)


def test_the_player_is_given_the_users_vehicle_and_each_actors_class_and_name(campaign):
    with Store.open(campaign(RESULTS[:1]), write=True) as store:
        setup = store.plan.setup
        truck = replace(setup.agent, body=Body(9.0, 2.5, actor_class=ActorClass.TRUCK))
        store.replace_plan(replace(store.plan, setup=replace(setup, agent=truck)))
        drive = playback_of(store, store.record(1), Atlas())
    assert (drive["body"], drive["names"], drive["failure"]) == ([9.0, 2.5, "truck"], {100: "parked"}, 90)
    first = drive["snapshots"][0]
    assert (first["actors"][0][-1], first["ahead"]) == ("van", pytest.approx(55 - 9.0 / 2 - 4.6 / 2, abs=0.5))
