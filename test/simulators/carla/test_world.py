"""What a scene puts on the server, as the stand-in sees it."""

import math
import re
from contextlib import closing
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest
import shapely

from anticarla_ros.model import (
    HAZARD_IDS,
    ActorClass,
    ActorKind,
    Agent,
    Control,
    EgoStart,
    EnvironmentFailure,
    Mount,
    Sensor,
    SensorKind,
    Town,
    Traffic,
    Weather,
)
from anticarla_ros.roads import Course
from anticarla_ros.simulators.carla import CarlaSimulator
from anticarla_ros.simulators.embedded import EmbeddedSimulator

STOP = Control(brake=1.0)
SOAKED = Weather(wetness=100.0, precipitation_deposits=100.0)
CAMERA = Sensor("side", SensorKind.RGB, Mount(1.0, 0.5, 2.0, 0.1, 0.2, 0.3), 0.1, {"image_size_x": 64.0, "fov": 72.5})
AGENT = Agent("hero", sensors=(CAMERA, Sensor("gps", SensorKind.GNSS)))


@pytest.fixture(scope="module")
def simulator(lasting_stand_in):
    with closing(CarlaSimulator(AGENT, replace(lasting_stand_in.server, wet_grip=True))) as made:
        yield made


def test_every_weather_field_reaches_the_server_unless_sensors_are_to_be_clear(simulator, lasting_stand_in, scene_on):
    weather = Weather(*map(float, range(1, 15)))
    simulator.reset(scene_on(weather=weather))
    assert lasting_stand_in.state()["weather"] == list(astuple(weather))
    assert lasting_stand_in.actors("vehicle")[0]["lamps"], "the sun is low, so the headlights are on"
    simulator.reset(scene_on(weather=weather, clear_sensors=True))
    assert lasting_stand_in.state()["weather"] == pytest.approx(astuple(Weather()))


def test_sensors_hang_on_the_ego_in_carlas_frame_and_under_their_names(simulator, lasting_stand_in, scene_on):
    def sensors(seed):
        simulator.reset(scene_on(seed=seed))
        return {sensor["attributes"]["role_name"]: sensor for sensor in lasting_stand_in.actors("sensor")}

    first, found = sensors(1), sensors(2)
    (ego,) = lasting_stand_in.actors("vehicle")
    assert (ego["id"], ego["blueprint"], ego["attributes"]["role_name"]) == (simulator.ego_actor, AGENT.vehicle, "hero")
    assert {name: sensor["parent"] for name, sensor in found.items()} == dict.fromkeys(
        ["side", "gps", "collision", "lane_invasion"], ego["id"]
    )
    np.testing.assert_allclose(found["side"]["mount"], [[1.0, -0.5, 2.0], np.degrees([-0.2, -0.3, 0.1])], rtol=1e-6)
    assert found["side"]["attributes"].items() >= {"image_size_x": "64", "fov": "72.5", "sensor_tick": "0.0"}.items()
    assert found["gps"]["attributes"]["noise_seed"] != first["gps"]["attributes"]["noise_seed"]


def test_the_body_is_that_of_the_servers_car(simulator, scene_on):
    assert astuple(simulator.reset(scene_on()).ego.body) == pytest.approx(
        (4.8, 2, 1.5, 2.9, math.radians(70), 1500, 0, ActorClass.CAR), abs=1e-3
    )


def test_wet_grip_lengthens_a_stop_in_proportion(simulator, scene_on, drive):
    def stop(weather):
        frames = drive(simulator, scene_on(weather=weather, ego=EgoStart(initial_speed=10.0)), 3, STOP)
        return math.dist(astuple(frames[0].ego)[:2], astuple(frames[-1].ego)[:2]), simulator.grip

    (dry_way, dry_grip), (wet_way, wet_grip) = stop(Weather()), stop(SOAKED)
    assert wet_grip < 0.6 * dry_grip
    assert wet_way / dry_way == pytest.approx(dry_grip / wet_grip, rel=0.1)


def test_a_scene_has_the_same_lights_as_on_the_embedded_simulator(simulator, scene_on, drive):
    with closing(EmbeddedSimulator(Agent())) as embedded:
        ours, theirs = ([f.lights.tolist() for f in drive(s, scene_on(), 8, STOP)] for s in (simulator, embedded))
    assert ours == theirs
    assert ours[0] != ours[-1]


