import math

import pytest
from typer.testing import CliRunner

from anticarla_ros.agent import load_agent
from anticarla_ros.cli.app import app
from anticarla_ros.model import Choice, InputError, Integer, Mount, SensorKind, Uniform
from anticarla_ros.original import convert
from anticarla_ros.original.regions import REGIONS
from anticarla_ros.roads import town_path
from anticarla_ros.sampling import load_sampler, make_sampler
from anticarla_ros.sdl import load_scenario

FILES = {
    "scene": """\
Name: A "wet" day
Scenario Description:
  town: 7
  regions: 2
  weather:
    cloudiness: [60, 90]
    wetness: true
    sun_altitude_angle: false
    fog_density: "12.5"
  traffic_density: [3, 9]
Constraints:
  weather_delta: 4
Initial Conditions:
  weather: {cloudiness: 70, fog_density: 0}
  region: 2
""",
    "agent": """\
Controller: {Transfuser: true}
Sensors:
  rgb_camera_left: [x:1.0, y:-0.5, z:2.0, pitch:10, yaw:-30, width:64, height:48, id:side]
  radar: true
  lidar: off
Data Recorder: {rgb_camera_left: true}
Record Frequency: 4
""",
    "sampler": """\
Samplers: {Manual: false, Halton: true}
Scenario Specification:
  scene1: {weather: {cloudiness: 5, fog_density: 30}, region: 3, traffic_density: 4}
  scene2: {weather: {cloudiness: 80}, traffic_density: }
""",
}


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    """Saves the three files with a replacement made. The bundled town stands in for Town07."""
    (tmp_path / "Town07.xodr").symlink_to(town_path("midtown", tmp_path))
    monkeypatch.setenv("ANTICARLA_MAPS", str(tmp_path))

    def save(old="", new=""):
        assert any(old in text for text in FILES.values())
        for name, text in FILES.items():
            (tmp_path / f"{name}.yml").write_text(text.replace(old, new))
        return [tmp_path / f"{name}.yml" for name in FILES]

    return save


def imported(paths, folder):
    convert(*paths).save(folder)
    scenario = load_scenario(folder / "scene.sdl")
    settings = load_sampler(folder / "sampler.yaml", scenario.space)
    sampler = make_sampler(settings.name, scenario.space, settings.seed, tests=settings.tests, options=settings.options)
    return scenario, load_agent(folder / "agent.yaml"), settings, sampler


def test_ranges_deltas_and_initial_conditions_are_carried_over(inputs, tmp_path):
    scenario, _, settings, sampler = imported(inputs(), tmp_path / "out")
    assert {each.name: (each.distribution, each.max_change) for each in scenario.space.parameters} == {
        "track.route": (Choice((1, 2)), None),
        "weather.cloudiness": (Uniform(60, 90), 4),
        "weather.wetness": (Uniform(0, 100), 4),
        "traffic.vehicles": (Integer(3, 9), None),
    }
    first = scenario.scene(sampler.ask().values, 0)
    assert (first.name, first.route.name, settings.tests) == ('A "wet" day', "2", 20)
    assert (first.weather.cloudiness, first.weather.sun_altitude_angle, first.weather.fog_density) == (70, 0, 12.5)


def test_sensors_arrive_in_the_ros_frame(inputs, tmp_path):
    _, agent, _, _ = imported(inputs(), tmp_path / "out")
    camera, radar = agent.sensors
    assert camera.mount == Mount(1, 0.5, 2, pitch=math.radians(-10), yaw=math.radians(30))
    assert (camera.id, camera.number("image_size_x"), radar.kind) == ("side", 64, SensorKind.RADAR)
    assert (agent.record.sensors, agent.record.frequency) == (("side",), 5)
    assert agent.stack.perception == "ground_truth"


@pytest.mark.parametrize(
    ("original", "ours"),
    [
        ("Random", "random"),
        ("grid", "grid"),
        ("Random_Neighborhood_Search", "rns"),
        ("Guided_Bayesian_Optimization", "gbo"),
    ],
)
def test_each_sampler_has_its_counterpart(inputs, tmp_path, original, ours):
    _, _, settings, sampler = imported(inputs("Halton", original), tmp_path / "out")
    assert (settings.name, sampler.ask().values["weather.cloudiness"]) == (ours, 70)


