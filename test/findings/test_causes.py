"""One bug is one mode, with a plain headline, in order of harm, and within any budget."""

import re
import shutil
from pathlib import Path

import pytest
from planted import Oracle, campaign

from anticarla_ros.campaign import RunOptions, Services, Store, conduct, create_campaign
from anticarla_ros.files import data_path
from anticarla_ros.findings import Budget, Workers, explain, group_failures, load_explanation, modes_of
from anticarla_ros.findings.explaining.causes import weather_of
from anticarla_ros.findings.wording import threshold_rows
from anticarla_ros.model import Infraction, Status
from anticarla_ros.sdl import load_scenario

FAULTY = """
scene faulty {
    track { route: choice(1, 2)  length: 60 m }
    weather { fog_density: uniform(0, 100)  wetness: uniform(0, 100)  precipitation: uniform(0, 100) }
    traffic { vehicles: integer(0, 10) }
    hazard walker { kind: pedestrian_crossing  at: 40 m }
    fault mud { kind: blind_sector  sensor: lidar  direction: -40 deg  severity: uniform(0, 1) }
    fault worn { kind: weak_brakes  severity: uniform(0, 1) }
}
"""
FOG = "weather.fog_density"


def hit(who="adult", km_h=39, name="walker"):
    kind = "collisions_pedestrian" if who in {"adult", "child"} else "collisions_vehicle"
    return Infraction(kind, 1.0, 0.0, 0.0, other=name, other_class=who, impact_speed=km_h / 3.6)


def severity(scene, name):
    return next((fault.severity for fault in scene.faults if fault.name == name), 0.0)


def fog(scene):
    return 0.0 if scene.clear_sensors else scene.weather.fog_density


def three_bugs(scene):
    if scene.hazards and severity(scene, "mud") > 0.75:
        return hit()
    if severity(scene, "worn") > 0.7:
        return hit("car", 60, "")
    return "red_light" if fog(scene) > 50 else ""


@pytest.fixture
def run(tmp_path):
    stores = []

    def run(text, bug, tests=16, **options):
        stores.append(campaign(tmp_path / f"campaign{len(stores)}", text, Oracle(bug), tests=tests, **options))
        return stores[-1]

    yield run
    for store in stores:
        store.close()


def modes(store, bug, budget=300):
    return explain(store, Oracle(bug).workers, Budget(budget)).modes


def headlines(store, bug):
    return [mode.headline for mode in modes(store, bug)]


def test_one_fault_is_one_mode_on_any_route_in_any_traffic_and_whoever_is_hit(run):
    def bug(scene):
        least = 0.6 - 0.03 * scene.traffic.vehicles - 0.002 * scene.weather.wetness - 0.1 * int(scene.route.name[-1])
        if severity(scene, "mud") <= max(least, 0.05):
            return ""
        return hit("car", 50, "") if scene.traffic.vehicles > 6 else hit() if scene.hazards else ""

    store = run(FAULTY, bug)
    (mode,) = modes(store, bug)
    assert mode.headline == "Hits a pedestrian at 39 km/h when the lidar is blind to the right."
    assert len(mode.tests) == store.counts()[Status.FAILED]
    assert {store.record(test).result.worst_failure.other_class for test in mode.tests} == {"adult", "car"}


def test_one_fault_is_one_mode_whatever_it_makes_the_stack_do(run):
    def bug(scene):
        is_weak = severity(scene, "worn") > 0.5
        return "" if not is_weak else hit("car", 20, "") if scene.route.name.endswith("1") else "red_light"

    (mode,) = modes(run(FAULTY, bug, tests=8), bug)
    assert (mode.headline, mode.worst_failure) == (
        "Hits a car at 20 km/h when the brakes are weak.",
        "collisions_vehicle",
    )
    assert any("runs a red light in" in note for note in mode.notes)


def test_two_causes_that_are_each_enough_in_every_test_are_both_found(run):
    def bug(scene):
        return hit() if scene.hazards and max(severity(scene, "mud"), severity(scene, "worn")) > 0.5 else ""

    found = modes(run(FAULTY.replace("uniform(0, 1)", "0.9"), bug, tests=4), bug)
    assert {mode.cause for mode in found} == {"the lidar is blind to the right", "the brakes are weak"}
    assert sorted(test for mode in found for test in mode.tests) == [1, 2, 3, 4]
    assert all(mode.tests for mode in found)


