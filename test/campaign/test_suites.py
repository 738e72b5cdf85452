"""Suites, driven by a runner that simulates nothing."""

import csv
import io
import json
import re
from collections import Counter
from pathlib import Path

import pytest
from planted import Oracle

from anticarla_ros.campaign import (
    Controls,
    Observer,
    RunOptions,
    Services,
    Store,
    build_sampler,
    conduct,
    create_campaign,
    library,
    reopen_campaign,
    select_scenarios,
    tally_scenarios,
)
from anticarla_ros.campaign.suite import suite_space
from anticarla_ros.files import data_path
from anticarla_ros.findings import Budget, campaign_suite, compare, explain, write_report
from anticarla_ros.findings.exports import FORMATS
from anticarla_ros.model import InputError, Parameter, SamplerSettings, Space, Uniform
from anticarla_ros.roads import town_path
from anticarla_ros.sdl import load_scenario

FILES = {
    "wet/rain.sdl": "scene rain { weather { wetness: uniform(0, 100) } }",
    "wet/same.sdl": "scene twin { weather { fog_density: uniform(0, 100) } }",
    "dry/same.sdl": "scene twin { traffic { vehicles: integer(0, 9) } }",
    "dry/needs.sdl": "expect slow { that: always (ego.speed < 90 km/h) }",
    "dry/.draft.sdl": "scene {",
    "dry/notes.txt": "scene {",
}
NAMES = ["twin (dry/same.sdl)", "rain", "twin (wet/same.sdl)"]


def bug(scene):
    return "red_light" if max(scene.weather.wetness, scene.weather.fog_density) > 70 else ""


@pytest.fixture
def scenes(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "scenes" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "scenes" / name).write_text(text)
    return tmp_path / "scenes"


def run(options, **more):
    store = create_campaign(options)
    conduct(store, Services(runner=Oracle(bug, bug).open), **more)
    return store


def exported(store, form):
    FORMATS[form](store, text := io.StringIO())
    return text.getvalue()


def test_each_test_has_its_own_scenario_and_values_without_the_files(options, scenes):
    run(options(scene=scenes, sampler="halton", tests=9)).close()
    scenes.rename(scenes.with_name("gone"))
    with Store.open(options().out) as store:
        assert [store.scenario_name(test) for test in range(1, 10)] == NAMES * 3
        for record in store.records():
            assert store.scenario_of(record.test).scene(record.values, record.seed) == store.scene(record.test)
        assert len(store.plan.scenario.files) == 3 + 2  # The map and its name are there once.


def test_the_exports_name_each_scenario_and_keep_the_parameters_apart(options, scenes):
    with run(options(scene=scenes, tests=3)) as store:
        own = [["traffic.vehicles"], ["weather.wetness"], ["weather.fog_density"]]
        rows = json.loads(exported(store, "json"))
        assert [(row["scenario"], list(row["values"])) for row in rows] == list(zip(NAMES, own, strict=True))
        table = list(csv.DictReader(io.StringIO(exported(store, "csv"))))
        assert [[name for name, cell in row.items() if "." in name and cell] for row in table] == own
        assert re.findall('classname="(.*?)"', exported(store, "junit")) == [row["scenario"] for row in table] == NAMES


def test_the_summary_opens_with_the_scenarios_and_a_failure_says_what_happened(options, scenes, capsys):
    with run(options(scene=scenes, sampler="halton", tests=12)) as store:
        tallies = tally_scenarios(store)
        assert sum(tally.failures for tally in tallies) == sum(bool(bug(store.scene(n))) for n in range(1, 13)) > 0
    out, err = capsys.readouterr()
    assert re.findall(r"│ (.+?) +│ (\d+) +│ (\d+) +│ test \d+: margin 1", out) == [
        (tally.name, "4", str(tally.failures)) for tally in tallies
    ]
    assert tallies[-1].name == NAMES[0]
    assert re.search(r"^test \d+ failed red_light: runs a red light, after 1.0 s, in rain$", err, re.MULTILINE)


def test_a_suite_is_explained_compared_gated_and_reported(options, scenes):
    asked = {"scene": scenes, "sampler": "halton", "tests": 24}
    with run(options(**asked)) as store, run(options("again", **asked)) as again:
        modes = explain(store, Oracle(bug, bug).workers, Budget(200)).modes
        causes = {condition.name for mode in modes for condition in mode.conditions}
        assert causes == {"weather.wetness", "weather.fog_density"}
        assert all(bug(load_scenario(store.folder / mode.file).scene({}, 1)) for mode in modes)
        assert compare(store, again).fully_paired
        failed = sum(tally.failures for tally in tally_scenarios(store))
        assert len(campaign_suite(store, (), passes=0)) == failed
        assert f"{failed} of 24 tests failed" in write_report(store.folder).read_text()


def test_a_search_that_is_stopped_and_resumed_has_the_same_rows(options, scenes):
    controls = Controls()

    class Stopper(Observer):
        def finished(self, record):
            if record.test == 17:
                controls.stopped.set()

    asked = {"scene": scenes, "sampler": "rns", "tests": 30}
    with run(options("pieces", **asked), observers=[Stopper()], controls=controls) as store:
        assert store.counts().total() == 17
    with reopen_campaign(store.folder) as store, run(options("whole", **asked)) as whole:
        conduct(store, Services(runner=Oracle(bug, bug).open))
        assert exported(store, "json") == exported(whole, "json")


