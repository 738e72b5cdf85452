"""Sensors. Cameras see one grey, and the lidar and the radar a few fixed points."""

import math
import struct

import carla
import msgpack

from .actors import MASS, Actor, Solid, as_list, as_transform

GREY = 150


class Sensor(Actor):
    """Its stream has the id after its own, as the world's is 1."""

    def __init__(self, number, description, pose, parent=None):
        super().__init__(number, description, pose, parent)
        self.mount, self.stream = pose, number + 1
        self.kind, self._measure = KINDS[self.blueprint]

    def move(self, seconds, world):
        if self.parent:
            place = as_transform(self.parent.pose).transform(carla.Location(*self.mount[0]))
            self.pose = [as_list(place), [sum(pair) for pair in zip(self.parent.pose[1], self.mount[1], strict=True)]]

    def payloads(self, world):
        return self._measure(self, world)


def _image(sensor, world):
    width, height = int(sensor.attributes["image_size_x"]), int(sensor.attributes["image_size_y"])
    yield struct.pack("<IIf", width, height, float(sensor.attributes["fov"])) + bytes([GREY]) * (4 * width * height)


def _lidar(sensor, world):
    """One point on the road for each channel."""
    channels = int(sensor.attributes["channels"])
    point = struct.pack("<4f", 5.0, 1.0, -sensor.mount[0][2], 0.5)
    yield struct.pack(f"<fI{channels}I", 0.0, channels, *[1] * channels) + point * channels


def _radar(sensor, world):
    yield struct.pack("<4f", -1.0, 0.1, 0.2, 12.0)


def _gnss(sensor, world):
    place = world.map.transform_to_geolocation(carla.Location(*sensor.pose[0]))
    yield msgpack.packb([place.latitude, place.longitude, place.altitude])


def _imu(sensor, world):
    car = sensor.parent
    turn = carla.Transform(rotation=as_transform(sensor.pose).rotation)
    forwards, right, _ = as_list(turn.inverse_transform(carla.Vector3D(*car.acceleration)))
    compass = math.radians((sensor.pose[1][1] + 90) % 360)
    yield msgpack.packb([[forwards, right, 9.81], [math.radians(rate) for rate in car.spin], compass])


def _collisions(sensor, world):
    """The car that it is on stops dead. It also scrapes over pavements, which have no tag in a generated world."""
    car = sensor.parent
    if car.lane_type == carla.LaneType.Sidewalk:
        name = "static.unknown" if world.is_generated else "static.sidewalk"
        yield msgpack.packb([car.record, Actor(0, [0, name, []], car.pose).record, [0.0, 0.0, 100.0]])
    for other in world.of_type(Solid):
        if other is not car and car.touches(other):
            impulse = [MASS * (theirs - ours) for theirs, ours in zip(other.velocity, car.velocity, strict=True)]
            car.speed = 0.0
            yield msgpack.packb([car.record, other.record, impulse])


KINDS = {
    "sensor.other.collision": (0, _collisions),
    "sensor.camera.depth": (1, _image),
    "sensor.other.gnss": (4, _gnss),
    "sensor.other.imu": (5, _imu),
    "sensor.other.lane_invasion": (6, lambda sensor, world: ()),
    "sensor.other.radar": (9, _radar),
    "sensor.lidar.ray_cast": (11, _lidar),
    "sensor.camera.rgb": (13, _image),
    "sensor.camera.semantic_segmentation": (14, _image),
}
"""The number by which the client knows a stream's data, and what makes it. The client works out lane invasions."""
