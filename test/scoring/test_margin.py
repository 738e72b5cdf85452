from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import spearmanr

from anticarla_ros.model import ActorKind

CRUISE = [(0, 0), (20, 200)]
WALKER = {"kind": ActorKind.PEDESTRIAN}


def stop(at, deceleration, speed=10):
    """Cruises, and then brakes evenly to stand with its centre at that place."""
    braking = speed / deceleration
    arrival = at / speed + braking / 2
    return [(0, 0), *((arrival - left, at - deceleration * left**2 / 2) for left in np.linspace(braking, 0, 60))]


NEARER_AND_NEARER = {
    "stopping behind a car": [{"s": stop(45.25 - gap, 4), "actors": [{"s": 50}]} for gap in (6, 3, 1, 0.2)],
    "following a car": [{"s": CRUISE, "actors": [{"s": [(0, ahead), (20, ahead + 200)]}]} for ahead in (14, 9, 7, 5.5)],
    "passing a pedestrian": [
        {"s": CRUISE, "actors": [{**WALKER, "s": 40, "offset": -aside}]} for aside in (3, 2, 1.5, 1.25)
    ],
    "a pedestrian who crosses ahead": [
        {"s": CRUISE, "actors": [{**WALKER, "s": 50, "offset": [(start, -3), (start + 8, 9)]}]}
        for start in (0.3, 1, 1.5, 1.85)
    ],
    "drifting off the road": [{"s": CRUISE, "offset": [(1, 0), (5, -aside)]} for aside in (0.3, 0.8, 1.4, 2.1)],
    "braking for a red light": [
        {"s": stop(at, rate), "red": (0, 99)} for at, rate in [(66, 2), (66, 5), (68, 8), (71, 9)]
    ],
    "hesitating": [{"s": [(0, 0), (wait, 0), (wait + 20, 200)]} for wait in (1, 3, 4.5, 5.7)],
}
HARMLESS = {
    "oncoming cars": ("street", {"s": CRUISE, "actors": [{"s": [(0, 80), (8, 0)], "offset": 3.5}]}),
    "an oncoming car in a turn": ("left turn", {"s": CRUISE, "actors": [{"s": [(0, 160), (16, 0)], "offset": 3.7}]}),
    "overtaking": ("avenue", {"s": CRUISE, "actors": [{"s": [(0, 20), (20, 80)], "offset": 3.5}]}),
    "joining a queue": ("avenue", {"s": stop(41, 2), "actors": [{"s": 50}]}),
    "stopping for a red light": ("avenue", {"s": stop(66, 2.5), "red": (0, 99)}),
    "a pedestrian on the pavement": ("avenue", {"s": CRUISE, "actors": [{**WALKER, "s": 40, "offset": -3}]}),
    "traffic under a bridge": ("avenue", {"s": CRUISE, "actors": [{"s": 40, "z": -5}]}),
}


@pytest.mark.parametrize("scripts", NEARER_AND_NEARER.values(), ids=NEARER_AND_NEARER)
def test_the_margin_falls_towards_zero_as_an_infraction_gets_nearer(scene_on, score, scripts):
    margins = [score(scene_on(duration=10, solid_line=0), **script).margin for script in scripts]
    assert all(nearer < further for further, nearer in pairwise(margins)), margins
    assert margins[0] > 0.85
    assert 0 < margins[-1] < 0.4


@pytest.mark.parametrize(("road", "script"), HARMLESS.values(), ids=HARMLESS)
def test_everyday_traffic_leaves_the_margin_near_one(scene_on, score, road, script):
    assert score(scene_on(road), **script).margin > 0.9


def test_a_criterion_that_is_off_does_not_shape_the_margin(scene_on, score):
    script = NEARER_AND_NEARER["passing a pedestrian"][-1]
    assert score(scene_on(collisions_pedestrian=0), **script).margin == pytest.approx(1)


# For each direction of conflict: an actor's script, given a number that takes it from a near miss to a wide one.
SWEEPS = {
    "ahead": lambda x: {"s": [(0, 25 + 8 * x), (4, 45 + 8 * x), (5, 60 + 8 * x), (9, 120)]},
    "crossing ahead": lambda x: {"s": 45, "offset": [(0, -24.2 + 6 * x), (8, 31.8 + 6 * x)]},
    "crossing behind": lambda x: {"s": 45, "offset": [(0, -37.4 - 6 * x), (8, 18.6 - 6 * x)]},
    "a pedestrian": lambda x: {**WALKER, "s": 45, "offset": [(0, -8.7 - 3 * x), (8, 3.3 - 3 * x)]},
    "oncoming": lambda x: {"s": [(0, 140), (5, 0)], "offset": 1.9 + 2.5 * x},
    "merging ahead": lambda x: {"s": [(0, 5 + 8 * x), (9, 95 + 8 * x)], "offset": [(1, 3.5), (4, 0)]},
    "merging behind": lambda x: {"s": [(0, -5 - 8 * x), (9, 85 - 8 * x)], "offset": [(1, 9), (4, 0)]},
    "sideways": lambda x: {"s": CRUISE, "offset": [(1, 5), (3, 2.2 + 2.5 * x), (5, 5)]},
}


@pytest.mark.parametrize("actor", SWEEPS.values(), ids=SWEEPS)
def test_the_margin_ranks_misses_as_their_true_clearance_does(scene_on, score, actor):
    results = [score(scene_on(duration=6), s=CRUISE, actors=[actor(x)]) for x in np.linspace(0, 1, 10)]
    assert all(result.infractions == () for result in results)
    margins = [result.margin for result in results]
    assert spearmanr(margins, [result.min_distance for result in results]).statistic >= 0.9
    assert margins[0] < 0.4


def test_a_close_pass_at_speed_has_a_low_margin(run):
    result = run(
        """scene fast {
            track { town: "motorway"  length: 300 m  duration: 5 s  target_speed: 121 km/h }
            actor car { model: car  at: 100 m  lateral: -2.22 m  width: 1.85 m }
        }""",
        "passive",
    )
    assert result.min_distance == pytest.approx(0.37, abs=0.01)
    assert result.margin < 0.6


@pytest.mark.parametrize(
    ("name", "kind", "other_class", "time"),
    [
        ("passing a pedestrian", "collisions_pedestrian", "adult", 4.0),
        ("stopping behind a car", "collisions_vehicle", "car", 5.2),
        ("braking for a red light", "red_light", "", 6.8),
        ("hesitating", "timidity", "", 5.7),
    ],
)
def test_a_pass_says_what_it_came_closest_to_and_when(scene_on, score, name, kind, other_class, time):
    call = score(scene_on(duration=10, solid_line=0), **NEARER_AND_NEARER[name][-1]).close_call
    assert (call.kind, call.other_class, call.time) == (kind, other_class, pytest.approx(time, abs=0.6))


def test_an_empty_road_and_a_failure_have_no_close_call(scene_on, score):
    assert score(scene_on(duration=3), s=CRUISE).close_call is None
    assert score(scene_on(duration=10), s=CRUISE, actors=[{"s": 50}]).close_call is None
