import math
import re
from dataclasses import replace

import pytest

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.files import data_path
from anticarla_ros.model import (
    Choice,
    EgoStart,
    Fault,
    Hazard,
    InputError,
    Integer,
    Normal,
    Parameter,
    Scoring,
    Traffic,
    Uniform,
    Weather,
)
from anticarla_ros.roads import Course
from anticarla_ros.sampling import make_sampler, satisfies
from anticarla_ros.sdl import load_scenario, restore_scenario

DEMO = data_path("sdl/scenes/demo.sdl")
SHIPPED = sorted(DEMO.parent.glob("*.sdl"))
SENSORS = load_agent(default_agent_file()).sensors


def draws(scenario, count=5):
    sampler = make_sampler("random", scenario.space, seed=0)
    return [sampler.ask().values for _ in range(count)]


def test_an_empty_scene_is_a_clear_day_on_an_empty_road(load):
    scene = load("").scene({}, seed=3)
    assert (scene.name, scene.seed, scene.town.name) == ("trial", 3, "midtown")
    assert (scene.weather, scene.traffic, scene.ego, scene.scoring) == (Weather(), Traffic(), EgoStart(), Scoring())
    assert Course(scene.route).length == pytest.approx(200, abs=1)


def test_a_scene_is_in_si_units_with_carlas_weather(load):
    scene = load("""
        track { target_speed: 36 duration: 2 min seed: 4294967295 }
        weather { sun_altitude_angle: -10 fog_density: 30% }
        ego { initial_speed: 18 lateral_offset: -50cm }
        scoring { profile: leaderboard-1.0 red_light: 0 count_unavoidable: true }
        hazard car { kind: lead_brake at: 0.1 km speed: 36 km/h }
        fault blind { kind: blind_sector sensor: [a, b] direction: 90 start: 500 ms duration: 3 }
        fault unused { kind: none }
    """).scene({}, seed=3)
    assert (scene.target_speed, scene.duration, scene.seed) == (pytest.approx(10), 120, 2**32 - 1)
    assert scene.weather == Weather(sun_altitude_angle=-10, fog_density=30)
    assert scene.ego == EgoStart(lateral_offset=-0.5, initial_speed=pytest.approx(5))
    assert scene.scoring == Scoring("leaderboard-1.0", {"red_light": 0, "count_unavoidable": 1})
    assert scene.hazards == (Hazard("car", "lead_brake", at=100, trigger_distance=20, speed=10),)
    assert scene.faults == (Fault("blind", "blind_sector", ("a", "b"), 0.5, 3, 0.5, pytest.approx(math.pi / 2)),)


@pytest.mark.parametrize(
    ("written", "distribution", "max_change"),
    [
        ("uniform(10, 20)", Uniform(10, 20), None),
        ("uniform(10,20)m/s max_change 1", Uniform(36, 72), 3.6),
        ("uniform(10 m/s, 50) max_change 2 km/h", Uniform(36, 50), 2),
        ("uniform(30, 30)", Choice((30,)), None),
        ("integer(10, 20) km/h", Integer(10, 20), None),
        ("integer(10, 12) m/s", Choice((36, 39.6, 43.2)), None),
        ("normal(10, 5, 5, 20) m/s", Normal(36, 18, 18, 72), None),
        ("choice(30,40,50)", Choice((30, 40, 50)), None),
        ("choice(30, 10 m/s,)", Choice((30, 36)), None),
    ],
)
def test_a_parameter_is_in_its_documented_unit(load, written, distribution, max_change):
    space = load(f"track {{ target_speed: {written} }}").space
    assert space.parameters == (Parameter("track.target_speed", distribution, "km/h", max_change),)


