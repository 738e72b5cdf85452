"""Actors, events, computed values and formulas, from their text to a scene and back."""

import math
from pathlib import Path

import pytest

from anticarla_ros.model import ActorClass, InputError, Operator, Parameter, Traffic, Uniform, story
from anticarla_ros.model.formula import FALSE, Compound, Number, Signal, Temporal
from anticarla_ros.sampling import make_sampler, satisfies
from anticarla_ros.sdl import check_requirements, is_requirements_file, load_scenario, restore_scenario

CONTRACT = Path(__file__).parent / "contract"
CAR = "actor car { model: car  at: 50 }\n"
SPEED, TIME = Signal("speed", ("ego",)), Signal("time")


def above(signal, number):
    return Compound(Operator.GREATER, (signal, Number(pytest.approx(number))))


def rewritten(scenario, settings, folder):
    folder.mkdir(exist_ok=True)
    (folder / "fixed.sdl").write_text(scenario.write(settings, 1, folder, scenario.name), encoding="utf-8")
    return load_scenario(folder / "fixed.sdl")


@pytest.fixture
def scene(load):
    return lambda body: load(body).scene({}, 1)


def test_cut_out_computes_its_places_and_its_trigger_from_the_draw():
    values = {"track.target_speed": 72, "let.headway": 2, "let.warning": 1.5, "queue.model": "truck", "swerve.over": 2}
    scenario = load_scenario(CONTRACT / "cut_out.sdl")
    scene = scenario.scene(values, 1)
    lead, queue = scene.story.actors
    assert [parameter.name for parameter in scenario.space.parameters] == list(values)
    assert (lead.place.at, lead.speed, scene.ego.initial_speed) == pytest.approx((40, 20, 20))
    assert (lead.model.actor_class, queue.model.actor_class) == (ActorClass.VAN, ActorClass.TRUCK)
    when = Compound(Operator.LESS, (Signal("ttc", ("lead", "queue")), Number(1.5)))
    assert scene.story.events == (story.StoryEvent("swerve", (story.ChangeLane(1, 2.0),), "lead", when),)


@pytest.mark.parametrize("name", ["cut_out", "hidden_child", "left_turn", "own_requirements"])
def test_a_contract_scene_is_the_same_from_the_store_and_written_back(name, tmp_path):
    scenario = load_scenario(CONTRACT / f"{name}.sdl")
    sampler = make_sampler("halton", scenario.space, seed=0)
    for values in (sampler.ask().values for _ in range(2)):
        scene = scenario.scene(values, 1)
        assert restore_scenario(scenario.sources).scene(values, 1) == scene
        assert rewritten(scenario, scenario.settings(values), tmp_path).scene({}, 7) == scene


def test_actors_get_their_place_and_size_in_si_units(scene):
    first, second = scene(
        "actor a { model: Van  height: 190 cm  at: -20  lane: -1  lateral: 1 ft  heading: 90  speed: -7.2 km/h }\n"
        "actor b { model: bus  approach: left  turn: right  at: 30 }"
    ).story.actors
    assert (first.model.length, first.model.height, first.speed) == (5.9, 1.9, -2)
    assert first.place == story.OnRoute(-20, -1, 0.3048, math.pi / 2)
    assert second.place == story.AtJunction("left", "right", 30)


@pytest.mark.parametrize(
    ("lines", "actions"),
    [
        ("actor: CAR  speed: 36 km/h  acceleration: 2  meet: 25 %", [story.ChangeSpeed(10, 2, 0.25)]),
        ("actor: car  lane_change: right", [story.ChangeLane(-1, 3)]),
        (
            "actor: car  lateral: -1  over: 500 ms  heading: 180",
            [story.ChangeHeading(math.pi), story.ChangeLateral(-1, 0.5)],
        ),
        ("actor: car  remove: true", [story.Remove()]),
        ("light: red  end: true", [story.HoldLight("red"), story.EndTest()]),
        ("fog_density: 80 %  wetness: 0  over: 4", [story.ChangeWeather({"wetness": 0, "fog_density": 80}, 4)]),
        ("end: false", []),
    ],
)
def test_an_events_lines_become_its_actions(scene, tmp_path, load, lines, actions):
    body = f"{CAR}event go {{ {lines} }}"
    assert list(scene(body).story.events[0].actions) == actions
    assert rewritten(load(body), load(body).settings({}), tmp_path / "out").scene({}, 1) == scene(body)


