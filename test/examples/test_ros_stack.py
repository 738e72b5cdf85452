"""examples/ros_stack, as its README runs it on a machine with no `ros2` command."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from defusedxml import ElementTree

from anticarla_ros.agent import load_agent
from anticarla_ros.model import Status

EXAMPLE = Path(__file__).parents[2] / "examples/ros_stack"
WITHOUT_LAUNCH = ("--agent", EXAMPLE / "agent_without_launch.yaml")


@pytest.fixture(autouse=True)
def activated(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def test_the_two_agent_files_differ_only_in_how_they_start_the_stack():
    launched, plain = load_agent(EXAMPLE / "agent.yaml"), load_agent(WITHOUT_LAUNCH[1])
    assert launched.stack.launched
    assert replace(launched, stack=replace(launched.stack, commands=plain.stack.commands)) == plain


@pytest.mark.slow
def test_a_search_finds_that_it_hits_a_child(start, rows, tmp_path):
    run = start("run", EXAMPLE / "scenarios/crossing.sdl", *WITHOUT_LAUNCH, "--tests", 1, "--out", "out")
    assert run.wait() == 0, run.output
    failures = [row.result.first_failure.kind for row in rows(tmp_path / "out") if row.result.status is Status.FAILED]
    assert set(failures) == {"collisions_pedestrian"}


@pytest.mark.slow
def test_its_gate_passes_as_it_stops_for_a_car_that_it_sees_by_lidar(start, rows, tmp_path):
    run = start("out", *WITHOUT_LAUNCH, "--tests", 1, program=[EXAMPLE / "gate.sh"])
    assert run.wait() == 0, run.output
    (row,) = rows(tmp_path / "out")
    assert (row.result.status, row.result.ending) == (Status.PASSED, "story")
    assert len(ElementTree.parse(tmp_path / "out/junit.xml").findall(".//testcase")) == 1
