"""Each mistake gets one message, at its place, with its fix. A `^` in a case marks the expected place."""

import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anticarla_ros.files import data_path
from anticarla_ros.model import InputError, Sources
from anticarla_ros.sdl import load_scenario, restore_scenario

WALKER = "hazard walker { kind: pedestrian_crossing }\n"

SYNTAX = [
    ("track { ^length 200 m }", "':' must follow 'length'"),
    ("traffic { vehicles: 3\n ^pedestrians 2 }", "':' must follow 'pedestrians'"),
    ("track { length: 30\n ^town midtown\n }", "':' must follow 'town'"),
    ("track { ^length = 200 }", "':' must follow 'length'"),
    ("track {\n length^:\n duration: 4 }", "'length' has no value"),
    ("track { length: 1^,5 m }", "use a decimal point"),
    ("track { length: uniform^(10, 20\n duration: 4 }", "'(' is never closed"),
    ("track { length: uniform(10 ^20) }", "put ',' between values"),
    ("track { length: uniform(10^; 20) }", "use commas"),
    ("track { length: ^[10, 20] }", "write uniform(low, high)"),
    ('track { town: ^"midtown\n }', "never closed"),
    ("track { town: ^\u201cmidtown\u201d }", "plain quotes"),
    ("track { town: maps^/a.xodr }", "in quotes"),
    ("weather { sun_altitude_angle: ^\u22125 }", "a plain '-'"),
    ("weather { wetness: uniform(0, 9) ^max_change }", "no number"),
    ("weather { wetness: uniform(0, 9) % ^max_chnge 3 }", "did you mean 'max_change'"),
    ("weather { wetness: uniform(0, 9) ^max_chnge 3 }", "did you mean 'max_change'"),
    ("track { length: 100\n^weather { wetness: 1 }", "add a '}' before it"),
    ("track { length: 100\n^require track.length > 1", "add a '}' before it"),
    ("^wetness: 3", "outside any entity"),
    ("^weather\n wetness: 3 }", "'{' must follow 'weather'"),
    ("^weather: { wetness: 3 }", "'{' must follow 'weather'"),
    ("track { } }\n^weather { }", "after the scene's last '}'"),
    ("^/* a remark", "end it with '*/'"),
    ("^requre track.length > 1", "did you mean 'require'"),
    ("require track.length > 1\n^requre track.length > 2", "did you mean 'require'"),
    ("require track.length ^= 200", "write '=='"),
    ("require track.length ^>", "breaks off after '>'"),
    ("require track.length ^>\nrequire 1 < 2", "breaks off after '>'"),
    ("require track.length > 1 ^&& 1 < 2", "write 'and'"),
    ("require track.length > 1 ^=> 1 < 2", "write 'implies'"),
    ("require track.length > 0^,5", "use a decimal point"),
    ("require ^(track.length > 1", "'(' is never closed"),
    ("require ^sqrt(track.length) > 1", "no function"),
    ("}\n^scene second {", "a file holds one scene"),
]

NAMES = [
    ("^wether { }", "did you mean 'weather'"),
    ("weather { ^fog_densty: 1 }", "did you mean 'fog_density'"),
    ("weather { ^vehicles: 1 }", "move it to `traffic`"),
    ("weather { wetness: 1 ^WETNESS: 2 }", "given twice, first on line 2"),
    ("weather { }\n^weather { }", "already on line 2"),
    (WALKER + "^fault Walker { kind: none }", "another name"),
    ("weather ^rainy { }", "write `weather {`"),
    ("^hazard { kind: cut_in }", "needs a name"),
    ("hazard ^my-car { kind: cut_in }", "use letters, digits"),
    ("hazard ^ego { kind: cut_in }", "name of another entity"),
    ("^hazard car { at: 50 }", "has no kind"),
    ("hazard car { kind: ^cutin }", "did you mean 'cut_in'"),
    ("scoring { profile: ^leaderboard-2.2 }", "did you mean 'leaderboard-2."),
    ("scoring { count_unavoidable: ^maybe }", "true or false"),
    ("fault dirt { ^kind: blur }", "add `sensor:`"),
    ("fault soft { kind: weak_brakes ^sensor: lidar }", "remove this line"),
    ("fault dirt { kind: blur sensor: ^[a, a] }", "twice"),
]

