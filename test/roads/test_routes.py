import itertools
import math

import numpy as np
import pytest

from anticarla_ros.model import Manoeuvre, Town
from anticarla_ros.roads import Course, MapError, RoadMap, generate_route, plan_route, read_routes, stops_on
from anticarla_ros.roads.surveyor import survey_map

MAX_CURVATURE = 0.35  # 1/m


def manoeuvres(route):
    runs = itertools.groupby(waypoint.manoeuvre for waypoint in route.waypoints)
    return [manoeuvre for manoeuvre, _ in runs if manoeuvre is not Manoeuvre.FOLLOW_LANE]


@pytest.fixture(scope="module")
def dead_end(opendrive):
    text = opendrive({})
    return RoadMap(Town.from_opendrive("dead_end", text), survey_map(text))


@pytest.mark.parametrize(
    ("number", "kind", "turn"),
    [
        (1, "light", Manoeuvre.STRAIGHT),
        (2, "stop_sign", Manoeuvre.LEFT),
        (3, "light", Manoeuvre.RIGHT),
        (4, "light", Manoeuvre.LEFT),
    ],
)
def test_the_first_routes_meet_different_junctions_early(midtown, number, kind, turn):
    route = generate_route(midtown, number, 200.0)
    first = stops_on(midtown, route)[0]
    assert (first.kind, manoeuvres(route)[0]) == (kind, turn)
    assert 35 <= first.s <= 80
    pose = Course(route).pose_at(first.s)
    assert min(math.hypot(line.x - pose.x, line.y - pose.y) for line in first.signal.stop_lines) < 0.05


@pytest.mark.parametrize("name", ["midtown", "Town01", "Town03", "Town05", "Town07"])
def test_generated_routes_have_their_length_and_keep_to_their_lanes(request, name):
    town = request.getfixturevalue("midtown") if name == "midtown" else request.getfixturevalue("carla_town")(name)
    routes = [generate_route(town, number, 400.0) for number in range(10)]
    assert len({route.waypoints for route in routes}) == len(routes)
    for route in routes:
        course = Course(route)
        assert course.length == pytest.approx(400.0, abs=0.5)
        assert abs(course.curvature).max() < MAX_CURVATURE
        assert {point.manoeuvre for point in route.waypoints[:29]} == {Manoeuvre.FOLLOW_LANE}
        for point in route.waypoints[::5]:
            place = town.locate(point.x, point.y, point.z, point.yaw)
            assert abs(place.offset) < 0.2
            assert math.cos(place.yaw - point.yaw) > 0.95


def test_a_number_is_one_route_whatever_its_length(midtown):
    assert generate_route(midtown, 5, 300.0) == generate_route(midtown, 5, 300.0)
    short, long = (Course(generate_route(midtown, 5, length)) for length in (300.0, 3000.0))
    assert short.xy[-1] == pytest.approx((long.pose_at(short.length).x, long.pose_at(short.length).y), abs=0.1)


def test_an_impossible_length_is_refused_with_one_that_works(dead_end):
    with pytest.raises(MapError, match="at most 90 m"):
        generate_route(dead_end, 1, 200.0)
    assert Course(generate_route(dead_end, 1, 90.0)).length == pytest.approx(90.0)


@pytest.mark.parametrize(("number", "length"), [(-1, 200.0), (1, 0.0), (1, 1e9), (1, math.nan)])
def test_a_senseless_route_is_refused(midtown, number, length):
    with pytest.raises(MapError, match="use "):
        generate_route(midtown, number, length)


def test_the_planner_changes_lane_smoothly_before_a_turn(midtown):
    route = plan_route(midtown, [(-50.0, -80.25, 0.0), (81.75, 0.0, 0.0)], "left at the crossroads")
    assert manoeuvres(route) == [Manoeuvre.CHANGE_LEFT, Manoeuvre.LEFT]
    changing = np.array([point.manoeuvre is Manoeuvre.CHANGE_LEFT for point in route.waypoints])
    assert abs(Course(route).curvature[changing]).max() < 0.03


def test_two_points_side_by_side_mean_a_lane_change_and_not_a_detour(midtown):
    points = [(-55.0, -80.25, 0.0), (0.0, -80.25, 0.0), (2.0, -76.75, 0.0), (55.0, -76.75, 0.0)]
    assert Course(plan_route(midtown, points, "over")).length == pytest.approx(110.0, abs=1.5)


def test_a_goal_behind_the_start_is_reached_round_the_block(midtown):
    route = plan_route(midtown, [(10.0, 73.25, 0.0), (0.0, 73.25, 0.0)], "loop")
    assert len(manoeuvres(route)) == len(stops_on(midtown, route)) == 4


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([(10, -1.75, 0), (50, 40, 0)], r"point 2 of route r \(x=50.0, y=-40.0 .* from any lane"),
        ([(50, -1.75, 0), (10, -1.75, 0)], "point 2 .* cannot be reached"),
        ([(50, -1.75, 0), (50, -1.75, 0)], "is 0 m long"),
        ([(50, -1.75, 0)], "has 1 points"),
    ],
)
def test_points_that_make_no_route_are_refused(dead_end, points, message):
    with pytest.raises(MapError, match=message):
        plan_route(dead_end, points, "r")


@pytest.mark.parametrize("name", ["0", "1"])
def test_leaderboard_routes_pass_their_points_without_a_detour(shared, carla_town, name):
    plan = read_routes((shared / "data/leaderboard/routes_lb1_devtest.xml").read_text())[name]
    course = Course(plan_route(carla_town(plan.town), plan.points, name))
    assert course.length < 1.1 * sum(itertools.starmap(math.dist, itertools.pairwise(plan.points)))
    assert max(np.hypot(*(course.xy - point[:2]).T).min() for point in plan.points) < 1.0


@pytest.mark.parametrize(
    ("name", "start", "goal"),
    [
        ("Town05", (56.45, -205.12, 0.95), (185.47, -160.98, 0.93)),
        ("Town05", (206.64, -3.12, 0.93), (164.63, 181.92, 0.99)),
        ("Town05", (6.15, 203.37, 0.2), (-199.34, 185.47, 10.74)),
        ("Town05", (-242.76, -24.32, 10.12), (-215.46, -174.83, 10.0)),
        ("Town05", (-85.96, -204.62, 8.12), (56.45, -205.12, 0.95)),
        ("Town03", (136.47, 200.41, 1.59), (-78.14, 192.1, 0.38)),
        ("Town03", (-78.14, 192.1, 0.38), (-38.05, -203.78, 0.51)),
        ("Town03", (-38.05, -203.78, 0.51), (227.04, -171.67, 2.08)),
        ("Town03", (227.04, -171.67, 2.08), (136.47, 200.41, 1.59)),
    ],
)
def test_the_regions_of_anti_carla_are_planned_directly_and_on_their_level(carla_town, name, start, goal):
    course = Course(plan_route(carla_town(name), [start, goal], "region"))
    assert course.length < 1.25 * math.dist(start, goal)
    assert (course.z[0], course.z[-1]) == pytest.approx((start[2], goal[2]), abs=2.5)
