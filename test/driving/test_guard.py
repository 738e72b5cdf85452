import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import (
    Agent,
    Answer,
    BuiltinStack,
    Control,
    Job,
    RuleFile,
    RuleSources,
    Setup,
    Status,
)
from anticarla_ros.model.agent import PassiveStack
from anticarla_ros.sdl import load_scenario

PILOT = Agent(stack=BuiltinStack("ground_truth"))
STOPPED = "hazard parked { kind: stopped_vehicle  at: 50 m }"
LEAD = "hazard lead { kind: lead_brake  at: 70 m  speed: 8 m/s  deceleration: 7 m/s2  trigger_distance: 12 m }"
WALKER = "hazard walker { kind: pedestrian_crossing  at: 50 m  trigger_distance: 30 m }"
RED = "event red { light: red }"


class Blind:
    """Follows the route at the target speed, and looks at nothing else."""

    def begin(self, mission, hold):
        self.mission, self.route = mission, [complex(point.x, point.y) for point in mission.route.waypoints]
        self.steps = []

    def reads(self):
        return ()

    def act(self, observation, truth):
        here = complex(truth.ego.x, truth.ego.y)
        while len(self.route) > 1 and abs(self.route[0] - here) < 5:
            del self.route[0]
        target, body = (self.route[0] - here) * np.exp(-1j * truth.ego.yaw), self.mission.body
        steer = -math.atan2(2 * body.wheelbase * target.imag, abs(target) ** 2) / body.max_steer
        pedal = self.mission.target_speed - truth.ego.speed
        asked = Control(min(max(pedal, 0.0), 1.0), steer, min(max(-pedal, 0.0), 1.0))
        self.steps.append((truth.ego.control, asked))
        return Answer(asked)

    def end(self):
        pass


@pytest.fixture
def run(tmp_path):
    def run(actions, parts="", *, when="always", stack=Blind, guard=True, agent=PILOT, track="route: 1", seconds=10):
        (tmp_path / "a.sdl").write_text(
            f"scene a {{ track {{ {track}  length: 200 m  target_speed: 44 km/h  duration: {seconds} s }}"
            f" ego {{ initial_speed: 44 km/h }} {parts} }}"
        )
        rules = RuleSources((RuleFile("a.rules", f'rule "mine" trigger {when} then {actions} end'),))
        stack = stack() if isinstance(stack, type) else stack
        with closing(LocalRunner(Setup(agent, rules=rules, guard=guard), stack)) as runner:
            return runner.run(Job(1, load_scenario(tmp_path / "a.sdl").scene({}, 1)))

    return run


def final_kmh(outcome):
    return outcome.trace.track["speed"][-1] * 3.6


@pytest.mark.parametrize("parts", ["", "fault weak { kind: weak_brakes  start: 0 s  duration: 9 s  severity: 0.5 }"])
def test_a_cap_is_kept_without_hard_braking_and_only_by_lowering_throttle_and_raising_brake(run, parts):
    stack = Blind()
    outcome = run("max_plan_speed(15) set_light(fog_light) launch", parts, stack=stack, seconds=7)
    result = outcome.result
    assert (result.status, result.broken_rules, final_kmh(outcome)) == (Status.PASSED, (), pytest.approx(15, abs=0.7))
    assert (result.guard.interventions, result.guard.seconds) == (1, pytest.approx(7))
    assert result.guard.unenforced == ("lamp.fog_light", "launch")
    for (_, asked), (applied, _) in zip(stack.steps, stack.steps[1:], strict=False):
        assert applied.throttle <= asked.throttle
        assert applied.brake >= asked.brake
        assert applied.steer == asked.steer


def test_a_stack_within_its_rules_drives_as_without_the_guard(run):
    rules = "max_plan_speed(55) follow_dist(8) yield_dist(3)"
    guarded, free = run(rules, seconds=3), run(rules, guard=False, seconds=3)
    assert guarded.trace.track.tobytes() == free.trace.track.tobytes()
    assert (guarded.result.guard.interventions, free.result.guard) == (0, None)


