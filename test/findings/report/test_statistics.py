from dataclasses import replace

import numpy as np
import pytest
from made_up import RESULTS, failed, near_miss
from sklearn.metrics import silhouette_score

from anticarla_ros.campaign import Store
from anticarla_ros.findings import modes_of
from anticarla_ros.findings.report.diversity import measure_diversity
from anticarla_ros.findings.report.importance import rank_parameters
from anticarla_ros.findings.report.phrases import in_kmh
from anticarla_ros.findings.report.playback import gaps, playback_of
from anticarla_ros.findings.report.players import by_urgency, pack_players
from anticarla_ros.findings.report.rows import MOST_ROWS, listed
from anticarla_ros.findings.report.rule_book import rule_book_of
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
    assert (len(kept), sum(record.result.status is Status.FAILED for record in kept)) == (
        MOST_ROWS,
        2 * MOST_ROWS // 1000,
    )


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
    assert (drive["body"], drive["moment"]) == ([9.0, 2.5, "truck"], 90)
    assert drive["cast"] == {100: {"role": "hazard", "shape": [4.6, 1.85, "van"], "name": "parked"}}
    assert drive["snapshots"][0]["ahead"] == pytest.approx(55 - 9.0 / 2 - 4.6 / 2, abs=0.5)


def test_players_keep_to_their_room_and_each_kind_of_test_gets_one_before_any_gets_many(campaign):
    with Store.open(campaign([*[failed()] * 8, failed("red_light"), RESULTS[3], near_miss(0.1)])) as store:
        records = {record.test: record for record in store.records()}
        wanted = by_urgency(modes_of(store), excused=[10], misses=[11])
        everything = pack_players(store, records, wanted, Atlas(), 10**9)
        room = sum(map(len, everything.values())) // 2
        some = pack_players(store, records, wanted, Atlas(), room)
    assert sorted(everything) == list(range(1, 12))
    assert sum(map(len, some.values())) <= room
    assert {9, 10, 11} < some.keys() < everything.keys()


def test_a_speed_in_a_detail_is_in_kmh_but_the_users_formula_and_other_units_stay():
    detail = "`ego.speed < 5 m/s` was violated: ego.speed was 10.00 m/s, braking at 6.6 m/s2 and 3 m/s^2"
    assert in_kmh(detail) == detail.replace("10.00 m/s", "36 km/h")


@pytest.mark.parametrize(
    ("options", "winner"),
    [
        ({"policy": "permanent"}, "fast, with max_plan_speed = 50"),
        ({"policy": "repair"}, "slow, with max_plan_speed = 30"),
        ({"allow_conflicts": True}, "slow, with max_plan_speed = 30"),
    ],
)
def test_the_winner_of_a_clash_follows_the_policy(campaign, tmp_path, options, winner):
    (tmp_path / "a.rules").write_text(
        'rule "fast" trigger always condition visibility_leq(60) then max_plan_speed(50) end'
    )
    (tmp_path / "b.rules").write_text(
        'rule "slow" trigger always condition visibility_leq(90) then max_plan_speed(30) end'
    )
    with Store.open(campaign([], rules=(tmp_path / "a.rules",), repairs=(tmp_path / "b.rules",), **options)) as store:
        assert [clash.winner for clash in rule_book_of(store.plan, [], knows_activity=True).clashes] == [winner]