VALUES = [
    ("weather { wetness: ^101 }", "from 0 to 100 %"),
    ("weather { wetness: uniform(0, ^200) }", "from 0 to 100 %"),
    ("weather { wetness: uniform(^80, 20) }", "write 20 before 80"),
    ("weather { wetness: ^unifrom(0, 1) }", "did you mean 'uniform'"),
    ("weather { wetness: ^uniform(1) }", "write uniform(low, high)"),
    ("weather { wetness: ^uniform(0,5, 2,5) }", "use a decimal point"),
    ("weather { wetness: ^choice(0,5, 2,7) }", "use a decimal point"),
    ("weather { wetness: ^choice() }", "from 1 value"),
    ("weather { wetness: ^choice(1, 1.0) }", "twice"),
    ("weather { wetness: normal(5, ^0, 0, 9) }", "above 0"),
    ("weather { wetness: normal(^0, 100, 20, 25) }", "normal(mean, sd, low, high)"),
    ("weather { wetness: integer(^0.5, 9) }", "whole numbers"),
    ("weather { wetness: uniform(0, 9) max_change ^0 }", "above 0"),
    ("weather { wetness: ^high }", "write a number"),
    ("weather { wetness: ^nan }", "write a number"),
    ("weather { wetness: ^1e999 }", "smaller number"),
    ("traffic { vehicles: ^2.5 }", "whole number"),
    ("traffic { vehicles: ^uniform(0, 9) }", "write integer(low, high)"),
    ("traffic { vehicles: 5 ^m }", "leave the unit out"),
    ("track { length: 200 ^km/h }", "use m or km"),
    ("track { target_speed: uniform(10, 20) ^furlongs }", "use m/s or km/h or mph"),
    ("track { target_speed: ^100 m/s }", "cannot be 360 km/h"),
    ("hazard car { kind: ^uniform(0, 1) }", "write choice(a, b)"),
    ("hazard car { kind: ^[cut_in, none] }", "write choice(a, b)"),
    ("hazard car { kind: choice(cut_in, none) max_change ^1 }", "remove max_change"),
]

CONDITIONS = [
    ("require ^weather.rain > 1", "there is no property"),
    ("require ^wetness > 1", "did you mean 'weather.wetness'"),
    ("require ^track.length + 1", "compare it with a value"),
    ("require (^track.length > 1) + 1 > 0", "and, or, implies"),
    (WALKER + "require ^walker.kind > 1", "== or !="),
    (WALKER + "require walker.kind == ^cutin", "did you mean 'cut_in'"),
    ('require track.route == ^"2"', "remove the quotes"),
    ("require track.length > ^5 s", "use m or km"),
    ("require track.length > 5 ^parsecs", "unknown unit"),
    ("require track.length / ^0 > 1", "divides by zero"),
    ("^require track.seed > 1", "state it"),
    ("hazard a { kind: choice(cut_in, lead_brake) }\n^require a.speed > 1", "no single default"),
]

TRACKS = [
    ("track { ^town: midtwon }", "did you mean 'midtown'"),
    ('track { ^town: choice(midtown, "gone.xodr") }', "no map file"),
    ('track { ^routes: "gone.xml" }', "cannot read"),
    ("track { ^route: scenic }", "add `routes:"),
    ("ego { ^start_offset: uniform(0, 250) }", "200 m long"),
    ("track { length: uniform(50, 200) }\nego { ^start_offset: 60 }", "shortest track.length"),
    ("hazard car { kind: cut_in ^at: uniform(300, 400) }", "past the end of the route"),
]

CAR = "actor car { model: car  at: 50 }\n"
FREE = "let { x: uniform(0, 5) }\n"

STORIES = [
    ("^actor car { at: 5 }", "add `model:`"),
    ("^actor car { model: car }", "has no place"),
    ("actor car { model: ^buss  at: 5 }", "did you mean 'bus'"),
    ("actor car { model: car  approach: left  ^lane: 1 }", "remove one"),
    ("actor car { model: car  at: 5  ^turn: left }", "add `approach:`"),
    ("actor kid { model: choice(car, child)  at: 5  ^speed: uniform(1, 9) }", "limit of the model 'child'"),
    ("actor car { model: car  at: 5\n^event go { end: true }", "add a '}' before it"),
    ("track { ^models: choice(a, b) }", "one file of models"),
    (CAR + "^event Car { end: true }", "another name"),
    (CAR + "^event go { actor: car  delay: 1 }", "has no action"),
    (CAR + "event go { ^speed: 1 }", "add `actor:`"),
    (CAR + "event go { actor: ^cat  speed: 1 }", "did you mean 'car'"),
    (CAR + "event go { actor: ^ego  speed: 1 }", "the stack drives"),
    (WALKER + "event go { actor: ^walker  speed: 1 }", "is a hazard"),
    (CAR + "event go { actor: car  ^meet: 50 % }", "add `speed:`"),
    (CAR + "event go { actor: car  ^speed: uniform(0, 3)  meet: 50 % }", "above 0"),
    (CAR + "event go { actor: car  speed: 1  meet: ^0.5 }", "write 50 %"),
    (CAR + "event go { actor: car  speed: 1  ^over: 2 }", "use `acceleration`"),
    (CAR + "event go { actor: car  speed: 9  ^acceleration: 11 }", "above 10 m/s2"),
    (CAR + "event go { actor: car  lane_change: left  ^lateral: 2 }", "both move the actor sideways"),
    (CAR + "event go { actor: car  remove: true  ^speed: 2 }", "cannot move"),
    ("event a { ^after: b  end: true }  event b { after: a }", "a after b after a"),
    ("event go { after: ^gone  end: true }", "cannot be 'gone'"),
    ("fault late { kind: delay  when: time > 1  ^start: 2 }", "remove one"),
    ("traffic { heavy: ^uniform(0, 1) }", "write 100 %"),
]

