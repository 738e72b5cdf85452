import json
import re
from pathlib import Path

import pytest

from anticarla_ros.files import data_path
from anticarla_ros.model import InputError, Record, Result, SamplerSettings, Status
from anticarla_ros.model.registry import Registry
from anticarla_ros.sampling import load_sampler, make_sampler, registry, satisfies

HEADER = "weather.rain,weather.fog,traffic.vehicles,dirt.kind,track.route"
TABLE = f"{HEADER}\n10.5,0,3,blur,1\n90,1e1,30,flou léger,3\n"
SEMICOLONS = TABLE.replace(",", ";").replace("10.5", "10,5")
RAIN_LAST = "weather.fog,traffic.vehicles,dirt.kind,track.route,weather.rain"
SCENES = [
    dict(zip(HEADER.split(","), values, strict=True))
    for values in [(10.5, 0.0, 3, "blur", 1), (90.0, 10.0, 30, "flou léger", 3)]
]


def write(path, text):
    path.write_bytes(text.encode())
    return path


def rebuilt(settings, space):
    options = json.loads(json.dumps(settings.options))
    return make_sampler(settings.name, space, settings.seed, gradual=settings.gradual, options=options)


def test_a_name_gives_the_defaults(space):
    assert load_sampler("Halton", space) == SamplerSettings("halton")


@pytest.mark.parametrize("with_space", [True, False])
def test_a_file_gives_its_settings(with_space, space, tmp_path):
    path = write(tmp_path / "s.yaml", "name: RNS\ntests: 9\nseed: 7\ngradual: true\noptions:\n  neighbours: 3\n")
    assert load_sampler(path, space if with_space else None) == SamplerSettings("rns", 9, 7, True, {"neighbours": 3})