def test_a_cause_that_shows_in_few_tests_and_only_behind_another_is_found(run):
    def bug(scene):
        is_rare = fog(scene) > 70 and severity(scene, "worn") > 0.6
        return hit() if scene.hazards and (severity(scene, "mud") > 0.5 or is_rare) else ""

    assert set(headlines(run(FAULTY.replace("-40 deg  severity: uniform(0, 1)", "0  severity: 1"), bug), bug)) == {
        "Hits a pedestrian at 39 km/h when the lidar is blind ahead.",
        "Hits a pedestrian at 39 km/h when the brakes are weak and fog limits what the camera and lidar can see.",
    }


def test_a_lesser_infraction_that_a_crash_always_hides_is_found(run):
    def bug(scene):
        return hit() if scene.hazards and severity(scene, "mud") else "red_light" if fog(scene) > 5 else ""

    crash, light = modes(run(FAULTY, bug, tests=3), bug)
    assert (crash.tests, light.tests, light.worst_failure) == ((1, 2, 3), (), "red_light")
    assert light.shared_tests


def test_rain_and_a_wet_road_are_one_cause_where_both_take_the_grip(run):
    def bug(scene):
        water = max(scene.weather.wetness, scene.weather.precipitation)
        return hit() if scene.hazards and water > 65 and not scene.dry_grip else ""

    assert headlines(run(FAULTY, bug), bug) == ["Hits a pedestrian at 39 km/h when the wet road has little grip."]


def test_parameters_of_the_stack_are_causes_though_none_has_a_benign_value(run, tmp_path):
    (tmp_path / "mine.py").write_text("class Stack:\n    reset = act = print\n")
    (tmp_path / "agent.yaml").write_text("stack: {python: 'mine:Stack'}")
    text = "scene own { track { length: 60 m } stack { %s } }"
    names = ("look_ahead", "brakeGain", "idle_a", "idle_b", "idle_c", "idle_d")

    def bug(scene):
        return "red_light" if scene.stack["look_ahead"] < 0.3 or scene.stack["brakeGain"] > 0.6 else ""

    scene = text % " ".join(f"{name}: uniform(0, 1)" for name in names)
    assert set(headlines(run(scene, bug, agent=tmp_path / "agent.yaml"), bug)) == {
        "Runs a red light when its look ahead setting is low, even in clear weather.",
        "Runs a red light when its brake gain setting is high, even in clear weather.",
    }


@pytest.mark.parametrize(
    ("shows", "needs"),
    [
        (lambda pace, room: pace > 0.7 or room < 0.25, [{"walker.speed"}, {"walker.trigger_distance"}]),
        (lambda pace, room: pace - room > 0.2, [{"walker.speed", "walker.trigger_distance"}]),
    ],
    ids=["each is enough", "they make up for each other"],
)
def test_the_timing_of_one_road_user_parts_modes_only_where_the_causes_are_independent(run, shows, needs):
    hazard = (
        "hazard walker { kind: pedestrian_crossing  at: 40  speed: uniform(1, 3)  trigger_distance: uniform(10, 30) }"
    )

    def bug(scene):
        return next((hit() for one in scene.hazards if shows(one.speed / 2 - 0.5, one.trigger_distance / 20 - 0.5)), "")

    store = run(f"scene timed {{ track {{ length: 60 m }} {hazard} }}", bug)
    found = modes(store, bug)
    assert sorted(({each.name for each in mode.conditions} - {"walker.kind"} for mode in found), key=sorted) == needs
    assert len({mode.headline for mode in found}) == len(found)
    assert sum(len(mode.tests) for mode in found) == store.counts()[Status.FAILED]


def test_modes_and_groups_are_in_order_of_who_was_hit_and_headlines_are_plain(run):
    store = run(FAULTY, three_bugs)
    assert [group.other_class for group in group_failures(store)] == ["adult", "car", ""]
    assert headlines(store, three_bugs) == [
        "Hits a pedestrian at 39 km/h when the lidar is blind to the right.",
        "Hits a car at 60 km/h when the brakes are weak.",
        "Runs a red light when fog limits what the camera can see.",
    ]


def test_of_equal_harm_the_faster_crash_and_then_the_milder_conditions_lead(run):
    def bug(scene):
        if not scene.hazards:
            return ""
        if severity(scene, "worn") > 0.7:
            return hit(km_h=50)
        return hit() if severity(scene, "mud") > 0.8 or fog(scene) > 60 else ""

    causes = [mode.cause for mode in modes(run(FAULTY, bug), bug)]
    assert [cause.split()[:2] for cause in causes] == [["the", "brakes"], ["fog", "limits"], ["the", "lidar"]]


