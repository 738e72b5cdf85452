"""A rig that the pilot cannot drive well gives a failed test, and never ends the campaign."""

import pytest

from anticarla_ros.agent import load_agent
from anticarla_ros.campaign import settle
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import Job, Setup
from anticarla_ros.pilot.pilot import Driver

RIG = """
sensors:
  - {{type: sensor.camera.rgb, id: eye, image_size_x: 64, image_size_y: 48}}
  - {{type: sensor.lidar.ray_cast, id: lidar, spawn_point: {{z: 2.4}}, range: 50, {lidar}}}
  - {{type: sensor.other.gnss, id: gnss, {gnss}}}
  - {{type: sensor.other.imu, id: imu}}
"""


@pytest.fixture
def result_with(tmp_path, short_scene):
    def drive(lidar="", gnss=""):
        (tmp_path / "agent.yaml").write_text(RIG.format(lidar=lidar, gnss=gnss))
        runner = LocalRunner(Setup(load_agent(tmp_path / "agent.yaml")))
        try:
            return settle(runner, Job(1, short_scene)).result
        finally:
            runner.close()

    return drive


@pytest.mark.parametrize(
    "odd",
    [
        {"gnss": "noise_lat_bias: 0.001"},
        {"gnss": "noise_lat_bias: -0.001"},
        {"lidar": "rotation_frequency: 1000, sensor_tick: 100"},
    ],
    ids=["far behind its route", "far along it", "many turns in a reading"],
)
def test_it_drives_to_the_end_of_the_test(result_with, odd):
    result = result_with(**odd)
    assert result.ending
    assert "stack_crash" not in {found.kind for found in result.infractions}


def test_an_exception_in_the_pilot_is_a_crash_of_the_stack(result_with, monkeypatch):
    monkeypatch.setattr(Driver, "drive", lambda *_: 1 / 0)
    crash = result_with().first_failure
    assert (crash.kind, "ZeroDivisionError" in crash.detail) == ("stack_crash", True)