def test_listed_scenes_are_driven_exactly_even_outside_the_ranges(inputs, tmp_path):
    scenario, _, settings, sampler = imported(inputs("false, Halton: true", "true"), tmp_path / "out")
    scenes = [scenario.scene(sampler.ask().values, 0) for _ in range(settings.tests)]
    assert [(s.route.name, s.weather.cloudiness, s.weather.fog_density, s.traffic.vehicles) for s in scenes] == [
        ("3", 5, 30, 4),
        ("1", 80, 12.5, 0),
    ]


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("", "", "scene.yml:14:29: Initial Conditions.weather.fog_density is not carried over"),
        ("", "", "Controller.Transfuser is not carried over"),
        ("", "", "Scenario Specification is not carried over"),
        ("wetness", "wetnes", "weather.wetnes is not carried over: it is unknown; did you mean 'wetness'?"),
        ("  regions: 2", "  sensor_faults: true", "sensor_faults is not carried over"),
        ("lidar: off", "obstacle_detector: true", "obstacle_detector is not carried over"),
        ("id:side", "gamma:2", "rgb_camera_left.gamma is not carried over"),
        ("town: 7\n  regions: 2", "town: 3\n  regions: 5", "regions becomes 4"),
        ("town: 7", "town: 5", "needs its map"),
    ],
)
def test_what_is_left_out_is_named(inputs, old, new, note):
    assert note in "\n".join(convert(*inputs(old, new)).notes)


@pytest.mark.parametrize(
    ("old", "new", "place", "fix"),
    [
        ("[60, 90]", "[90, 60]", "scene.yml:6", "write [60, 90]"),
        ("[60, 90]", "[200, 900]", "scene.yml:6", "0 to 100 %"),
        ('"12.5"', "12,5", "scene.yml:9", "decimal point"),
        ("[3, 9]", "[3, 9.5]", "scene.yml:10", "whole numbers"),
        ("town: 7", "town: true", "scene.yml:3", "the number of a CARLA town"),
        ("cloudiness: 70", "cloudiness: [1, 2]", "scene.yml:14", "give a number"),
        ("Scenario Description", "Sensors", "scene.yml:1", "'Scenario Description' is missing"),
        ("x:1.0", "x:1,0", "agent.yml:3", "decimal point"),
        ("x:1.0", "x:far", "agent.yml:3", "number"),
        ("x:1.0", "z:1.0", "agent.yml:3", "twice"),
        ("id:side", "id:radar", "agent.yml:2", "two sensors are called 'radar'"),
        ("Manual: false", "Manual: true", "sampler.yml:1", "exactly one"),
    ],
)
def test_a_mistake_is_refused_at_its_line(inputs, old, new, place, fix):
    with pytest.raises(InputError) as caught:
        convert(*inputs(old, new))
    assert f"{place}:" in str(caught.value.place)
    assert fix in caught.value.message


def test_the_command_prints_its_notes_and_never_overwrites(inputs, tmp_path):
    out = tmp_path / "new folder"
    command = ["import", *map(str, inputs()), "--out", str(out)]
    assert "Controller.Transfuser" in CliRunner().invoke(app, command).stdout
    (out / "scene.sdl").unlink()
    (out / "agent.yaml").write_text("mine")
    assert "already holds agent.yaml" in str(CliRunner().invoke(app, command).exception)
    assert (out / "agent.yaml").read_text() == "mine"
    assert not (out / "scene.sdl").exists()


@pytest.fixture
def original(shared, monkeypatch):
    monkeypatch.setenv("ANTICARLA_MAPS", str(shared / "data" / "maps"))
    return [shared / "data" / "original" / f"{name}_description.yml" for name in FILES]


def test_the_originals_files_visit_town05s_regions_in_turn(original, tmp_path):
    scenario, agent, _, sampler = imported(original, tmp_path)
    assert (agent.stack.perception, len(agent.sensors)) == ("ground_truth", 6)
    for region in REGIONS["Town05"]:
        points = scenario.scene(sampler.ask().values, 0).route.waypoints
        for point, (x, y, z) in zip((points[0], points[-1]), region, strict=True):
            assert math.dist((point.x, -point.y, point.z), (x, y, z)) < 4


def test_the_originals_transfuser_rig_lets_the_pilot_perceive(original):
    original[1] = original[1].with_name("agent_description_transfuser.yml")
    assert "perception: sensors" in convert(*original).files["agent.yaml"]


def test_the_originals_draft_is_refused_at_its_line(original):
    with pytest.raises(InputError, match=r"scene_description_dup\.yml:20:"):
        convert(original[0].with_name("scene_description_dup.yml"), *original[1:])