COMPUTED = [
    ("ego { start_offset: ^track.target_speed }", "is in km/h, but ego.start_offset is in m"),
    ("ego { start_offset: 5 m + ^3 s }", "use m or km"),
    ("ego { start_offset: ^traffic.vehicles * 2 }", "a plain number"),
    ("fault late { kind: delay  severity: ^weather.wetness / 100 }", "is in %"),
    ("ego { start_offset: 5 ^+\n initial_speed: 3 }", "breaks off after '+'"),
    ("ego { start_offset: (5 + 3) ^m }", "follows only a number"),
    ("ego { start_offset: ^uniform(1, 2) * 3 }", "name it first"),
    ("ego { start_offset: ^let.x }", "declare it"),
    ("ego { start_offset: ^ego.speed * 1 s }", "only `when` and `that`"),
    ("ego { start_offset: ^2 - 3 }", "is -1 m"),
    ("ego { start_offset: ^track.seed * 1 m }", "state it"),
    ("let { ^x: let.y  y: let.x + 1 }", "let.x from let.y from let.x"),
    (FREE + "ego { start_offset: ^x }", "did you mean 'let.x'"),
    (FREE + "ego { ^start_offset: let.x - 1 }", "can leave the range"),
    (FREE + "ego { ^start_offset: 1 / let.x }", "can divide by zero"),
    (FREE + "ego { start_offset: uniform(^let.x, 9) }", "let.x is sampled"),
    (FREE + "traffic { vehicles: let.x }\nrequire ^traffic.vehicles > 1", "is rounded"),
    ("let { who: choice(car, cat) }\nactor a { model: ^let.who  at: 5 }", "cannot be 'cat'"),
]

FORMULAS = [
    *(
        (f"{CAR}event go {{ when: {condition}  end: true }}", fix)
        for condition, fix in [
            ("ttc(^cat) < 2", "did you mean 'car'"),
            ("^cat.speed < 2", "did you mean 'car'"),
            ("^ego.sped < 2", "did you mean 'ego.speed'"),
            ("^tcc(car) < 2", "did you mean 'ttc'"),
            ("^speed < 2", "write ego.speed"),
            ("^front.speed < 2", "the last of two"),
            ("^ttc(ego) < 2", "to itself"),
            ("ttc(car) < ^2 m", "use s or ms"),
            ("ego.speed < ^car.at", "use m/s"),
            ("^5 s", "compare it with a value"),
            ('^"time > 1"', "remove the quotes"),
            ("^always (time > 1)", "takes no 'always'"),
        ]
    ),
    *(
        (f"{FREE}expect it {{ that: {formula} }}", fix)
        for formula, fix in [
            ("^ego.speed < 9", "write `always (ego.speed < 9)`"),
            ("^always (let.x < 9)", "reads no signal"),
            ("^always time > 1 implies ego.speed > 1", "put parentheses"),
            ("^alwys (time > 1)", "did you mean 'always'"),
            ("always ^[2, let.x] (time > 1)", "above the second"),
            ("always ^[0:2] (time > 1)", "two times in square brackets"),
            ("always [0, ^2 m] (time > 1)", "a bound is a time"),
            ("always [0, ^time] (time > 1)", "cannot read a signal"),
        ]
    ),
    (FREE + "expect it { ^that: always (time > 1 s / let.x) }", "can divide by zero"),
    ("^expect it { weight: 1 }", "add `that:`"),
    ("expect it { ^always (time > 1) }", "write `that:`"),
    ("require ^always track.length > 1", "only in an `expect`"),
]


@pytest.mark.parametrize(
    ("marked", "fix"), [*SYNTAX, *NAMES, *VALUES, *CONDITIONS, *TRACKS, *STORIES, *COMPUTED, *FORMULAS]
)
def test_a_mistake_is_reported_at_its_place_with_its_fix(refusal, marked, fix):
    before = marked[: marked.index("^")].split("\n")
    error = refusal(marked.replace("^", ""))
    assert fix in error.message
    assert (error.place.line, error.place.column or 1) == (len(before) + 1, len(before[-1]) + 1)


