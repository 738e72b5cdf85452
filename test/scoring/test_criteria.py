"""A script is (time, value) pairs. The stop line is 70 m along, and the ego's centre is 2.45 m behind its nose."""

import numpy as np
import pytest

from anticarla_ros.model import ActorKind, Hazard, Status

CRUISE = [(0, 0), (20, 200)]
SWERVE_AT = 2, 3, 4, 5
WALKER = {"kind": ActorKind.PEDESTRIAN}
POST = {"kind": ActorKind.STATIC, "id": 0}
ALWAYS = 0, 999


def swerve(offset):
    return list(zip(SWERVE_AT, (0, offset, offset, 0), strict=True))


def pause(at, start, seconds):
    return [(0, 0), (start, at), (start + seconds, at), (start + seconds + 20, at + 200)]


def slam(deceleration):
    """From 10 m/s down to 4 m/s, after a second."""
    lasts = 6 / deceleration
    braking = [(1 + t, 10 + 10 * t - deceleration * t**2 / 2) for t in np.linspace(0, lasts, 200)]
    return [(0, 0), *braking, (11 + lasts, braking[-1][1] + 40)]


def creep(speed):
    return [(0, 0), (20, 20 * speed)]


# The kind, the scene, the script that commits it, and what the script that just avoids it changes.
PAIRS = {
    "pedestrian": (
        "collisions_pedestrian",
        {},
        {"s": CRUISE, "actors": [{**WALKER, "s": 30, "offset": -1.1}]},
        {"actors": [{**WALKER, "s": 30, "offset": -1.25}]},
    ),
    "vehicle": (
        "collisions_vehicle",
        {},
        {"s": [(0, 0), (3, 25.4)], "actors": [{"s": 30}]},
        {"s": [(0, 0), (3, 25.1)]},
    ),
    "scenery": (
        "collisions_layout",
        {},
        {"s": CRUISE, "actors": [{**POST, "s": 30, "offset": -1.35}]},
        {"actors": [{**POST, "s": 30, "offset": -1.5}]},
    ),
    "entering just after the red": ("red_light", {}, {"s": CRUISE, "red": (6.6, 99), "yellow": 3}, {"red": (6.9, 99)}),
    "going just before the green": ("red_light", {}, {"s": pause(67, 7, 2), "red": (0, 9.7)}, {"red": (0, 9.4)}),
    "going on red with the nose over the line": (
        "red_light",
        {},
        {"s": pause(69, 7, 2), "red": (7.5, 99)},
        {"s": [(0, 0), (7, 69)]},
    ),
    "starting before the line, not past it": (
        "red_light",
        {},
        {"s": [(0, 64), (12, 140)], "red": ALWAYS},
        {"s": [(0, 70.5), (12, 140)]},
    ),
    "red light in the next lane": (
        "red_light",
        {},
        {"s": CRUISE, "offset": [(1, 0), (4, 3.5)], "red": ALWAYS},
        {"red": (0, 6)},
    ),
    "rolling stop": (
        "stop_infraction",
        {"road": "stop sign"},
        {"s": [(0, 0), (7, 66), (8, 66.15), (15, 110)]},
        {"s": [(0, 0), (7, 66), (8, 66.05), (15, 110)]},
    ),
    "stop too far from the sign": (
        "stop_infraction",
        {"road": "stop sign", "duration": 11},
        {"s": pause(60.5, 7, 1)},
        {"s": pause(62.5, 7, 1)},
    ),
    "off the road": (
        "outside_route_lanes",
        {"solid_line": 0},
        {"s": CRUISE, "offset": swerve(-2.4)},
        {"offset": swerve(-2.1)},
    ),
    "off the road by the older margin": (
        "outside_route_lanes",
        {"solid_line": 0, "profile": "leaderboard-1.0"},
        {"s": CRUISE, "offset": swerve(-3.2)},
        {"offset": swerve(-2.9)},
    ),
    "against the traffic": (
        "outside_route_lanes",
        {"road": "street", "solid_line": 0},
        {"s": CRUISE, "offset": swerve(1.9)},
        {"offset": swerve(1.6)},
    ),
    "solid line": ("solid_line", {"road": "street"}, {"s": CRUISE, "offset": swerve(1.0)}, {"offset": swerve(0.7)}),
    "deviation": (
        "route_dev",
        {"solid_line": 0, "outside_route_lanes": 0, "duration": 6},
        {"s": CRUISE, "offset": [(0, 0), (5, -30.5)]},
        {"offset": [(0, 0), (5, -29.5)]},
    ),
    "a long way astray": (
        "route_dev",
        {"solid_line": 0, "outside_route_lanes": 0, "phantom_braking": 0, "duration": 12},
        {"s": CRUISE, "offset": [(0, 0), (2, -15.5)]},
        {"offset": [(0, 0), (2, -14.5)]},
    ),
    "speeding": ("speeding", {"duration": 9}, {"s": [(0, 0), (1, 10), (9, 150)]}, {"s": [(0, 0), (1, 10), (9, 140)]}),
    "above the limit": (
        "speeding",
        {"duration": 9, "obey_limits": 1},
        {"s": [(0, 0), (1, 10), (9, 128)]},
        {"s": [(0, 0), (1, 10), (9, 123)]},
    ),
    "braking for nothing": (
        "phantom_braking",
        {"duration": 4},
        {"s": slam(5)},
        {"s": slam(3.9)},
    ),
    "braking for a car that is far ahead": (
        "phantom_braking",
        {"duration": 4},
        {"s": slam(8), "actors": [{"s": [(0, 50), (9, 140)]}]},
        {"actors": [{"s": [(0, 20), (9, 110)]}]},
    ),
    "braking for a car that stays in its lane": (
        "phantom_braking",
        {"duration": 4},
        {"s": slam(8), "actors": [{"s": [(0, 20), (9, 70)], "offset": 3.5}]},
        {"actors": [{"s": [(0, 20), (9, 70)], "offset": [(0.5, 3.5), (2, 2.9)]}]},
    ),
    "ending short": (
        "incomplete_route",
        {"duration": 4, "min_completion": 20},
        {"s": creep(5)},
        {"s": creep(13)},
    ),
    "blocked": ("vehicle_blocked", {"blocked_time": 3}, {"s": pause(20, 2, 3.2)}, {"s": pause(20, 2, 2.8)}),
    "standing": ("timidity", {}, {"s": pause(20, 2, 6.3)}, {"s": pause(20, 2, 5.7)}),
    "creeping": ("timidity", {}, {"s": creep(2.4)}, {"s": creep(2.6)}),
    "standing far from a red light": (
        "timidity",
        {},
        {"s": [(0, 0), (6, 56)], "red": ALWAYS},
        {"s": [(0, 0), (6, 59)]},
    ),
    "staying at a green light": ("timidity", {}, {"s": [(0, 0), (6, 66)], "red": (0, 8.5)}, {"red": (0, 9.5)}),
    "staying at a stop sign": (
        "timidity",
        {"road": "stop sign", "duration": 22},
        {"s": pause(66, 7, 12.5)},
        {"s": pause(66, 7, 11.5)},
    ),
    "standing beside a car": (
        "timidity",
        {},
        {"s": 0, "actors": [{"s": 10, "offset": 3.5}]},
        {"actors": [{"s": 10, "offset": 2.0}]},
    ),
    "standing for a pedestrian on the pavement": (
        "timidity",
        {},
        {"s": 0, "actors": [{**WALKER, "s": 8, "offset": -3}]},
        {"actors": [{**WALKER, "s": 8, "offset": [(0, -4), (15, 4)]}]},
    ),
    "standing for a car that waits at its own line": (
        "timidity",
        {},
        {"s": [(0, 0), (6, 66)], "actors": [{"s": 88, "offset": -20}]},
        {"actors": [{"s": 84, "offset": [(0, -60), (15, 0)]}]},
    ),
    "standing for a car under a bridge": (
        "timidity",
        {},
        {"s": 0, "actors": [{"s": 10, "z": -6}]},
        {"actors": [{"s": 10}]},
    ),
}


