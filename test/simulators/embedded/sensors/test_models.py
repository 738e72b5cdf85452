"""Each sensor sees an actor as its model is, and from where the ego's body puts it."""

import math
from dataclasses import replace

import numpy as np
import pytest

from anticarla_ros.catalogue import load_catalogue
from anticarla_ros.model import Body, Mount, Sensor, SensorKind, Weather
from anticarla_ros.simulators.embedded.sensors.surfaces import Label

CAMERA = {"image_size_x": 160, "image_size_y": 120, "fov": 60}
SEMANTIC = Sensor("class", SensorKind.SEMANTIC, Mount(x=3, z=1.2), 0, CAMERA)
DEPTH = Sensor("depth", SensorKind.DEPTH, Mount(x=3, z=1.2), 0, CAMERA)
DENSE = {"channels": 128, "points_per_second": 1_280_000, "range": 60, "horizontal_fov": 90, "upper_fov": 20}
LIDAR = Sensor("lidar", SensorKind.LIDAR, Mount(z=2.0), 0.1, DENSE)
RADAR = Sensor("radar", SensorKind.RADAR, Mount(z=0.8), 1.0, {"points_per_second": 20000, "horizontal_fov": 60})
TRUCK = Body(7.0, 2.3, 2.9, 4.3, math.radians(35), 6500.0, origin=-2.15)


def read(field, sensor, *cast, **ego):
    """`cast` has a model's name, the metres ahead and to the left, and keywords of `field.box`."""
    models = [load_catalogue()[name] for name, *_ in cast]
    rows = [
        (number, *field.box(ahead, left, (it.length, it.width, it.height), kind=it.actor_class.kind, **more)[1:])
        for number, (it, (_, ahead, left, more)) in enumerate(zip(models, cast, strict=True), 100)
    ]
    classes = {number: model.actor_class for number, model in enumerate(models, 100)}
    return field.rig([sensor]).read(replace(field.frame(rows, **ego), classes=classes), [sensor.id])[sensor.id]


def labels(image):
    return {Label(tuple(colour)) for colour in np.unique(image[..., 2::-1].reshape(-1, 3), axis=0)}


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        *[(name, {Label.CAR}) for name in ("car", "van")],
        ("truck", {Label.TRUCK}),
        ("bus", {Label.BUS}),
        ("motorbike", {Label.MOTORCYCLE, Label.RIDER}),
        ("bicycle", {Label.BICYCLE, Label.RIDER}),
        *[(name, {Label.PEDESTRIAN}) for name in ("adult", "child")],
        *[(name, {Label.DYNAMIC}) for name in ("animal", "cone", "barrier", "debris")],
    ],
)
def test_the_semantic_camera_gives_each_model_carlas_tags(field, name, tags):
    image = read(field, SEMANTIC, (name, 7 + load_catalogue()[name].length, 0, {"yaw": 1.0}))
    assert labels(image) - {Label.SKY, Label.TERRAIN, Label.ROAD} == tags


@pytest.mark.parametrize("name", load_catalogue())
def test_the_lidar_sees_each_model_at_its_size(field, name):
    model = load_catalogue()[name]
    points = read(field, LIDAR, (name, 8, 0, {"yaw": math.pi / 2}))
    _, y, z = points[points[:, 2] + LIDAR.mount.z > 0.02, :3].T
    assert z.max() + LIDAR.mount.z == pytest.approx(model.height, abs=0.1)
    assert 0.6 * model.length < np.ptp(y) <= model.length + 0.01


@pytest.mark.parametrize("sensor", [LIDAR, RADAR], ids=["lidar", "radar"])
def test_a_van_hides_a_child_until_it_steps_out(field, sensor):
    def echoes(left, *others):
        points = read(field, sensor, ("child", 24, left, {}), *others)
        return np.sum((np.hypot(points[:, 0] - 24, points[:, 1] - left) < 0.3) & (points[:, 2] + sensor.mount.z > 0.3))

    van = ("van", 20, -2.9, {})
    assert echoes(-3.5) > 3
    assert echoes(-3.5, van) == 0
    assert echoes(-1.2, van) > 3


def test_a_car_hides_a_child_and_not_an_adults_head(field):
    def is_seen(name):
        return Label.PEDESTRIAN in labels(
            read(field, SEMANTIC, ("car", 9, 0, {"yaw": math.pi / 2}), (name, 10.5, 0, {}))
        )

    assert is_seen("adult")
    assert not is_seen("child")


def test_depth_sees_through_a_bicycle_and_not_through_a_motorbike(field):
    def filled(name):
        model, depth = load_catalogue()[name], read(field, DEPTH, (name, 8, 0, {"yaw": math.pi / 2}))
        return np.sum(depth < read(field, DEPTH) - 0.1) / (model.length * model.height)

    assert 0 < filled("bicycle") < 0.7 * filled("motorbike")


@pytest.mark.parametrize("kind", list(SensorKind))
def test_mounts_are_measured_from_the_origin_of_the_stacks_frame(field, kind):
    def reading(x, body):
        sensor = Sensor("it", kind, Mount(x=x, z=3.2), 0.1, CAMERA if "camera" in kind.value else {})
        rig = field.rig([sensor], weather=Weather(sun_altitude_angle=-20))
        return rig.read(field.frame([field.box(12, size=(2, 2, 4))], body=body, speed=5.0, yaw_rate=0.5), ["it"])["it"]

    from_axle, from_middle = reading(5.15, TRUCK), reading(5.15 + TRUCK.origin, replace(TRUCK, origin=0.0))
    assert np.array_equal(from_axle, from_middle) or np.abs(from_axle.astype(int) - from_middle).max() <= 1
    assert not np.array_equal(from_axle, reading(5.15, replace(TRUCK, origin=0.0)))


def test_a_camera_sees_the_egos_own_model_unless_it_is_inside_it(field):
    bus = load_catalogue().bodies["bus"]
    assert Label.BUS in labels(read(field, replace(SEMANTIC, mount=Mount(x=-12, z=3)), body=bus))
    assert labels(read(field, SEMANTIC, body=bus)) == {Label.SKY, Label.TERRAIN}


def test_the_weather_of_a_frame_replaces_the_scenes(field):
    fog, frame = Weather(fog_density=90), field.frame([field.box(40, size=(4, 4, 4))])

    def points(rig, **changes):
        return len(rig.read(replace(frame, **changes), ["lidar"])["lidar"])

    rig = field.rig([LIDAR])
    clear = points(rig)
    assert points(rig, weather=fog) == points(field.rig([LIDAR], weather=fog)) < clear == points(rig)
    assert points(field.rig([LIDAR], clear_sensors=True), weather=fog) == clear
