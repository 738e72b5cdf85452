import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anticarla_ros.model import Route, Waypoint
from anticarla_ros.roads import Course

RADIUS = 20.0  # m
ANGLES = np.linspace(0.0, 2 * math.tau, 252).tolist()
TWO_LAPS = Course(Route("ramp", tuple(Waypoint(RADIUS * math.sin(a), -RADIUS * math.cos(a), a, a) for a in ANGLES)))


def test_a_left_hand_circle_has_its_length_and_curvature():
    assert TWO_LAPS.length == pytest.approx(2 * math.tau * RADIUS, rel=1e-3)
    assert TWO_LAPS.curvature == pytest.approx(1 / RADIUS, rel=1e-3)


@given(s=st.floats(-5.0, 256.0), offset=st.floats(-3.0, 3.0), error=st.floats(-25.0, 25.0))
def test_projection_undoes_pose_at_and_stays_on_its_lap(s, offset, error):
    pose = TWO_LAPS.pose_at(s, offset)
    assert TWO_LAPS.project(pose.x, pose.y, near=s + error) == pytest.approx((s, offset), abs=0.1)


def test_left_is_positive_and_the_ends_go_on_straight():
    course = Course(Route("north", tuple(Waypoint(0.0, y, 2.0, math.pi / 2) for y in (0.0, 1.0, 1.0, 2.0))))
    assert course.project(-1.5, 7.0, near=0.0) == pytest.approx((7.0, 1.5))
    pose = course.pose_at(-4.0, 1.0)
    assert (pose.x, pose.y, pose.z, pose.yaw) == pytest.approx((-1.0, -4.0, 2.0, math.pi / 2))
