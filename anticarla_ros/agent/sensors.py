"""From entries in the layout of the bridge's objects file to sensors."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import Field, create_model

from anticarla_ros.agent.schema import ObjectEntry, Word
from anticarla_ros.files import Document, Schema
from anticarla_ros.model import ATTRIBUTES, RATE, InputError, Mount, Place, Sensor, SensorKind, suggest
from anticarla_ros.model.sensor import CAMERAS

MAX_PIXELS = 40 * 10**6
MAX_POINTS = {SensorKind.LIDAR: 4 * 10**6, SensorKind.RADAR: 10**6}

_log = logging.getLogger(__name__)

_ALWAYS_THERE = {
    "sensor.pseudo.odom": "odometry",
    "sensor.pseudo.speedometer": "speedometer",
    "sensor.pseudo.objects": "objects",
    "sensor.other.collision": "collision",
    "sensor.other.lane_invasion": "lane_invasion",
}
"""With the id under which each is published."""

_NEED_NO_SENSOR = {"sensor.pseudo.tf", "sensor.pseudo.traffic_lights"}

_LACKING = {
    "actor.pseudo.control",
    *(f"sensor.pseudo.{name}" for name in ("actor_list", "markers", "opendrive_map")),
    *(f"sensor.camera.{name}" for name in ("dvs", "instance_segmentation", "normals", "optical_flow")),
    *("sensor.lidar.ray_cast_semantic", "sensor.other.obstacle", "sensor.other.rss"),
}

_LIMITS = {
    "image_size_x": (1, 4096),
    "image_size_y": (1, 4096),
    "fov": (1, 170),
    "channels": (1, 256),
    "range": (0.1, 1000),
    "points_per_second": (1, 10**7),
    "rotation_frequency": (0.1, 1000),
    "upper_fov": (-90, 90),
    "lower_fov": (-90, 90),
    "horizontal_fov": (0.1, 360),
    "vertical_fov": (0.1, 179),
}

_LENS = "lens_circle_falloff lens_circle_multiplier lens_k lens_kcube lens_x_size lens_y_size"
_POST_PROCESSING = (
    "black_clip blade_count bloom_intensity blur_amount blur_radius calibration_constant chromatic_aberration_intensity"
    " chromatic_aberration_offset enable_postprocess_effects exposure_compensation exposure_max_bright"
    " exposure_min_bright exposure_mode exposure_speed_down exposure_speed_up focal_distance fstop gamma iso"
    " lens_flare_intensity min_fstop motion_blur_intensity motion_blur_max_distortion"
    " motion_blur_min_object_screen_size shoulder shutter_speed slope temp tint toe white_clip"
)
_CARLA_ONLY = {
    SensorKind.RGB: f"{_LENS} {_POST_PROCESSING}",
    SensorKind.DEPTH: _LENS,
    SensorKind.SEMANTIC: _LENS,
    SensorKind.LIDAR: "dropoff_general_rate dropoff_intensity_limit dropoff_zero_intensity noise_seed",
}
"""Attributes that are handed to CARLA as they are. A kind that is not listed has only a seed."""


@dataclass
class SensorList:
    """`renamed` maps the usual id of an always present sensor to the one that the file gives it."""

    sensors: list[Sensor] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)


def read_sensors(entries: Sequence[ObjectEntry], document: Document, *path: str | int) -> SensorList:
    """`path` is where the entries stand in the document."""
    found = SensorList()
    for index, entry in enumerate(entries):
        blueprint = entry.type.lower()
        place = document.place(*path, index, "type")
        if any(earlier.id == entry.id for earlier in entries[:index]):
            raise InputError(document.place(*path, index, "id"), f"two sensors are called '{entry.id}'; rename one")
        if blueprint in {kind.value for kind in SensorKind}:
            found.sensors.append(_sensor(entry, SensorKind(blueprint), document, *path, index))
            _check_load(found.sensors, document.place(*path, index))
        elif blueprint in _ALWAYS_THERE:
            if entry.id != _ALWAYS_THERE[blueprint]:
                found.renamed[_ALWAYS_THERE[blueprint]] = entry.id
        elif blueprint in _LACKING:
            warn_left_out(entry, document, *path, index)
        elif blueprint not in _NEED_NO_SENSOR:
            known = [*(kind.value for kind in SensorKind), *_ALWAYS_THERE, *_NEED_NO_SENSOR]
            raise InputError(place, f"unknown sensor type '{entry.type}'; {suggest(entry.type, known)}")
        for child in entry.attached_objects:
            _log.warning("%s: '%s' is left out, as it is attached to a sensor and not to the car", place, child.id)
    return found


def _check_load(sensors: Sequence[Sensor], place: Place) -> None:
    """Refuses the last sensor if one reading would take gigabytes. A point or pixel needs about 60 bytes."""
    cameras = (sensor for sensor in sensors if sensor.kind in CAMERAS)
    pixels = sum(camera.number("image_size_x") * camera.number("image_size_y") for camera in cameras)
    if pixels > MAX_PIXELS:
        message = f"the cameras have {pixels:,.0f} pixels together, and the limit is {MAX_PIXELS:,}"
        raise InputError(place, f"{message}; make the images smaller")
    sensor = sensors[-1]
    if limit := MAX_POINTS.get(sensor.kind):
        seconds, fix = sensor.period / RATE, "lower points_per_second or sensor_tick"
        if sensor.kind is SensorKind.LIDAR:
            seconds, fix = min(seconds, 1 / sensor.number("rotation_frequency")), f"{fix}, or raise rotation_frequency"
        if (points := sensor.number("points_per_second") * seconds) > limit:
            message = f"one scan of '{sensor.id}' has {points:,.0f} points, and the limit is {limit:,}"
            raise InputError(place, f"{message}; {fix}")


def warn_left_out(entry: ObjectEntry, document: Document, *path: str | int) -> None:
    """Names an entry that will publish nothing."""
    if entry.type not in {*_NEED_NO_SENSOR, "sensor.pseudo.objects"}:
        place = document.place(*path, "type")
        _log.warning("%s: '%s' is left out, as anticarla has no %s here", place, entry.id, entry.type)


def _sensor(entry: ObjectEntry, kind: SensorKind, document: Document, *path: str | int) -> Sensor:
    attributes = document.check(_attributes(kind), *path, section=entry.model_extra).model_dump(exclude_unset=True)
    at = entry.spawn_point
    mount = Mount(at.x, at.y, at.z, math.radians(at.roll), math.radians(at.pitch), math.radians(at.yaw))
    return Sensor(entry.id, kind, mount, attributes.pop("sensor_tick", 0.0), attributes)


@cache
def _attributes(kind: SensorKind) -> type[Schema]:
    fields: dict[str, Any] = {"sensor_tick": (float, Field(0.0, ge=0, le=3600))}
    for name, default in ATTRIBUTES[kind].items():
        low, high = _LIMITS.get(name, (None if "bias" in name else 0, None))
        fields[name] = (float, Field(default, ge=low, le=high))
    fields |= dict.fromkeys(_CARLA_ONLY.get(kind, "noise_seed").split(), (Word, ""))
    return create_model("Attributes", __base__=Schema, **fields)