def shares(name):
    """The tests of each scenario, by what its tests show."""
    outcomes = {
        "dull": lambda number: (1.0, ""),
        "fair": lambda number: (0.6, ""),
        "near": lambda number: (0.1, ""),
        "known": lambda number: (-1.0, "red_light"),
        "rich": lambda number: (-1.0, f"mode {number}"),
        "unfit": lambda number: (None, ""),
    }
    space = suite_space(dict.fromkeys(outcomes, Space((Parameter("let.x", Uniform(0, 1)),))))
    sampler, order = build_sampler(SamplerSettings(name, 120), space), []
    for _ in range(120):
        trial = sampler.ask()
        order.append(trial.values["scenario"])
        sampler.tell(trial, *outcomes[order[-1]](trial.number))
    assert order[:6] == list(outcomes)
    return Counter(order)


def test_a_search_goes_where_margins_are_low_and_modes_are_new():
    tests = shares("rns")
    assert min(tests["near"], tests["rich"]) > 2 * max(tests["dull"], tests["known"], tests["unfit"])
    assert tests["near"] > tests["fair"] > tests["dull"] >= 8


@pytest.mark.parametrize("name", ["halton", "random"])
def test_a_plain_sampler_spreads_its_tests_evenly(name):
    assert set(shares(name).values()) == {20}


def test_the_default_search_begins_with_the_draws_of_halton(scenes):
    space = select_scenarios(RunOptions(scenes)).space
    draws = {}
    for name in ("niche", "halton"):
        sampler, draws[name] = build_sampler(SamplerSettings(name, 30), space), []
        for _ in range(15):
            draws[name].append((trial := sampler.ask()).values)
            sampler.tell(trial, 0.5)
    assert draws["niche"][:12] == draws["halton"][:12]
    assert draws["niche"][12:] != draws["halton"][12:]


def test_the_default_budget_grows_with_the_suite_and_a_small_one_warns(options, tmp_path, caplog):
    for number in range(20):
        (tmp_path / f"{number}.sdl").write_text("scene {}")
    with create_campaign(options(scene=tmp_path, tests=None)) as store:
        assert store.plan.sampler.tests == 120
    create_campaign(options("small", scene=tmp_path, tests=5)).close()
    assert "15 of the 20 scenarios get no test" in caplog.text


def test_a_scenario_that_needs_another_sensor_is_left_out_with_a_message(options, scenes, caplog, capsys):
    (scenes / "radar.sdl").write_text("scene { fault f { kind: dropout  sensor: rear_radar } }")
    with run(options(scene=scenes)) as store:
        assert (list(store.scenarios), list(store.plan.left_out)) == (NAMES, ["radar"])
    assert re.search("radar is left out: .*no sensor 'rear_radar'", caplog.text)
    assert re.search("radar +│ left out", capsys.readouterr().out)
    with pytest.raises(InputError, match="no scenario can run"):
        create_campaign(options("none", scene=(scenes / "radar.sdl",) * 2))


def test_a_mistake_in_one_file_stops_the_suite(options, scenes):
    (scenes / "typo.sdl").write_text("scene { wether {} }")
    with pytest.raises(InputError, match=r"typo\.sdl:1:9"):
        create_campaign(options(scene=scenes))


def test_requirements_hold_in_every_scenario(options, scenes):
    with run(options(scene=scenes, tests=3, requirements=(scenes / "dry/needs.sdl",))) as store:
        assert [store.scene(test).expectations[0].name for test in (1, 2, 3)] == ["slow"] * 3


def test_town_moves_the_scenarios_that_fit_and_leaves_out_the_rest(options, scenes, tmp_path):
    own = tmp_path / "ring.xodr"
    own.write_bytes(town_path("motorway", Path()).read_bytes())
    (scenes / "lights.sdl").write_text("scene { track { junction: lights } }")
    with run(options(scene=scenes, tests=3, town=own)) as store:
        assert {store.scene(test).town.name for test in (1, 2, 3)} == {"ring"}
        assert list(store.plan.left_out) == ["lights"]
    (scenes / "fast.sdl").write_text('scene { track { town: "motorway" } ego { initial_speed: 120 km/h } }')
    assert "at 120 km/h" in select_scenarios(RunOptions(scenes, town=Path("midtown"))).left_out["fast"]


def test_library_names_the_shipped_folder_unless_the_user_has_one(scenes, tmp_path, monkeypatch, caplog):
    def names(typed):
        return list(select_scenarios(RunOptions(Path(typed))).scenarios)

    monkeypatch.setattr(library, "library_folder", lambda: scenes)
    monkeypatch.chdir(tmp_path)
    assert names("library") == names("library/dry, library") == NAMES
    assert (names("library/wet"), names("library/wet/rain")) == (["rain", "twin"], ["rain"])
    with pytest.raises(InputError, match="did you mean 'wet'"):
        names("library/wett")
    Path("library").mkdir()
    assert names("library") == NAMES
    Path("library/demo.sdl").write_bytes(data_path("sdl/scenes/demo.sdl").read_bytes())
    assert names("library") == ["demo"]
    assert "your own folder" in caplog.text
