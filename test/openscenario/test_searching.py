import shutil
import statistics

import pytest

from anticarla_ros.campaign import (
    RunOptions,
    Services,
    Store,
    build_sampler,
    conduct,
    create_campaign,
    sampler_settings,
    select_scenarios,
)
from anticarla_ros.model import Exhausted, InputError
from anticarla_ros.sdl import load_scenario, restore_scenario

VARIATION = """<OpenSCENARIO><FileHeader revMajor="1" revMinor="3"/><ParameterValueDistribution>
<ScenarioFile filepath="cut_in.xosc"/>{}</ParameterValueDistribution></OpenSCENARIO>"""
SETS = """<Deterministic><DeterministicMultiParameterDistribution><ValueSetDistribution>
<ParameterValueSet><ParameterAssignment parameterRef="model" value="van"/>
<ParameterAssignment parameterRef="gap" value="10"/></ParameterValueSet>
<ParameterValueSet><ParameterAssignment parameterRef="model" value="car"/>
<ParameterAssignment parameterRef="gap" value="${3 * 5}"/></ParameterValueSet>
</ValueSetDistribution></DeterministicMultiParameterDistribution>
<DeterministicSingleParameterDistribution parameterName="ego_kph"><DistributionRange stepWidth="20">
<Range lowerLimit="20" upperLimit="60"/></DistributionRange>
</DeterministicSingleParameterDistribution></Deterministic>"""
LAWFUL = [("van", 10, 40), ("van", 10, 60), ("car", 15, 40), ("car", 15, 60)]


def sampled(*paths, **options):
    asked = RunOptions(paths, **options)
    chosen = select_scenarios(asked)
    settings = sampler_settings(asked, chosen.space, chosen.scenarios)
    sampler, rows = build_sampler(settings, chosen.space), []
    try:
        for _ in range(settings.tests):
            rows.append((trial := sampler.ask()).values)
            sampler.tell(trial, 1.0 - len(rows) % 3)
    except Exhausted:
        pass
    return rows


@pytest.fixture
def write(examples):
    def written(name, text):
        (examples / name).write_text(VARIATION.format(text) if name.endswith(".xosc") else text)
        return examples / name

    return written


def test_a_variation_runs_whole_and_in_order_within_its_constraints(write):
    file = write("sets.xosc", SETS)
    assert [tuple(row.values()) for row in sampled(file)] == LAWFUL
    assert [tuple(row.values()) for row in sampled(file, tests=3)] == LAWFUL[:3]


@pytest.mark.parametrize("sampler", ["random", "grid", "halton", "rns", "gbo", "niche"])
def test_a_sampler_keeps_to_the_value_sets_and_the_constraints(write, sampler):
    rows = {tuple(row.values()) for row in sampled(write("sets.xosc", SETS), sampler=sampler, tests=12)}
    assert len(rows) > 1
    assert rows <= set(LAWFUL)


def test_a_folder_gives_each_files_own_scenes_and_searches_the_rest(examples):
    names = [row["scenario"] for row in sampled(examples)]
    assert {name: names.count(name) for name in names} == {"child": 1, "child_grid": 15, "cut_in": 1, "cut_in_fog": 100}


RANGE = '<Range lowerLimit="5" upperLimit="60"/>'
BINS = """<Bin weight="3"><Range lowerLimit="0" upperLimit="10"/></Bin>
<Bin weight="1"><Range lowerLimit="40" upperLimit="50"/></Bin>"""
ELEMENTS = '<Element value="10" weight="4"/><Element value="20" weight="1"/>'


