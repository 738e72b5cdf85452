"""The user's own vehicle, and what a collision with each model does to it."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from anticarla_ros.catalogue import load_catalogue
from anticarla_ros.model import HAZARD_IDS, Agent, Body, Control, EgoStart, Mount, Sensor, SensorKind
from anticarla_ros.roads import Course
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.simulators.embedded.sensors.surfaces import Label

TRUCK = Body(7.0, 2.3, 2.9, 4.3, math.radians(35), 6500.0, origin=-2.15)
MODELS = load_catalogue()


@pytest.fixture
def approach(scene_on):
    """The frames in which the ego rolls at 8 m/s towards a model that stands 14 m ahead."""

    def run(name, body=None, left=0.0, lift=0.0):
        scene, model = scene_on(ego=EgoStart(initial_speed=8.0)), MODELS[name]
        pose = Course(scene.route).pose_at(14.0, left)
        with closing(EmbeddedSimulator(Agent(body=body or Body()))) as simulator:
            simulator.reset(scene)
            simulator.place(HAZARD_IDS[0], model.actor_class.kind, replace(pose, z=lift), 0.0, model)
            return [simulator.step(Control(throttle=0.12)) for _ in range(60)]

    return run


def first_hit(frames):
    return next((frame for frame in frames if frame.collisions), None)


@pytest.mark.parametrize("body", [TRUCK, MODELS.bodies["bus"], MODELS.bodies["van"]])
def test_the_turning_circle_follows_from_wheelbase_and_steering(scene_on, drive, body):
    with closing(EmbeddedSimulator(Agent(body=body))) as simulator:
        ego = drive(simulator, scene_on(ego=EgoStart(initial_speed=2.0)), 2, Control(0.05, steer=-0.5))[-1].ego
    assert ego.body == body
    assert ego.speed / ego.yaw_rate == pytest.approx(body.wheelbase / math.tan(body.max_steer / 2), rel=0.05)


@pytest.mark.parametrize("body", [Body(), TRUCK])
@pytest.mark.parametrize("name", MODELS)
def test_contact_begins_where_the_two_boxes_meet(approach, name, body):
    hit = first_hit(approach(name, body))
    overlap = (body.length + MODELS[name].length) / 2 - math.dist((hit.ego.x, hit.ego.y), hit.actors[["x", "y"]][0])
    assert 0 < overlap < 8.2 * 0.05
    assert hit.collisions[0].kind is MODELS[name].actor_class.kind


def test_width_and_height_decide_what_is_missed(approach):
    assert not first_hit(approach("bicycle", left=1.35))
    assert first_hit(approach("car", left=1.35))
    assert first_hit(approach("bicycle", TRUCK, left=1.35))
    assert not first_hit(approach("barrier", lift=2.0))
    assert first_hit(approach("barrier", TRUCK, lift=2.0))


@pytest.mark.parametrize(
    ("name", "low", "high"), [("cone", 7, 9), ("debris", 7, 9), ("barrier", 0, 0.5), ("van", 0, 0.5)]
)
def test_only_a_light_thing_is_driven_over(approach, name, low, high):
    assert low <= abs(approach(name)[-1].ego.speed) < high


def test_the_impulse_is_that_of_a_plastic_impact_between_the_two_masses(approach):
    def mass(name, body):
        hit = first_hit(approach(name, body))
        return math.hypot(hit.collisions[0].impulse_x, hit.collisions[0].impulse_y) / hit.ego.speed

    assert mass("barrier", TRUCK) == pytest.approx(6500, rel=0.01)
    assert mass("car", TRUCK) == pytest.approx(1 / (1 / 6500 + 1 / 1500), rel=0.01)
    assert mass("cone", Body()) < mass("child", Body()) < mass("adult", Body()) < mass("motorbike", Body())


def test_a_cyclist_who_rides_into_the_ego_does_not_push_it(scene_on):
    scene, model = scene_on(ego=EgoStart(start_offset=20.0)), MODELS["bicycle"]
    with closing(EmbeddedSimulator(Agent())) as simulator:
        start = simulator.reset(scene).ego
        for s in np.arange(15.0, 19.0, 0.25):
            simulator.place(HAZARD_IDS[0], model.actor_class.kind, Course(scene.route).pose_at(s), 5.0, model)
            frame = simulator.step(Control(brake=1.0))
    assert frame.collisions
    assert (frame.ego.x, frame.ego.y) == (start.x, start.y)


def test_a_model_with_another_look_keeps_its_class(scene_on):
    camera = Sensor("class", SensorKind.SEMANTIC, Mount(x=3, z=1), 0, {"image_size_x": 1, "image_size_y": 1, "fov": 1})
    scene, model = scene_on(), load_catalogue("camper: {like: van, look: bus}")["camper"]
    with closing(EmbeddedSimulator(Agent(sensors=(camera,)))) as simulator:
        simulator.reset(scene)
        simulator.place(HAZARD_IDS[0], model.actor_class.kind, Course(scene.route).pose_at(12.0), 0.0, model)
        assert simulator.step(Control()).classes == {HAZARD_IDS[0]: MODELS["van"].actor_class}
        assert tuple(simulator.sense(["class"])["class"][0, 0, 2::-1]) == Label.BUS.value
