"""A first draw of each scenario. `bench/fairness.py` takes many more, and `bench/detection.py` all the bugs."""

import re
from pathlib import Path

import pytest
from detection import Campaigns, Results, Suite
from fairness import bites, draws, is_fair, scenario_files
from mirrored_maps import mirrored
from planted_bugs import BUGS, PASSIVE, Garage

from anticarla_ros.campaign.selection import on_town, read_town
from anticarla_ros.model import InputError
from anticarla_ros.sdl import load_scenario

FILES = {file.stem: file for file in scenario_files()}


@pytest.fixture(scope="module")
def garage():
    return Garage()


def first_scene(name):
    return draws(load_scenario(FILES[name]), 1)[0][1]


@pytest.mark.parametrize("name", FILES)
def test_a_scenario_bites_and_is_fair_for_an_agent_with_no_sensors(garage, name):
    scenes = [scene for _, scene in draws(load_scenario(FILES[name]), 2)]
    assert any(bites(FILES[name], scene, garage)[0] for scene in scenes)
    holds, result = is_fair(scenes[0], garage)
    assert holds, result


def test_each_scenario_is_named_after_its_file_names_its_source_and_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/library.md").read_text()
    assert len(FILES) == len(scenario_files()) >= 40
    for name, file in FILES.items():
        assert re.match(rf"// .+\n// Source: .+\n// Infraction: .+\nscene {name} {{", file.read_text()), name
        assert f"`{name}`" in manual


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hidden_child", "slower_cut_in", "left_turn", "blind_spot"])
def test_a_scenario_bites_and_is_fair_where_traffic_keeps_left(garage, tmp_path, name):
    (tmp_path / "left.xodr").write_text(mirrored(read_town(Path("midtown")).opendrive))
    [(_, scene)] = draws(on_town(load_scenario(FILES[name]), read_town(tmp_path / "left.xodr")), 1)
    assert bites(FILES[name], scene, garage)[0]
    assert is_fair(scene, garage)[0]


def test_the_passive_ego_passes_a_scene_for_driving_on(garage):
    assert not garage.drive(first_scene("parked_row"), PASSIVE).infractions


@pytest.mark.parametrize(("bug", "is_idle"), [("blind_to_animals", True), ("blind_to_children", False)])
def test_a_bug_that_changes_no_object_list_drives_as_the_sound_pilot(garage, bug, is_idle):
    scene = first_scene("hidden_child")
    sound = garage.outcome(scene).trace.track.tobytes()
    assert BUGS[bug].plant.is_idle(garage.pilot.moments) is is_idle
    assert (garage.outcome(scene, bug).trace.track.tobytes() == sound) is is_idle


def test_the_benchmark_finds_a_bug_only_in_a_suite_that_shows_it():
    campaigns = Campaigns(Suite("", Path("library/reversing"), "halton", 2), 0, Results())
    assert campaigns.first_find("blind_to_reversing", 2) == (1, "backs_out", "collisions_vehicle:other")
    assert campaigns.first_find("blind_to_children", 2) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", ["green_light", "turns_across"])
def test_an_actor_approaches_the_crossing_and_not_a_joint_of_two_roads_before_it(garage, shared, name):
    scenario = on_town(load_scenario(FILES[name]), read_town(shared / "data/maps/Town07.xodr"))
    for _, scene in draws(scenario, 6):
        assert [actor.unfit for actor in garage.drive(scene, PASSIVE).actors if actor.unfit] == []


@pytest.mark.slow
def test_a_town_of_short_streets_has_room_for_following_but_not_for_the_fastest_bend(shared):
    town = read_town(shared / "data/maps/Town05.xodr")
    for name in ("lead_brakes", "stopped_vehicle", "fog", "cut_out"):
        assert draws(on_town(load_scenario(FILES[name]), town), 1)[0][1].town.name == "Town05"
    with pytest.raises(InputError, match=r"has a bend with a radius of 1\d\d m"):
        on_town(load_scenario(FILES["open_motorway"]), town)