def test_a_headline_keeps_to_30_words_however_much_is_needed(run):
    text = FAULTY.replace("uniform(0, 1)", "0.5").replace("uniform(0, 100)", "50  ")
    text = text.replace("weather {", "weather { cloudiness: 50  wind_intensity: 50  dust_storm: 50 ")

    def bug(scene):
        air = scene.weather
        is_all = all((air.fog_density, air.wetness, air.precipitation, air.cloudiness, air.wind_intensity))
        return hit() if scene.hazards and len(scene.faults) == 2 and is_all and air.dust_storm else ""

    (mode,) = modes(run(text, bug, tests=1), bug, budget=40)
    assert len(f"Mode 1: {mode.headline}".split()) <= 30
    assert re.fullmatch(
        r"Hits a pedestrian at 39 km/h when the lidar [a-z ,]+, among other conditions\.", mode.headline
    )


def test_every_kind_gets_a_scene_and_then_a_cause_before_any_gets_a_threshold(run):
    store, stack, steps = run(FAULTY, three_bugs), Oracle(three_bugs), []
    while not (explanation := explain(store, stack.workers, Budget(3 if not steps else 8))).finished:
        found = explanation.modes
        assert len(found) == 3
        assert all(three_bugs(store.scenario_of(m.example).scene(m.settings, m.seed)) and m.file for m in found)
        bounds = {each.name: each.at_least for mode in found for each in mode.conditions if each.at_least is not None}
        assert bounds.items() <= {"mud.severity": 0.76, "worn.severity": 0.72, FOG: 52}.items()
        steps.append((sum(bool(mode.cause) for mode in found), len(bounds)))
    assert steps[0] == (0, 0)
    assert all(causes == 3 for causes, bounds in steps if bounds)
    assert any(0 < bounds < 3 for _, bounds in steps)


def test_what_is_not_bisected_is_shown_as_a_value_and_unexamined_failures_are_no_mode(run):
    store = run(FAULTY, three_bugs)
    explanation = explain(store, Oracle(three_bugs).workers, Budget(12))
    assert dict(threshold_rows(explanation.modes[0].conditions))["mud.severity"].endswith("(not bisected)")
    groups = modes_of(store)[len(explanation.modes) :]
    assert not any(group.examined for group in groups)
    assert explanation.unexamined == tuple(sorted(test for group in groups for test in group.tests)) != ()


def test_it_goes_on_after_an_interruption_and_drives_nothing_twice(run):
    whole = Oracle(three_bugs)
    expected = explain(run(FAULTY, three_bugs), whole.workers, Budget(300))

    def interrupted(scene):
        if len(before.scenes) > 20:
            raise KeyboardInterrupt
        return three_bugs(scene)

    store, before, after, lines = run(FAULTY, three_bugs), Oracle(interrupted), Oracle(three_bugs), []
    with pytest.raises(KeyboardInterrupt):
        explain(store, before.workers, Budget(300))
    found = explain(store, after.workers, Budget(300), lines.append)
    assert (found.modes, found.extra_tests) == (expected.modes, expected.extra_tests)
    assert len(after.scenes) == len(whole.scenes) - 20
    assert re.search(r"expect about \d+ extra tests, in about \d+ s", lines[0])
    assert any("going on from 20 extra tests" in line for line in lines)

    again = Oracle(three_bugs)
    assert (explain(store, again.workers, Budget(1), fresh=False).modes, again.scenes) == (expected.modes, [])
    mended = explain(store, Oracle(lambda scene: "").workers, Budget(300), fresh=True)
    assert not any(mode.reproduction.failures for mode in mended.modes)


def run_suite(folder, scenes, services, **options):
    (folder / "scenes").mkdir()
    for name, body in scenes.items():
        (folder / "scenes" / f"{name}.sdl").write_text(f"scene {name} {{ {body} }}")
    asked = RunOptions(scene=folder / "scenes", out=folder / "out", sampler="halton", in_process=True, **options)
    conduct(store := create_campaign(asked), services)
    return store


def test_one_bug_in_two_scenarios_is_one_mode(tmp_path):
    kid = "track { length: 60 m } actor %s { model: choice(child, adult)  at: 30 m }"
    blind = "track { length: 60 m } fault %s { kind: dropout  sensor: lidar  severity: uniform(0.5, 1) }"
    scenes = {"a": kid % "kid", "b": kid % "pupil", "c": blind % "dirt", "d": blind % "snow"}

    def bug(scene):
        children = (hit("child", 20, each.name) for each in scene.story.actors if each.model.name == "child")
        return next(children, "red_light" if scene.faults else "")

    with run_suite(tmp_path, scenes, Services(runner=Oracle(bug).open), tests=16) as store:
        assert [(mode.headline, sorted(mode.scenarios)) for mode in modes(store, bug)] == [
            ("Hits a child at 20 km/h, but avoids an adult in its place.", ["a", "b"]),
            ("Runs a red light when the lidar is losing points.", ["c", "d"]),
        ]


