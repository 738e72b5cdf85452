import math

import numpy as np
import pytest

from anticarla_ros.model import Mount, Sensor, SensorKind, Weather

RADAR = Sensor("radar", SensorKind.RADAR, Mount(z=2), 0.5, {"horizontal_fov": 40, "vertical_fov": 2, "range": 50})


def test_points_give_range_closing_speed_and_carlas_angles(field):
    to_the_left = field.box(20.5, 4, (1, 4, 4), vx=4)
    x, y, z, distance, velocity, azimuth, elevation = field.read(RADAR, [to_the_left], speed=10).T
    assert x == pytest.approx(20, abs=0.01)
    assert distance == pytest.approx(np.linalg.norm([x, y, z], axis=0), abs=0.001)
    assert velocity == pytest.approx((4 - 10) * x / distance, abs=0.001)
    assert azimuth == pytest.approx(-np.arctan2(y, x), abs=1e-5)
    assert elevation == pytest.approx(np.arcsin(z / distance), abs=1e-5)
    assert azimuth.max() < 0


def test_rays_fill_the_cone_at_the_sensors_rate_in_any_weather(field):
    wall = [field.box(20.5, 0, (1, 40, 4))]
    points = field.read(RADAR, wall)
    assert (points.shape, points.dtype) == ((750, 7), np.float32)
    assert np.abs(points[:, 5:]).max(axis=0) == pytest.approx([math.radians(20), math.radians(1)], rel=0.06)
    assert np.array_equal(points, field.read(RADAR, wall, Weather(fog_density=100, precipitation=100)))


def test_nothing_in_range_gives_no_points(field):
    assert field.read(RADAR, [field.box(60, 0, (1, 40, 4))]).shape == (0, 7)
