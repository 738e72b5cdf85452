"""DDS now and then fails to connect two nodes. Here one side uses another name, which has the same effect."""

from contextlib import closing
from dataclasses import replace

import pytest

from anticarla_ros.model import Agent, Job, Setup, Status
from anticarla_ros.model.agent import PassiveStack
from anticarla_ros.nodes import open_rig
from anticarla_ros.ros import interfaces

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("ros_domain")]


@pytest.mark.parametrize(
    ("lost", "node"),
    [("BEGIN_SCORING", "scorer"), ("RUN_SCENE", "simulator"), ("DRIVE_REPORT", "simulator"), ("GET_RESULT", "scorer")],
)
def test_a_rig_does_not_wait_for_ever_for_a_message_that_never_comes(monkeypatch, short_scene, lost, node):
    monkeypatch.setattr("anticarla_ros.processes.watchdog.IDLE", 5.0)
    monkeypatch.setattr(interfaces, lost, replace(getattr(interfaces, lost), name="lost"))
    with closing(open_rig(Setup(Agent(stack=PassiveStack(), sensors=())), 0)) as rig:
        outcome = rig.run(Job(1, replace(short_scene, duration=0.5)))
    assert (outcome.result.status, outcome.interruption) == (Status.ERROR, f"the {node} node hung")