def test_fog_that_an_event_brings_is_the_cause_that_any_fog_is_and_not_that_of_a_clear_day(tmp_path):
    car = "track { length: 60 m } actor lead { model: car  at: 30 m }"
    scenes = {
        "clear": car.replace("30 m", "10 m"),
        "event": car + " event thickens { fog_density: uniform(80, 100) %  over: 1 s }",
        "foggy": car + " weather { fog_density: uniform(80, 100) }",
    }

    def bug(scene):
        is_blind = not scene.clear_sensors and weather_of(scene).get("fog_density", 0) > 50
        return hit("car", 20, "lead") if scene.story.actors and (is_blind or scene.name == "clear") else ""

    with run_suite(tmp_path, scenes, Services(runner=Oracle(bug).open), tests=6) as store:
        found = {tuple(sorted(mode.scenarios)): mode.cause for mode in modes(store, bug)}
    assert found == {
        ("clear",): "the stack's own driving, and not a fault or an effect of the weather",
        ("event", "foggy"): "fog limits what the camera and lidar can see",
    }


@pytest.mark.slow
def test_what_the_other_road_user_did_parts_and_joins_crashes_of_a_stack_that_never_reacts(tmp_path):
    start = "track { route: 5  length: 100 m  duration: 5 s } ego { initial_speed: 40 km/h }"
    blind_spot = data_path("sdl/library/lane_changes/blind_spot.sdl").read_text()
    scenes = {
        "hazard": f"{start} hazard parked {{ kind: stopped_vehicle  at: 40 m }}",
        "actor": f"{start} actor wreck {{ model: car  at: 44 m }}",
        "slower": f"{start} actor lead {{ model: car  at: 25 m  speed: 4 m/s }}",
        "beside": blind_spot.partition("{")[2].rstrip()[:-1].replace("choice(car, motorbike, van)", "car"),
        "walker": f"{start} actor man {{ model: adult  at: 40 m  lateral: -4.5 m  heading: 90 deg }}"
        " event go { actor: man  speed: 1.5 m/s  meet: 50 % }",
    }
    (tmp_path / "agent.yaml").write_text("stack: {builtin: passive}\nrecord: {tests: none}\n")
    with run_suite(tmp_path, scenes, Services(), tests=5, agent=tmp_path / "agent.yaml") as store:
        found = explain(store, Workers(), Budget(50)).modes
    assert [(re.sub(r" at \d+ km/h", "", mode.sentence), len(mode.scenarios)) for mode in found] == [
        ("hits a pedestrian when the pedestrian crosses from the right, even in clear weather", 1),
        ("hits a car when the car blocks the way, even in clear weather", 2),
        ("hits a car when the car moves ahead in the same lane, even in clear weather", 1),
        ("hits a car when the car is in the lane that the ego changes to, even in clear weather", 1),
    ]


def test_a_store_of_format_1_is_explained_anew_and_its_old_scene_is_replaced(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "campaign" / "stored" / "format_1", tmp_path / "old")

    def bug(scene):
        return hit("car", 12, "parked") if scene.hazards and severity(scene, "brakes") > 0.3 else ""

    with Store.open(folder, write=True) as store:
        (old,) = load_explanation(store).modes
        (folder / "modes").mkdir()
        (folder / old.file).write_text(old.scene_text)
        (mode,) = modes(store, bug)
    assert (mode.headline, mode.tests) == ("Hits a car at 12 km/h when the brakes are weak.", old.tests)
    assert (folder / old.file).read_text() == mode.scene_text


@pytest.mark.parametrize(("is_fair_without", "events"), [(False, ["red"]), (True, [])])
def test_an_event_that_a_requirement_presumes_stays_in_the_scene(run, is_fair_without, events):
    broken = Infraction("requirement", 1.0, 0.0, 0.0, name="waits")
    text = "scene { event red { light: red } expect waits { that: always (ego.progress < 20 m) } }"
    store = run(text, lambda scene: broken, tests=1)
    stack = Oracle(lambda scene: broken, lambda scene: "" if is_fair_without or scene.story.events else broken)
    (mode,) = explain(store, stack.workers, Budget(30)).modes
    assert [event.name for event in load_scenario(store.folder / mode.file).scene({}, 1).story.events] == events
    assert (mode.avoidable, "when the light is red" in mode.headline) == (True, bool(events))
