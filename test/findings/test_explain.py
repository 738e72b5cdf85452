import itertools

import pytest
from planted import ERROR, Oracle, Swerver, campaign

from anticarla_ros.campaign import Store
from anticarla_ros.findings import Budget, explain, group_failures, load_explanation, modes_of
from anticarla_ros.findings.explanation import Change
from anticarla_ros.findings.wording import threshold_rows
from anticarla_ros.model import EnvironmentFailure, InputError, Job, Status
from anticarla_ros.sdl import load_scenario

RANGES = {
    "track.target_speed": (20, 70),
    "weather.cloudiness": (0, 100),
    "weather.precipitation": (0, 100),
    "weather.wetness": (0, 100),
    "weather.wind_intensity": (0, 100),
    "weather.fog_density": (0, 100),
    "weather.sun_altitude_angle": (-20, 90),
    "ego.start_offset": (0, 10),
}
EIGHT = """
scene eight {
    track { length: 100 m  duration: 3 s  target_speed: uniform(20, 70) km/h }
    weather {
        cloudiness: uniform(0, 100)  precipitation: uniform(0, 100)  wetness: uniform(0, 100)
        wind_intensity: uniform(0, 100)  fog_density: uniform(0, 100)  sun_altitude_angle: uniform(-20, 90)
    }
    ego { start_offset: uniform(0, 10) m }
    REQUIRE
}
"""
SPEED, CLOUD, RAIN, WET, WIND, FOG, SUN, OFFSET = RANGES
CLUTTERED = """
scene cluttered {
    track { route: choice(1, 2, 3)  length: 100 m }
    weather { fog_density: uniform(0, 100)  wetness: 80 }
    traffic { vehicles: integer(0, 20)  pedestrians: 10 }
    hazard walker { kind: pedestrian_crossing  at: uniform(40, 80) m  speed: uniform(0.8, 2.5) m/s }
    fault dirt { kind: blur  sensor: rgb_front  start: uniform(2, 15) s  severity: uniform(0.1, 1) }
}
"""


def value_of(scene, name):
    entity, key = name.split(".")
    return scene.target_speed * 3.6 if entity == "track" else getattr(getattr(scene, entity), key)


def planted(*bugs):
    """Each bug is {parameter: (above, below)}. All commit the same infraction."""

    def is_within(value, above, below):
        return (above is None or value > above) and (below is None or value < below)

    def bug(scene):
        shows = any(all(is_within(value_of(scene, name), *ends) for name, ends in bug.items()) for bug in bugs)
        return "red_light" if shows else ""

    return bug


def foggy(scene):
    return "red_light" if scene.weather.fog_density > 60 else ""


def assert_modes_are(modes, bugs):
    found = {frozenset(condition.name for condition in mode.conditions): mode for mode in modes}
    assert len(modes) == len(bugs), [mode.sentence for mode in modes]
    assert set(found) == set(map(frozenset, bugs))
    for bug in bugs:
        for condition in found[frozenset(bug)].conditions:
            low, high = RANGES[condition.name]
            assert (condition.at_least, condition.at_most) == pytest.approx(
                bug[condition.name], abs=0.05 * (high - low)
            )


def scene_of(store, mode):
    scenario = load_scenario(store.folder / mode.file)
    assert not scenario.space.parameters
    return scenario.scene({}, seed=0)


@pytest.fixture
def explained(tmp_path):
    """Runs a campaign and explains it: (store, explanation)."""
    stores = []

    def explained(text, stack, budget=400, **options):
        stores.append(campaign(tmp_path / "campaign", text.replace("REQUIRE", ""), stack, **options))
        return stores[-1], explain(stores[-1], stack.workers, Budget(budget))

    yield explained
    for store in stores:
        store.close()


def test_two_bugs_planted_in_a_stack_come_out_as_two_modes_whose_scenes_fail_alone(explained):
    bugs = [{FOG: (62, None), WIND: (35, None)}, {SUN: (None, 15), SPEED: (45, None)}]
    stack = Swerver(planted(*bugs))
    store, explanation = explained(EIGHT, stack, tests=24)

    assert_modes_are(explanation.modes, bugs)
    assert len({mode.failure for mode in explanation.modes}) == 1
    assert all(mode.avoidable and not mode.reproduction.flaky for mode in explanation.modes)
    runner = stack.open(store.plan.setup, 0)
    alone = [runner.run(Job(1, scene_of(store, mode))).result.mode for mode in explanation.modes]
    runner.close()
    assert alone == [mode.failure for mode in explanation.modes]


