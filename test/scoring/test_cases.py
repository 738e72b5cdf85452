"""Drives in which a failure once passed, or a blameless stack failed. They run on the embedded simulator."""

import cmath
import math
from itertools import pairwise
from pathlib import Path

import pytest

from anticarla_ros.model import ActorKind, Agent, Control, Scene, Status
from anticarla_ros.roads import Course, find_town, generate_route, load_map
from anticarla_ros.scoring import SETTINGS, Scorer
from anticarla_ros.simulators.embedded import EmbeddedSimulator

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize("trigger", [12, 14, 16, 18, 20, 22])
def test_a_car_with_no_brakes_is_at_fault_when_a_pedestrian_meets_its_flank(run, trigger):
    result = run(CASES / "sidehit.sdl", ped__trigger_distance=trigger, brakes__severity=1)
    assert result.worst_mode == "collisions_pedestrian:ped"
    assert result.impact_speed > 0
    assert result.min_distance == result.min_ttc == 0


def test_a_car_with_no_brakes_fails_wherever_one_with_brakes_stops(run):
    triggers = range(9, 15)
    for trigger in triggers:
        assert run(CASES / "excuse.sdl", ped__trigger_distance=trigger, brakes__severity=1).status is Status.FAILED
    sound = [run(CASES / "excuse.sdl", ped__trigger_distance=each, brakes__severity=0) for each in (9, 10, 11, 14)]
    assert all(result.infractions == () for result in sound)
    assert all(nearer.margin < further.margin for nearer, further in pairwise(sound))


def test_an_ego_that_drifts_into_a_car_in_the_next_lane_is_at_fault():
    speed, beside, drift = 4.0, 2.8, 0.3
    town = find_town("midtown", Path())
    route = generate_route(load_map(town), 1, 150)
    course, scene = Course(route), Scene("swipe", 0, town, route, target_speed=speed, duration=9)
    simulator, scorer = EmbeddedSimulator(Agent()), Scorer(scene)
    frame, s = simulator.reset(scene), 0.0
    while not (found := scorer.observe(frame)) and not scorer.ended:
        ego = frame.ego
        s, _ = course.project(ego.x, ego.y, s)
        simulator.place(100, ActorKind.VEHICLE, course.pose_at(speed * frame.time - 4.5, beside), speed)
        aim = course.pose_at(s + 5, max(0.0, (s - 10) * drift / speed))
        ahead = complex(aim.x - ego.x, aim.y - ego.y) * cmath.exp(-1j * ego.yaw)
        steer = -math.atan2(2 * 2.86 * ahead.imag, abs(ahead) ** 2) / 1.22
        frame = simulator.step(Control(throttle=min(max(0.1 + speed - ego.speed, 0.0), 1.0), steer=steer))
    simulator.close()
    assert found[0].at_fault
    assert "sideways" in found[0].detail


def test_a_blind_ego_that_could_have_stopped_for_a_red_light_runner_is_at_fault(run):
    far, near, crash = (run(CASES / "runner.sdl", r__speed=7, r__trigger_distance=each) for each in (12, 20, 24))
    assert crash.worst_mode == "collisions_vehicle:r"
    assert near.min_distance == pytest.approx(1.85, abs=0.3)
    assert near.margin < 0.35 < far.margin


def test_a_strike_that_a_lawful_speed_avoids_fails(run):
    result = run(CASES / "speeding.sdl", ped__kind="pedestrian_crossing")
    assert result.worst_mode == "collisions_pedestrian:ped"
    assert "faster than the limit" in result.worst_failure.detail


@pytest.mark.parametrize(("scoring", "mode"), [("", ""), ("scoring { obey_limits: true }", "speeding")])
def test_a_speed_that_the_scene_asks_for_fails_only_with_obey_limits(run, scoring, mode):
    text = (CASES / "speeding.sdl").read_text().replace(" ego {", f" {scoring} ego {{")
    assert run(text, ped__kind="none").worst_mode == mode


@pytest.mark.parametrize("route", [5, 1])
@pytest.mark.parametrize("seconds", [1, 3, 5])
def test_braking_for_ghosts_on_an_empty_road_fails(run, route, seconds):
    result = run(CASES / "phantom.sdl", track__route=route, g__duration=seconds)
    assert result.worst_mode == "phantom_braking"
    assert result.max_deceleration > 8


def test_a_test_is_named_by_its_worst_infraction(run):
    values = {"track__town": "midtown", "track__route": 1, "track__target_speed": 50, "f__start": 1, "f__severity": 1}
    crowd = {"traffic__vehicles": 25, "traffic__pedestrians": 40}
    text = (CASES / "faulty.sdl").read_text().replace(',"Town01"', ',"motorway"')
    result = run(text, f__kind="steering_offset", **values, **crowd)
    assert result.mode != result.worst_mode
    assert SETTINGS[result.worst_failure.kind].default == max(
        SETTINGS[found.kind].default for found in result.infractions if found.at_fault
    )


def test_a_pass_that_ends_behind_a_parked_car_says_so_and_min_completion_fails_it(run):
    text = (CASES / "parked.sdl").read_text().replace("choice(40, 200)", "15")
    result = run(text)
    assert (result.status, result.is_short_of_goal) == (Status.PASSED, True)
    strict = run(text.replace(" hazard", " scoring { min_completion: 50 % } hazard"))
    assert (strict.worst_mode, strict.is_short_of_goal) == ("incomplete_route", False)
    assert run(text.replace(" hazard", " scoring { min_completion: 5 % } hazard")).status is Status.PASSED


def test_a_stop_sign_that_no_car_could_stop_for_is_excused_and_attracts_no_sampler(run):
    result = run(CASES / "rolling_start.sdl")
    assert [(found.kind, found.at_fault) for found in result.infractions] == [("stop_infraction", False)]
    assert "no car could have stopped" in result.excused[0].detail
    assert result.margin > 0.8


def test_a_teams_own_requirements_are_judged(run):
    gentle, harsh = (run(CASES / "own_requirements.sdl", stack__follow_dist=8, slow__acceleration=a) for a in (1, 5))
    assert [report.name for report in gentle.expectations] == ["comfort", "room", "starts"]
    assert gentle.expectations[2].verdict == "met"
    assert harsh.expectations[2].robustness == gentle.expectations[2].robustness > 0