@pytest.mark.parametrize("path", sorted(data_path("config/samplers").glob("*.yaml")), ids=lambda path: path.name)
def test_the_bundled_files_load(path):
    assert load_sampler(path, None).name == path.stem


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("seed: 1\nname: nich", ":2:1: unknown sampler 'nich'; did you mean 'niche'?"),
        ("tests: 0", ":1:1: 'tests' is 0"),
        ("name: rns\noptions:\n  neighbors: 3", ":3:3: unknown key 'neighbors'; did you mean 'neighbours'?"),
        ("options:\n  examples: 0,5", ":2:3: 'examples' is '0,5', and a comma"),
        ("options:\n  start:\n    weather.rian: 3", ":3:5: the scenario samples no 'weather.rian'; did you mean"),
        ("options:\n  start:\n    weather.rain: 101", ":3:5: 'weather.rain' is 101; keep it from 0 to 100"),
        ("options:\n  in_order: [weather.rain]", ":2:3: 'weather.rain' has no values to take in order"),
        ("options:\n  warm_start: gone.json", ":2:3: cannot read"),
        ("options:\n  warm_start: s.yaml", "is not an exported campaign"),
        ("name: manual", "'scenes' is missing"),
        ("name: manual\noptions:\n  scenes:\n    - {weather.rain: 1}", ":4:7: this scene has no 'weather.fog'"),
        ("name: no.such:Thing", ":1:1: cannot load 'no.such:Thing'"),
        ("name: json:JSONDecoder", ":1:1: 'json:JSONDecoder' is not a sampler class"),
    ],
)
def test_a_mistake_is_named_at_its_line(text, expected, space, tmp_path):
    with pytest.raises(InputError, match=re.escape(expected)):
        load_sampler(write(tmp_path / "s.yaml", text), space)


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n").strip(),
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        SEMICOLONS,
        SEMICOLONS.replace("90", "90,000"),
        TABLE.replace("10.5", '"10,5"'),
        "sep=,\r\n" + TABLE,
        "sep=|\n" + TABLE.replace(",", "|"),
        "".join(f"{line},{cell}\n" for line, cell in zip(TABLE.splitlines(), ("run", 1, 2), strict=True)),
        TABLE.replace(",", " , ").upper(),
        "\n,,,,\n" + TABLE.replace("\n", ",\n\n,,,,\n"),
        TABLE.replace("blur,1", '"blur",1.0'),
        TABLE.replace("blur,1", ' "blur" , "1" '),
        "".join(f"note,{line}\n" for line in TABLE.splitlines()),
    ],
)
def test_a_table_gives_the_same_scenes_however_it_was_saved(text, space, run, tmp_path):
    table = write(tmp_path / "my scenes.csv", text)
    settings = load_sampler(write(tmp_path / "s.yaml", "name: manual\noptions: {scenes: my scenes.csv}"), space)
    assert load_sampler(table, space) == settings
    table.unlink()
    assert settings.tests == 2
    assert run(rebuilt(settings, space), 5) == SCENES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (HEADER, ":1:1: there are no scenes"),
        ("Scenes of 1.5.\n" + TABLE, ":1:1: this line stands above the header"),
        (TABLE.replace(",", ";").replace("10.5", "10,500"), ":2:1: 'weather.rain' is '10,500', and a comma"),
        (SEMICOLONS.replace("90", "1.250"), ":3:1: 'weather.rain' is '1.250', which is ambiguous"),
        ("sep=,\n" + TABLE.replace(",30,", ",,"), ":4:1: 'traffic.vehicles' is empty"),
        (f"{RAIN_LAST},note\n0.5,3,blur,1,10,5\n", ":2:1: '10,5' could be one number with a decimal comma"),
        (f"{RAIN_LAST},why\n0.5,3,blur,1,10,5\n0,3,blur,1,9,dry\n", ":2:1: '10,5' could be one number"),
        (f"{RAIN_LAST},why\n0.5,3,blur,1,10,5,\n", ":2:1: '10,5' could be one number"),
        (TABLE.replace("10.5", "10,5"), ":2:1: this row has 6 cells"),
        (TABLE.replace("fog", "rain"), ":1:1: the column 'weather.rain' is given twice"),
        (TABLE.replace("weather.fog", "fog"), ":1:1: the header has no column 'weather.fog'"),
        (TABLE.replace(",30,", ",,"), ":3:1: 'traffic.vehicles' is empty"),
        (TABLE.replace(",30,", ",2.5,"), ":3:1: 'traffic.vehicles' is 2.5; give a whole number"),
        (TABLE.replace("blur", "blurr"), ":2:1: 'dirt.kind' cannot be 'blurr'; did you mean 'blur'?"),
        (TABLE.replace("blur", '"blur'), ":2:1: this is not valid CSV"),
        (TABLE.replace("90", "99"), ":3:1: this scene breaks"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(text, expected, space_with, tmp_path):
    with pytest.raises(InputError, match=re.escape("t.csv" + expected)):
        load_sampler(write(tmp_path / "t.csv", text), space_with(("<", "weather.rain", 95)))


def test_listed_scenes_that_are_not_gradual_are_refused(space):
    with pytest.raises(InputError, match="changes by more than its max_change of 10"):
        make_sampler("manual", space, gradual=True, options={"scenes": SCENES})


def test_a_warm_start_keeps_the_finished_tests_that_fit(space, tmp_path):
    crash = {"kind": "collisions_vehicle", "time": 1, "x": 0, "y": 0, "at_fault": True}
    rows = [
        {"status": "failed", "values": SCENES[0] | {"no.longer": 1}, "margin": -0.7, "infractions": [crash]},
        {"status": "error", "values": SCENES[1], "margin": None},
        {"status": "passed", "values": SCENES[1] | {"weather.rain": 150}, "margin": 1},
    ]
    write(tmp_path / "old.json", json.dumps([row | {"test": 1, "seed": 1} for row in rows]))
    settings = load_sampler(write(tmp_path / "s.yaml", "name: gbo\noptions: {warm_start: old.json}"), space)
    assert settings.options == {"warm_start": [{"values": SCENES[0], "margin": -0.7, "mode": "collisions_vehicle"}]}


def test_a_warm_start_may_be_a_campaign_folder(space, tmp_path):
    campaigns = {tmp_path: [Record(1, 1, SCENES[0], Result(Status.PASSED, margin=0.5))]}
    settings = load_sampler(write(tmp_path / "s.yaml", "options: {warm_start: .}"), space, campaigns.get)
    assert settings.options == {"warm_start": [{"values": SCENES[0], "margin": 0.5, "mode": ""}]}


@pytest.fixture
def documented_plug_in(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/samplers.md").read_text().partition("## Your own sampler")[2]
    code, file = (page.split(f"```{language}\n")[1].split("```")[0] for language in ("python", "yaml"))
    write(tmp_path / "climber.py", code)
    monkeypatch.syspath_prepend(tmp_path)
    return write(tmp_path / "s.yaml", file)


def test_the_documented_plug_in_learns_and_is_held_to_the_requirements(documented_plug_in, space_with, run):
    space = space_with(("<", "weather.fog", 5))
    scenes = run(rebuilt(load_sampler(documented_plug_in, space), space), 60, lambda scene: 101 - scene["weather.rain"])
    assert all(satisfies(space, scene) for scene in scenes)
    assert sum(scene["weather.rain"] > 80 for scene in scenes[30:]) > 15


def test_an_option_that_a_plug_in_does_not_take_is_refused(documented_plug_in, space):
    with pytest.raises(InputError, match="unexpected keyword argument 'speed'"):
        make_sampler("climber:Climber", space, options={"speed": 1})


def test_another_package_adds_a_sampler_through_an_entry_point(documented_plug_in, space, run, tmp_path, monkeypatch):
    (tmp_path / "climbing-1.dist-info").mkdir()
    write(tmp_path / "climbing-1.dist-info/METADATA", "Name: climbing\nVersion: 1\n")
    write(tmp_path / "climbing-1.dist-info/entry_points.txt", "[anticarla.samplers]\nclimb = climber:Climber\n")
    monkeypatch.setattr(registry, "SAMPLERS", Registry("samplers", type, {}))
    settings = load_sampler(write(tmp_path / "named.yaml", "name: climb\noptions: {changes: 2}"), space)
    assert run(rebuilt(settings, space), 5) == run(rebuilt(load_sampler(documented_plug_in, space), space), 5)
    with pytest.raises(InputError, match="did you mean 'climb'"):
        load_sampler("clmb", space)
