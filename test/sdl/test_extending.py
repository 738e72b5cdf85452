"""The package of docs/extending.md, installed as a folder with a dist-info."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "extending.md").read_text(encoding="utf-8")
CODE, TOML, SCENE = (re.search(rf"```{kind}\n(.*?)```", PAGE, re.DOTALL)[1] for kind in ("python", "toml", "text"))

# The package comes first, as it does in a user's own script.
DRIVER = """
import json, pathlib, roadworks
from anticarla_ros.agent import load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import InputError, Job, Setup
from anticarla_ros.sdl import load_scenario

def loaded(text):
    pathlib.Path("other.sdl").write_text(text)
    try:
        return load_scenario("other.sdl")
    except InputError as error:
        return error.message

scenario = load_scenario("scene.sdl")
settings = scenario.settings({"cone.aside": 2.5})
scene = scenario.scene(settings, 1)
runner = LocalRunner(Setup(load_agent(pathlib.Path("agent.yaml"))))
result = runner.run(Job(1, scene)).result
runner.close()
print(json.dumps({
    "options": [scene.hazards[0].options, scene.faults[0].options],
    "infractions": [[each.kind, each.detail] for each in result.infractions],
    "fired": {each.name: each.fired for each in (*result.hazards, *result.faults)},
    "explained": [scenario.benign("cone.aside"), scenario.wording("cone.kind", "stray_cone")],
    "rewritten": loaded(scenario.write(settings, 1, pathlib.Path(), scenario.name)).scene({}, 0) == scene,
    "default": loaded("scene { hazard h { kind: stray_cone } }").scene({}, 0).hazards[0].options,
    "refusals": [loaded("scene { hazard h { kind: %s aside: 6 } }" % kind) for kind in ("stray_cone", "cut_in")],
}))
"""


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    info = folder / "site" / "roadworks-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: roadworks\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(TOML.replace("project.entry-points.", "").replace('"', ""))
    (info.parent / "roadworks.py").write_text(CODE)
    (folder / "scene.sdl").write_text(SCENE)
    (folder / "agent.yaml").write_text("stack: {builtin: pilot, perception: ground_truth}\n")
    path = os.pathsep.join(filter(None, [str(info.parent), os.environ.get("PYTHONPATH")]))
    run = subprocess.run(
        [sys.executable, "-c", DRIVER],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout.splitlines()[-1])


def test_an_outside_hazard_fault_and_criterion_all_act_in_a_drive(outcome):
    assert outcome["options"] == [{"aside": 2.5}, {"pedal": 0.9}]
    assert outcome["fired"] == {"cone": True, "pedal": True}
    [(kind, detail)] = outcome["infractions"]
    assert kind == "site_speeding"
    assert 5 <= float(detail.split()[1]) < 5.5


def test_an_outside_kinds_properties_are_checked_explained_and_written_back(outcome):
    assert outcome["explained"] == [5, "a cone on the road"]
    assert outcome["default"] == {"aside": 0}
    assert outcome["rewritten"]
    assert "from -5 to 5 m" in outcome["refusals"][0]
    assert "no property 'aside'" in outcome["refusals"][1]
