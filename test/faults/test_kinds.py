import numpy as np
import pytest

from anticarla_ros.faults import FAULT_KINDS, check_target
from anticarla_ros.model import SensorKind

PAIRS = [
    (kind, target.name.lower() if isinstance(target, SensorKind) else target)
    for kind, targets in FAULT_KINDS.items()
    for target in targets
]


def drive(bench, injector, target):
    return [bench.send(injector, target, step) for step in range(3)]


@pytest.mark.parametrize(("kind", "target"), PAIRS)
def test_a_severity_of_zero_changes_nothing(bench, kind, target):
    injector = bench.injector(kind, target, 0.0)
    assert all(
        np.array_equal(data, bench.data(target, step)) for step, data in enumerate(drive(bench, injector, target))
    )
    assert injector.take_events() == ()


@pytest.mark.parametrize("severity", [0.6, 1.0])
@pytest.mark.parametrize(("kind", "target"), PAIRS)
def test_each_fault_fires_once_repeats_for_a_seed_and_keeps_the_format(bench, kind, target, severity):
    injector = bench.injector(kind, target, severity)
    damaged, clean = drive(bench, injector, target)[-1], bench.data(target, 2)
    assert not np.array_equal(damaged, clean)
    assert np.array_equal(damaged, drive(bench, bench.injector(kind, target, severity), target)[-1])
    assert [event.name for event in injector.take_events()] == ["fault"]
    assert type(damaged) is type(clean)
    if isinstance(clean, np.ndarray):
        assert (damaged.dtype, damaged.shape[1:]) == (clean.dtype, clean.shape[1:])
        assert clean.ndim < 3 or (damaged[..., 3] == 255).all()


@pytest.mark.parametrize(
    ("kind", "sensor", "message"),
    [
        ("blur", "rgb", None),
        ("freeze", "odometry", None),
        ("weak_brakes", None, None),
        ("none", "rgb", None),
        ("blurr", "rgb", "unknown fault 'blurr'; did you mean 'blur'?"),
        ("dropout", "lidr", "the agent has no sensor 'lidr'; did you mean 'lidar'?"),
        ("dropout", "rgb", "'dropout' cannot act on 'rgb'; use one of lidar, radar"),
        ("ghosts", None, "'ghosts' needs a 'sensor'; use one of objects"),
        ("delay", "rgb", "'delay' acts on the actuators, not on a sensor; remove 'sensor'"),
    ],
)
def test_a_target_that_does_not_fit_gets_a_message_with_the_fix(bench, kind, sensor, message):
    assert check_target(kind, sensor, bench.sensors) == message


def test_a_car_without_a_fitting_sensor_is_told_which_to_add():
    assert "add a sensor.other.gnss or sensor.other.imu" in check_target("drift", "gnss", [])