def test_one_bug_whose_parameters_make_up_for_each_other_is_one_mode(explained):
    """In thick fog the speed no longer matters."""
    stack = Oracle(lambda scene: "red_light" if value_of(scene, FOG) + value_of(scene, SPEED) > 105 else "")
    store, explanation = explained(EIGHT, stack)
    (mode,) = explanation.modes
    assert {condition.name for condition in mode.conditions} == {FOG, SPEED}
    assert len(mode.tests) == store.counts()[Status.FAILED]
    assert mode.example not in mode.other_thresholds


CASES = {
    "apart": ([{FOG: (62, None), RAIN: (40, None)}, {WIND: (70, None), WET: (25, None)}], ""),
    "sharing a parameter": ([{FOG: (62, None), RAIN: (40, None)}, {FOG: (30, None), WIND: (70, None)}], ""),
    "one within the other": ([{FOG: (85, None)}, {FOG: (35, None), WIND: (55, None)}], ""),
    "with no benign value": ([{FOG: (50, None), SPEED: (52, None)}, {FOG: (40, None), OFFSET: (None, 3.3)}], ""),
    "one hiding the other": ([{FOG: (55, None), SPEED: (48, None)}, {SPEED: (None, 31), OFFSET: (4, None)}], ""),
    "holding at the benign value": ([{FOG: (50, None), CLOUD: (None, 37)}, {SUN: (None, 5), WIND: (30, None)}], ""),
    "within a band": ([{FOG: (30, 70), SPEED: (35, 55)}], ""),
    "held up by a require line": (
        [{CLOUD: (63, None), RAIN: (41, None)}, {WET: (77, None), SUN: (None, 30)}],
        f"require {RAIN} <= {CLOUD} + 20  require {RAIN} > 30 implies {WET} >= 0.5 * {RAIN}",
    ),
    "dragging another along": ([{RAIN: (57, None), WIND: (30, None)}], f"require {RAIN} <= {CLOUD} + 20"),
    "traded by a require line": ([{RAIN: (22, None), WIND: (45, None)}], f"require {RAIN} + {WET} >= 50"),
    "tied by a require line": ([{FOG: (45, None), WIND: (45, None)}], f"require abs({RAIN} - {WET}) <= 10"),
}


@pytest.mark.parametrize(("bugs", "require"), CASES.values(), ids=CASES)
def test_each_bug_is_a_mode_with_exactly_its_parameters_and_its_own_tests(explained, bugs, require):
    stack = Oracle(planted(*bugs))
    store, explanation = explained(EIGHT.replace("REQUIRE", require), stack)

    assert_modes_are(explanation.modes, bugs)
    assert not explanation.undone
    assert sorted(test for mode in explanation.modes for test in mode.tests) == sorted(group_failures(store)[0].tests)
    for mode in explanation.modes:
        own = planted(*(bug for bug in bugs if set(bug) == {condition.name for condition in mode.conditions}))
        assert own(scene_of(store, mode))
        assert all(own(store.scene(test)) for test in mode.tests)


def test_no_drive_breaks_a_require_line(explained):
    stack = Oracle(planted({RAIN: (57, None)}))
    _, explanation = explained(EIGHT.replace("REQUIRE", f"require {RAIN} <= {CLOUD} + 20"), stack, tests=20)
    assert all(scene.weather.precipitation <= scene.weather.cloudiness + 20 for scene in stack.scenes)
    assert explanation.modes[0].notes == ("a `require` line keeps weather.cloudiness in the scene",)


def test_another_infraction_does_not_count_as_the_same_failure(explained):
    def bug(scene):
        return foggy(scene) or ("timidity" if scene.weather.fog_density > 30 else "")

    _, explanation = explained(EIGHT, Oracle(bug), tests=20)
    assert [(mode.headline, threshold_rows(mode.conditions)) for mode in explanation.modes] == [
        ("Runs a red light when it is foggy.", [(FOG, "at least 64 %")]),
        ("Stands or creeps without cause when it is foggy.", [(FOG, "at least 32 %")]),
    ]


