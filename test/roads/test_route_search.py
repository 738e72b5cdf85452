import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from anticarla_ros.cli.app import app
from anticarla_ros.model import InputError, Manoeuvre
from anticarla_ros.roads import Course, MapError, RouteContent, find_route, find_town, load_map, movements_on, stops_on
from anticarla_ros.sdl import load_scenario

CASES = Path(__file__).parent / "cases"


@pytest.fixture(scope="module")
def motorway():
    return load_map(find_town("motorway", Path()))


def lanes_along(town, route):
    return [town.locate(point.x, point.y, point.z, point.yaw).lane for point in route.waypoints[::10]]


@pytest.mark.parametrize(("junction", "control"), [("lights", "light"), ("stop", "stop_sign")])
@pytest.mark.parametrize("turn", ["left", "right", "straight"])
def test_the_junction_that_is_asked_for_comes_first_and_at_its_distance(midtown, junction, control, turn):
    route = find_route(midtown, RouteContent(at=55, junction=junction, turn=turn, arms=4), 2, 150.0)
    first = movements_on(midtown, route)[0]
    assert (first.start, stops_on(midtown, route)[0].s, Course(route).length) == pytest.approx((55, 55, 150), abs=0.1)
    movement = first.movement
    assert (movement.control, movement.turn.name.lower(), midtown.junctions[movement.junction].arms) == (
        control,
        turn,
        4,
    )


def test_numbers_give_different_places_and_then_begin_again(midtown):
    content = RouteContent(junction="stop", arms=4, turn="left")
    starts = [find_route(midtown, content, number, 100.0).waypoints[0] for number in range(1, 6)]
    assert (len(set(starts)), starts[4]) == (4, starts[0])


def test_a_straight_street_has_a_pavement_and_an_oncoming_lane(midtown):
    content = RouteContent(junction="none", curve="straight", oncoming="yes", roadside="pavement", lane=1)
    route = find_route(midtown, content, 1, 100.0)
    assert np.ptp(Course(route).yaw) < 0.09
    assert {(lane.junction, lane.kerbside, lane.oncoming is None) for lane in lanes_along(midtown, route)} == {
        (None, None, False)
    }


def test_the_middle_of_three_lanes_has_a_neighbour_on_each_side(motorway):
    route = find_route(motorway, RouteContent(lanes=3, lane=2), 1, 300.0)
    assert not any(None in (lane.left, lane.right) for lane in lanes_along(motorway, route))


@pytest.mark.parametrize(("curve", "sign"), [("left", 1), ("right", -1)])
def test_a_bend_begins_at_its_distance(motorway, curve, sign):
    course = Course(find_route(motorway, RouteContent(curve=curve, radius=900, at=100), 1, 300.0))
    before, after = np.interp([90, 110], course.s, course.curvature) * sign
    assert before < 1 / 900 <= after


@pytest.mark.parametrize(("side", "shift"), [("left", 3.75), ("right", -3.75)])
def test_a_lane_change_begins_at_its_distance(motorway, side, shift):
    route = find_route(motorway, RouteContent(lane_change=side, curve="straight", at=50), 1, 150.0)
    course, last = Course(route), route.waypoints[-1]
    changing = course.s[[point.manoeuvre.name == f"CHANGE_{side.upper()}" for point in route.waypoints]]
    assert changing[[0, -1]] == pytest.approx((50, 80), abs=2)
    across = complex(last.x, last.y) - complex(*course.xy[0])
    assert (across * np.exp(-1j * course.yaw[0])).imag == pytest.approx(shift, abs=0.3)


def test_a_lane_change_may_lead_to_a_turn(midtown):
    route = find_route(midtown, RouteContent(lane_change="left", turn="left", at=80), 1, 130.0)
    runs = [each for each, _ in itertools.groupby(point.manoeuvre for point in route.waypoints)]
    assert runs[1::2] == [Manoeuvre.CHANGE_LEFT, Manoeuvre.LEFT]


@pytest.mark.parametrize(("turn", "angle"), [("right", -90), ("straight", 0), ("left", 90)])
def test_a_turn_at_a_roundabout_is_the_exit_that_it_takes(turn, angle):
    town = load_map(find_town("map.xodr", CASES / "roundabout-gridlock"))
    yaws = Course(find_route(town, RouteContent(junction="roundabout", turn=turn, arms=4), 1, 140.0)).yaw
    assert np.degrees(yaws[-1] - yaws[0]) == pytest.approx(angle, abs=1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"junction": "roundabout"}, "its junctions are: lights, stop, unsignalised"),
        ({"lanes": 3, "turn": "left"}, "with turn: left, lanes: 3; change `lanes`$"),
        ({"junction": "stop", "arms": 4, "at": 180}, "change `at`"),
        ({"junction": "none", "turn": "left"}, "remove one"),
        ({"turn": "left", "at": 300}, "past the end"),
    ],
)
def test_a_route_that_the_map_lacks_is_refused_with_what_to_change(midtown, content, message):
    with pytest.raises(MapError, match=message):
        find_route(midtown, RouteContent(**content), 1, 200.0)


def test_a_scene_can_choose_among_contents_and_each_is_checked(midtown, tmp_path):
    text = "scene s {\ntrack {\nturn: choice(left, right)\njunction: %s at: 50 m }\n}"
    (tmp_path / "s.sdl").write_text(text % "lights")
    scenario = load_scenario(tmp_path / "s.sdl")
    for turn in ("left", "right"):
        first = movements_on(midtown, scenario.scene({"track.turn": turn}, 0).route)[0]
        assert (first.movement.turn.name.lower(), round(first.start)) == (turn, 50)
    (tmp_path / "s.sdl").write_text(text % "choice(lights, yield)")
    with pytest.raises(InputError, match=r"s.sdl:4:.*junction: yield"):
        load_scenario(tmp_path / "s.sdl")


def test_check_lists_what_was_read_and_left_out_and_draws_the_map(tmp_path):
    path = shutil.copy(CASES / "stop-sign-for-no-lane" / "map.xodr", tmp_path)
    done = CliRunner().invoke(app, ["check", path, "--draw", str(tmp_path / "map.png")])
    assert done.exit_code == 0
    assert "driving lanes: 1, 0.2 km in all" in done.output
    assert f"{path}:10: warning: signal 11: left out" in done.output
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