def test_traffic_takes_cyclists_parked_vehicles_and_a_heavy_share(scene):
    assert scene("traffic { cyclists: 2  parked: 3  heavy: 25 % }").traffic == Traffic(0, 0, 2, 3, 0.25)


@pytest.mark.parametrize(
    ("value", "metres"),
    [
        ("2 s * track.target_speed", 20),
        ("track.target_speed / 3.6 * 1 s", 10),
        ("let.bare + 5", 12),
        ("let.bare-2", 5),
        ("let.far - 50 m", 450),
        ("let.share * track.length", 50),
        ("let.squared / (2 * 5 m/s2)", 10),
        ("-(walker.at - 2 * walker.trigger_distance)", -10),
        ("abs(-3 m) /* a remark */ * 2", 6),
    ],
)
def test_a_number_is_computed_with_its_units(scene, value, metres):
    body = f"""actor car {{ model: car  at: {value} }}
        let {{ squared: track.target_speed * track.target_speed  bare: 7  far: 0.5 km  share: 25 % }}
        track {{ target_speed: 36 }}  hazard walker {{ kind: pedestrian_crossing }}"""
    assert scene(body).story.actors[0].place.at == pytest.approx(metres)


def test_a_distributions_bounds_may_be_computed_from_fixed_properties(load):
    scenario = load("let { gap: 2 s }\nactor car { model: car  at: uniform(let.gap * 36 km/h, track.length / 2) }")
    assert scenario.space.parameters == (Parameter("car.at", Uniform(20, 100), "m"),)


def test_a_whole_number_is_rounded_and_a_word_is_copied(load):
    scenario = load(
        "let { n: uniform(0, 9)  who: choice(bus, none) }\ntraffic { vehicles: let.n / 2 }\n"
        "actor a { model: let.who  at: 9 }"
    )
    scene = scenario.scene({"let.n": 5.2, "let.who": "bus"}, 1)
    assert (scene.traffic.vehicles, scene.story.actors[0].model.name) == (3, "bus")
    assert not scenario.is_present("a.at", scenario.settings({"let.n": 1, "let.who": "none"}))


def test_require_lines_read_computed_properties_and_rule_out_bad_values(load):
    scenario = load(
        "let { x: uniform(-9, 9) }\nactor car { model: car  at: 100 m / let.x }\nrequire let.x > 1\nrequire car.at > 50"
    )
    assert [satisfies(scenario.space, {"let.x": x}) for x in (0.5, 1.5, 2.5)] == [False, True, False]
    assert [scenario.allows({**scenario.settings({"let.x": x})}) for x in (0, 1.5)] == [False, True]
    with pytest.raises(InputError, match=r"scene.sdl:3:25: .* divide by zero.*let.x = 0"):
        scenario.scene({"let.x": 0}, 1)


def test_a_value_at_its_limit_survives_conversion(scene):
    body = "track { target_speed: 200 }  let { v: 1 m/s * track.target_speed / 1 m/s }  ego { initial_speed: let.v }"
    assert scene(body).ego.initial_speed == pytest.approx(200 / 3.6)


def test_stack_parameters_keep_their_spelling_unit_and_type(load, tmp_path):
    scenario = load("stack { maxSpeed: 50 km/h  lanes: 2  gain: 2.0  mode: eco-1  on: true  twice: 2 * stack.lanes }")
    expected = {"maxSpeed": 50.0, "lanes": 2, "gain": 2.0, "mode": "eco-1", "on": "true", "twice": 4}
    for each in (scenario, rewritten(scenario, scenario.settings({}), tmp_path / "out")):
        assert repr(each.scene({}, 1).stack) == repr(expected)


