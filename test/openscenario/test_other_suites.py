"""Other people's variation files and ScenarioRunner's examples."""

import math
from dataclasses import replace

import pytest

from anticarla_ros.model import InputError, Status
from anticarla_ros.openscenario import kind_of_file
from anticarla_ros.sdl import load_scenario


@pytest.fixture
def example(shared, suites, monkeypatch):
    monkeypatch.setenv("ANTICARLA_MAPS", str(shared / "data/maps"))
    return lambda name: load_scenario(suites / f"scenario_runner/{name}.xosc").scene({}, 0)


@pytest.mark.slow
@pytest.mark.parametrize(("suite", "files", "scenes"), [("ncap", 109, 1183), ("alks", 15, 93_935)])
def test_the_variations_list_each_lawful_permutation(suites, suite, files, scenes):
    variations = [file for file in (suites / suite).rglob("*.xosc") if kind_of_file(file) == "variation"]
    counts = [sum(1 for _ in load_scenario(file).listed()) for file in variations]
    assert (len(counts), sum(counts)) == (files, scenes)


def test_a_file_for_carla_is_left_handed_and_names_its_checks(example):
    scene = example("CyclistCrossing")
    start = scene.story.ego.start
    assert (start.x, start.y, abs(start.yaw)) == pytest.approx((130, -55, math.pi), abs=0.01)
    assert [each.name for each in scene.expectations] == ["DrivenDistanceTest"]
    assert "red_light" not in scene.scoring.settings


def test_an_ego_with_no_route_turns_towards_the_actor_that_waits_for_it(example, play):
    result = play(replace(example("CyclistCrossing"), duration=8.0)).result
    assert "CyclistStartsWalking" not in result.never_met


@pytest.mark.slow
def test_each_example_for_town01_runs(suites, example, play):
    names = [file.stem for file in (suites / "scenario_runner").glob("*.xosc") if file.stem != "LaneChangeSimple"]
    results = {name: play(replace(example(name), duration=10.0)).result for name in names}
    assert len(results) == 15
    assert {name: result.error for name, result in results.items() if result.status is Status.ERROR} == {}
    with pytest.raises(InputError, match="cannot find the town 'Town04'"):
        example("LaneChangeSimple")
