import math

import pytest

from anticarla_ros.catalogue import load_catalogue
from anticarla_ros.model import ActorClass, Body
from anticarla_ros.model.agent import PassiveStack

BUS = load_catalogue()["bus"]


def test_a_body_of_ones_own_has_its_frame_on_the_rear_axle(load):
    body = "{length: 7, width: 2.3, height: 2.9, wheelbase: 4.3, max_steer: 35, mass: 6500, origin: Rear_Axle}"
    agent = load(f"vehicle: {body}\nstack: {{builtin: passive}}\nsensors: []")
    assert agent.body == Body(7, 2.3, 2.9, 4.3, math.radians(35), 6500, -2.15, agent.body.actor_class)
    assert agent.body.actor_class in {ActorClass.VAN, ActorClass.TRUCK}
    assert (agent.stack, agent.sensors) == (PassiveStack(), ())


@pytest.mark.parametrize("name", ["bus", "Bus", BUS.blueprint, "{model: bus}"])
def test_a_model_or_its_blueprint_gives_that_body(load, caplog, name):
    agent = load(f"vehicle: {name}")
    assert (agent.vehicle, agent.body, caplog.text) == (BUS.blueprint, load_catalogue().bodies["bus"], "")


def test_the_wheelbase_follows_a_changed_length(load):
    assert load("vehicle: {model: bus, length: 22}").body.wheelbase == pytest.approx(
        load_catalogue().bodies["bus"].wheelbase * 22 / BUS.length
    )


@pytest.mark.parametrize(
    ("text", "simulator", "warning"),
    [
        ("vehicle.audi.tt", "embedded", "does not know 'vehicle.audi.tt', and drives a car"),
        ("vehicle.audi.tt", "carla", ""),
        ("{model: vehicle.audi.tt, length: 4.2, width: 2, height: 1.4}", "embedded", ""),
        ("{model: vehicle.audi.tt, mass: 900}", "carla", "ignores mass"),
    ],
)
def test_what_the_simulator_cannot_drive_gets_a_warning(load, caplog, text, simulator, warning):
    assert load(f"vehicle: {text}", simulator).vehicle == "vehicle.audi.tt"
    assert warning in caplog.text if warning else not caplog.text


def test_the_default_camera_and_lidar_stay_above_the_roof_and_near_the_front(load):
    agent = load("vehicle: {model: bus, origin: rear_axle}")
    camera, lidar = (sensor.mount for sensor in agent.sensors[:2])
    assert (agent.body.origin + camera.x, camera.z) == pytest.approx((BUS.length / 2 - 1.15, BUS.height + 0.1))
    assert lidar.z > BUS.height
