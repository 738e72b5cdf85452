"""What a real server does that the embedded simulator does not. The stand-in does each of these too."""

import math
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from anticarla_ros.catalogue import load_catalogue
from anticarla_ros.model import (
    HAZARD_IDS,
    ActorClass,
    Agent,
    Body,
    Control,
    EgoStart,
    EnvironmentFailure,
    Mount,
    Sensor,
    SensorKind,
    Traffic,
    Weather,
)
from anticarla_ros.roads import Course, find_town, load_map
from anticarla_ros.simulators.carla import CarlaSimulator

STOP = Control(brake=1.0)
TRUCK = Agent(
    vehicle=load_catalogue()["truck"].blueprint,
    sensors=(Sensor("gps", SensorKind.GNSS, Mount(x=1.0)),),
    body=Body(origin=-2.0),
)


@pytest.fixture(scope="module")
def simulator(lasting_stand_in):
    with closing(CarlaSimulator(TRUCK, lasting_stand_in.server)) as made:
        yield made


def test_the_ego_has_its_blueprints_build_and_the_agents_origin(simulator, lasting_stand_in, scene_on):
    body = simulator.reset(scene_on()).ego.body
    assert (body.length, body.origin, body.actor_class) == (pytest.approx(7.9), -2.0, ActorClass.TRUCK)
    assert lasting_stand_in.actors("sensor.other.gnss")[0]["mount"][0] == [-1.0, 0.0, 0.0]


def test_the_lamps_are_where_the_servers_meshes_have_them(simulator, scene_on, midtown):
    simulator.reset(scene_on())
    boxes = simulator.light_boxes
    assert [box.light for box in boxes] == list(range(len(midtown.lights))), "one head each, and no push button"
    for box in boxes:
        line = midtown.lights[box.light].stop_lines[0]
        way = complex(box.x - line.x, box.y - line.y) * np.exp(-1j * line.yaw)
        assert 15 < way.real < 30
        assert abs(way.imag) < 5
        assert (box.z, box.width, box.height) == pytest.approx((5.2, 0.44, 1.2))


@pytest.mark.parametrize(("speed", "gear"), [(0.0, 1), (10.0, 2), (25.0, 3), (60.0, 4)])
def test_the_ego_starts_in_the_gear_for_its_speed(simulator, lasting_stand_in, scene_on, speed, gear):
    simulator.reset(scene_on(ego=EgoStart(initial_speed=speed)))
    assert simulator.step(Control(throttle=1.0)).ego.speed > speed
    assert lasting_stand_in.actors("vehicle")[0]["gear"] == gear


def test_an_ego_that_leaves_the_lanes_hits_nothing_does_not_fall_and_can_come_back(simulator, scene_on, follower):
    scene = scene_on(ego=EgoStart(initial_speed=8.0))
    course, frames = Course(scene.route), [simulator.reset(scene)]

    def offset():
        return course.project(frames[-1].ego.x, frames[-1].ego.y, 20.0)[1]

    while offset() > -10:
        frames.append(simulator.step(Control(throttle=0.15, steer=0.15 * (len(frames) < 20))))
        assert len(frames) < 100
    back = follower(scene, 6.0)
    back.s = 20.0
    for _ in range(160):
        frames.append(simulator.step(back(frames[-1])))
    assert abs(back.offsets[-1]) < 0.7
    assert min(frame.ego.z for frame in frames) > -0.31
    assert not any(frame.collisions for frame in frames)
    assert max(math.dist((a.ego.x, a.ego.y), (b.ego.x, b.ego.y)) for a, b in pairwise(frames)) < 0.6


@pytest.mark.slow
def test_a_start_with_no_ground_under_it_is_an_error(simulator, scene_on):
    with pytest.raises(EnvironmentFailure, match="no ground under the ego"):
        simulator.reset(scene_on(ego=EgoStart(start_offset=30.0, lateral_offset=-15.0)))


def test_nothing_falls_through_a_world_that_is_not_solid_at_first(start_stand_in, simulator_on, scene_on, capfd):
    simulator = simulator_on(start_stand_in("--cooking", 30))
    frame = simulator.reset(scene_on(traffic=Traffic(pedestrians=3)))
    assert [frame.ego.z, *frame.actors["z"]] == pytest.approx([0] * 4, abs=0.01)
    simulator.close()
    assert "wasn't listening" not in capfd.readouterr().err, "only a sensor that listens may be stopped"


def test_new_weather_reaches_the_server_and_the_headlights(simulator, lasting_stand_in, scene_on):
    simulator.reset(scene_on())
    for altitude, is_dark in ((-20.0, True), (50.0, False)):
        simulator.set_weather(Weather(sun_altitude_angle=altitude))
        simulator.step(STOP)
        assert lasting_stand_in.state()["weather"][5] == altitude
        assert bool(lasting_stand_in.actors("vehicle")[0]["lamps"]) is is_dark


def test_each_vehicle_tells_the_bridge_its_class(simulator, lasting_stand_in, scene_on):
    scene = scene_on()
    simulator.reset(scene)
    for actor, model in enumerate(map(load_catalogue().get, ("car", "truck", "motorbike", "bicycle")), HAZARD_IDS[0]):
        simulator.place(actor, model.actor_class.kind, Course(scene.route).pose_at(30.0), 0.0, model)
    _, *placed = lasting_stand_in.actors("vehicle")
    assert [actor["attributes"]["object_type"] for actor in placed] == ["car", "truck", "motorcycle", "bike"]


def test_a_blueprint_of_another_size_than_its_model_is_named_once(simulator, scene_on, caplog):
    scene, van = scene_on(), load_catalogue()["van"]
    simulator.reset(scene)
    for actor, model in enumerate([van, *[replace(van, name="low_van", height=1.8)] * 2], HAZARD_IDS[0]):
        simulator.place(actor, model.actor_class.kind, Course(scene.route).pose_at(30.0), 0.0, model)
    (warning,) = caplog.messages
    assert "'low_van' is 5.90 x 2.00 x 1.80 m" in warning
    assert "sprinter, of 5.90 x 2.00 x 2.70 m" in warning


@pytest.mark.traffic_manager
@pytest.mark.slow
def test_traffic_has_its_classes_and_keeps_to_the_maps_limits(simulator, scene_on, drive):
    frames = drive(simulator, scene_on(traffic=Traffic(vehicles=8, cyclists=2, heavy=0.5)), 8, STOP)
    speeds = np.max([np.hypot(frame.actors["vx"], frame.actors["vy"]) for frame in frames], axis=0)
    classes = np.array([frames[0].classes[actor] for actor in frames[0].actors["id"]])
    assert sorted(np.isin(classes[:8], [ActorClass.VAN, ActorClass.TRUCK, ActorClass.BUS])) == [False] * 4 + [True] * 4
    assert classes[8:].tolist() == [ActorClass.BICYCLE] * 2
    assert 2 < speeds[8:10].max() < 6.5

    motorway = load_map(find_town("motorway", Path()))
    frames = drive(simulator, scene_on(road_map=motorway, traffic=Traffic(vehicles=10)), 15, STOP)
    last = frames[-1].actors
    assert 25 < np.median(np.hypot(last["vx"], last["vy"])) < 130 / 3.6
    lanes = [
        [motorway.locate(x, y, z).lane.lane_id for x, y, z in f.actors[["x", "y", "z"]].tolist()] for f in frames[::20]
    ]
    assert lanes[0] != lanes[-1]
