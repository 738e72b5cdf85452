from dataclasses import replace
from pathlib import Path
from textwrap import dedent

import pytest

from anticarla_ros.agent import load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import EgoStart, Job, Setup, Traffic
from anticarla_ros.stacks import make_stack, take_log


@pytest.fixture(scope="session")
def empty_road(short_scene):
    """A second on a straight road, from 8 m/s."""
    return replace(short_scene, duration=1.0, traffic=Traffic(), hazards=(), faults=(), ego=EgoStart(initial_speed=8.0))


@pytest.fixture
def write(tmp_path):
    """Writes an agent file and modules into a folder, and loads the agent."""

    def write(agent, folder=".", **modules):
        (tmp_path / folder).mkdir(exist_ok=True)
        for name, text in modules.items():
            (tmp_path / folder / f"{name}.py").write_text(dedent(text))
        (tmp_path / folder / "agent.yaml").write_text(agent)
        return load_agent(tmp_path / folder / "agent.yaml")

    return write


@pytest.fixture
def driver(empty_road):
    """Gives a function that drives an agent on the empty road, changed as it is told, and gives the outcome and log."""
    runners = []

    def driver(agent):
        stack = make_stack(agent)
        runners.append(runner := LocalRunner(Setup(agent), stack))

        def drive(**changes):
            outcome = runner.run(Job(1, replace(empty_road, **changes)))
            kept = outcome.files.get("logs/0001/stack.log")
            return outcome, Path(kept).read_text() if kept else take_log(stack)

        return drive

    yield driver
    for runner in runners:
        runner.close()
