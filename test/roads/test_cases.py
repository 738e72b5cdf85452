"""The small maps in cases/, each of which CARLA's parser reads wrongly or not at all."""

import math
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import Agent, BuiltinStack, InputError, Job, Setup, Status
from anticarla_ros.roads import (
    Course,
    carla_warnings,
    find_town,
    generate_route,
    load_map,
    map_warnings,
    plan_route,
    stops_on,
)
from anticarla_ros.sdl import load_scenario

CASES = Path(__file__).parent / "cases"


def case(name):
    return load_map(find_town("map.xodr", CASES / name))


def run(name, values):
    scene = load_scenario(CASES / name / "scene.sdl").scene(values, 1)
    with closing(LocalRunner(Setup(Agent(stack=BuiltinStack("ground_truth"))))) as runner:
        return runner.run(Job(1, scene)).result


@pytest.mark.parametrize(
    "name",
    [
        "bidirectional-lane",
        "direct-junction",
        "junction-id-equals-road-id",
        "lane-border-records",
        "left-hand-traffic",
        "road-id-is-text",
        "road-linked-to-itself",
        "spiral-of-constant-curvature",
        "stop-line-at-start-of-lane",
    ],
)
def test_the_pilot_drives_the_route_and_nothing_is_left_out(name):
    result = run(name, {})
    assert (result.status, result.infractions, result.ending) == (Status.PASSED, (), "completed")
    assert map_warnings(case(name).town) == []


def test_narrow_lanes_are_named_as_the_reason_for_no_route():
    with pytest.raises(InputError, match=r"lanes under 2\.4 m wide are not used, such as lane -1 of road 1"):
        load_scenario(CASES / "narrow-lanes" / "scene.sdl")


@pytest.mark.parametrize("name", ["arrow-lights", "one-controller-for-a-junction"])
def test_lights_on_roads_that_cross_take_turns(name):
    lights = case(name).lights
    assert [(light.opendrive_id, light.junction, light.group) for light in lights] == [("11", 9, 0), ("12", 9, 1)]


def test_a_bidirectional_lane_is_located_by_heading():
    town = case("bidirectional-lane")
    there, back = (town.locate(100, -1.75, 0, yaw).lane for yaw in (0.0, math.pi))
    assert (there.twin, back.twin, there.yaws[0], abs(back.yaws[0])) == (back.index, there.index, 0.0, math.pi)


def test_a_crosswalk_is_read_from_road_corners():
    (corners,) = case("crosswalk-outline").crosswalks
    assert corners[:, :2].tolist() == [[98, 0], [102, 0], [102, -3.5], [98, -3.5]]


def test_of_two_offsets_that_rounding_has_swapped_the_later_counts():
    assert case("lane-offsets-out-of-order").lanes[0].centre[[75, 99, 101], 1] == pytest.approx(
        (0, 1.68, 1.75), abs=0.01
    )


def test_a_border_record_gives_the_width():
    (lane,) = case("lane-border-records").lanes
    assert (set(lane.widths), set(lane.centre[:, 1])) == ({3.5}, {-1.75})


def test_a_spiral_of_constant_curvature_is_an_arc():
    (lane,) = case("spiral-of-constant-curvature").lanes
    assert np.hypot(lane.centre[:, 0], lane.centre[:, 1] - 100) == pytest.approx(101.75)


def test_left_hand_traffic_goes_along_s_on_the_left():
    town = case("left-hand-traffic")
    assert (town.left_hand, town.kerb_side, town.lanes[0].yaws[0], town.lanes[0].centre[0, 1]) == (True, 1, 0.0, 1.75)


def test_a_route_on_a_ring_goes_round_more_than_once():
    assert np.ptp(Course(generate_route(case("road-linked-to-itself"), 1, 400.0)).yaw) > math.tau * 1.5


def test_a_route_starts_after_a_light_at_the_start_of_its_lane():
    town = case("stop-line-at-start-of-lane")
    assert (len(town.lights), stops_on(town, generate_route(town, 1, 150.0))) == (1, ())


def test_a_speed_sign_holds_from_its_place_on():
    town = case("speed-limit-signs")
    assert [town.locate(x, -1.75, 0).lane.speed_limit * 3.6 for x in (0.5, 100)] == pytest.approx([50, 30])


def test_a_stop_sign_for_no_lane_is_named_with_its_line():
    town = case("stop-sign-for-no-lane")
    (warning,) = map_warnings(town.town)
    assert town.stop_signs == ()
    assert warning.startswith("map.xodr:10: signal 11: left out, because it is valid for no driving lane")


def test_a_surveyed_road_is_straight_and_near_the_origin():
    town = case("utm-coordinates")
    lane = town.lanes[1]
    assert (town.origin, lane.length) == ((400_000, 5_300_000), pytest.approx(250, abs=0.01))
    assert (lane.centre[:, :2] @ (-math.sin(0.3), math.cos(0.3))) == pytest.approx(-1.6)
    start, goal = (tuple(lane.centre[at] + (*town.origin, 0)) for at in (10, 110))
    assert town.locate(*start).lane is lane
    assert Course(plan_route(town, [start, goal], "in the file's coordinates")).length == pytest.approx(100, abs=0.1)


def test_cars_that_enter_a_roundabout_give_way():
    town = case("roundabout-gridlock")
    assert [junction.kind for junction in town.junctions.values()] == ["roundabout"] * 4
    conflicts = [(each.circulating, one.gives_way, one.reason) for each in town.movements for one in each.conflicts]
    assert set(conflicts) == {(True, False, "roundabout"), (False, True, "roundabout")}


@pytest.mark.parametrize(
    ("name", "difference"),
    [
        ("direct-junction", "will not load"),
        ("junction-id-equals-road-id", "loses its links"),
        ("lane-border-records", "<border>"),
        ("bidirectional-lane", "does not use a lane"),
        ("road-id-is-text", "whole numbers"),
        ("spiral-of-constant-curvature", "from where the file puts it"),
        ("arrow-lights", "no traffic light"),
    ],
)
def test_what_carla_reads_otherwise_is_named(name, difference):
    assert difference in "".join(carla_warnings(case(name).town))
