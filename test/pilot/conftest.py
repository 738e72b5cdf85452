from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import Body, BuiltinStack, Job, RuleFile, RuleSources, Setup
from anticarla_ros.sdl import load_scenario

SCENE = """
scene s {{
    track {{ {track}  route: {route}  duration: {seconds} s  target_speed: {speed} km/h }}
    ego {{ initial_speed: {speed} km/h  start_offset: {start} m }}
    {entities}
}}
"""
DEFAULTS = {"track": 'town: "midtown"  length: 200 m', "route": 1, "seconds": 5, "speed": 40, "start": 0}


@pytest.fixture(scope="session")
def default_agent():
    return load_agent(default_agent_file())


@pytest.fixture
def drive(tmp_path, default_agent):
    """Drives the pilot from a rolling start, and gives the outcome."""

    def drive(entities="", *, perception="sensors", rules="", seed=2, body=None, **changes):
        (tmp_path / "s.sdl").write_text(SCENE.format(entities=entities, **DEFAULTS | changes))
        body = body or Body()
        # The sensors keep their places on the nose and above the roof.
        ahead, above = (body.length - Body().length) / 2 - body.origin, body.height - Body().height
        sensors = tuple(
            replace(each, mount=replace(each.mount, x=each.mount.x + ahead, z=each.mount.z + above))
            for each in default_agent.sensors
        )
        agent = replace(default_agent, stack=BuiltinStack(perception), body=body, sensors=sensors)
        setup = Setup(agent, rules=RuleSources((RuleFile("r.rules", rules),) if rules else ()))
        with closing(LocalRunner(setup)) as runner:
            return runner.run(Job(1, load_scenario(tmp_path / "s.sdl").scene({}, seed)))

    return drive


@pytest.fixture
def truth(drive):
    return partial(drive, perception="ground_truth")
