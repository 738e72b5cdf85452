"""What can be spawned. An attribute's type is that of its default."""

_TICK = {"sensor_tick": 0.0}
_CAMERA = {**_TICK, "image_size_x": 800, "image_size_y": 600, "fov": 90.0}
_SCANNER = {**_TICK, "noise_seed": 0, "range": 10.0, "points_per_second": 1500, "horizontal_fov": 30.0}
_VEHICLES = {
    "vehicle.lincoln.mkz_2020": ("car", 4, (4.8, 2.0, 1.5)),
    "vehicle.mercedes.coupe_2020": ("car", 4, (4.8, 2.0, 1.5)),
    "vehicle.tesla.model3": ("car", 4, (4.8, 2.0, 1.5)),
    "vehicle.mercedes.sprinter": ("van", 4, (5.9, 2.0, 2.7)),
    "vehicle.carlamotors.european_hgv": ("truck", 6, (7.9, 2.9, 3.5)),
    "vehicle.mitsubishi.fusorosa": ("Bus", 4, (10.3, 3.9, 4.3)),
    "vehicle.yamaha.yzf": ("motorcycle", 2, (2.2, 0.9, 1.5)),
    "vehicle.gazelle.omafiets": ("bicycle", 2, (1.8, 0.7, 1.8)),
    "vehicle.diamondback.century": ("bicycle", 2, (1.7, 0.6, 1.6)),
}
_WALKERS = {"0001": ("adult", 1.8), "0002": ("adult", 1.8), "0009": ("child", 1.1), "0011": ("child", 1.1)}
_PROPS = {
    "static.prop.barrel": (0.6, 0.6, 1.0),
    "static.prop.constructioncone": (0.35, 0.35, 0.6),
    "static.prop.streetbarrier": (1.2, 0.4, 1.1),
    "static.prop.box02": (0.65, 0.65, 0.65),
}

SIZES = {
    **{name: size for name, (*_, size) in _VEHICLES.items()},
    **{f"walker.pedestrian.{name}": (0.4, 0.4, height) for name, (_, height) in _WALKERS.items()},
    **_PROPS,
}
"""Length, width and height, near those of the real blueprints."""
ATTRIBUTES = {
    **{
        name: {"number_of_wheels": wheels, "object_type": "", "base_type": base_type}
        for name, (base_type, wheels, _) in _VEHICLES.items()
    },
    **{f"walker.pedestrian.{name}": {"age": age} for name, (age, _) in _WALKERS.items()},
    **{name: {} for name in _PROPS},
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
_TYPES = {int: 2, float: 3, str: 4}


def definitions():
    return [
        [uid, name, name.replace(".", ","), [_attribute(*pair) for pair in {**own, "role_name": "default"}.items()]]
        for uid, (name, own) in enumerate(ATTRIBUTES.items(), 1)
    ]


def _attribute(name, default):
    return [name, _TYPES[type(default)], str(default), [str(default)], True, False]
