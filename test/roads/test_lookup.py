import pytest

from anticarla_ros.model import EnvironmentFailure, InputError, Town
from anticarla_ros.roads import MapError, cache_folder, find_town, load_map, town_path, written_atomically
from anticarla_ros.roads.lookup import MAX_MAP_BYTES
from anticarla_ros.roads.surveyor import survey_map
from anticarla_ros.roads.vetting import vetted_survey

BOMB = '<!DOCTYPE OpenDRIVE [\n<!ENTITY a "aaaa">\n<!ENTITY b "&a;&a;&a;">]>\n<OpenDRIVE>&b;</OpenDRIVE>'
DANGLING = '<signals><signalReference id="7" s="1" t="0" orientation="+"/></signals>'


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("ANTICARLA_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("ANTICARLA_MAPS", raising=False)
    monkeypatch.delenv("CARLA_ROOT", raising=False)


@pytest.mark.parametrize(
    ("variable", "file", "name"),
    [
        ("ANTICARLA_MAPS", "Town02.xodr", "town02"),
        ("ANTICARLA_MAPS", "Town10HD.xodr", "Town10HD_Opt"),
        ("CARLA_ROOT", "CarlaUE4/Content/Carla/Maps/OpenDrive/Town02.xodr", "Carla/Maps/Town02"),
        ("CARLA_ROOT", "Unreal/CarlaUE4/Content/Carla/Maps/Town15/OpenDrive/Town15.xodr", "Town15"),
    ],
)
def test_a_carla_town_is_found_by_name(monkeypatch, tmp_path, variable, file, name):
    path = tmp_path / file
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    monkeypatch.setenv(variable, str(tmp_path))
    assert town_path(name, tmp_path / "elsewhere") == path


@pytest.mark.parametrize(
    ("name", "message"),
    [("midtwon", "did you mean 'midtown'"), ("Town04", "set CARLA_ROOT"), ("maps/mine.xodr", "no map file")],
)
def test_a_missing_town_is_refused_with_a_fix(tmp_path, name, message):
    with pytest.raises(MapError, match=message):
        find_town(name, tmp_path)


@pytest.mark.parametrize(
    ("spoil", "message", "line"),
    [
        (lambda make: make({}, {"attributes": 'rule="left"'}), 'use "RHT" or "LHT"', 8),
        (lambda make: make({"kind": "sidewalk"}), "no driving lanes", None),
        (lambda make: make(), "no driving lanes", None),
        (lambda make: make({}).replace("</planView>", ""), "not well-formed", 7),
        (lambda make: make({}).replace("geometry", "shape"), "no planView/geometry", 3),
        (lambda make: make({}).replace("laneSection", "section"), "no lanes/laneSection", 3),
        (lambda make: make({"extra": DANGLING}), "refers to signal 7", 7),
        (lambda make: make({"length": "100,5"}), "decimal point", 3),
        (lambda make: make({"length": 1e9}), "over 300 km", None),
        (lambda make: "<routes/>", "expected <OpenDRIVE>", 1),
        (lambda make: "", "is empty", 1),
        (lambda make: BOMB, "entity declarations", 2),
    ],
)
def test_a_map_that_cannot_be_driven_is_refused_by_name(opendrive, spoil, message, line):
    with pytest.raises(MapError, match=message) as refusal:
        survey_map(spoil(opendrive))
    assert refusal.value.line == line


def test_a_refusal_has_its_file_and_line(opendrive, tmp_path):
    (tmp_path / "left.xodr").write_text(opendrive({"attributes": 'rule="left"'}))
    with pytest.raises(MapError, match="has the rule") as refusal:
        find_town("left.xodr", tmp_path)
    assert (refusal.value.file, refusal.value.line) == (str(tmp_path / "left.xodr"), 3)


def test_a_map_that_crashes_carla_does_not_crash_us(opendrive):
    without_a_shape = opendrive({}).replace("<line/>", "")
    with pytest.raises(MapError, match="crashes CARLA"):
        load_map(Town.from_opendrive("broken", without_a_shape))


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "huge.xodr").open("wb") as file:
        file.truncate(MAX_MAP_BYTES + 1)
    with pytest.raises(InputError, match="limit of 32 MB"):
        find_town("huge.xodr", tmp_path)


def test_a_map_is_surveyed_once_however_it_was_saved(opendrive, tmp_path, monkeypatch):
    (tmp_path / "plain.xodr").write_text(opendrive({}))
    (tmp_path / "windows.xodr").write_text(opendrive({}), encoding="utf-8-sig", newline="\r\n")
    find_town("plain.xodr", tmp_path)
    monkeypatch.delattr("anticarla_ros.roads.surveyor.survey_map")
    assert vetted_survey(find_town("windows.xodr", tmp_path)).lanes[0].length == pytest.approx(100, abs=0.01)


def test_an_unwritable_cache_names_the_setting(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ANTICARLA_CACHE", str(tmp_path / "file"))
    with pytest.raises(EnvironmentFailure, match="ANTICARLA_CACHE"):
        cache_folder(Town.from_opendrive("any", ""))


def test_a_cache_file_appears_only_once_it_is_whole(tmp_path):
    with written_atomically(tmp_path / "whole") as scratch:
        scratch.write_text("all of it")
        assert not (tmp_path / "whole").exists()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("whole", "all of it")]
