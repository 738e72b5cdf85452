"""What every `Simulator` does. A new simulator joins through `SIMULATORS`."""

import math
import os
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from carla_stand_in.fixtures import has_only_loopback

from anticarla_ros.catalogue import load_catalogue
from anticarla_ros.model import (
    HAZARD_IDS,
    ActorClass,
    ActorKind,
    Agent,
    CarlaServer,
    Control,
    EgoStart,
    LightState,
    Traffic,
    Weather,
    class_of,
)
from anticarla_ros.roads import Course
from anticarla_ros.simulators.carla import CarlaSimulator
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.simulators.parking import parked_vehicles

LIVE = os.environ.get("ANTICARLA_TEST_CARLA")
"""The HOST:PORT of a real CARLA server, whose world these tests replace."""
NAMED = pytest.mark.skipif(not LIVE, reason="set ANTICARLA_TEST_CARLA=HOST:PORT to test a live CARLA server")
ISOLATED = pytest.mark.skipif(not has_only_loopback(), reason="the Traffic Manager is only run with just loopback")

SIMULATORS = ["embedded", "carla_on_stand_in", pytest.param("live_carla", marks=NAMED)]
"""The fixtures that make them."""
with_cars = pytest.mark.parametrize(
    "simulator",
    [
        "embedded",
        pytest.param("carla_on_stand_in", marks=[pytest.mark.traffic_manager, pytest.mark.slow]),
        pytest.param("live_carla", marks=[NAMED, ISOLATED]),
    ],
    indirect=True,
)

SCRIPTED = HAZARD_IDS[0]
STOP = Control(brake=1.0)


@pytest.fixture
def embedded():
    with closing(EmbeddedSimulator(Agent())) as made:
        yield made


@pytest.fixture(scope="module")
def carla_on_stand_in(lasting_stand_in):
    with closing(CarlaSimulator(Agent(), replace(lasting_stand_in.server, wet_grip=True))) as made:
        yield made


@pytest.fixture(scope="module")
def live_carla():
    host, port = LIVE.split(":")
    with closing(CarlaSimulator(Agent(), CarlaServer(host, int(port), wet_grip=True))) as made:
        yield made


@pytest.fixture(params=SIMULATORS)
def simulator(request):
    return request.getfixturevalue(request.param)


def moved(frames):
    """Forwards and to the left, as seen from the first frame, and the turn to the left."""
    first, last = frames[0].ego, frames[-1].ego
    way = complex(last.x - first.x, last.y - first.y) * np.exp(-1j * first.yaw)
    return way.real, way.imag, math.remainder(last.yaw - first.yaw, math.tau)


def row(frame, actor):
    return frame.actors[frame.actors["id"] == actor]


def test_a_scene_begins_at_step_0_where_it_says(simulator, scene_on, midtown):
    scene = scene_on(ego=EgoStart(start_offset=10.0, lateral_offset=0.4, initial_speed=5.0))
    frame, wanted = simulator.reset(scene), Course(scene.route).pose_at(10.0, 0.4)
    assert frame.step == 0
    assert (frame.ego.x, frame.ego.y, frame.ego.speed) == pytest.approx((wanted.x, wanted.y, 5.0), abs=0.3)
    assert math.cos(frame.ego.yaw - wanted.yaw) > 0.999
    assert len(frame.lights) == len(midtown.lights)
    assert len(frame.actors) == len(frame.collisions) == 0


def test_steps_are_counted_one_by_one(simulator, scene_on, drive):
    assert [frame.step for frame in drive(simulator, scene_on(), 0.25, STOP)] == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("control", "low", "high"),
    [
        (Control(throttle=0.7), 2.0, 10.0),
        (Control(throttle=0.7, reverse=True), -10.0, -2.0),
        (Control(throttle=0.3, brake=1.0), -0.1, 0.1),
        (Control(throttle=0.3, hand_brake=True), -0.1, 0.1),
    ],
)
def test_pedals_move_or_hold_the_ego(simulator, scene_on, drive, control, low, high):
    frames = drive(simulator, scene_on(ego=EgoStart(start_offset=15.0)), 2, control)
    assert low < moved(frames)[0] < high
    assert low < frames[-1].ego.speed < high


def test_positive_steer_turns_right(simulator, scene_on, drive):
    frames = drive(simulator, scene_on(), 2, Control(throttle=0.5, steer=0.2))
    _, left, turn = moved(frames)
    assert left < -0.2
    assert turn < -0.1
    assert frames[-1].ego.yaw_rate < 0


