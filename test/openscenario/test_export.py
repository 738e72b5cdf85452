import csv
import importlib.metadata
import math
from dataclasses import asdict
from pathlib import Path

import pytest
import xmlschema

from anticarla_ros.campaign import RunOptions, Services, Store, conduct, create_campaign
from anticarla_ros.cli.export import export
from anticarla_ros.findings.exports.xosc import write_xosc
from anticarla_ros.model import InputError, Status
from anticarla_ros.sdl import load_scenario

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/openscenario"
BUSY = """scene "<busy> & wet" {
    track { route: 1  length: 200 m  duration: 14 s }
    ego { initial_speed: 30 km/h  start_offset: 5 m }
    weather { fog_density: 55  precipitation: 40  wetness: 60  cloudiness: 50  wind_intensity: 20
              sun_altitude_angle: -8  sun_azimuth_angle: 300 }
    traffic { vehicles: 12  pedestrians: 3 }
    actor lorry { model: truck  at: 40 m  speed: 9 }
    actor cone { model: cone  at: 20 m  lateral: -3 }
    actor kid { model: child  at: 30 m  lateral: -9  heading: 90 deg  speed: 1 }
    event swerves { actor: lorry  when: time > 1 s  lateral: 0.8  speed: 11  acceleration: 1 }
    event goes { actor: kid  when: time > 3 s  remove: true }
    event clears { when: time > 2 s  fog_density: 10 }
    fault brakes { kind: weak_brakes }
    expect slow { that: always (ego.speed < %s km/h) }
}"""


@pytest.fixture(scope="module")
def schema():
    files = importlib.metadata.files("scenariogeneration")
    return lambda name: xmlschema.XMLSchema(next(file for file in files if file.name == name).locate())


@pytest.fixture
def driven(tmp_path, passive_file):
    """Runs one test of a scenario, and gives the campaign's folder."""

    def run(scenario):
        options = RunOptions(scenario, passive_file, tests=1, out=tmp_path / "run", in_process=True)
        with create_campaign(options) as store:
            conduct(store, Services())
        return options.out

    return run


def poses(scene, trace):
    names = {number: name for name, number in scene.actor_ids.items()}
    found = {(step, "the ego"): row[:3] for step, row in enumerate(trace.track.tolist())}
    return found | {(step, names[actor]): row[:3] for step, actor, *row in trace.motion.tolist() if actor in names}


def round_trip(folder, file, play, schema):
    with Store.open(folder) as store:
        notes, scene, trace = write_xosc(store, 1, file), store.scene(1), store.trace(1)
        result = store.record(1).result
    schema("OpenSCENARIO_1_2.xsd").validate(file)
    again = load_scenario(file).scene({}, 0)
    outcome = play(again)
    assert outcome.result.status is not Status.ERROR
    before, after = poses(scene, trace), poses(again, outcome.trace)
    for (step, name), (x, y, yaw) in before.items():
        pose = after[step, name]
        assert math.dist(pose[:2], (x, y)) < (0.5 if name == "the ego" else 0.02), (step, name)
        assert abs(math.remainder(pose[2] - yaw, math.tau)) < (0.2 if name == "the ego" else 0.01), (step, name)
    for name in scene.actor_ids:
        assert sum(key[1] == name for key in before) == sum(key[1] == name for key in after)
    assert outcome.result.simulated_seconds == pytest.approx(result.simulated_seconds, abs=0.11)
    return notes, scene, trace, again, outcome


@pytest.mark.parametrize("limit", [20, 90], ids=["failed", "passed"])
def test_a_scene_reads_back_to_the_same_motion_and_weather(tmp_path, driven, play, schema, limit):
    (tmp_path / "busy.sdl").write_text(BUSY.replace("%s", str(limit)))
    (tmp_path / "out").mkdir()
    file = tmp_path / "out/test.xosc"
    notes, scene, trace, again, outcome = round_trip(driven(tmp_path / "busy.sdl"), file, play, schema)
    assert asdict(again.weather) == pytest.approx(asdict(scene.weather), abs=0.01)
    assert {"the fault brakes (weak_brakes)", "the requirement slow"} <= set(notes)
    assert "the fault brakes" in file.read_text()
    assert [
        order.action.values["fog_density"]
        for event in again.story.reported_events
        for order in event.orders
        if order.action.kind == "weather"
    ] == pytest.approx([10], abs=0.1)
    models = {actor.name: actor.model for actor in again.story.actors}
    for actor in scene.story.actors[::2]:
        ours, read = actor.model, models[actor.name]
        assert (read.actor_class, read.length, read.width, read.height) == (
            ours.actor_class,
            ours.length,
            ours.width,
            ours.height,
        )
    assert any(name.startswith("car_") for name in models)
    for shot in trace.snapshots:
        read = outcome.trace.motion[outcome.trace.motion["step"] == shot.step]
        for x, y in shot.actors[["x", "y"]].tolist():
            assert min(math.dist((x, y), other) for other in read[["x", "y"]].tolist()) < 0.02


@pytest.mark.parametrize("name", ["child.xosc", "cut_in.xosc"])
def test_our_examples_are_valid_and_their_collisions_read_back(tmp_path, driven, play, schema, name):
    schema("OpenSCENARIO_1_3_1.xsd").validate(EXAMPLES / name)
    notes, *_, outcome = round_trip(driven(EXAMPLES / name), tmp_path / name, play, schema)
    assert notes == []
    assert outcome.result.first_failure.kind.startswith("collisions")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["AEB_VRU_2023/NCAP_AEB_VRU_CPRA_Cm_2023.xosc", "CA-FC_2026/CCFtap.xosc"])
def test_an_ego_that_reverses_or_turns_reads_back(tmp_path, suites, driven, play, schema, name):
    round_trip(driven(suites / "ncap/OpenSCENARIO/NCAP" / name), tmp_path / "test.xosc", play, schema)


def test_the_command_keeps_another_map_of_that_name_and_says_what_it_needs(tmp_path, driven):
    folder = driven(EXAMPLES / "child.xosc")
    (tmp_path / "track.xodr").write_text("mine")
    export(folder, form="xosc", out=tmp_path / "a.xosc")
    assert (tmp_path / "track.xodr").read_text() == "mine"
    assert load_scenario(tmp_path / "a.xosc").scene({}, 0).town.name == "track"
    with pytest.raises(InputError, match=r"add --out NAME\.xosc"):
        export(folder, form="xosc")
    with pytest.raises(InputError, match="cannot write"):
        export(folder, form="xosc", out=tmp_path / "a.xosc/b.xosc")
    export(folder, form="traces", out=tmp_path / "traces.csv")
    first = next(csv.DictReader((tmp_path / "traces.csv").read_text().splitlines()))
    assert (first["actor"], first["length"], first["width"]) == ("Ego", "4.6", "1.8")
