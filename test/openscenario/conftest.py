import pytest

from anticarla_ros.agent import load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import Job, Setup

PASSIVE = "stack: {builtin: passive}\nsensors: []\nrecord: {tests: none}\n"


@pytest.fixture(scope="session")
def passive_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("passive") / "passive.yaml"
    file.write_text(PASSIVE)
    return file


@pytest.fixture(scope="session")
def play(passive_file):
    """Drives a scene with an ego that never reacts, and gives the outcome."""
    runner = LocalRunner(Setup(load_agent(passive_file)))
    yield lambda scene: runner.run(Job(1, scene))
    runner.close()


@pytest.fixture(scope="session")
def suites(shared):
    return shared / "data/openscenario"