@pytest.mark.parametrize(
    ("condition", "formula"),
    [
        ("ego.speed > 36 km/h", above(SPEED, 10)),
        ("ego.speed > 10", above(SPEED, 10)),
        ("EGO.Speed > track.target_speed - 4", above(SPEED, 10)),
        ("car.speed > car.at / 10 s", above(Signal("speed", ("car",)), 5)),
        ("ego.jerk > 2 m/s^3", above(Signal("jerk", ("ego",)), 2)),
        ("gap(Car) > 1 km", above(Signal("gap", ("ego", "car")), 1000)),
        ("distance(car, any) > 1", above(Signal("distance", ("car", "any")), 1)),
        ("road.speed_limit > 9", above(Signal("road.speed_limit"), 9)),
        ("car.model == car and time > 1 min", above(TIME, 60)),
        ("car.model == van or time > 1", above(TIME, 1)),
        ("car.at > 9 implies time > 1", above(TIME, 1)),
        ("weather.wetness > 9 and time > 1", FALSE),
        (
            "track.target_speed - ego.speed > 2",
            above(Compound(Operator.SUBTRACT, (Number(pytest.approx(40 / 3.6)), SPEED)), 2),
        ),
    ],
)
def test_a_condition_is_in_si_units_with_its_properties_folded_in(scene, condition, formula):
    made = scene(f"{CAR}event go {{ when: {condition}  end: true }}  fault f {{ kind: delay  when: {condition} }}")
    assert made.story.events[0].when == made.faults[0].when == formula


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("always time > 1", Temporal("always", (above(TIME, 1),))),
        ("eventually [let.t, 2 * let.t] (time > 1)", Temporal("eventually", (above(TIME, 1),), 0.5, 1)),
        ("always [1, inf] min time > 1", Temporal("always", (above(TIME, 1),), 60, None)),
        ("time > 1 until [0, 3] ego.speed > 2", Temporal("until", (above(TIME, 1), above(SPEED, 2)), 0, 3)),
        (
            "always eventually [0, 1] time > 1",
            Temporal("always", (Temporal("eventually", (above(TIME, 1),), 0, 1),)),
        ),
        (
            "not always (time > 1) and time > 2",
            Compound(Operator.AND, (Compound(Operator.NOT, (Temporal("always", (above(TIME, 1),)),)), above(TIME, 2))),
        ),
    ],
)
def test_temporal_operators_bind_and_take_bounds(scene, text, formula):
    [expectation] = scene(f"let {{ t: 500 ms }}\nexpect it {{ that: {text} // why\n weight: 1 }}").expectations
    assert (expectation.formula, expectation.text, expectation.weight) == (formula, text, 1)


@pytest.mark.parametrize(
    "name", ["let", "stack", "actor", "event", "expect", "always", "until", "time", "front", "when"]
)
def test_a_hazard_keeps_a_name_that_is_now_a_word_of_the_language(load, name):
    scenario = load(f"hazard {name} {{ kind: cut_in  at: uniform(30, 90) }}\nrequire {name}.at > 50 and 80 > {name}.at")
    assert [satisfies(scenario.space, {f"{name}.at": at}) for at in (40, 60)] == [False, True]
    assert scenario.scene({f"{name}.at": 60}, 1).hazards[0].name == name


def test_an_absent_hazard_with_the_name_of_a_group_does_not_stand_for_that_group(load):
    scenario = load("hazard pedestrian { kind: choice(none, cut_in) }\nexpect far { that: always gap(pedestrian) > 1 }")
    formulas = [scenario.scene({"pedestrian.kind": kind}, 1).expectations[0].formula for kind in ("cut_in", "none")]
    assert [formula.operands[0].operands[0].actors[1] for formula in formulas] == ["pedestrian", "absent pedestrian"]


CHAIN = """ego { initial_speed: 30 }
    actor van { model: van  at: 40  speed: ego.initial_speed }  actor kid { model: child  at: van.at + 5 }
    event stop { actor: van  speed: 0 }  event dash { after: stop  actor: kid  speed: 2 }
    event dusk { when: gap(van) < 9  sun_altitude_angle: 0 }"""


