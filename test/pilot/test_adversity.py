"""Weather and faults break the pilot through its data alone: take the one factor away, and the scene passes."""

import pytest

from anticarla_ros.model import Status

PARKED = "hazard parked { kind: stopped_vehicle  at: 45 m }"
FAR_PARKED = "hazard parked { kind: stopped_vehicle  at: 55 m }"
# Route 1 heads north to a light 68 m along, which is red with this seed.
RED_LIGHT = {"start": 30}


def fault(kind, sensor, severity):
    return f"fault f {{ kind: {kind}  sensor: {sensor}  start: 0 s  duration: 9 s  severity: {severity} }}"


@pytest.mark.parametrize(
    ("scene", "factor", "how", "infraction"),
    [
        pytest.param(PARKED, "weather { fog_density: 97 }", {"speed": 50}, "collisions_vehicle", id="fog"),
        pytest.param(
            "", "weather { sun_azimuth_angle: 270  sun_altitude_angle: 10 }", RED_LIGHT, "red_light", id="glare"
        ),
        pytest.param(
            FAR_PARKED,
            "weather { wetness: 100  precipitation_deposits: 100 }",
            {"speed": 90},
            "collisions_vehicle",
            id="wet road",
        ),
        pytest.param("", fault("blur", "rgb_front", 0.6), RED_LIGHT, "red_light", id="camera fault"),
        pytest.param(PARKED, fault("blind_sector", "lidar", 0.2), {}, "collisions_vehicle", id="lidar fault"),
    ],
)
def test_a_scene_fails_with_a_factor_and_passes_without_it(drive, scene, factor, how, infraction):
    assert drive(f"{scene} {factor}", **how).result.first_failure.kind == infraction
    assert drive(scene, **how).result.status is Status.PASSED


def test_on_sensors_it_reads_no_ground_truth(drive):
    lies = f"{fault('missed_objects', 'objects', 1)} {fault('freeze', 'odometry', 1).replace('fault f', 'fault g')}"
    assert (drive(f"{PARKED} {lies}").trace.track == drive(PARKED).trace.track).all()
    assert drive(f"{PARKED} {lies}", perception="ground_truth").result.status is Status.FAILED