@pytest.mark.parametrize(("kind", "scene", "commits", "avoids"), PAIRS.values(), ids=PAIRS)
def test_an_ego_that_commits_an_infraction_fails_for_it_once(scene_on, score, kind, scene, commits, avoids):
    result = score(scene_on(**scene), **commits)
    assert [found.kind for found in result.infractions] == [kind]
    assert (result.status, result.mode) == (Status.FAILED, kind)
    assert result.margin == -result.test_score < 0


@pytest.mark.parametrize(("kind", "scene", "commits", "avoids"), PAIRS.values(), ids=PAIRS)
def test_an_ego_that_just_avoids_an_infraction_passes(scene_on, score, kind, scene, commits, avoids):
    result = score(scene_on(**scene), **{**commits, **avoids})
    assert result.infractions == ()
    assert result.status is Status.PASSED
    assert 0 < result.margin <= 1


@pytest.mark.parametrize(("spare", "ending"), [(-2, "route_timeout"), (2, "completed")])
def test_the_profile_gives_the_route_a_time(scene_on, score, spare, ending):
    scene = scene_on(duration=600, profile="leaderboard-1.0", timidity=0)
    length = len(scene.route.waypoints) - 1
    result = score(scene, s=[(0, 0), (0.8 * length + 5 - spare, length - 3.45), (999, 1200)])
    assert result.ending == ending
    assert result.status is (Status.PASSED if spare > 0 else Status.FAILED)


@pytest.mark.parametrize("road", ["avenue", "street", "left turn", "stop sign"])
@pytest.mark.parametrize("speed", [0, 1])
def test_a_stack_cannot_pass_a_short_scene_by_standing_or_creeping(scene_on, score, road, speed):
    assert score(scene_on(road), s=creep(speed), red=ALWAYS).mode == "timidity"


def test_an_ego_that_is_held_up_is_blocked_but_not_at_fault(scene_on, score):
    result = score(scene_on(blocked_time=10), s=0, actors=[{"s": 8}])
    assert (result.ending, result.status) == ("vehicle_blocked", Status.PASSED)
    assert not result.infractions[0].at_fault


def test_changing_lane_across_a_broken_line_is_lawful(scene_on, score):
    assert score(scene_on(), s=CRUISE, offset=swerve(3.5)).infractions == ()


def test_the_oncoming_lane_may_be_borrowed_only_to_pass_a_stopped_vehicle(scene_on, score):
    script = {"s": CRUISE, "offset": swerve(3.5), "actors": [{"s": 35, "id": 100}]}
    parked = Hazard("parked", "stopped_vehicle", 32.7, 40, 0)
    assert score(scene_on("street", hazards=(parked,)), **script).infractions == ()
    unexcused = score(scene_on("street"), **script)
    assert {found.kind for found in unexcused.infractions} == {"solid_line", "outside_route_lanes"}


def test_the_oncoming_lane_may_be_borrowed_to_pass_a_cyclist(scene_on, score):
    cyclist = {"s": [(0, 21), (10, 61)], "offset": -0.8, "size": (1.8, 0.6, 1.7)}
    assert score(scene_on("street", solid_line=0), s=CRUISE, offset=swerve(2.5), actors=[cyclist]).infractions == ()