@pytest.mark.parametrize(
    ("action", "parts", "failure"),
    [
        ("dynamic_obstacle_stop_dist(6)", STOPPED, "collisions_vehicle"),
        ("dynamic_obstacle_stop_dist(6)", STOPPED + " weather { precipitation_deposits: 100 }", "collisions_vehicle"),
        ("follow_dist(6)", LEAD, "collisions_vehicle"),
        ("yield_dist(3)", WALKER, "collisions_pedestrian"),
        ("traffic_light_stop_dist(2)", RED, "red_light"),
    ],
)
def test_a_distance_is_a_braking_envelope(run, action, parts, failure):
    seconds = 16 if parts is RED else 10
    assert run(action, parts, guard=False, seconds=seconds).result.mode.startswith(failure)
    result = run(action, parts, seconds=seconds).result
    assert (result.mode, result.broken_rules) == ("", ())
    if STOPPED in parts:
        assert result.min_distance == pytest.approx(6, abs=0.6)
        assert result.max_deceleration < 4.2


def test_the_guard_waits_at_a_stop_sign_and_then_lets_the_stack_go_on(run):
    asked = {"track": "junction: stop  at: 50 m", "seconds": 14}
    free = run("wait_time(stop_sign, 1)", guard=False, **asked).result
    assert (free.mode, "has it wait" in free.rules[0].broken) == ("stop_infraction", True)
    outcome = run("wait_time(stop_sign, 1)", **asked)
    assert (outcome.result.mode, outcome.result.broken_rules) == ("", ())
    assert (outcome.trace.track["speed"] < 0.1).sum() / 20 == pytest.approx(1.1, abs=0.3)
    assert final_kmh(outcome) > 15


def test_the_guard_holds_back_a_stack_with_no_pedals(run):
    result = run("follow_dist(5)", STOPPED, stack=None, agent=Agent(stack=PassiveStack())).result
    assert (result.mode, result.min_distance) == ("", pytest.approx(5, abs=0.5))


def test_the_guard_lets_the_pilot_pull_out_past_a_stopped_car(run):
    result = run("follow_dist(6)", STOPPED, stack=None, track='town: "motorway"', seconds=16).result
    assert (result.mode, result.route_completion > 35, result.guard.interventions > 0) == ("", True, True)


@pytest.mark.parametrize(
    ("action", "parts", "how"),
    [
        ("max_plan_speed(15)", "", "km/h where max_plan_speed is 15 km/h"),
        ("stop", "", "where it was to stop"),
        ("follow_dist(9)", LEAD, "where follow_dist is 9 m"),
        ("dynamic_obstacle_stop_dist(8)", STOPPED, "where dynamic_obstacle_stop_dist is 8 m"),
    ],
)
def test_a_broken_rule_is_reported_for_a_stack_that_ignores_it_and_not_for_the_pilot(run, action, parts, how):
    (report,) = run(action, parts, guard=False).result.broken_rules
    assert how in report.broken
    (kept,) = run(action, parts, guard=False, stack=None).result.rules
    assert (kept.broken, kept.active_seconds) == ("", pytest.approx(10, abs=0.1))


def test_only_its_weight_makes_a_broken_rule_a_failure(run):
    lenient = run("max_plan_speed(15)", guard=False, seconds=3).result
    strict = run("max_plan_speed(15)", "scoring { rule_broken: 0.3 }", guard=False, seconds=3).result
    assert (lenient.status, lenient.infractions) == (Status.PASSED, ())
    assert (strict.mode, strict.test_score, strict.driving_score) == ("rule_broken:mine", 0.3, lenient.driving_score)
    assert replace(strict.rules[0], active_seconds=0) == replace(lenient.rules[0], active_seconds=0)


@pytest.mark.parametrize(
    ("when", "weather", "kmh"),
    [
        ("not_in(tunnel) condition is_raining in(urban_lane)", "precipitation: 30", 20),
        ("is_raining", "wetness: 80", 44),
        ("wetness_geq(60)", "wetness: 80", 20),
        ("in(motorway)", "", 44),
    ],
)
def test_the_pilot_senses_rain_and_knows_the_kind_of_road(run, when, weather, kmh):
    outcome = run("max_plan_speed(20)", f"weather {{ {weather} }}", when=when, stack=None, guard=False, seconds=3)
    assert final_kmh(outcome) == pytest.approx(kmh, abs=3)
