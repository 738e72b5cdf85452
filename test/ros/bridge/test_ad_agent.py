"""The AD agent of carla-ros-bridge, from the agent file that is shipped for it."""

import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from anticarla_ros.agent import load_agent
from anticarla_ros.files import data_path
from anticarla_ros.model import Status

AGENT_FILE = data_path("config/agents/carla_ad_agent.yaml")
needs_agent = pytest.mark.skipif(
    find_spec("carla_ad_agent") is None, reason="needs carla_ad_agent of carla-ros-bridge, which no registry has"
)


def test_its_agent_file_waits_for_its_slower_node():
    assert load_agent(AGENT_FILE).pacing.wait_for == ("/carla/ego_vehicle/speed_command",)


@pytest.mark.slow
@needs_agent
@pytest.mark.parametrize(
    ("route", "entities", "status", "outcome"),
    [
        (1, "", Status.PASSED, "completed"),
        (2, "", Status.FAILED, "stop_infraction"),
        (
            1,
            "hazard walker { kind: pedestrian_crossing  at: 40 m  trigger_distance: 22 m }",
            Status.FAILED,
            "collisions_pedestrian:walker",
        ),
    ],
    ids=["drives past a light", "ignores a stop sign", "ignores a pedestrian"],
)
def test_it_drives_and_shows_its_weaknesses(bench_for, job_of, monkeypatch, route, entities, status, outcome):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    result = bench_for(load_agent(AGENT_FILE)).run(job_of(60, entities, route=route)).result
    assert (result.status, result.mode or result.ending) == (status, outcome), result