@pytest.mark.parametrize(
    ("law", "mean", "deviation"),
    [
        (f"<UniformDistribution>{RANGE}</UniformDistribution>", 32.5, 15.9),
        (f'<NormalDistribution expectedValue="30" variance="16">{RANGE}</NormalDistribution>', 30, 4),
        ('<LogNormalDistribution expectedValue="20" variance="25"/>', 20, 5),
        ('<PoissonDistribution expectedValue="16"/>', 16, 4),
        (f"<Histogram>{BINS}</Histogram>", 15, 17.6),
        (
            f"<ProbabilityDistributionSet>{ELEMENTS}</ProbabilityDistributionSet>",
            12,
            4,
        ),
    ],
    ids=lambda law: str(law)[:12],
)
def test_a_stochastic_variation_draws_its_runs_by_its_law(write, law, mean, deviation):
    text = f'<Stochastic numberOfTestRuns="300" randomSeed="4"><StochasticDistribution parameterName="gap">{law}'
    scenario = load_scenario(write("drawn.xosc", text + "</StochasticDistribution></Stochastic>"))
    gaps = [row["story.gap"] for row in scenario.listed()]
    assert len(gaps) == 300
    assert statistics.fmean(gaps) == pytest.approx(mean, abs=deviation / 5)
    assert statistics.stdev(gaps) == pytest.approx(deviation, rel=0.2)
    assert [row["story.gap"] for row in scenario.listed(4, 20)] == gaps[:20]
    assert [row["story.gap"] for row in scenario.listed(5, 20)] != gaps[:20]


def test_a_scene_gives_ranges_and_adds_its_own_parts(examples):
    rows = sampled(examples / "cut_in_fog.sdl", sampler="random", tests=40)
    assert all(row["story.other_kph"] < row["story.ego_kph"] for row in rows)
    scenario = load_scenario(examples / "cut_in_fog.sdl")
    scene = scenario.scene(rows[0], 0)
    assert scene.weather.fog_density == rows[0]["weather.fog_density"]
    assert scene.ego.initial_speed == pytest.approx(rows[0]["story.ego_kph"] / 3.6)
    assert [each.name for each in scene.expectations] == ["keeps_away"]
    assert not scenario.allows(scenario.settings({**rows[0], "story.other_kph": 90.0}))


def test_a_scene_can_fix_one_axis_of_a_variation(write):
    write("sets.xosc", SETS)
    file = write("one.sdl", 'scene { track { story: "sets.xosc" } story { ego_kph: 50 } weather { fog_density: 70 } }')
    assert [tuple(row.values()) for row in sampled(file)] == [("van", 10), ("car", 15)]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("story { ego_kmh: 5 }", "did you mean 'ego_kph'"),
        ("story { ego_kph: 50 km/h }", "has no unit"),
        ("story { model: uniform(1, 2) }", "does not declare story.model as a double"),
        ("story { model: choice(car, bus) }", "has no entry 'bus'"),
        ("story { ego_kph: uniform(5, 20) }", "no scene can meet"),
        ("ego { initial_speed: 5 }", "comes from the OpenSCENARIO file"),
        ("actor other { model: car  at: 5 m }", "has an entity 'Other'"),
        ("expect e { that: always (distance(Othr) > 1 m) }", "did you mean 'Other'"),
    ],
)
def test_a_scene_that_does_not_suit_its_story_is_refused(write, lines, message):
    with pytest.raises(InputError, match=message):
        load_scenario(write("wrong.sdl", f'scene {{ track {{ story: "cut_in.xosc" }} {lines} }}'))


def test_the_store_and_a_written_scene_need_none_of_the_users_files(tmp_path, examples, write, passive_file):
    (examples / "variations").mkdir()
    file = write("variations/sets.xosc", SETS)
    file.write_text(file.read_text().replace("cut_in.xosc", "..\\cut_in.xosc"))
    with create_campaign(RunOptions(file, passive_file, tests=3, out=tmp_path / "run", in_process=True)):
        shutil.rmtree(examples)
    with Store.open(tmp_path / "run", write=True) as store:
        conduct(store, Services())
        record, scene = store.record(3), store.scene(3)
        scenario = restore_scenario(store.plan.scenario)
    assert record.result.first_failure.other == "Other"
    (folder := tmp_path / "modes").mkdir()
    (folder / "1.sdl").write_text(scenario.write(scenario.settings(record.values), record.seed, folder, scene.name))
    assert load_scenario(folder / "1.sdl").scene({}, 0) == scene
    assert list(select_scenarios(RunOptions(folder)).scenarios) == [scene.name]
