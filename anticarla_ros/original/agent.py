"""From the original's agent file to ours."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from anticarla_ros.model import RATE, SensorKind
from anticarla_ros.original.source import Section, Source, switch

SENSORS = "Sensors"

_VEHICLE = "vehicle.lincoln.mkz_2017"


@dataclass(frozen=True)
class _Slot:
    """A sensor that the original knows.

    `usual` is what `true` gives, `renamed` maps a key of its list to blueprint attributes, and `built_in` holds the
    attributes that the original's evaluator sets.
    """

    kind: SensorKind
    usual: dict[str, Any]
    renamed: dict[str, tuple[str, ...]] = field(default_factory=dict)
    built_in: dict[str, float] = field(default_factory=dict)


def _camera(name: str, x: float, y: float, yaw: float, kind: SensorKind = SensorKind.RGB) -> _Slot:
    usual = {"id": name, "x": x, "y": y, "z": 1.3, "yaw": yaw, "width": 256, "height": 144, "fov": 90}
    return _Slot(kind, usual, {"width": ("image_size_x",), "height": ("image_size_y",), "fov": ("fov",)})


_SLOTS = {
    "rgb_camera_center": _camera("rgb", 1.3, 0, 0),
    "rgb_camera_left": _camera("rgb_left", 1.2, -0.25, -45),
    "rgb_camera_right": _camera("rgb_right", 1.2, 0.25, 45),
    "rgb_camera_rear": _camera("rgb_rear", -1.3, 0, -180),
    "segmentation_camera": _camera("segmentation", 1.3, 0, 0, SensorKind.SEMANTIC),
    "lidar": _Slot(
        SensorKind.LIDAR,
        {"id": "lidar", "x": 1.3, "z": 2.5},
        built_in={"channels": 64, "range": 85, "points_per_second": 600_000, "rotation_frequency": 10},
    ),
    "radar": _Slot(
        SensorKind.RADAR, {"id": "radar", "x": 2.8, "z": 1.0, "fov": 25}, {"fov": ("horizontal_fov", "vertical_fov")}
    ),
    "imu": _Slot(SensorKind.IMU, {"id": "imu"}),
    "gnss": _Slot(SensorKind.GNSS, {"id": "gps"}),
}
_ALWAYS_THERE = {"speedometer": "speedometer", "collision_detector": "collision"}


class _Placement(Section):
    """Metres and degrees, in CARLA's left-handed frame."""

    id: str | None = None
    x: float = 0
    y: float = 0
    z: float = 0
    roll: float = 0
    pitch: float = 0
    yaw: float = 0
    width: int | None = None
    height: int | None = None
    fov: float | None = None
    sensor_tick: float | None = None


class _AgentFile(Section):
    name: Any = Field(None, alias="Name")
    controller: dict[str, bool] = Field(default_factory=dict, alias="Controller")
    sensors: dict[str, Annotated[Any, BeforeValidator(switch)]] = Field(alias="Sensors")
    recorder: dict[str, bool] | None = Field(None, alias="Data Recorder")
    record_location: Any = Field(None, alias="Record Location")
    record_frequency: int = Field(RATE, ge=1, alias="Record Frequency")
    display: Any = Field(None, alias="Display")


def convert_agent(source: Source) -> dict[str, Any]:
    """The agent file, but for its `stack`."""
    file = source.document.check(_AgentFile)
    source.drop_unknown(file)
    reasons = {
        "name": "an agent file has no title",
        "record_location": "recordings go to the folder of `run --out`",
        "display": "no window opens; watch in rqt or RViz",
    }
    source.drop_given(file, reasons)
    for controller in (name for name, is_on in file.controller.items() if is_on):
        source.drop("Controller", controller, because="the pilot drives; name your own ROS 2 stack under `stack`")
    sensors = _sensors(file.sensors, source)
    return {"vehicle": _VEHICLE, "sensors": list(sensors.values()), "record": _record(file, sensors, source)}


def _sensors(listed: dict[str, Any], source: Source) -> dict[str, dict[str, Any]]:
    """By the original's key, in lower case."""
    sensors = {}
    for key, given in listed.items():
        slot = key.lower()
        if not given:
            continue
        if slot in _SLOTS:
            sensors[slot] = _sensor(_SLOTS[slot], key, given, source)
        elif slot in _ALWAYS_THERE:
            source.drop(SENSORS, key, because=f"every car has this, on the topic '{_ALWAYS_THERE[slot]}'")
        else:
            source.drop(SENSORS, key, because="anticarla has no such sensor")
    return sensors


def _sensor(slot: _Slot, key: str, given: Any, source: Source) -> dict[str, Any]:
    pairs = slot.usual if given is True else _pairs(given, key, source)
    at = source.document.check(_Placement, SENSORS, key, section=pairs)
    source.drop_unknown(at, SENSORS, key)
    # ROS's frame is right-handed. Subtracting from 0 leaves no -0.0 in the file.
    pose = {"x": at.x, "y": 0 - at.y, "z": at.z, "roll": at.roll, "pitch": 0 - at.pitch, "yaw": 0 - at.yaw}
    sensor = {"type": slot.kind.value, "id": at.id or slot.usual["id"], "spawn_point": pose, **slot.built_in}
    renamed = {**slot.renamed, "sensor_tick": ("sensor_tick",)}
    for name, value in at.model_dump(include={"width", "height", "fov", "sensor_tick"}, exclude_none=True).items():
        if name not in renamed:
            source.drop(SENSORS, key, name, because="this sensor has no such setting")
        sensor |= dict.fromkeys(renamed.get(name, ()), value)
    return sensor


def _pairs(given: Any, key: str, source: Source) -> dict[str, Any]:
    """The original writes `[x:1.3, id:rgb]`, a list of strings; with a space after a colon, YAML makes a mapping."""
    pairs: dict[str, Any] = {}
    for item in given if isinstance(given, list) else [given]:
        if not isinstance(item, dict) and ":" not in str(item):
            fix = "write true, false or [x:1.3, y:0.0, ...], with a decimal point and no decimal comma"
            raise source.error(SENSORS, key, says=f"'{item!s:.60}' in '{key}' is not a key and a value; {fix}")
        for name, value in item.items() if isinstance(item, dict) else [map(str.strip, str(item).split(":", 1))]:
            if str(name) in pairs:
                raise source.error(SENSORS, key, says=f"'{name}' is given twice in '{key}'; keep one")
            pairs[str(name)] = value
    return pairs


def _record(file: _AgentFile, sensors: dict[str, dict[str, Any]], source: Source) -> dict[str, Any]:
    recorded = []
    for key in (key for key, is_on in (file.recorder or {}).items() if is_on):
        if key.lower() in sensors:
            recorded.append(sensors[key.lower()]["id"])
        else:
            source.drop("Data Recorder", key, because="it is not one of the imported sensors")
    frequency = RATE / file.record_frequency
    if "record_frequency" in file.model_fields_set:
        says = f"becomes {frequency:g} Hz, because the original records once in that many steps"
        source.note("Record Frequency", says=says)
    return {"tests": "all" if recorded else "failed", "sensors": recorded, "frequency": frequency}
