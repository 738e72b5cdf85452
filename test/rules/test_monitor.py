import math
import re
from pathlib import Path

import numpy as np
import pytest

from anticarla_ros.model import ACTOR, ActorKind, Ego, Frame, LightState, RuleConflict, Scene, Town, Weather
from anticarla_ros.roads import Course, find_town, generate_route, load_map, stops_on
from anticarla_ros.rules import MEASURED_VARIABLES, RuleMonitor, SituationBuilder, verify, weather_situation

HALF_EGO = 2.45


@pytest.fixture(scope="module")
def scene():
    town = find_town("midtown", Path())
    route = generate_route(load_map(town), 1, 200.0)
    return Scene("fog", 0, town, route, 10.0, 60.0, Weather(fog_density=80.0))


def ego_at(scene, s):
    pose = Course(scene.route).pose_at(s)
    return Ego(pose.x, pose.y, pose.z, pose.yaw, speed=10.0)


def boxes(scene, *placed):
    """Boxes of 4 by 2 m that move at 5 m/s, each given as its kind, distance along the route, offset and height."""
    poses = [(kind, Course(scene.route).pose_at(s, offset), z) for kind, s, offset, z in placed]
    return np.array([(1000, kind, at.x, at.y, at.z + z, at.yaw, 3, 4, 4, 2, 1.5) for kind, at, z in poses], ACTOR)


@pytest.mark.parametrize(
    ("placed", "expected"),
    [
        ([], {"front_distance": math.inf, "obstacle_distance": math.inf, "ego_speed": 36, "in_lane": True}),
        ([(ActorKind.VEHICLE, 30, 0, 0)], {"front_distance": 18 - HALF_EGO, "front_speed": 18}),
        ([(ActorKind.VEHICLE, 2, 0, 0)], {"front_distance": math.inf, "obstacle_distance": 6 - HALF_EGO}),
        ([(ActorKind.VEHICLE, 30, 0, 7)], {"front_distance": math.inf, "obstacle_distance": math.inf}),
        ([(ActorKind.VEHICLE, 10, 3.5, 0)], {"left_distance": 1.575, "right_distance": math.inf}),
        ([(ActorKind.STATIC, 20, 0, 0)], {"static_front_distance": 8 - HALF_EGO, "front_distance": math.inf}),
        ([(ActorKind.PEDESTRIAN, 20, -4, 0)], {"pedestrian_detected": True, "pedestrian_distance": 8 - HALF_EGO}),
    ],
)
def test_gaps_are_measured_between_bodies(scene, placed, expected):
    builder = SituationBuilder(load_map(scene.town), scene.route)
    situation = builder.build(
        10.0, ego_at(scene, 10.0), boxes(scene, *placed), LightState.RED, weather_situation(Weather())
    )
    assert situation.keys() == MEASURED_VARIABLES
    assert {name: situation[name] for name in expected} == pytest.approx(expected, abs=0.05)


def test_the_monitor_keeps_each_reached_conflict_once(scene, rule_set):
    rules = rule_set(
        "visibility_leq(60) => expect_speed(30)",
        "is_raining => expect_speed(20)",
        "in(icy_road) => expect_speed(10)",
        repairs=["is_traffic_light(red) traffic_light_distance_leq(10) => expect_speed(5)"],
    )
    monitor = RuleMonitor(rules, verify(rules).conflicts, scene)
    road_map = load_map(scene.town)
    red = np.full(len(road_map.lights), LightState.RED, np.uint8)
    line = stops_on(road_map, scene.route)[0].s
    steps = [monitor.observe(Frame(s, ego_at(scene, s), boxes(scene), red)) for s in range(int(line) + 5)]
    first = math.ceil(line - HALF_EGO - 10)
    assert monitor.conflicts == (RuleConflict((1, 4), ("r", "r"), first / 20),)
    assert [steps[s].settings["expect_speed"] for s in (first - 1, first, -1)] == [30, 5, 30]
    assert [rule.id for rule in monitor.skipped] == [3]


def test_tunnels_and_bridges_are_measured_where_the_map_has_them(scene):
    start = load_map(scene.town).road_position(*Course(scene.route).xy[20])
    spans = f'<objects><tunnel s="{start.s - 5}" length="10" id="1"/><bridge s="0" length="999" id="2"/></objects>'
    text = re.sub(rf'(<road [^>]*\bid="{start.road.name}"[^>]*>)', rf"\1{spans}", scene.town.opendrive)
    builder = SituationBuilder(load_map(Town.from_opendrive("covered", text)), scene.route)
    situations = [builder.build(s, ego_at(scene, s), boxes(scene), LightState.RED, {}) for s in (12.0, 20.0, 28.0)]
    assert [(at["road.tunnel"], at["road.bridge"]) for at in situations] == [(False, True), (True, True), (False, True)]