def test_fixed_traffic_weather_hazards_and_faults_are_removed(explained):
    store, explanation = explained(CLUTTERED, Oracle(foggy), tests=10)
    (mode,) = explanation.modes
    scene, example = scene_of(store, mode), store.scene(mode.example)
    assert (scene.hazards, scene.faults, scene.weather.wetness) == ((), (), 0)
    assert (scene.traffic.vehicles, scene.traffic.pedestrians) == (0, 0)
    assert (scene.seed, scene.route) == (example.seed, example.route)


def test_a_hazard_and_fixed_traffic_that_are_needed_stay_at_their_thresholds(explained):
    def bug(scene):
        hurried = any(hazard.speed > 1.5 for hazard in scene.hazards)
        return "collisions_pedestrian" if hurried and scene.traffic.pedestrians >= 3 else ""

    store, explanation = explained(CLUTTERED, Oracle(bug), tests=10)
    (mode,) = explanation.modes
    scene = scene_of(store, mode)
    assert {found.name for found in mode.conditions} == {"walker.kind", "walker.speed", "traffic.pedestrians"}
    assert scene.traffic.pedestrians == 3
    assert 1.5 < scene.hazards[0].speed < 1.5 + 0.05 * 1.7


def test_a_route_that_fails_with_no_adversity_comes_first(explained):
    def bug(scene):
        return foggy(scene) or ("route_dev" if scene.route.name.endswith("2") else "")

    _, explanation = explained(CLUTTERED, Oracle(bug), tests=20)
    assert [mode.no_adversity for mode in explanation.modes] == [True, False]
    assert explanation.modes[0].headline == "Leaves its route on some routes, even on an empty road in clear weather."
    assert threshold_rows(explanation.modes[0].conditions) == [("track.route", "2")]


@pytest.mark.parametrize(
    ("shows", "cures", "cause"),
    [
        (lambda scene: scene.weather.fog_density > 50 and not scene.clear_sensors, {Change.CLEAR_SENSORS}, "camera"),
        (lambda scene: scene.weather.wetness > 50 and not scene.dry_grip, {Change.DRY_GRIP}, "grip"),
        (lambda scene: any(fault.severity > 0.5 for fault in scene.faults), {Change.WITHOUT_FAULTS}, "is blurred"),
        (lambda scene: scene.traffic.vehicles > 5, set(), "own driving"),
    ],
)
def test_counterfactuals_name_the_cause(explained, shows, cures, cause):
    _, explanation = explained(CLUTTERED, Oracle(lambda scene: "red_light" if shows(scene) else ""), tests=6)
    (mode,) = explanation.modes
    assert {tried.change for tried in mode.counterfactuals if not tried.still_fails} == cures
    assert cause in mode.cause


@pytest.mark.parametrize(
    ("reference", "avoidable"), [("", True), ("red_light", False), ("timidity", None), (ERROR, None)]
)
def test_the_ground_truth_pilot_says_whether_a_failure_is_avoidable(explained, reference, avoidable):
    _, explanation = explained(EIGHT, Oracle(foggy, lambda scene: reference), tests=6)
    assert explanation.modes[0].avoidable is avoidable


def test_a_flaky_failure_is_labelled_and_still_minimised(explained):
    drives = itertools.count()
    store, explanation = explained(EIGHT, Oracle(lambda scene: foggy(scene) if next(drives) % 2 else ""), tests=16)
    (mode,) = explanation.modes
    assert 0 < mode.reproduction.failures < mode.reproduction.runs
    assert FOG in {condition.name for condition in mode.conditions}
    assert "// flaky" in (store.folder / mode.file).read_text()


def test_a_failure_that_never_comes_back_gets_no_scene(tmp_path):
    with campaign(tmp_path / "campaign", CLUTTERED, Oracle(foggy), tests=6) as store:
        (mode,) = explain(store, Oracle(lambda scene: "").workers, Budget(50)).modes
    assert (mode.reproduction.failures, mode.reproduction.flaky, mode.file) == (0, True, "")
    assert mode.sentence == "runs a red light, but did not do so again"


def test_an_error_is_never_evidence(explained):
    def bug(scene):
        return ERROR if scene.weather.wetness == 0 else foggy(scene)

    _, explanation = explained(CLUTTERED, Oracle(bug), tests=4)
    (mode,) = explanation.modes
    assert [condition.name for condition in mode.conditions] == [FOG]
    assert "weather.wetness could not be tested: the simulator died" in mode.notes


