from contextlib import closing

import pytest

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import Job, Setup, Status
from anticarla_ros.sdl import load_scenario

TRAFFIC = "traffic { vehicles: 30  pedestrians: 10 }"


@pytest.mark.parametrize(
    ("perception", "route"),
    [("ground_truth", 1), ("ground_truth", 2), ("ground_truth", 3), pytest.param("sensors", 4, marks=pytest.mark.slow)],
)
def test_it_completes_a_route_with_signals_in_traffic(drive, perception, route):
    result = drive(TRAFFIC, perception=perception, route=route, seconds=120, speed=30).result
    assert (result.status, result.ending, result.infractions) == (Status.PASSED, "completed", ())


@pytest.mark.parametrize("perception", ["ground_truth", "sensors"])
@pytest.mark.parametrize(
    "hazard",
    [
        "kind: pedestrian_crossing  at: 40 m  trigger_distance: 20 m  speed: 2 m/s",
        "kind: lead_brake  at: 40 m",
        "kind: cut_in  at: 35 m",
    ],
    ids=["pedestrian", "lead", "cut-in"],
)
def test_it_slows_for_a_hazard_and_avoids_it(drive, perception, hazard):
    outcome = drive(f"hazard h {{ {hazard} }}", perception=perception, seconds=6, seed=1)
    assert outcome.result.hazards[0].fired
    assert not outcome.result.infractions
    assert outcome.trace.track["speed"].min() < 7


def rule(condition, action):
    return f'rule "r" trigger always condition {condition} then {action} end'


@pytest.mark.parametrize(("fog", "kmh"), [(80, 20), (50, 40)])
def test_it_obeys_a_rule_on_the_visibility_that_its_lidar_measures(drive, fog, kmh):
    rules = rule("visibility_leq(60)", "max_plan_speed(20)")
    outcome = drive(f"weather {{ fog_density: {fog} }}", rules=rules, seconds=4, seed=1)
    assert outcome.trace.track["speed"][-1] * 3.6 == pytest.approx(kmh, abs=1.5)


def test_a_rule_moves_the_place_where_it_stops(drive):
    def stopping_place(rules):
        parked = "hazard parked { kind: stopped_vehicle  at: 45 m }"
        return drive(parked, perception="ground_truth", rules=rules, seconds=9).trace.track["y"][-1]

    further_back = rule("front_vehicle_closer_than(40)", "dynamic_obstacle_stop_dist(8)")
    assert stopping_place("") - stopping_place(further_back) == pytest.approx(5, abs=0.3)


@pytest.mark.slow
def test_lanes_that_overlap_at_different_heights_are_no_obstacle(shared, tmp_path):
    town = shared / "data/maps/Town07.xodr"
    (tmp_path / "s.sdl").write_text(
        f'scene s {{ track {{ town: "{town}"  route: 54  duration: 8 s }} ego {{ start_offset: 45 m }} }}'
    )
    with closing(LocalRunner(Setup(load_agent(default_agent_file())))) as runner:
        outcome = runner.run(Job(1, load_scenario(tmp_path / "s.sdl").scene({}, 1)))
    assert outcome.trace.track["speed"][-1] > 3