@pytest.mark.parametrize(
    ("text", "line", "fix"),
    [
        ("", 1, "holds no scene"),
        ("// nothing yet\n", 1, "holds no scene"),
        ("\nMy scenes\nscene a { }", 2, "put '//' before any title"),
        ("scene my scene { }", 1, "in quotes"),
        ("scene a {\n track { }\n", 1, "'{' is never closed"),
    ],
)
def test_a_file_that_is_not_one_whole_scene_is_refused(tmp_path, text, line, fix):
    (tmp_path / "a.sdl").write_text(text)
    with pytest.raises(InputError, match=re.escape(fix)) as caught:
        load_scenario(tmp_path / "a.sdl")
    assert caught.value.place.line == line


def test_impossible_requirements_name_just_the_lines_that_clash(refusal):
    error = refusal(
        "weather { wetness: uniform(0, 100) cloudiness: uniform(0, 100) }\n"
        "require weather.wetness > 60\nrequire weather.cloudiness > 5\nrequire weather.wetness < 40"
    )
    assert error.place.line == 3
    assert "line 3 (`weather.wetness > 60`) and line 5 (`weather.wetness < 40`) together" in error.message
    assert "cloudiness" not in error.message


def test_a_requirement_that_a_default_breaks_says_so(refusal):
    assert "weather.wetness (left at its default)" in refusal("require weather.wetness > 1").message


@pytest.mark.parametrize(
    "body",
    [
        "require " + "(" * 5000 + "1 < 2" + ")" * 5000,
        "require " + "1 + " * 300 + "1 < 2",
        "require " + "not " * 1000 + "1 < 2",
        "require 1 < 2\n" * 201,
        "track { } " * 10_000,
        "".join(f"hazard h{n} {{ kind: none }}" for n in range(33)),
        "".join(
            f"fault f{n} {{ kind: choice(none) start: integer(0, 1) duration: integer(0, 1) severity: integer(0, 1) }}"
            for n in range(26)
        ),
        f"track {{ route: choice({', '.join(map(str, range(1001)))}) }}",
        "".join(f"actor a{n} {{ model: none }}" for n in range(101)),
        "".join(f"event e{n} {{ end: true }}" for n in range(201)),
        "let { x0: 1 " + " ".join(f"x{n + 1}: let.x{n} * let.x{n}" for n in range(99)) + " }",
        "expect it { that: " + "always " * 41 + "time > 1 }",
    ],
    ids=[
        "nesting",
        "sum",
        "prefixes",
        "requirements",
        "size",
        "entities",
        "parameters",
        "options",
        "actors",
        "events",
        "doubling",
        "depth",
    ],
)
def test_input_past_a_limit_is_refused_by_that_limit(refusal, body):
    assert "the limit of" in refusal(body).message


@pytest.mark.parametrize("condition", ["(" * 12 + "1 < 2" + ")" * 12, "not " * 396 + "1 < 2", "1 + " * 198 + "1 > 2"])
def test_input_at_a_limit_loads(load, condition):
    assert len(load(f"require {condition}").space.requirements) == 1


@pytest.mark.slow
def test_requirements_that_the_solver_cannot_decide_are_refused_when_no_scene_is_found(refusal):
    lets = " ".join(f"x{n}: uniform(20, 190)" for n in range(10))
    lines = "".join(f"require abs(let.x{a} - let.x{b}) > 20\n" for a in range(10) for b in range(a))
    assert refusal(f"let {{ {lets} }}\n{lines}").message.startswith("no scene")


STORY = """let { t: uniform(1, 2) s }  actor a { model: van  at: let.t * 9 m/s }
    event e { when: ttc(a) < let.t  actor: a  speed: 2 }
    expect x { that: always [0, let.t] (a.speed > 1 until time > 2) }
}"""
SAMPLE = data_path("sdl/scenes/faults.sdl").read_text().rstrip().removesuffix("}") + STORY
PIECES = re.findall(r"\w+|\s+|.", re.sub(r"//.*", "", SAMPLE))
STRANGERS = ["1e99", "-", "/*", "\\", "'", '"', "\0", "²", "٣", "%", "abs", "not", "max_change", "km/h", "[", "normal"]
EDITS = st.lists(
    st.tuples(st.integers(0, len(PIECES) - 1), st.sampled_from(["", *sorted(set(PIECES)), *STRANGERS])),
    min_size=1,
    max_size=3,
)


def read_without_maps(text):
    with contextlib.suppress(InputError):
        return restore_scenario(Sources("a.sdl", {"a.sdl": text.encode()})).space


@settings(max_examples=150)
@given(EDITS)
def test_a_damaged_scene_never_ends_in_a_traceback(edits):
    pieces = PIECES.copy()
    for index, piece in edits:
        pieces[index] = piece
    read_without_maps("".join(pieces))


@given(st.sampled_from(["", "scene a {", "scene a { track { length:", "scene a { require "]), st.text(max_size=30))
def test_any_text_never_ends_in_a_traceback(opening, text):
    read_without_maps(opening + text)