@pytest.mark.parametrize(
    ("condition", "holds_at", "fails_at"),
    [
        ("track.target_speed > 36", 37, 36),
        ("track.target_speed >= 10 m/s", 36, 35.9),
        ("10m/s <= track.target_speed", 36, 35.9),
        ("track.target_speed > car.speed", 37, 35),
        ("car.speed + 1 < track.target_speed", 40, 39),
        ("car.speed * 3.6 < track.target_speed", 37, 35),
        ("car.speed < track.target_speed / 3.6", 37, 35),
        ("car.at >= 2 s * track.target_speed", 89, 91),
        ("car.at / track.target_speed > 2 s", 89, 91),
        ("car.at >= 2 * track.target_speed", 25, 26),
        ("20 < track.target_speed < 30", 25, 31),
        ("abs(track.target_speed - 50) <= 5", 46, 44),
        ("-track.target_speed > -30", 29, 30),
        ("track.target_speed - 10 - 10 > 2 + 3 * 4", 35, 34),
        ("not track.target_speed > 30 and 1 < 2", 30, 31),
        ("track.target_speed > 30 or 1 < 2 and 2 < 1", 31, 30),
        ("track.target_speed < 30 implies 1 < 2 implies 2 < 1", 30, 29),
        ('CAR.Kind == "Cut_In" IMPLIES\n track.target_speed > 30', 31, 30),
        ("car.kind != none and track.target_speed > weather.sun_altitude_angle", 71, 70),
    ],
)
def test_a_requirement_means_what_it_says(load, condition, holds_at, fails_at):
    scenario = load(
        f"track {{ target_speed: uniform(1, 100) }} hazard car {{ kind: cut_in at: 50 speed: 10 }} require {condition}"
    )
    for speed, expected in ((holds_at, True), (fails_at, False)):
        values = {"track.target_speed": speed}
        assert satisfies(scenario.space, values) == scenario.allows(scenario.settings(values)) == expected


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\t").rstrip(),
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}").replace("\n", "\n\n"),
        lambda text: text.replace("//", "# été").replace('"', "'").replace("track {", "track /* où */\n{"),
        lambda text: text.replace("\n", " // note\n").replace(" ", " /* */ "),
        lambda text: text.replace("\n", "# note\n"),
        lambda text: text.replace(" m\n", "m;\n").replace(" s\n", " s,\n"),
        lambda text: re.sub("WALKER|DIRT|MUD|RGB_FRONT|LIDAR", lambda name: name[0].lower(), text.upper()),
    ],
    ids=[
        "windows",
        "old mac",
        "tabs",
        "odd spaces",
        "comments and quotes",
        "comments everywhere",
        "tight comments",
        "separators",
        "capitals",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_scenes(tmp_path, retype):
    path = tmp_path / "my scène.sdl"
    path.write_bytes(retype(DEMO.read_text()).encode())
    clean, retyped = load_scenario(DEMO), load_scenario(path)
    assert draws(retyped) == draws(clean)
    [values] = draws(clean, 1)
    assert replace(retyped.scene(values, 1), name=clean.name) == clean.scene(values, 1)


@pytest.mark.parametrize("name", ["piéton", "pie\u0301ton", "行人", "hazard"])
def test_a_hazard_may_have_any_word_as_its_name(load, name):
    scenario = load(f"hazard {name} {{ kind: cut_in at: uniform(1, 99) }} require {name}.at > 50")
    assert all(values[f"{name}.at"] > 50 for values in draws(scenario))


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_each_shipped_scene_suits_the_default_agent_and_is_written_back_exactly(path, tmp_path):
    scenario = load_scenario(path)
    scenario.check_sensors(SENSORS)
    for values in draws(scenario):
        (tmp_path / "fixed.sdl").write_text(scenario.write(scenario.settings(values), 77, tmp_path, scenario.name))
        fixed = load_scenario(tmp_path / "fixed.sdl")
        fixed.check_sensors(SENSORS)
        assert fixed.scene({}, seed=0) == scenario.scene(values, seed=77)


def test_the_example_scene_loads(shared):
    space = load_scenario(shared / "examples" / "scene.sdl").space
    assert (len(space.parameters), len(space.requirements)) == (13, 2)


def test_a_restored_scenario_gives_the_same_space_and_scenes():
    scenario = load_scenario(DEMO)
    restored = restore_scenario(scenario.sources)
    assert (restored.space, restored.sources) == (scenario.space, scenario.sources)
    assert all(restored.scene(values, 5) == scenario.scene(values, 5) for values in draws(scenario))


def test_values_override_fixed_properties_and_requirements_see_that(load):
    scenario = load("traffic { vehicles: 9 } hazard car { kind: cut_in } require traffic.vehicles > 0")
    calm = {name: scenario.benign(name) for name in scenario.settings({})}
    assert calm == {"traffic.vehicles": 0, "car.kind": "none"}
    assert (scenario.scene(calm, 0).traffic, scenario.scene(calm, 0).hazards) == (Traffic(), ())
    assert scenario.allows(scenario.settings({}))
    assert not scenario.allows(calm)
    assert (scenario.benign("car.at"), scenario.unit("car.at")) == (None, "m")


@pytest.mark.parametrize(
    ("values", "fix"), [({}, "was given no value"), ({"traffic.vehicle": 1}, "did you mean 'traffic.vehicles'")]
)
def test_values_that_do_not_fit_the_scenario_are_refused(load, values, fix):
    with pytest.raises(InputError, match=fix):
        load("traffic { vehicles: integer(0, 9) }").scene(values, 0)


def test_a_written_scene_holds_only_what_matters(load, tmp_path):
    scenario = load("weather { fog_density: uniform(0, 99) wetness: 0 } hazard car { kind: cut_in at: 70 }")
    settings = scenario.settings({"weather.fog_density": 62.5, "car.kind": "none"})
    assert " ".join(scenario.write(settings, 7, tmp_path, "fog").split()) == (
        "scene fog { track { seed: 7 } weather { fog_density: 62.5 % } }"
    )


def test_a_scene_with_no_name_is_called_after_its_file(tmp_path):
    (tmp_path / "night.sdl").write_text("scene { }")
    assert load_scenario(tmp_path / "night.sdl").name == "night"


@pytest.mark.parametrize("name", ["<script>alert('x')</script>", "=cmd()", 'a "b" \\ } // \n\t', "C:\\u0041", "", "é"])
def test_a_scene_name_may_be_any_text(load, tmp_path, name):
    (tmp_path / "named.sdl").write_text(load("").write({}, 1, tmp_path, name), encoding="utf-8")
    assert load_scenario(tmp_path / "named.sdl").name == name


@pytest.mark.parametrize(
    ("fault", "fix"),
    [
        ("kind: blur sensor: rgb_frnt", "did you mean 'rgb_front'"),
        ("kind: blur sensor: [rgb_front, lidar]", "cannot act on 'lidar'"),
        ("kind: choice(noise, dropout) sensor: choice(lidar, gnss)", "'dropout' cannot act on 'gnss'"),
    ],
)
def test_a_fault_that_does_not_fit_the_agent_is_refused_at_its_line(load, fault, fix):
    with pytest.raises(InputError, match=fix) as caught:
        load(f"\nfault f {{ {fault} }}").check_sensors(SENSORS)
    assert caught.value.place.line == 3


@pytest.mark.parametrize(
    ("body", "values", "sensors"),
    [
        ("fault f { kind: ghosts }", {}, ("objects",)),
        ("fault f { kind: choice(blur, delay) sensor: rgb_front }", {"f.kind": "delay"}, ()),
        (
            """fault f { kind: choice(blur, dropout) sensor: choice(rgb_front, lidar) }
            require f.kind == blur implies f.sensor == rgb_front
            require f.kind == dropout implies f.sensor == lidar""",
            {"f.kind": "dropout", "f.sensor": "lidar"},
            ("lidar",),
        ),
    ],
)
def test_a_fault_acts_on_the_sensors_that_suit_its_kind(load, body, values, sensors):
    scenario = load(body)
    scenario.check_sensors(SENSORS)
    assert scenario.scene(values, 0).faults[0].sensors == sensors
