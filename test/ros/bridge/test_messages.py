import math
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message

from anticarla_ros.model import ACTOR, ActorClass, Gnss, Imu, Odometry, Sensor, SensorKind
from anticarla_ros.ros.bridge import messages
from anticarla_ros.ros.bridge.sensor_messages import reading_message, reading_of

HEADER = messages.header(1_250_000_000, "map")
RANDOM = np.random.default_rng(0)


def over_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


@pytest.mark.parametrize(
    ("kind", "reading"),
    [
        (SensorKind.RGB, RANDOM.integers(0, 256, (3, 5, 4), np.uint8)),
        (SensorKind.SEMANTIC, RANDOM.integers(0, 256, (3, 5, 4), np.uint8)),
        (SensorKind.DEPTH, RANDOM.random((3, 5), np.float32)),
        (SensorKind.LIDAR, RANDOM.random((9, 4), np.float32)),
        (SensorKind.LIDAR, np.empty((0, 4), np.float32)),
        (SensorKind.RADAR, RANDOM.random((9, 7), np.float32)),
        (SensorKind.GNSS, Gnss(49.1, 8.000000001, 2.0)),
        (SensorKind.IMU, Imu((0.0, 0.6, 0.0, 0.8), (0.1, 0.2, 0.3), (1.0, 2.0, 9.81))),
    ],
)
def test_a_reading_comes_back_with_the_same_bits(kind, reading):
    sensor = Sensor("any", kind)
    returned = reading_of(sensor, over_the_wire(reading_message(sensor, reading, HEADER)))
    if isinstance(reading, np.ndarray):
        np.testing.assert_array_equal(returned, reading, strict=True)
    else:
        assert returned == reading


def test_radar_has_the_bridges_gap_before_the_elevation():
    cloud = reading_message(Sensor("radar", SensorKind.RADAR), np.arange(1, 8, dtype=np.float32)[None], HEADER)
    assert [(field.name, field.offset) for field in cloud.fields][-2:] == [("AzimuthAngle", 20), ("ElevationAngle", 28)]
    assert (cloud.point_step, struct.unpack("<8f", cloud.data)) == (32, (1, 2, 3, 4, 5, 6, 0, 7))


def test_odometry_comes_back_with_the_same_bits():
    odometry = Odometry((1 / 3, -2e5, 0.1), (0.1, 0.2, 0.3, 0.9), (8.1, -0.01, 0.0), 1 / 7)
    assert messages.odometry_of(over_the_wire(messages.odometry_message(odometry, HEADER, "car"))) == odometry


_METRES = st.integers(-(10**6), 10**6).map(lambda millimetres: millimetres / 1000)
_ROWS = st.tuples(st.integers(1, 9), st.integers(0, 2), *[_METRES] * 3, st.floats(-6.28, 6.28), *[_METRES] * 5)


@given(st.lists(st.lists(_ROWS, max_size=4, unique_by=lambda row: row[0]), max_size=3))
def test_each_of_a_series_of_object_lists_comes_back_with_the_same_bits(steps):
    lists = messages.ObjectList()
    for rows in steps:
        actors = np.array(rows, ACTOR)
        assert messages.actors_of(over_the_wire(lists.message(actors, HEADER))).tobytes() == actors.tobytes()


def test_a_walker_is_a_pedestrian_box_whose_origin_is_at_its_middle():
    actors = np.array([(7, 1, 1.0, 2.0, 3.0, math.pi / 2, 0.0, 1.5, 0.5, 0.25, 2.0)], ACTOR)
    [walker] = messages.ObjectList().message(actors, HEADER).objects
    assert (walker.classification, list(walker.shape.dimensions)) == (walker.CLASSIFICATION_PEDESTRIAN, [0.5, 0.25, 2])
    assert messages.xyz(walker.pose.position) == (1, 2, 4)


@pytest.mark.parametrize(
    ("actor_class", "classification", "read_as"),
    [
        ("CAR", "CAR", "CAR"),
        ("VAN", "CAR", "CAR"),
        ("TRUCK", "TRUCK", "TRUCK"),
        ("BUS", "TRUCK", "TRUCK"),
        ("MOTORBIKE", "MOTORCYCLE", "MOTORBIKE"),
        ("BICYCLE", "BIKE", "BICYCLE"),
        ("ADULT", "PEDESTRIAN", "ADULT"),
        ("CHILD", "PEDESTRIAN", "ADULT"),
        ("ANIMAL", "UNKNOWN_MEDIUM", "ANIMAL"),
        ("CONE", "BARRIER", "BARRIER"),
        ("BARRIER", "BARRIER", "BARRIER"),
        ("DEBRIS", "BARRIER", "BARRIER"),
    ],
)
def test_each_class_has_one_of_the_bridges_and_keeps_its_kind(actor_class, classification, read_as):
    actors = np.array([(100, ActorClass[actor_class].kind, 1, 2, 3, 0, 0, 0, 2, 1, 1)], ACTOR)
    message = over_the_wire(messages.ObjectList().message(actors, HEADER, {100: ActorClass[actor_class]}))
    [found] = message.objects
    assert found.classification == getattr(found, f"CLASSIFICATION_{classification}")
    assert messages.classes_of(message) == {100: ActorClass[read_as]}
    assert messages.actors_of(message).tobytes() == actors.tobytes()