def test_holding_leaves_the_scene_as_it_is(simulator, scene_on):
    first = simulator.reset(scene_on(ego=EgoStart(initial_speed=8.0)))
    for _ in range(20):
        simulator.hold()
    following = simulator.step(Control())
    assert following.step == 1
    assert moved([first, following])[0] == pytest.approx(0.4, abs=0.1)


@with_cars
def test_traffic_is_as_large_as_asked_and_can_be_thinned(simulator, scene_on):
    actors = simulator.reset(scene_on(traffic=Traffic(vehicles=6, pedestrians=3))).actors
    assert sorted(actors["kind"]) == [ActorKind.VEHICLE] * 6 + [ActorKind.PEDESTRIAN] * 3
    assert actors["id"].min() >= HAZARD_IDS.stop
    simulator.step(STOP)
    gone = {int(actors["id"][actors["kind"] == kind][0]) for kind in (ActorKind.VEHICLE, ActorKind.PEDESTRIAN)}
    for actor in gone:
        simulator.remove(actor)
    for _ in range(10):
        assert set(simulator.step(STOP).actors["id"].tolist()) == set(actors["id"].tolist()) - gone


@pytest.mark.parametrize("kind", [ActorKind.VEHICLE, ActorKind.PEDESTRIAN])
def test_a_scripted_actor_appears_moves_and_goes(simulator, scene_on, kind):
    scene = scene_on()
    simulator.reset(scene)
    for s in (30.0, 30.1):
        pose = Course(scene.route).pose_at(s)
        simulator.place(SCRIPTED, kind, pose, 2.0)
        (actor,) = row(simulator.step(STOP), SCRIPTED)
        assert actor["kind"] == kind
        assert (actor["x"], actor["y"]) == pytest.approx((pose.x, pose.y), abs=0.05)
        assert (actor["vx"], actor["vy"]) == pytest.approx((2 * math.cos(pose.yaw), 2 * math.sin(pose.yaw)), abs=0.1)
    simulator.remove(SCRIPTED)
    assert len(row(simulator.step(STOP), SCRIPTED)) == 0


def test_each_model_appears_with_its_class_and_near_its_size(simulator, scene_on):
    scene, models = scene_on(), dict(enumerate(load_catalogue().values(), SCRIPTED))
    simulator.reset(scene)
    poses = {actor: Course(scene.route).pose_at(15.0 + 14 * (actor - SCRIPTED)) for actor in models}
    for actor, model in models.items():
        simulator.place(actor, model.actor_class.kind, poses[actor], 0.0, model)
    frame = simulator.step(STOP)
    for actor, model in models.items():
        (found,) = row(frame, actor)
        assert (class_of(frame.classes, actor, found["kind"]), found["kind"]) == (
            model.actor_class,
            model.actor_class.kind,
        )
        assert (found["x"], found["y"]) == pytest.approx((poses[actor].x, poses[actor].y), abs=0.05)
        assert math.cos(found["yaw"] - poses[actor].yaw) > 0.999
        if model.name != "animal":  # CARLA has none.
            assert found[["length", "height"]].item() == pytest.approx((model.length, model.height), rel=0.35, abs=0.25)


def test_an_actor_can_reverse_and_can_become_another_model(simulator, scene_on):
    scene = scene_on()
    simulator.reset(scene)
    pose, frames = Course(scene.route).pose_at(30.0), []
    for model in map(load_catalogue().get, ("van", "child")):
        simulator.place(SCRIPTED, model.actor_class.kind, pose, -1.0, model)
        frames.append(simulator.step(STOP))
        (actor,) = frames[-1].actors
        assert (actor["vx"], actor["vy"]) == pytest.approx((-math.cos(pose.yaw), -math.sin(pose.yaw)), abs=0.1)
    assert [frame.classes[SCRIPTED] for frame in frames] == [ActorClass.VAN, ActorClass.CHILD]


def test_parked_vehicles_stand_at_the_same_places_on_each_simulator(simulator, scene_on, drive, midtown):
    scene = scene_on(traffic=Traffic(parked=4))
    frame = drive(simulator, scene, 1, STOP)[-1]
    wanted = [(parked.pose.x, parked.pose.y) for parked in parked_vehicles(midtown, scene, frame.ego.body)]
    assert len(wanted) == 4
    np.testing.assert_allclose(frame.actors[["x", "y"]].tolist(), wanted, atol=0.2)
    assert frame.actors["z"] == pytest.approx(0, abs=0.2)


