"""examples/learned_policy with its committed weights. None of this needs PyTorch."""

import importlib
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from anticarla_ros.agent import load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import Job, Manoeuvre, Setup, Status
from anticarla_ros.sdl import load_scenario

EXAMPLE = Path(__file__).parents[2] / "examples/learned_policy"
SUNNY = {"weather.cloudiness": 0.0, "weather.sun_altitude_angle": 60.0, "traffic.vehicles": 3, "traffic.pedestrians": 1}


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    yield importlib.import_module
    for name in ("policy", "demonstrations"):
        sys.modules.pop(name, None)


def drive(scenario, values):
    with closing(LocalRunner(Setup(load_agent(EXAMPLE / "agent.yaml")))) as runner:
        return runner.run(Job(1, load_scenario(scenario).scene(values, seed=1))).result


@pytest.mark.parametrize("route", [2, 3], ids=["a stop sign and a left turn", "a light and a right turn"])
def test_it_drives_to_the_goal_on_a_clear_day(route):
    result = drive(EXAMPLE / "clear_day.sdl", SUNNY | {"track.route": route})
    assert (result.status, result.ending) == (Status.PASSED, "completed"), result.infractions


def test_it_cannot_drive_without_its_camera(tmp_path):
    (tmp_path / "blind.sdl").write_text(
        """scene blind {
            track { route: 3  length: 150 m  duration: 25 s }
            fault cover { kind: blackout  sensor: rgb_front  start: 0 s  duration: 25 s  severity: 1 }
        }"""
    )
    result = drive(tmp_path / "blind.sdl", {})
    assert result.route_completion < 70


def test_a_manoeuvre_is_announced_20_m_ahead_and_until_it_ends(module):
    manoeuvres = [Manoeuvre.FOLLOW_LANE] * 40 + [Manoeuvre.LEFT] * 10 + [Manoeuvre.FOLLOW_LANE] * 10
    tracker = module("policy").StateTracker([(x, 0) for x in range(60)], manoeuvres)
    told = [1 + tracker.update((x, 0.5), 5.0)[2:].argmax() for x in range(60)]
    assert told == [Manoeuvre.FOLLOW_LANE] * 21 + [Manoeuvre.LEFT] * 29 + [Manoeuvre.FOLLOW_LANE] * 10


@pytest.mark.parametrize("driver", ["pilot", "network"])
def test_the_weights_agree_with_the_pilot_on_examples_that_they_were_not_trained_on(module, driver):
    policy = module("policy").Policy(EXAMPLE / "policy.onnx")
    scenario = load_scenario(EXAMPLE / "training.sdl")
    examples = module("demonstrations").collect(scenario, 2, 99, policy if driver == "network" else None)
    decided = np.array([policy.decide(*given) for given in zip(examples["image"], examples["state"], strict=True)])
    steer_error, speed_error = np.median(abs(decided - examples["action"]), axis=0)
    assert steer_error < 0.02
    assert speed_error < 0.5
