from dataclasses import replace

import pytest

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import BuiltinStack, Job, RuleFile, RuleSources, Setup
from anticarla_ros.sdl import load_scenario

SCENE = """
scene s {{
    track {{ town: "midtown"  route: {route}  length: 200 m  duration: {seconds} s  target_speed: {speed} km/h }}
    ego {{ initial_speed: {speed} km/h  start_offset: {start} m }}
    {entities}
}}
"""


@pytest.fixture
def drive(tmp_path):
    """Drives the pilot from a rolling start, and gives the outcome."""

    def drive(entities="", *, perception="sensors", rules="", route=1, seconds=5, speed=40, start=0, seed=2):
        (tmp_path / "s.sdl").write_text(
            SCENE.format(entities=entities, route=route, seconds=seconds, speed=speed, start=start)
        )
        agent = replace(load_agent(default_agent_file()), stack=BuiltinStack(perception))
        runner = LocalRunner(Setup(agent, rules=RuleSources((RuleFile("r.rules", rules),) if rules else ())))
        try:
            return runner.run(Job(1, load_scenario(tmp_path / "s.sdl").scene({}, seed)))
        finally:
            runner.close()

    return drive
