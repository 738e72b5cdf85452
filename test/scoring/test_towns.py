"""The scorer on real road networks, with their roundabouts, odd junctions and bridges."""

from pathlib import Path

import numpy as np
import pytest

from anticarla_ros.model import Manoeuvre, Scene, Status
from anticarla_ros.roads import Course, find_town, generate_route, load_map, plan_route, stops_on

SPEED = 12


def lawful_script(road_map, route, sway=0.4):
    """Stops at each stop sign, and sways about the route as a real controller does."""
    script, time, s = [(0, 0)], 0.0, 0.0
    for stop in stops_on(road_map, route):
        if stop.kind == "stop_sign":
            for end, speed in ((max(stop.s - 30, s + 0.1), SPEED), (stop.s - 3.5, 4)):
                time, s = time + (end - s) / speed, end
                script.append((time, s))
            time += 1
            script.append((time, s))
    script.append((time + 1000 / SPEED, s + 1000))
    times = np.arange(0, 90, 0.25)
    offsets = sway * np.sin(np.interp(times, *zip(*script, strict=True)) / SPEED)
    return {"s": script, "offset": list(zip(times, offsets, strict=True))}


@pytest.mark.parametrize("name", ["midtown", "Town01", "Town03", "Town05", "Town07"])
def test_a_lawful_driver_completes_routes_with_no_infraction(request, score, name):
    path = name if name == "midtown" else str(request.getfixturevalue("shared") / f"data/maps/{name}.xodr")
    town = find_town(path, Path())
    road_map = load_map(town)
    generated = [generate_route(road_map, number, 200) for number in (1, 2)]
    ends = [(point.x, point.y, point.z) for point in (generated[0].waypoints[0], generated[1].waypoints[-1])]
    for route in (*generated, plan_route(road_map, ends, "planned")):
        result = score(Scene("test", 1, town, route, SPEED, 90), **lawful_script(road_map, route))
        assert (result.infractions, result.ending) == ((), "completed"), route.name
        assert result.margin > 0.8


def test_a_planned_lane_change_is_no_infraction(scene_on, score):
    scene = scene_on()
    road_map, course = load_map(scene.town), Course(scene.route)
    ends = [(pose.x, pose.y, pose.z) for pose in (course.pose_at(0), course.pose_at(60, 3.5))]
    route = plan_route(road_map, ends, "change")
    assert Manoeuvre.CHANGE_LEFT in {point.manoeuvre for point in route.waypoints}
    result = score(Scene("test", 1, scene.town, route, SPEED, 20), **lawful_script(road_map, route))
    assert (result.infractions, result.ending) == ((), "completed")


def test_traffic_beneath_the_freeway_of_town05_is_no_near_miss(shared, score):
    town = find_town(str(shared / "data/maps/Town05.xodr"), Path())
    route = plan_route(load_map(town), [(-242.76, -24.32, 10.12), (-215.46, -174.83, 10.0)], "region 4")
    beneath = [{"id": 1000 + s, "s": s, "z": -10} for s in range(10, 150, 20)]
    result = score(Scene("test", 1, town, route, SPEED, 20), s=[(0, 0), (20, 20 * SPEED)], actors=beneath)
    assert (result.status, result.ending) == (Status.PASSED, "completed")
    assert result.margin > 0.99
