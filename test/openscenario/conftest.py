import shutil
from pathlib import Path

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


@pytest.fixture
def examples(tmp_path):
    """A copy of the project's examples."""
    return shutil.copytree(Path(__file__).resolve().parents[2] / "examples/openscenario", tmp_path / "examples")


@pytest.fixture
def edited(examples):
    """Replaces the first of each text by the next in an example, and gives its path."""

    def edit(name, *texts):
        content = (examples / name).read_text()
        for old, new in zip(texts[::2], texts[1::2], strict=True):
            assert old in content
            content = content.replace(old, new, 1)
        (examples / name).write_text(content)
        return examples / name

    return edit
