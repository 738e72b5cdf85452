import math

import numpy as np
import pytest
from scipy.ndimage import uniform_filter
from scipy.spatial.transform import Rotation

METRES_PER_DEGREE = 111_319.5


def test_the_originals_blur_is_a_box_of_ten_pixels_in_256(bench):
    expected = uniform_filter(bench.data("rgb").astype(float), (10, 10, 1), mode="mirror")
    assert bench.damaged("blur", "rgb", 0.2) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize(("severity", "columns"), [(0.25, 64), (0.5, 128), (1, 256)])
def test_occlusion_blacks_out_a_share_from_the_left(bench, severity, columns):
    image = bench.damaged("occlusion", "rgb", severity)
    assert not image[:, :columns, :3].any()
    assert np.array_equal(image[:, columns:], bench.data("rgb")[:, columns:])


def test_the_originals_brightness_raises_the_hsv_value_by_40(bench):
    values = [image[..., :3].max(axis=-1) for image in (bench.damaged("exposure", "rgb", 0.157), bench.data("rgb"))]
    assert (values[0] - values[1] == 40).all()


@pytest.mark.parametrize(("kind", "level"), [("exposure", 255), ("blackout", 0)])
def test_total_exposure_is_white_and_total_blackout_is_black(bench, kind, level):
    assert (bench.damaged(kind, "rgb", 1)[..., :3] == level).all()


def test_total_noise_leaves_nothing_of_the_image(bench):
    pair = [image[..., :3].ravel() for image in (bench.damaged("noise", "rgb", 1), bench.data("rgb"))]
    assert abs(np.corrcoef(pair)[0, 1]) < 0.03


@pytest.mark.parametrize("severity", [0.3, 1])
@pytest.mark.parametrize(
    ("kind", "target"),
    [
        ("dropout", "lidar"),
        ("dropout", "radar"),
        ("blind_sector", "lidar"),
        ("blind_sector", "radar"),
        ("missed_objects", "objects"),
    ],
)
def test_the_severity_is_the_share_that_is_lost(bench, kind, target, severity):
    kept = len(bench.damaged(kind, target, severity)) / len(bench.data(target))
    assert kept == pytest.approx(1 - severity, rel=0.08)


@pytest.mark.parametrize("direction", [0, math.pi / 2, math.pi, -7])
def test_a_blind_sector_lies_around_its_direction(bench, direction):
    points = bench.damaged("blind_sector", "lidar", 0.25, direction=direction)
    away = np.abs(np.angle((points[:, 0] + 1j * points[:, 1]) * np.exp(-1j * direction)))
    assert away.min() == pytest.approx(math.pi / 4, abs=0.01)


def test_radar_noise_moves_points_along_their_rays_with_their_range(bench):
    points, clean = bench.damaged("noise", "radar", 0.4), bench.data("radar")
    assert points[:, :3] / points[:, 3:4] == pytest.approx(clean[:, :3] / 20, abs=1e-5)
    assert points[:, 3:5].std(axis=0) == pytest.approx((2, 2), rel=0.1)


def offset(fix):
    return (fix.longitude - 8) * METRES_PER_DEGREE / 2, (fix.latitude - 60) * METRES_PER_DEGREE


@pytest.mark.parametrize(("kind", "metres"), [("bias", [5, 5, 5]), ("drift", [0, 1, 10])])
def test_a_bias_stays_and_a_drift_grows(bench, kind, metres):
    errors = [math.hypot(*offset(bench.damaged(kind, "gnss", 0.5, step, start=1))) for step in (20, 60, 420)]
    assert errors == pytest.approx(metres, abs=0.01)


def test_gnss_noise_is_new_at_each_step(bench):
    offsets = [offset(bench.damaged("noise", "gnss", 0.2, step)) for step in range(500)]
    assert np.std(offsets, axis=0) == pytest.approx((2, 2), rel=0.1)


def test_an_imu_bias_turns_the_heading_and_offsets_the_rates(bench):
    imu = bench.damaged("bias", "imu", 0.5)
    assert np.abs(Rotation.from_quat(imu.orientation).as_euler("xyz", degrees=True)) == pytest.approx((0, 0, 15))
    assert (abs(imu.angular_velocity[2]), math.hypot(*imu.acceleration[:2])) == pytest.approx((0.15, 1.5))


def test_an_object_is_missed_or_misplaced_alike_from_step_to_step(bench):
    missed, moved = (
        [bench.damaged(kind, "objects", 0.5, step) for step in (0, 50)] for kind in ("missed_objects", "position_error")
    )
    assert np.array_equal(missed[0]["id"], missed[1]["id"])
    assert np.array_equal(moved[0]["y"], moved[1]["y"])
    assert moved[0]["y"].std() == pytest.approx(1.5, rel=0.15)


def test_ghosts_stand_ahead_of_the_car_and_one_in_its_way(bench):
    objects = bench.damaged("ghosts", "objects", 1)
    ghosts = objects[400:]
    assert len(set(objects["id"])) == 406
    assert (ghosts["y"] > 20 + 8).all()
    assert np.abs(ghosts["x"] - 10).min() < 0.01


@pytest.mark.parametrize(
    ("kind", "direction", "steer", "brake"),
    [("steering_offset", 0, 0.125, 0.8), ("steering_offset", 1, -0.125, 0.8), ("weak_brakes", 0, 0, 0.4)],
)
def test_actuators_pull_aside_or_brake_less(bench, kind, direction, steer, brake):
    control = bench.damaged(kind, "actuators", 0.5, direction=direction)
    assert (control.steer, control.brake) == pytest.approx((steer, brake))
