import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from anticarla_ros.model import Mount, Sensor, SensorKind, Weather

LEVEL = Mount(z=2.0)


def lidar(mount=LEVEL, tick=0.1, **attributes):
    return Sensor("lidar", SensorKind.LIDAR, mount, tick, {"points_per_second": 115200, "range": 60, **attributes})


def above_ground(points):
    return points[points[:, 2] > -1.5]


def wall(field, distance):
    return field.box(distance + 0.5, size=(1, 6, 6))


@pytest.mark.parametrize("mount", [LEVEL, Mount(1, -0.5, 2.4, roll=0.2, pitch=0.15, yaw=2.0)])
@pytest.mark.parametrize(("ahead", "left", "yaw"), [(12, 0, 0), (-7, 0, 0.6), (3, -9, 2)])
def test_each_ray_ends_where_it_first_meets_a_known_box(field, mount, ahead, left, yaw):
    size = np.array([2, 5, 3])
    points = field.read(lidar(mount), [field.box(ahead, left, size, z=0.2, yaw=yaw)])[:, :3]

    bearings, elevations = np.meshgrid(np.radians(np.arange(360)), np.radians(np.linspace(10, -30, 32)))
    rays = np.column_stack([np.cos(bearings).flat, np.sin(bearings).flat, np.tan(elevations).flat])
    to_ego, to_box = Rotation.from_euler("xyz", [mount.roll, mount.pitch, mount.yaw]), Rotation.from_euler("z", -yaw)
    eye = to_box.apply(np.subtract((mount.x, mount.y, mount.z), (ahead, left, 1.7)))
    with np.errstate(divide="ignore"):
        slabs = np.sort([(side * size / 2 - eye) / (to_box * to_ego).apply(rays) for side in (-1, 1)], axis=0)
    enters, leaves = slabs[0].max(axis=1), slabs[1].min(axis=1)
    expected = (enters * np.linalg.norm(rays, axis=1))[(enters > 0) & (enters < leaves)]

    on_box = to_ego.apply(points)[:, 2] + mount.z > 0.1
    assert len(expected) > 20
    assert np.sort(np.linalg.norm(points[on_box], axis=1)) == pytest.approx(np.sort(expected), abs=0.005)


def test_a_near_box_hides_a_far_one_and_nothing_is_seen_beyond_the_range(field):
    points = field.read(lidar(range=30), [wall(field, 20), wall(field, 10), wall(field, -32)])
    assert above_ground(points)[:, 0] == pytest.approx(10, abs=0.005)


@pytest.mark.parametrize(
    ("attributes", "step", "count", "bearings"),
    [
        ({}, 0, 11520, (-179, 180)),
        ({"tick": 0}, 0, 5760, (1, 180)),
        ({"tick": 0}, 1, 5760, (-179, 0)),
        ({"rotation_frequency": 20}, 0, 5760, (-178, 180)),
        ({"horizontal_fov": 90}, 2, 11520, (-44.75, 45)),
        ({"channels": 1, "points_per_second": 40}, 0, 4, (-90, 180)),
    ],
)
def test_a_reading_holds_what_was_swept_since_the_last(field, attributes, step, count, bearings):
    points = field.read(lidar(upper_fov=-10, **attributes), step=step)
    found = np.degrees(np.arctan2(points[:, 1], points[:, 0]))
    assert (points.shape, points.dtype) == ((count, 4), np.float32)
    assert (found.min(), found.max()) == pytest.approx(bearings, abs=0.01)


@pytest.mark.parametrize(
    ("weather", "extinction"),
    [(Weather(), 0), (Weather(precipitation=50), 0.01 * 12.5**0.6), (Weather(fog_density=70), 3 / 41.65)],
)
def test_an_echo_weakens_on_its_way_out_and_back(field, weather, extinction):
    ahead = lidar(channels=1, upper_fov=0, horizontal_fov=1, atmosphere_attenuation_rate=0.01)
    intensities = field.read(ahead, [wall(field, 15)], weather)[:, 3]
    assert intensities.mean() == pytest.approx(math.exp(-(2 * extinction + 0.01) * 15), rel=0.002)


@pytest.mark.parametrize(
    ("weather", "seen", "lost"),
    [
        (Weather(fog_density=40, sun_altitude_angle=-30), 59, 61),
        (Weather(fog_density=70), 27, 29),
        (Weather(fog_density=100), 9.5, 10.5),
        (Weather(precipitation=100), 21, 23),
    ],
)
def test_weather_shortens_the_reach(field, weather, seen, lost):
    counts = [len(above_ground(field.read(lidar(), [wall(field, distance)], weather))) for distance in (seen, lost)]
    assert counts[0] > 0 == counts[1]


@pytest.mark.parametrize(
    ("rain", "own", "spread"), [(0, 0.1, 0.1), (60, 0, 0.02 * 15), (10, 0, 0.02 * 15 * (1 - math.exp(-0.5)) ** 2)]
)
def test_ranges_scatter_by_the_sensors_noise_and_by_goodins_in_rain(field, rain, own, spread):
    ahead = lidar(channels=1, upper_fov=0, horizontal_fov=1, noise_stddev=own)
    ranges = field.read(ahead, [wall(field, 15)], Weather(precipitation=rain))[:, 0]
    assert ranges.mean() == pytest.approx(15, abs=0.02)
    assert ranges.std() == pytest.approx(spread, rel=0.05)
