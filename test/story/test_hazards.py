"""Hazards on the embedded simulator, met by a driver that holds its speed or brakes when one fires."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from anticarla_ros.model import (
    HAZARD_IDS,
    Agent,
    Control,
    EgoStart,
    EventKind,
    Hazard,
    LightState,
    Result,
    Scene,
    Scoring,
    Status,
    Traffic,
    Weather,
)
from anticarla_ros.roads import Course, find_town, generate_route, load_map, stops_on
from anticarla_ros.scoring import Scorer
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.story import HAZARD_KINDS, Director

SPEED = 10.0
FLOODED = Weather(wetness=100, precipitation=100, precipitation_deposits=100)


@dataclass
class Run:
    result: Result
    frames: list
    fired: int | None

    def actor(self, step):
        actors = self.frames[step].actors
        return next(iter(actors[actors["id"] == HAZARD_IDS[0]]), None)

    def speed(self, step):
        return math.hypot(self.actor(step)["vx"], self.actor(step)["vy"])


def route_with(kind):
    """A route whose only signal, 60 to 100 m along, is of that kind, and which goes straight past a light."""
    road_map = load_map(find_town("midtown", Path()))
    for number in range(1, 200):
        route = generate_route(road_map, number, 160)
        stops = stops_on(road_map, route)
        is_straight = abs(Course(route).curvature).max() < 0.02
        if [stop.kind for stop in stops] == [kind] and 60 < stops[0].s < 100 and (is_straight or kind != "light"):
            return route
    raise LookupError(kind)


@pytest.fixture(scope="module")
def scene():
    route, lights_ignored = route_with("light"), Scoring(settings={"red_light": 0, "timidity": 0})
    town = find_town("midtown", Path())
    return Scene("test", 1, town, route, SPEED, 13, ego=EgoStart(initial_speed=SPEED), scoring=lights_ignored)


@pytest.fixture(scope="module")
def run():
    simulator = EmbeddedSimulator(Agent())

    def drive(scene, kind, brakes_after=math.inf, **hazard):
        defaults = {
            "at": 50,
            "trigger_distance": HAZARD_KINDS[kind].trigger_distance,
            "speed": HAZARD_KINDS[kind].speed,
        }
        scene = replace(scene, hazards=(Hazard("danger", kind, **defaults | hazard),))
        frame, course, s = simulator.reset(scene), Course(scene.route), 0.0
        hazards, scorer, frames, fired = Director(scene, simulator), Scorer(scene), [], None
        while not scorer.ended:
            frames.append(hazards.play(frame))
            scorer.observe(frames[-1])
            if any(event.kind is EventKind.HAZARD_FIRED for event in frames[-1].events):
                fired = frame.step
            s, _ = course.project(frame.ego.x, frame.ego.y, s)
            is_braking = fired is not None and frame.time >= frames[fired].time + brakes_after
            frame = simulator.step(control(frame.ego, course.pose_at(s + 6), is_braking))
        return Run(scorer.result(), frames, fired)

    yield drive
    simulator.close()


def control(ego, aim, is_braking):
    bearing = math.atan2(aim.y - ego.y, aim.x - ego.x) - ego.yaw
    steer = -math.atan(ego.body.wheelbase * math.sin(bearing) / 3) / ego.body.max_steer
    if is_braking:
        return Control(steer=steer, brake=1.0)
    return Control(throttle=min(max(0.1 + SPEED - ego.speed, 0.0), 1.0), steer=steer)


DANGERS = {
    "pedestrian_crossing": {"trigger_distance": 18},
    "lead_brake": {},
    "cut_in": {},
    "stopped_vehicle": {},
    "red_light_runner": {"trigger_distance": 14},
}


@pytest.mark.parametrize("kind", HAZARD_KINDS)
def test_a_driver_that_does_not_react_hits_the_hazard(run, scene, kind):
    result = run(scene, kind, **DANGERS[kind]).result
    assert [found.other for found in result.infractions] == ["danger"]
    assert (result.hazards[0].fired, result.hazards[0].avoidable) == (True, True)


@pytest.mark.parametrize("kind", HAZARD_KINDS)
def test_a_driver_that_brakes_does_not(run, scene, kind):
    result = run(scene, kind, brakes_after=0.3, **DANGERS[kind]).result
    assert result.hazards[0].fired
    assert result.infractions == ()


@pytest.mark.parametrize("kind", ["pedestrian_crossing", "lead_brake", "cut_in", "stopped_vehicle"])
def test_a_hazard_is_in_sight_early_and_fires_at_its_place_and_distance_despite_traffic(run, scene, kind):
    done = run(replace(scene, traffic=Traffic(60, 10), duration=5), kind, at=55, trigger_distance=15)
    course, ego, actor = Course(scene.route), done.frames[done.fired].ego, done.actor(done.fired)
    assert course.project(ego.x, ego.y, 40)[0] + ego.body.length / 2 == pytest.approx(40, abs=0.6)
    assert course.project(actor["x"], actor["y"], 55)[0] - actor["length"] / 2 == pytest.approx(55, abs=1)
    assert done.actor(done.fired - 40) is not None


@pytest.mark.parametrize(("side", "sign"), [("left", 1), ("right", -1)])
def test_the_pedestrian_waits_off_the_road_and_crosses_all_of_it(run, scene, side, sign):
    done = run(scene, "pedestrian_crossing", brakes_after=0, side=side, speed=2.5)
    road_map, course = load_map(scene.town), Course(scene.route)
    for step, expected_sign in ((done.fired, sign), (-1, -sign)):
        x, y, z = done.actor(step)[["x", "y", "z"]].tolist()
        position = road_map.locate(x, y, z)
        assert abs(position.offset) > position.width / 2
        assert course.project(x, y, 50)[1] * expected_sign > 0
        assert done.speed(step) == 0
    assert done.speed(done.fired + 10) == pytest.approx(2.5)


def test_the_lead_car_brakes_as_hard_as_asked_and_later_drives_off(run, scene):
    done = run(scene, "lead_brake", brakes_after=0, deceleration=4)
    assert [done.speed(done.fired + steps) for steps in (0, 20, 50)] == pytest.approx([8, 4, 0], abs=0.1)
    assert done.speed(done.fired + 130) > 3


def test_the_runner_has_red_and_the_ego_green(run, scene):
    done = run(scene, "red_light_runner", brakes_after=0)
    road_map, runner, lights = load_map(scene.town), done.actor(done.fired), done.frames[done.fired].lights
    distance, its_light = min(
        (math.hypot(line.x - runner["x"], line.y - runner["y"]), light.index)
        for light in road_map.lights
        for line in light.stop_lines
    )
    assert distance == pytest.approx(runner["length"] / 2, abs=1)
    assert lights[its_light] == LightState.RED
    assert lights[stops_on(road_map, scene.route)[0].signal.index] == LightState.GREEN


@pytest.mark.parametrize(
    ("changes", "trigger_distance", "avoidable"),
    [
        ({}, 8, False),
        ({}, 12, True),
        ({"weather": FLOODED}, 12, False),
        ({"target_speed": 5}, 8, True),
        ({"ego": EgoStart(start_offset=38)}, 8, True),
    ],
    ids=["too near", "far enough", "flooded", "the ego was speeding", "just set off"],
)
def test_room_to_stop_depends_on_grip_and_lawful_speed(run, scene, changes, trigger_distance, avoidable):
    done = run(replace(scene, duration=6, **changes), "pedestrian_crossing", trigger_distance=trigger_distance)
    assert done.result.hazards[0].fired
    assert done.result.hazards[0].avoidable == avoidable


@pytest.mark.parametrize(("at", "avoidable"), [(6, False), (50, True)])
def test_a_close_lead_car_that_brakes_as_it_appears_is_unavoidable(run, scene, at, avoidable):
    done = run(replace(scene, duration=6), "lead_brake", at=at, trigger_distance=4, speed=10, deceleration=15)
    assert done.result.hazards[0].avoidable == avoidable


def test_an_unavoidable_collision_is_listed_but_fails_no_test_and_attracts_no_sampler(run, scene):
    result = run(scene, "pedestrian_crossing", trigger_distance=7, speed=2.5).result
    assert [(found.kind, found.at_fault) for found in result.infractions] == [("collisions_pedestrian", False)]
    assert (result.status, result.margin) == (Status.PASSED, 1)


def test_a_crossing_in_a_junction_moves_to_the_nearest_kerb_and_says_so(run, scene):
    line = stops_on(load_map(scene.town), scene.route)[0].s
    (report,) = run(scene, "pedestrian_crossing", at=line + 6).result.hazards
    assert float(report.detail.split()[-2]) == pytest.approx(line, abs=2.5)


@pytest.mark.parametrize(
    ("kind", "hazard", "reason"),
    [
        ("stopped_vehicle", {"at": 500}, "past the end"),
        ("lead_brake", {"at": 1}, "not ahead of the ego"),
        ("lead_brake", {"speed": 0}, "speed above 0"),
        ("cut_in", {"speed": 0}, "speed above 0"),
        ("red_light_runner", {}, "no traffic light"),
    ],
)
def test_a_hazard_that_does_not_fit_is_reported(run, scene, kind, hazard, reason):
    (report,) = run(replace(scene, route=route_with("stop_sign"), duration=1), kind, **hazard).result.hazards
    assert reason in report.unfit
    assert not report.fired
