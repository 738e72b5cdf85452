"""Curves, speed profiles and clearance, against arithmetic. The example's ego drives at 60 km/h from s = 20 m."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

from anticarla_ros.model import RATE, InputError
from anticarla_ros.sdl import load_scenario

AT_ONCE = '<ByValueCondition><SimulationTimeCondition rule="greaterOrEqual" value="0"/></ByValueCondition>'
TIMED = '<Timing domainAbsoluteRelative="relative" offset="0" scale="1"/>'
QUARTER_CIRCLE = [(100, 5, 1, 0), (120, 5, math.sqrt(0.5), 1), (120, 25, 1, 2)]


@pytest.fixture
def scene_with(examples):
    """The example, with another action for the other car and another condition for it."""

    def build(action=None, condition=AT_ONCE):
        file = examples / "cut_in.xosc"
        text = re.sub("(?s)<ByEntityCondition>.*</ByEntityCondition>", condition, file.read_text())
        file.write_text(re.sub("(?s)<LateralAction>.*</LateralAction>", action or r"\g<0>", text))
        return replace(load_scenario(file).scene({}, 0), duration=4.0)

    return build


def nurbs(points=QUARTER_CIRCLE, knots=(0, 0, 0, 1, 1, 1), order=3, timing="<None/>"):
    controls = "".join(
        f'<ControlPoint weight="{weight}" time="{time}"><Position><WorldPosition x="{x}" y="{y}"/></Position>'
        "</ControlPoint>"
        for x, y, weight, time in points
    )
    shape = f'<Nurbs order="{order}">' + controls + "".join(f'<Knot value="{knot}"/>' for knot in knots) + "</Nurbs>"
    return (
        f'<RoutingAction><FollowTrajectoryAction><Trajectory name="t" closed="false"><Shape>{shape}</Shape>'
        f'</Trajectory><TimeReference>{timing}</TimeReference><TrajectoryFollowingMode followingMode="position"/>'
        "</FollowTrajectoryAction></RoutingAction>"
    )


def rear_axle(motion):
    return motion["x"] + 1j * motion["y"] - 1.4 * np.exp(1j * motion["yaw"])


@pytest.mark.parametrize(("timing", "seconds"), [("<None/>", 10 * math.pi / (30 / 3.6)), (TIMED, 2.0)])
def test_a_nurbs_with_the_right_weights_is_a_circle(scene_with, play, timing, seconds):
    motion = play(scene_with(nurbs(timing=timing))).trace.motion
    from_centre = rear_axle(motion[1 : int(seconds * RATE) + 1]) - (100 + 25j)
    assert np.abs(from_centre) == pytest.approx(20, abs=0.02)
    turned = np.angle(from_centre[[round(seconds * RATE / 2) - 1, -1]]) + math.pi / 2
    assert turned == pytest.approx([math.pi / 4, math.pi / 2], abs=0.02)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"order": 1}, "the order is 1"),
        ({"order": 4}, "it has 3 of <ControlPoint>; give it 4"),
        ({"knots": (0, 0, 1, 1)}, "it has 4 of <Knot>; give it 6"),
        ({"knots": (0, 0, 2, 1, 3, 3)}, "this knot is below the one before it"),
        ({"knots": (0, 0, 0, 0, 1, 1)}, "more than 3 knots have one value"),
        ({"knots": (0, 0, 1, 1, 2, 2)}, "the curve has no length"),
        ({"points": [(0, 0, 0, 0), *QUARTER_CIRCLE[1:]]}, "weight"),
    ],
)
def test_a_nurbs_that_is_no_curve_is_refused(scene_with, changes, message):
    with pytest.raises(InputError, match=message):
        scene_with(nurbs(**changes))


@pytest.mark.parametrize(
    ("attributes", "limits", "entries", "speeds"),
    [
        ("", "", [(0, 20), (2, 24), (1, 18)], [22, 24, 18, 18]),
        ("", "", [(0, 20), *((0.01, 20 + step / 100) for step in range(1, 301))], [21, 22, 23, 23]),
        ("", 'maxAcceleration="1" maxDeceleration="2"', [(0, 20), (1, 22), (None, 20)], [21, 22, 20, 20]),
        ("", 'maxSpeed="22"', [(0, 20), (2, 30)], [21, 22, 22, 22]),
        ('entityRef="Ego"', "", [(0, 0), (2, 4)], [60 / 3.6 + more for more in (2, 4, 4, 4)]),
    ],
    ids=["plain", "finer than a step", "limits", "top speed", "relative"],
)
def test_a_speed_profile_is_followed_evenly_within_its_limits(scene_with, play, attributes, limits, entries, speeds):
    listed = "".join(
        f'<SpeedProfileEntry speed="{speed}" ' + ("" if time is None else f'time="{time}"') + "/>"
        for time, speed in entries
    )
    bounds = f"<DynamicConstraints {limits}/>" if limits else ""
    action = f'<SpeedProfileAction followingMode="position" {attributes}>{bounds}{listed}</SpeedProfileAction>'
    motion = play(scene_with(f"<LongitudinalAction>{action}</LongitudinalAction>")).trace.motion
    assert motion["speed"][RATE::RATE] == pytest.approx(speeds, abs=0.01)


@pytest.mark.parametrize(
    ("lanes", "more", "is_clear_at_first"),
    [
        ('from="1" to="1"', 'distanceForward="200"', False),
        ("", 'distanceForward="200"', False),
        ('from="0" to="0"', 'distanceForward="200"', True),
        ('from="1" to="1"', 'distanceForward="5" distanceBackward="200"', True),
        ('from="-9" to="-8"', "", False),
    ],
    ids=["taken", "any lane", "another lane", "not far enough ahead", "no such lane"],
)
def test_clearance_needs_a_lane_with_nobody_in_it(scene_with, play, lanes, more, is_clear_at_first):
    condition = (
        '<ByEntityCondition><TriggeringEntities triggeringEntitiesRule="any"><EntityRef entityRef="Ego"/>'
        f'</TriggeringEntities><EntityCondition><RelativeClearanceCondition {more} oppositeLanes="false"'
        f' freeSpace="true"><RelativeLaneRange {lanes}/></RelativeClearanceCondition></EntityCondition>'
        "</ByEntityCondition>"
    )
    scene = replace(scene_with(condition=condition), duration=0.5)
    assert ("cut_in" not in play(scene).result.never_met) == is_clear_at_first