def test_pedestrians_walk_on_the_pavements(simulator, scene_on, drive, midtown):
    frames = drive(simulator, scene_on(traffic=Traffic(pedestrians=12)), 6, STOP)
    pavements = shapely.MultiLineString([lane.centre for lane in midtown.lanes if lane.kind == "sidewalk"])
    walkers = frames[-1].actors
    assert len(walkers) == 12
    assert shapely.distance(pavements, shapely.points(walkers["x"], walkers["y"])).max() < 0.5
    assert np.median(np.hypot(walkers["x"] - frames[0].actors["x"], walkers["y"] - frames[0].actors["y"])) > 5
    assert walkers["z"] == pytest.approx(0, abs=0.01)


def test_a_collision_begins_with_the_speed_before_the_impact(simulator, scene_on):
    scene = scene_on(ego=EgoStart(initial_speed=8.0))
    simulator.reset(scene)
    simulator.place(HAZARD_IDS[0], ActorKind.PEDESTRIAN, Course(scene.route).pose_at(8.0), 0.0)
    frames = [simulator.step(Control()) for _ in range(30)]
    first = next(frame for frame in frames if frame.collisions)
    assert first.collisions[0].kind is ActorKind.PEDESTRIAN
    assert first.ego.speed > 7
    assert frames[-1].ego.speed == 0


@pytest.mark.traffic_manager
@pytest.mark.slow
def test_cars_drive_the_same_for_a_seed_however_long_the_scene_was_held(simulator, scene_on):
    def cars(seed, held):
        first = simulator.reset(scene_on(seed=seed, traffic=Traffic(vehicles=5))).actors
        for _ in range(held):
            simulator.hold()
        last = [simulator.step(STOP) for _ in range(100)][-1].actors
        assert np.hypot(last["x"] - first["x"], last["y"] - first["y"]).max() > 10
        return last.tolist()

    assert cars(1, held=0) == cars(1, held=30) != cars(2, held=0)


@pytest.mark.traffic_manager
@pytest.mark.slow
def test_a_scene_may_end_just_after_a_car_was_removed(simulator, scene_on):
    scene = scene_on(traffic=Traffic(vehicles=3))
    simulator.reset(scene)
    simulator.remove(int(simulator.step(STOP).actors["id"][0]))
    assert len(simulator.reset(scene).actors) == 3


def test_a_town_of_the_servers_is_loaded_only_if_it_has_the_scenes_map(
    start_stand_in, simulator_on, scene_on, tmp_path
):
    scene = scene_on()
    served = scene.town.opendrive
    (tmp_path / "MidTown.xodr").write_text(served.replace("\n", "\r\n"))
    (tmp_path / "Uptown.xodr").write_text(served.replace('type="1000001"', 'type="101"'))
    stand_in = start_stand_in("--maps", tmp_path)
    simulator = simulator_on(stand_in)
    simulator.reset(scene)
    assert stand_in.state()["town"] == "MidTown"
    with pytest.raises(EnvironmentFailure, match=r"the server's uptown is not the uptown\.xodr") as refusal:
        simulator.reset(replace(scene, town=Town("uptown", scene.town.packed)))
    saved = Path(re.search("ANTICARLA_MAPS=(.*?),", str(refusal.value))[1], "uptown.xodr")
    assert saved.read_text() == (tmp_path / "Uptown.xodr").read_text()


def test_no_actor_gets_an_id_of_the_bridges_pseudo_sensors(start_stand_in, simulator_on, scene_on):
    stand_in = start_stand_in("--first-id", 9940)
    simulator_on(stand_in).reset(scene_on(traffic=Traffic(pedestrians=20)))
    assert min(actor["id"] for actor in stand_in.actors("")) >= 10_010


def test_what_the_server_lacks_is_named_and_leaves_nothing_behind(stand_in, simulator_on, scene_on):
    glossy = replace(CAMERA, attributes={"gamma": "2"})
    for agent, message in [
        (Agent(vehicle="vehicle.tesla.model_3"), "has no 'vehicle.tesla.model_3'; did you mean 'vehicle.tesla.model3'"),
        (Agent(sensors=(glossy,)), "has no 'gamma'; remove it from the sensor 'side'"),
    ]:
        with closing(simulator_on(stand_in, agent)) as simulator, pytest.raises(EnvironmentFailure, match=message):
            simulator.reset(scene_on())
        assert not stand_in.actors("vehicle", "sensor")
