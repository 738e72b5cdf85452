from dataclasses import replace

import numpy as np
import pytest

from anticarla_ros.faults import FaultInjector
from anticarla_ros.model import ActorClass, Control, Event, EventKind, Fault, Observation
from anticarla_ros.model.formula import TRUE


def observation(bench, step, *sensors):
    readings = {sensor: bench.data(sensor, step) for sensor in sensors}
    return Observation(step, bench.odometry(step), float(step), bench.data("objects", step), np.zeros(0), readings)


def test_a_fault_acts_from_its_start_for_its_duration(bench):
    injector = bench.injector("weak_brakes", "actuators", 1, start=0.3, duration=0.15)
    assert [step for step in range(20) if bench.send(injector, "actuators", step).brake == 0] == [6, 7, 8]


@pytest.mark.parametrize(
    ("kind", "severity", "steps", "delivered"),
    [
        ("latency", 0.1, range(38, 43), [38, 39, 38, 39, 40]),
        ("latency", 1, range(0, 90, 15), [0, 15, 30, 15, 30, 45]),
        ("latency", 1, [140, 141], [140, 141]),
        ("freeze", 1, range(0, 150, 10), [0, 10, 20, *[30] * 11, 140]),
        ("freeze", 0.5, range(30, 110, 10), [30, 30, 30, 60, 70, 70, 70, 100]),
        ("freeze", 1, [50, 51, 52], [50, 50, 50]),
    ],
)
def test_stale_data_arrives_at_the_usual_times_with_old_content(bench, kind, severity, steps, delivered):
    injector = bench.injector(kind, "speedometer", severity, start=2, duration=5)
    assert [bench.send(injector, "speedometer", step) for step in steps] == delivered


def test_a_fault_fires_only_once_it_changes_data_that_is_read(bench):
    faults = [Fault("dirt", "blur", ("rgb",), 0, 9, 0.5), Fault("fade", "weak_brakes", (), 0, 9, 0.5)]
    injector = FaultInjector(faults, bench.sensors, 0)
    injector.observe(observation(bench, 0, "lidar"))
    injector.control(0, Control(throttle=1))
    assert injector.take_events() == ()
    injector.observe(observation(bench, 1, "rgb"))
    assert injector.take_events() == (Event(EventKind.FAULT_FIRED, "dirt", detail="rgb"),)
    injector.observe(observation(bench, 2, "rgb"))
    injector.control(2, Control(brake=1))
    assert [event.name for event in injector.take_events()] == ["fade"]


def test_one_fault_acts_on_each_of_its_sensors_and_no_other(bench):
    fault = Fault("stall", "freeze", ("gnss", "objects", "odometry", "speedometer"), 0, 9, 1)
    injector = FaultInjector([fault], bench.sensors, 0)
    injector.observe(observation(bench, 0, "gnss", "imu"))
    seen = injector.observe(observation(bench, 5, "gnss", "imu"))
    assert (seen.step, seen.odometry, seen.speed, seen.objects["x"].max()) == (5, bench.odometry(0), 0, 0)
    assert seen.readings == {"gnss": bench.data("gnss", 0), "imu": bench.data("imu", 5)}


def test_faults_on_one_sensor_act_in_the_order_of_the_scene(bench):
    white, black = (Fault(kind, kind, ("rgb",), 0, 9, 1) for kind in ("exposure", "blackout"))
    images = [bench.send(FaultInjector(faults, bench.sensors, 0), "rgb") for faults in ([white, black], [black, white])]
    assert [image[..., :3].mean() for image in images] == [0, 255]


def test_randomness_depends_on_the_seed_and_not_on_other_faults_or_readings(bench):
    alone = bench.damaged("dropout", "lidar", 0.5, 7)
    faults = [Fault("other", "noise", ("rgb",), 0, 9, 1), Fault("fault", "dropout", ("radar", "lidar"), 0, 9, 0.5)]
    busy = FaultInjector(faults, bench.sensors, 0)
    seen = [busy.observe(observation(bench, step, "rgb", "radar", "lidar")) for step in range(8)]
    assert np.array_equal(seen[7].readings["lidar"], alone)
    assert not np.array_equal(bench.damaged("dropout", "lidar", 0.5, 7, seed=1), alone)


def test_without_faults_the_observation_itself_is_passed_on(bench):
    clean = observation(bench, 0, "rgb")
    assert FaultInjector([], bench.sensors, 0).observe(clean) is clean


def test_a_fault_with_a_condition_begins_when_that_first_holds_and_only_once(bench):
    injector = FaultInjector([Fault("fade", "weak_brakes", (), 0, 0.15, 1, when=TRUE)], bench.sensors, 0)
    weak = []
    for step in range(20):
        assert injector.trigger(step, lambda _, now=step: now in {6, 12}) == (["fade"] if step == 6 else [])
        weak += [step] if bench.send(injector, "actuators", step).brake == 0 else []
    assert weak == [6, 7, 8]
    assert not injector.waiting


def test_a_damaged_object_list_has_the_classes_of_just_its_objects(bench):
    before = replace(observation(bench, 0), classes={1000: ActorClass.BUS})
    after = replace(observation(bench, 1), objects=before.objects[1:])
    late = bench.injector("latency", "objects", 1)
    late.observe(before)
    assert late.observe(after).classes == {1000: ActorClass.BUS}
    assert bench.injector("missed_objects", "objects", 1).observe(before).classes == {}
