"""The reference driver against arithmetic, and what it can see. The ego drives 10 m/s, and never brakes."""

from dataclasses import replace

import numpy as np
import pytest

from anticarla_ros.model import ActorKind, Body, EgoStart, Weather
from anticarla_ros.model.actors import ActorClass

CRUISE = [(0, 0), (20, 200)]
NOSE = 2.45
CHILD = {"kind": ActorKind.PEDESTRIAN, "size": (0.4, 0.4, 1.2)}


def braking(start, speed, deceleration, at=0.0):
    """A script for a body that drives from `at`, and brakes to a stop from the time `start`."""
    times = np.linspace(0, speed / deceleration, 80)
    return [(0, at), *((start + t, at + speed * (start + t) - deceleration * t**2 / 2) for t in times)]


def hit(result):
    return next(found for found in result.infractions if found.is_collision)


def barrier(gap):
    return {"kind": ActorKind.STATIC, "s": NOSE + gap + 0.5}


@pytest.mark.parametrize("grip", [1.17, 0.5])
@pytest.mark.parametrize(("spare", "outcome"), [(0.3, "avoids it by 0.3 m"), (-0.3, "did not mitigate")])
def test_it_stops_in_half_a_second_and_its_braking_distance(scene_on, score, grip, spare, outcome):
    needed = 10 * 0.5 + 10**2 / (2 * 0.9 * grip * 9.81)
    assert outcome in hit(score(scene_on(duration=3), s=CRUISE, actors=[barrier(needed + spare)], grip=grip)).detail


def test_an_excuse_gives_both_speeds(scene_on, score):
    found = hit(score(scene_on(duration=2), s=CRUISE, actors=[barrier(5.9)]))
    assert not found.at_fault
    assert found.detail.startswith("at 10.0 m/s")
    assert "5.9 m ahead" in found.detail
    assert "collides at 9.0 m/s" in found.detail
    assert (found.impact_speed, found.other_class) == (pytest.approx(10), "debris")


@pytest.mark.parametrize(("gap", "avoids"), [(22.6, False), (24.0, True)])
def test_the_careful_driver_of_r157_needs_23_metres_at_40_kmh(scene_on, score, gap, avoids):
    found = hit(score(scene_on(duration=3), s=[(0, 0), (9, 100)], actors=[barrier(gap)]))
    assert (found.at_fault, found.careful_driver_avoids) == (True, avoids)


def test_the_careful_driver_gives_no_answer_in_a_junction(scene_on, score):
    assert hit(score(scene_on(duration=9), s=CRUISE, actors=[barrier(78)])).careful_driver_avoids is None


@pytest.mark.parametrize(("height", "at_fault"), [(2.4, False), (0.6, True)], ids=["a van", "a low wall"])
def test_it_sees_over_a_low_obstacle_and_not_through_a_tall_one(scene_on, score, height, at_fault):
    screen = {"id": 1001, "s": 34.5, "offset": -2.2, "size": (10, 2.2, height)}
    child = {**CHILD, "s": 40, "offset": [(2.7, -3.4), (4.3, 1.4)]}
    assert hit(score(scene_on(duration=5), s=CRUISE, actors=[screen, child])).at_fault == at_fault


def test_an_ego_that_cannot_stop_within_its_sight_is_at_fault(scene_on, score):
    scene = replace(scene_on(duration=5), weather=Weather(fog_density=100), target_speed=13.5)
    found = hit(score(scene, s=[(0, 0), (10, 135)], actors=[barrier(55)], grip=0.5))
    assert found.at_fault
    assert "a sight of 10 m" in found.detail


def test_a_scene_that_starts_too_fast_for_its_fog_is_not_the_egos_choice(scene_on, score):
    scene = replace(scene_on(duration=2), weather=Weather(fog_density=100), ego=EgoStart(initial_speed=13.5))
    assert not hit(score(scene, s=[(0, 0), (10, 135)], actors=[barrier(12)], grip=0.5)).at_fault


@pytest.mark.parametrize(("start", "at_fault"), [(4.0, True), (0.1, False)], ids=["for 4 s", "from the start"])
def test_a_short_gap_is_the_egos_fault_once_it_has_had_time_to_widen_it(scene_on, score, start, at_fault):
    lead = {"s": braking(start, 10, 11, at=NOSE + 2.3 + 1)}
    found = hit(score(scene_on(duration=6), s=CRUISE, actors=[lead]))
    assert (found.at_fault, "followed too closely" in found.detail) == (at_fault, at_fault)


def test_an_ego_above_the_target_speed_gains_no_excuse_by_it(scene_on, score):
    script = {"s": [(0, 0), (10, 130)], "actors": [{**CHILD, "s": 50, "offset": [(3.0, -2), (4.0, 0)]}]}
    assert not hit(score(replace(scene_on(duration=5), target_speed=13), **script)).at_fault
    assert "faster than the target" in hit(score(replace(scene_on(duration=5), target_speed=8), **script)).detail


def test_a_wrong_way_driver_is_excused_only_for_an_ego_that_stops(scene_on, score):
    oncoming = [{"s": [(0, 65), (6, 5)]}]
    assert hit(score(scene_on(duration=6), s=CRUISE, actors=oncoming)).at_fault
    assert not hit(score(scene_on(duration=6), s=braking(0.5, 10, 6), actors=oncoming)).at_fault


@pytest.mark.parametrize(
    ("what", "kind", "weight"),
    [(ActorClass.BICYCLE, "collisions_pedestrian", 1), (ActorClass.MOTORBIKE, "collisions_vehicle", 0.7)],
)
def test_a_cyclist_weighs_as_a_pedestrian_but_not_in_the_leaderboards_score(scene_on, score, what, kind, weight):
    result = score(scene_on(duration=4), s=CRUISE, actors=[{"s": 30}], classes={1000: what})
    assert (result.mode, result.test_score, hit(result).other_class) == (kind, weight, what.name.lower())
    assert result.driving_score == pytest.approx(result.route_completion / 1.7)


def test_the_egos_own_size_counts(scene_on, score):
    script = {"s": CRUISE, "actors": [{"s": 30, "offset": 2.5}]}
    car, truck = (score(scene_on(duration=5), body=Body(width=width), **script) for width in (1.85, 2.55))
    assert (car.min_distance, truck.min_distance) == pytest.approx((0.65, 0.3), abs=0.01)
    assert truck.margin < car.margin


@pytest.mark.parametrize(("yellow", "at_fault"), [(0, False), (0.4, False), (3, True)])
def test_a_red_light_is_excused_if_no_car_could_stop_once_it_changed(scene_on, score, yellow, at_fault):
    result = score(scene_on(duration=9), s=CRUISE, red=(6.6, 99), yellow=yellow)
    assert [(found.kind, found.at_fault) for found in result.infractions] == [("red_light", at_fault)]
    assert at_fault or result.margin > 0.99