def test_a_broken_runner_stops_it_and_the_earlier_explanation_is_kept(explained):
    store, explanation = explained(EIGHT, Oracle(foggy), tests=6)
    broken = Oracle(lambda scene: ERROR)
    with pytest.raises(EnvironmentFailure, match="the simulator died"):
        explain(store, broken.workers, Budget(100))
    assert len(broken.scenes) == 3
    assert load_explanation(store) == explanation


@pytest.mark.parametrize("budget", [1, 5, 14, 30, 45])
def test_the_budget_is_kept_and_what_is_left_is_said(explained, budget):
    stack = Oracle(planted(*CASES["apart"][0]))
    store, explanation = explained(EIGHT, stack, budget, tests=16)

    assert len(stack.scenes) - 16 == explanation.extra_tests <= budget
    said = [*explanation.undone, *(note for mode in explanation.modes for note in mode.notes)]
    assert any(f"the --budget of {budget} ran out" in line for line in said)
    assert all(stack.bug(scene_of(store, mode)) for mode in explanation.modes)
    failed = [test for test, status in store.statuses().items() if status is Status.FAILED]
    assert sorted(test for mode in modes_of(store) for test in mode.tests) == failed


def test_the_rows_stay_as_they_were_and_the_explanation_is_stored(tmp_path):
    with campaign(tmp_path / "campaign", CLUTTERED, Oracle(foggy), tests=6) as store:
        rows = list(store.records())
        explanation = explain(store, Oracle(foggy).workers, Budget(100))
    with Store.open(store.folder) as reopened:
        assert (list(reopened.records()), load_explanation(reopened)) == (rows, explanation)


def test_a_campaign_with_no_failure_costs_no_test(explained):
    _, explanation = explained(EIGHT, Oracle(lambda scene: ""), tests=3)
    assert (explanation.modes, explanation.extra_tests) == ((), 0)


def test_its_own_scenes_are_replaced_and_the_users_are_not(explained):
    stack = Oracle(planted(*CASES["apart"][0]))
    store, _ = explained(EIGHT, stack, tests=16)
    folder = store.folder / "modes"
    (folder / "mine.sdl").write_text("mine")
    explain(store, stack.workers, Budget(10))
    assert {path.name for path in folder.iterdir()} == {"1.sdl", "mine.sdl"}

    (folder / "1.sdl").write_text("edited")
    with pytest.raises(InputError, match=r"1\.sdl.*move it away"):
        explain(store, stack.workers, Budget(10))
    assert (folder / "1.sdl").read_text() == "edited"


STORY = """
scene story {
    let { warning: uniform(1, 5) s  idle: uniform(0, 9) m }
    stack { follow_dist: 4 m }
    actor lead { model: van  at: 30 m + let.idle  speed: 8 m/s }
    actor bystander { model: adult  at: 50 m  lateral: -5 m }
    event halt { when: time > 1 s  delay: let.warning  actor: lead  speed: 0 }
    event stroll { actor: bystander  speed: 1 m/s }
    event green { light: green }
}
"""


def test_actors_events_and_lets_are_minimised_and_the_scene_file_keeps_what_is_needed(explained, tmp_path):
    def bug(scene):
        halts = any(event.name == "halt" and event.delay < 3 for event in scene.story.events)
        return "collisions_vehicle" if halts and "lead" in scene.actor_ids else ""

    (tmp_path / "team.sdl").write_text("expect slow { that: always (ego.speed < 30 m/s) }")
    store, explanation = explained(STORY, Oracle(bug), tests=6, requirements=(tmp_path / "team.sdl",))
    (mode,) = explanation.modes
    scene = scene_of(store, mode)
    assert {found.name for found in mode.conditions} == {"lead.model", "halt.enabled", "let.warning"}
    assert ("halt.enabled", "true") in threshold_rows(mode.conditions)
    assert [part.name for part in (*scene.story.actors, *scene.story.events, *scene.expectations)] == [
        "lead",
        "halt",
        "slow",
    ]
    assert (scene.story.events[0].delay, scene.stack) == (pytest.approx(2.9, abs=0.11), {"follow_dist": 4})