def test_a_carried_ego_is_where_it_is_put_and_reports_what_it_meets(simulator, scene_on):
    scene = scene_on()
    course, first = Course(scene.route), simulator.reset(scene)
    simulator.place(SCRIPTED, ActorKind.VEHICLE, course.pose_at(15.0), 0.0)
    frames = [simulator.carry(course.pose_at(0.5 * step), 10.0) for step in range(1, 30)]
    assert [frame.step for frame in frames] == list(range(1, 30))
    assert [moved([first, frame])[0] for frame in frames] == pytest.approx(0.5 * np.arange(1, 30), abs=0.05)
    assert {round(frame.ego.speed, 2) for frame in frames} == {10.0}
    hit = next(frame for frame in frames if frame.collisions)
    assert hit.collisions[0].actor == SCRIPTED
    assert 0.5 * hit.step == pytest.approx(15 - 4.8, abs=1.1)


def test_a_carried_ego_drives_on_from_there(simulator, scene_on):
    scene = scene_on()
    simulator.reset(scene)
    carried = simulator.carry(Course(scene.route).pose_at(20.0), 10.0)
    assert moved([carried, simulator.step(Control())])[0] == pytest.approx(0.5, abs=0.05)


def test_new_weather_shows_in_frames_and_grip_and_does_not_stop_the_ego(simulator, scene_on):
    first = simulator.reset(scene_on(ego=EgoStart(initial_speed=8.0)))
    assert (first.weather, first.grip) == (None, simulator.grip)
    simulator.step(Control())
    soaked = Weather(wetness=100.0, precipitation_deposits=100.0)
    simulator.set_weather(soaked)
    frame = [simulator.step(Control(throttle=0.5)) for _ in range(10)][-1]
    assert frame.weather == soaked
    assert frame.grip == simulator.grip < 0.6 * first.grip
    assert frame.ego.speed > 8


def test_driving_into_a_car_is_a_collision_with_it(simulator, scene_on):
    scene = scene_on(ego=EgoStart(initial_speed=8.0))
    pose = Course(scene.route).pose_at(12.0)
    simulator.reset(scene)
    simulator.place(SCRIPTED, ActorKind.VEHICLE, pose, 0.0)
    frames = [simulator.step(Control(throttle=0.3)) for _ in range(40)]
    first = next(frame for frame in frames if frame.collisions)
    assert [(hit.actor, hit.kind) for hit in first.collisions] == [(SCRIPTED, ActorKind.VEHICLE)]
    assert math.dist((first.ego.x, first.ego.y), (pose.x, pose.y)) == pytest.approx(4.6, abs=0.7)


def test_a_held_light_keeps_its_state_until_it_is_given_back(simulator, scene_on):
    simulator.reset(scene_on())
    simulator.hold_light(0, LightState.YELLOW)
    assert {simulator.step(STOP).lights[0] for _ in range(100)} == {LightState.YELLOW}
    simulator.hold_light(0, None)
    assert any(simulator.step(STOP).lights[0] != LightState.YELLOW for _ in range(100))


@with_cars
def test_a_reset_forgets_the_scene_before(simulator, scene_on, drive):
    scene = scene_on()
    before = drive(simulator, scene, 0.1, STOP)[-1]
    simulator.reset(scene_on(2, traffic=Traffic(3, 2)))
    simulator.place(SCRIPTED, ActorKind.VEHICLE, Course(scene.route).pose_at(30.0), 0.0)
    simulator.hold_light(0, LightState.OFF)
    simulator.step(Control(throttle=1.0))
    after = drive(simulator, scene, 0.1, STOP)[-1]
    assert len(after.actors) == 0
    assert after.lights.tolist() == before.lights.tolist()
    assert moved([before, after]) == pytest.approx((0, 0, 0), abs=0.05)


def test_leaving_the_lane_reports_the_marking(simulator, scene_on, drive):
    scene = scene_on(ego=EgoStart(initial_speed=8.0))
    assert not any(frame.crossed_markings for frame in drive(simulator, scene, 1.5, Control()))
    assert any(frame.crossed_markings for frame in drive(simulator, scene, 1.5, Control(steer=-0.08)))


def test_water_never_adds_grip_and_dry_grip_ignores_it(simulator, scene_on):
    def grip(**changes):
        simulator.reset(scene_on(**changes))
        return simulator.grip

    soaked = Weather(wetness=100.0, precipitation_deposits=100.0)
    assert 0 < grip(weather=soaked) <= grip() == grip(weather=soaked, dry_grip=True)


def test_nothing_is_sensed_when_nobody_reads(simulator, scene_on):
    simulator.reset(scene_on())
    assert not simulator.sense(())
