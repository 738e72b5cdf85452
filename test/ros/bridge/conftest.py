"""The simulator's side of a rig in the test's own process, and stacks in theirs."""

import json
import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import pytest
from rclpy.context import Context
from rclpy.node import Node

from anticarla_ros.agent import load_agent
from anticarla_ros.driving import Judge, conclude, drive
from anticarla_ros.model import Job, Setup
from anticarla_ros.processes.supervisor import Supervisor
from anticarla_ros.ros.bridge import BridgeStack
from anticarla_ros.ros.executor import StepExecutor
from anticarla_ros.ros.rig.host import Host
from anticarla_ros.ros.rig.plan import RigPlan
from anticarla_ros.ros.spinning import destroy_when_quiet
from anticarla_ros.sdl import load_scenario
from anticarla_ros.simulators.embedded import EmbeddedSimulator


class Bench:
    """A `Runner` that judges in this process, and keeps the frames of its latest test."""

    def __init__(self, host, folder, feed=None):
        self.host = host
        self.folder = folder
        self.stack = BridgeStack(host, feed and feed(host.node, host.plan.setup.agent))
        self.simulator = EmbeddedSimulator(host.plan.setup.agent)
        self.frames = []

    def run(self, job, on_frame=lambda _: None):
        setup = self.host.plan.setup
        judge, self.frames = Judge(job.scene, setup.rules), []

        def watch(frame):
            self.frames.append(frame)
            on_frame(frame)
            judge.observe(frame)
            return judge.ended

        self.stack.prepare(job, self.folder)
        return conclude(drive(job, setup.agent, self.simulator, self.stack, watch), judge.result())

    def log(self, test=1):
        return (self.folder / "logs" / f"{test:04d}" / "stack.log").read_text()

    def close(self):
        self.simulator.close()


@pytest.fixture
def host_for(ros_domain):
    """Builds the host of an agent."""
    with ExitStack() as resources:

        def build(agent):
            context = Context()
            context.init(args=[], initialize_logging=False, domain_id=ros_domain)
            resources.callback(context.try_shutdown)
            node = Node("simulator", namespace="anticarla", context=context)
            resources.callback(destroy_when_quiet, node)
            executor = StepExecutor(context=context)
            executor.add_node(node)
            supervisor = resources.enter_context(closing(Supervisor()))
            plan = RigPlan(Setup(agent), 0, supervisor.scratch)
            plan.save()
            return Host(node, executor, plan, supervisor)

        yield build


@pytest.fixture
def agent_with(tmp_path):
    """Loads an agent file that has these keys."""

    def load(**keys):
        (tmp_path / "agent.yaml").write_text(json.dumps(keys))
        return load_agent(tmp_path / "agent.yaml")

    return load


@pytest.fixture
def bench_for(host_for, tmp_path):
    with ExitStack() as benches:
        yield lambda agent, feed=None: benches.enter_context(closing(Bench(host_for(agent), tmp_path, feed)))


@pytest.fixture(scope="session")
def follower():
    """The command of outside_stack.py with these options."""
    return lambda options="": [sys.executable, str(Path(__file__).with_name("outside_stack.py")), *options.split()]


@pytest.fixture
def plug_in(bench_for, agent_with, follower, monkeypatch):
    """A bench for outside_stack.py. Deadlines are long by default, so that a busy machine misses none."""
    # Fewer held steps save seconds with a slow stack. The test of the clock has the real number.
    monkeypatch.setattr("anticarla_ros.ros.bridge.outside_link._HELD_STEPS", 1)

    def build(options="", stack=(), pacing=(), **keys):
        pacing = {"deadline": 20, "hang_timeout": 60, "start_timeout": 120, **dict(pacing)}
        stack = dict(stack) if "launch" in stack else {"commands": [follower(options)], **dict(stack)}
        return bench_for(agent_with(stack=stack, pacing=pacing, **keys))

    return build


@pytest.fixture(scope="session")
def job_of(tmp_path_factory):
    """A test on a route of midtown, which begins with a straight. `entities` is more of the scene's text."""

    def build(seconds, entities="", *, route=1, test=1, **changes):
        file = tmp_path_factory.mktemp("scene") / "scene.sdl"
        file.write_text(f"scene s {{ track {{ route: {route}  length: 150 m  target_speed: 30 km/h }} {entities} }}")
        return Job(test, replace(load_scenario(file).scene({}, seed=1), duration=float(seconds), **changes))

    return build
