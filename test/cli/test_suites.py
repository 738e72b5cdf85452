"""The commands for suites, estimates and comparisons."""

import inspect
import json

import pytest
from planted import Oracle, campaign

from anticarla_ros.cli import estimate, run
from anticarla_ros.model import InputError

SCENE = "scene fog { track { duration: 1 s } weather { fog_density: uniform(0, 100) } }"
IN_FOG = Oracle(lambda scene: "red_light" * (scene.weather.fog_density > 50))


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/fog.sdl").write_text(SCENE)
    (tmp_path / "suite/rain.sdl").write_text(SCENE.replace("fog_density", "wetness").replace("fog", "rain"))
    return "suite"


def test_sample_names_the_scenario_of_each_line(anticarla, suite):
    lines = map(json.loads, anticarla.here("sample", suite, "--tests", 2).stdout.splitlines())
    assert [(line.pop("scenario"), *line) for line in lines] == [
        ("fog", "weather.fog_density"),
        ("rain", "weather.wetness"),
    ]


def test_estimate_takes_every_option_of_run():
    assert inspect.signature(run.run).parameters.keys() < inspect.signature(estimate.estimate).parameters.keys()


def test_estimate_prints_only_json_and_reads_its_campaign_again(anticarla, suite, short_files):
    asked = ("suite/fog.sdl", "--agent", short_files[1], "--in-process", "--tests", 3, "--out", "a", "--json")
    found = json.loads(anticarla.here("estimate", *asked).stdout)
    high = pytest.approx(1 - 0.025 ** (1 / 3))
    assert [found[key] for key in ("probability", "low", "high", "safe_bound")] == [0, 0, high, high]
    assert json.loads(anticarla.here("estimate", "a", "--json").stdout) == found
    assert "0.1% would take about 3,688 tests" in anticarla.here("estimate", "a", "--bound", 0.001).stdout
    with pytest.raises(InputError, match="nothing is driven"):
        anticarla.here("estimate", "a", "--tests", 9)


def test_compare_pools_seeds_and_says_how_the_agents_differ(anticarla, tmp_path):
    (tmp_path / "other.yaml").write_text("stack: {builtin: passive}\nrole_name: hero\nsensors: []")
    for seed in (1, 2):
        campaign(tmp_path / f"a{seed}", SCENE, IN_FOG, tests=4, seed=seed).close()
        asked = {"tests": 4, "seed": seed, "agent": tmp_path / "other.yaml"}
        campaign(tmp_path / f"b{seed}", SCENE, Oracle(lambda scene: ""), **asked).close()
    campaign(tmp_path / "c", SCENE, IN_FOG, tests=4, sampler="random").close()
    text = anticarla.here("compare", "a1", "b1", "c", "a2", "b2").stdout
    for part in ("A: a1, a2,", "B: b1, b2,", "C: c,", "A and B differ in: agent\n", "A and C differ in: sampler, seed"):
        assert part in text
    for part in (
        "role_name: ego_vehicle -> hero",
        "stack: builtin -> passive",
        "sensors.lidar: sensor.lidar.ray_cast ->",
    ):
        assert part in text
    assert all(part in text for part in ("2.0 ± 0.0", "A and B: Paired: 8 identical scenes", "only A fails  4"))
    assert "B: a1" in anticarla.here("compare", "a1", "a1").stdout


@pytest.mark.slow
def test_a_suite_gives_the_same_rows_on_the_graph_as_in_process(anticarla, suite, short_files):
    asked = ("run", suite, short_files[0], "--agent", short_files[1], "--sampler", "rns", "--tests", 7, "--out")
    assert anticarla(*asked, "graph").returncode == anticarla.here(*asked, "here", "--in-process").returncode == 0
    assert anticarla.rows("graph") == anticarla.rows("here")