@pytest.mark.parametrize(
    ("removed", "actors", "events", "acting"),
    [
        ("van.model", ["kid"], ["stop", "dash", "dusk"], ["dusk"]),
        ("stop.enabled", ["van", "kid"], ["dusk"], ["dusk"]),
        ("dash.enabled", ["van", "kid"], ["stop", "dusk"], ["stop", "dusk"]),
    ],
)
def test_a_benign_value_removes_an_actor_or_an_event(load, tmp_path, removed, actors, events, acting):
    scenario = load(CHAIN)
    settings = scenario.settings({})
    assert removed in settings
    settings[removed] = scenario.benign(removed)
    made = scenario.scene(settings, 1).story
    assert ([actor.name for actor in made.actors], [event.name for event in made.events]) == (actors, events)
    assert [event for event in ("stop", "dash", "dusk") if scenario.is_present(f"{event}.delay", settings)] == acting
    written = rewritten(scenario, settings, tmp_path / "out").scene({}, 1).story
    assert written == story.Story(made.actors, tuple(event for event in made.events if event.name in acting))


def test_a_computed_value_follows_a_changed_setting_unless_it_is_overridden(load, tmp_path):
    scenario = load(CHAIN)
    settings = scenario.settings({}) | {"ego.initial_speed": 18, "kid.at": 70.0}
    for scene in (scenario.scene(settings, 1), rewritten(scenario, settings, tmp_path / "out").scene({}, 1)):
        van, kid = scene.story.actors
        assert (van.speed, kid.place.at) == (5, 70)


def test_a_users_models_travel_with_the_scenario(load, tmp_path):
    (tmp_path / "mine.yaml").write_text("pickup: {like: van, height: 1.9}\n")
    scenario = load('track { models: "mine.yaml" }\nactor a { model: pickup  at: 30 }')
    (tmp_path / "mine.yaml").unlink()
    restored = restore_scenario(scenario.sources)
    for each in (restored, rewritten(restored, restored.settings({}), tmp_path / "out")):
        model = each.scene({}, 1).story.actors[0].model
        assert (model.name, model.actor_class, model.height) == ("pickup", ActorClass.VAN, 1.9)


def test_a_file_of_requirements_becomes_part_of_the_scenario(tmp_path):
    team = tmp_path / "team.sdl"
    team.write_text("// Ours.\nexpect calm { that: always (ego.speed < track.target_speed + 5) }\n")
    assert is_requirements_file(team)
    assert not is_requirements_file(CONTRACT / "own_requirements.sdl")
    assert check_requirements(team) == 1
    restored = restore_scenario(load_scenario(CONTRACT / "own_requirements.sdl", [team]).sources)
    settings = restored.settings({"stack.follow_dist": 2, "slow.acceleration": 2})
    for scene in (restored.scene(settings, 1), rewritten(restored, settings, tmp_path / "out").scene({}, 1)):
        assert [each.name for each in scene.expectations] == ["comfort", "room", "starts", "calm"]
        assert scene.expectations[-1].formula.operands[0].operands[1] == Number(pytest.approx(12.5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("expect a { that: always time > 1 }\nweather { wetness: 9 }", "team.sdl:2:1: .* move this to the scene"),
        ("expect a { that: always time > 1\nexpect b { }", "team.sdl:2:1: .* add a '}'"),
        ("// none yet", "team.sdl:1:1: a file of requirements holds only"),
        ("expect a { that: always (time > 1 }", "team.sdl:1:25: .* never closed"),
        ("expect a { that: always ttc(bus) > 1 }", "team.sdl:1:29: there is no actor 'bus'"),
        ("expect room { that: always time > 1 }", "team.sdl:1:1: 'room' is already on line 10 of .*own_requirements"),
    ],
)
def test_a_mistake_in_a_file_of_requirements_names_that_file(tmp_path, text, message):
    (tmp_path / "team.sdl").write_text(text)
    with pytest.raises(InputError, match=message):
        load_scenario(CONTRACT / "own_requirements.sdl", [tmp_path / "team.sdl"])
