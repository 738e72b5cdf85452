"""What can be spawned. An attribute's type is that of its default."""

from .actors import Solid, Vehicle, Walker
from .sensors import Sensor

_TICK = {"sensor_tick": 0.0}
_CAMERA = {**_TICK, "image_size_x": 800, "image_size_y": 600, "fov": 90.0}
_SCANNER = {**_TICK, "noise_seed": 0, "range": 10.0, "points_per_second": 1500, "horizontal_fov": 30.0}
_CAR = {"number_of_wheels": 4, "object_type": "", "base_type": "car"}

ATTRIBUTES = {
    "vehicle.lincoln.mkz_2020": _CAR,
    "vehicle.mercedes.coupe_2020": _CAR,
    "vehicle.tesla.model3": _CAR,
    "vehicle.gazelle.omafiets": {**_CAR, "number_of_wheels": 2, "base_type": "bicycle"},
    "walker.pedestrian.0001": {},
    "walker.pedestrian.0002": {},
    "static.prop.barrel": {},
    "sensor.camera.rgb": _CAMERA,
    "sensor.camera.depth": _CAMERA,
    "sensor.camera.semantic_segmentation": _CAMERA,
    "sensor.lidar.ray_cast": {**_SCANNER, "channels": 32, "rotation_frequency": 10.0, "upper_fov": 10.0},
    "sensor.other.radar": {**_SCANNER, "vertical_fov": 30.0},
    "sensor.other.gnss": {**_TICK, "noise_seed": 0},
    "sensor.other.imu": {**_TICK, "noise_seed": 0},
    "sensor.other.collision": {},
    "sensor.other.lane_invasion": {},
}
CLASSES = {"vehicle": Vehicle, "walker": Walker, "static": Solid, "sensor": Sensor}
_TYPES = {int: 2, float: 3, str: 4}


def definitions():
    return [
        [uid, name, name.replace(".", ","), [_attribute(*pair) for pair in {**own, "role_name": "default"}.items()]]
        for uid, (name, own) in enumerate(ATTRIBUTES.items(), 1)
    ]


def _attribute(name, default):
    return [name, _TYPES[type(default)], str(default), [str(default)], True, False]
