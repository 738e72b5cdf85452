import pytest

from anticarla_ros.model import ActorKind, Event, EventKind, Hazard, Status

CRUISE = [(0, 0), (20, 100)]
"""5 m/s, which brings the ego's centre to the middle of the junction, 82 m along, at 16.4 s."""
FROM_BEHIND = {"s": [(0, -20), (20, 220)]}
FROM_THE_SIDE = {"s": 82, "offset": [(14.4, -19), (16.4, -3), (16.5, -2.8)]}
HARD_STOP = [(0, 0), (2, 20), (20, 38)]
TAILGATER = {"s": [(0, -10), (20, 190)]}
WALKER = {"kind": ActorKind.PEDESTRIAN}

# Whether the ego is at fault, the reason given, the road and the script.
COLLISIONS = {
    "hit head-on while standing": (False, "stationary", "avenue", {"s": 5, "actors": [{"s": [(0, 30), (2, 9)]}]}),
    "hit head-on while rolling": (True, "drove into", "avenue", {"s": CRUISE, "actors": [{"s": [(0, 40), (2, 9)]}]}),
    "hit from behind": (False, "keeping its lane", "avenue", {"s": CRUISE, "actors": [FROM_BEHIND]}),
    "hit from behind while changing lane": (
        True,
        "not keeping",
        "avenue",
        {"s": CRUISE, "offset": [(0, 0), (2, 3.5)], "actors": [{**FROM_BEHIND, "offset": 3.5}]},
    ),
    "hit from behind after braking for nothing": (
        True,
        "braked hard",
        "avenue",
        {"s": HARD_STOP, "actors": [TAILGATER]},
    ),
    "hit from behind after braking for a pedestrian": (
        False,
        "keeping its lane",
        "avenue",
        {"s": HARD_STOP, "actors": [TAILGATER, {**WALKER, "id": 1001, "s": 31, "offset": [(0, -3), (5, 3)]}]},
    ),
    "sideswiped": (
        False,
        "keeping its lane",
        "avenue",
        {"s": CRUISE, "actors": [{"s": [(0, -1), (20, 99)], "offset": [(1, 3.5), (4, 1.5)]}]},
    ),
    "sideswiping a parked car": (
        True,
        "drove into",
        "avenue",
        {"s": CRUISE, "offset": [(3.6, 0), (4.4, 0.8)], "actors": [{"s": 20, "offset": 2.5}]},
    ),
    "hit in the side on green, in full view": (True, "avoids it", "avenue", {"s": CRUISE, "actors": [FROM_THE_SIDE]}),
    "hit in the side on green, with no warning": (
        False,
        "keeping its lane",
        "avenue",
        {"s": CRUISE, "actors": [{"s": 82, "offset": [(15.8, -8), (16.4, -3), (16.5, -2.8)]}]},
    ),
    "hit in the side on red": (
        True,
        "right of way",
        "avenue",
        {"s": CRUISE, "actors": [FROM_THE_SIDE], "red": (0, 99)},
    ),
    "hit in the side while turning left across traffic": (
        True,
        "right of way",
        "left turn",
        {"s": CRUISE, "actors": [{"s": 89, "offset": [(15.8, -19), (17.8, -3), (17.9, -2.8)]}]},
    ),
    "walked into on the open road": (
        False,
        "keeping its lane",
        "avenue",
        {"s": CRUISE, "actors": [{**WALKER, "s": 40, "offset": [(7, -2.2), (8.2, -1)]}]},
    ),
    "walked into on a crossing": (
        True,
        "right of way",
        "avenue",
        {"s": CRUISE, "actors": [{**WALKER, "s": 73, "offset": [(13.6, -2.2), (14.8, -1)]}]},
    ),
}


def collisions(result):
    return [found for found in result.infractions if found.kind.startswith("collisions")]


@pytest.mark.parametrize(("at_fault", "reason", "road", "script"), COLLISIONS.values(), ids=COLLISIONS)
def test_a_collision_fails_the_test_only_if_it_is_the_egos_fault(scene_on, score, at_fault, reason, road, script):
    result = score(scene_on(road, duration=18, timidity=0), **script)
    first = collisions(result)[0]
    assert first.at_fault == at_fault
    assert reason in first.detail
    assert result.status is (Status.FAILED if at_fault else Status.PASSED)


def test_a_switch_makes_every_collision_count(scene_on, score):
    result = score(scene_on(count_not_at_fault=1), s=CRUISE, actors=[FROM_BEHIND])
    assert (result.test_score, result.mode) == (0.7, "collisions_vehicle")


def test_the_driving_score_ignores_fault_as_the_leaderboard_does(scene_on, score):
    result = score(scene_on(), s=CRUISE, actors=[FROM_BEHIND])
    assert result.driving_score == pytest.approx(result.route_completion / 1.7)
    assert result.margin > 0.9


def test_two_posts_are_two_collisions(scene_on, score):
    posts = [{"kind": ActorKind.STATIC, "id": 0, "s": s} for s in (20, 40)]
    assert len(collisions(score(scene_on(), s=CRUISE, actors=posts))) == 2


def darts_out(at):
    """A pedestrian 20 m along who leaves the kerb at that time. The ego's front gets there at 3.46 s."""
    return {**WALKER, "id": 100, "s": 20, "offset": [(at, -1.6), (at + 0.4, 0)]}


@pytest.mark.parametrize(
    ("settings", "at", "status", "avoidable"),
    [
        ({}, 3.0, Status.PASSED, False),
        ({"count_unavoidable": 1}, 3.0, Status.FAILED, False),
        ({}, 2.5, Status.FAILED, True),
    ],
    ids=["by default", "with the switch", "with room to stop"],
)
def test_a_hazard_that_left_no_room_to_stop_is_excused(scene_on, score, settings, at, status, avoidable):
    scene = scene_on(duration=5, hazards=(Hazard("walker", "pedestrian_crossing", 20, 3, 1),), **settings)
    result = score(
        scene, s=CRUISE, actors=[darts_out(at)], events={55: (Event(EventKind.HAZARD_FIRED, "walker", 100),)}
    )
    assert result.status is status
    assert [(found.other, found.at_fault) for found in result.infractions] == [("walker", status is Status.FAILED)]
    assert result.margin == (1 if status is Status.PASSED else -1)
    assert result.hazards[0].fired
    assert result.hazards[0].avoidable == avoidable
