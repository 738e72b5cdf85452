import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from anticarla_ros.model import Mount, Sensor, SensorKind


def test_gnss_gives_the_place_of_its_antenna(field):
    fix = field.read(Sensor("gnss", SensorKind.GNSS, Mount(x=1, z=2)), x=30, y=40, yaw=math.pi / 2)
    assert field.road_map.from_geo(fix.latitude, fix.longitude, fix.altitude) == pytest.approx((30, 41, 2), abs=0.01)


@pytest.mark.parametrize("yaw", [0, 1, math.pi, -2.5])
@pytest.mark.parametrize("mount", [Mount(), Mount(roll=math.pi), Mount(roll=0.3, pitch=-1.0, yaw=2.0)])
def test_a_standing_imu_gives_its_true_orientation_and_feels_gravity(field, mount, yaw):
    imu = field.read(Sensor("imu", SensorKind.IMU, mount), yaw=yaw, pitch=0.1)
    on_ego = Rotation.from_euler("xyz", [mount.roll, mount.pitch, mount.yaw])
    expected = Rotation.from_euler("xyz", [0, 0.1, yaw]) * on_ego
    assert (Rotation.from_quat(imu.orientation) * expected.inv()).magnitude() < 1e-9
    assert expected.apply(imu.acceleration) == pytest.approx((0, 0, 9.81))


def test_an_imu_feels_a_turn_along_its_own_axes(field):
    facing_left = Sensor("imu", SensorKind.IMU, Mount(x=2, yaw=math.pi / 2))
    imu = field.read(facing_left, yaw_rate=0.5, acceleration=1.5, lateral_acceleration=3)
    assert imu.angular_velocity == pytest.approx((0, 0, 0.5))
    assert imu.acceleration == pytest.approx((3, -(1.5 - 0.5**2 * 2), 9.81))


def test_noise_attributes_set_the_bias_and_spread(field):
    gnss = Sensor("gnss", SensorKind.GNSS, attributes={"noise_alt_bias": 3, "noise_alt_stddev": 0.5})
    imu = Sensor("imu", SensorKind.IMU, attributes={"noise_gyro_bias_z": 0.1, "noise_accel_stddev_y": 0.2})
    rig = field.rig([gnss, imu])
    readings = [rig.read(field.frame(step=step), ["gnss", "imu"]) for step in range(600)]
    values = [(one["gnss"].altitude, one["imu"].angular_velocity[2], *one["imu"].acceleration[:2]) for one in readings]
    assert np.mean(values, axis=0) == pytest.approx((3, -0.1, 0, 0), abs=0.05)
    assert np.std(values, axis=0) == pytest.approx((0.5, 0, 0, 0.2), rel=0.1, abs=1e-9)
