"""A sensor on the ego, as the bridge's objects file describes it."""

from dataclasses import dataclass, field
from enum import Enum

from anticarla_ros.model.frame import RATE


class SensorKind(str, Enum):
    """The sensors that produce a `Reading`, by their CARLA blueprints."""

    RGB = "sensor.camera.rgb"
    DEPTH = "sensor.camera.depth"
    SEMANTIC = "sensor.camera.semantic_segmentation"
    LIDAR = "sensor.lidar.ray_cast"
    RADAR = "sensor.other.radar"
    GNSS = "sensor.other.gnss"
    IMU = "sensor.other.imu"


CAMERAS = (SensorKind.RGB, SensorKind.DEPTH, SensorKind.SEMANTIC)


@dataclass(frozen=True)
class Mount:
    """A pose on the ego, in metres and radians. Positive pitch looks down."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    roll: float = 0.0
    pitch: float = 0.0
    yaw: float = 0.0


def _zero(*names: str) -> dict[str, float]:
    return dict.fromkeys(names, 0.0)


_CAMERA = {"image_size_x": 800.0, "image_size_y": 600.0, "fov": 90.0}

ATTRIBUTES: dict[SensorKind, dict[str, float]] = {
    **dict.fromkeys(CAMERAS, _CAMERA),
    SensorKind.LIDAR: {
        "channels": 32.0,
        "range": 10.0,
        "points_per_second": 56000.0,
        "rotation_frequency": 10.0,
        "upper_fov": 10.0,
        "lower_fov": -30.0,
        "horizontal_fov": 360.0,
        "atmosphere_attenuation_rate": 0.004,
        "noise_stddev": 0.0,
    },
    SensorKind.RADAR: {"horizontal_fov": 30.0, "vertical_fov": 30.0, "points_per_second": 1500.0, "range": 100.0},
    SensorKind.GNSS: _zero(*(f"noise_{axis}_{part}" for axis in ("lat", "lon", "alt") for part in ("bias", "stddev"))),
    SensorKind.IMU: _zero(
        *(f"noise_{part}_{axis}" for part in ("accel_stddev", "gyro_stddev", "gyro_bias") for axis in "xyz")
    ),
}
"""The blueprint attributes that both simulators honour, with CARLA's defaults and units."""


@dataclass(frozen=True)
class Sensor:
    id: str
    kind: SensorKind
    mount: Mount = Mount()
    tick: float = 0.0
    """Seconds between readings; 0 means each step."""
    attributes: dict[str, float | str] = field(default_factory=dict)
    """The blueprint attributes that the user set."""

    def number(self, attribute: str) -> float:
        """One of this kind's `ATTRIBUTES`."""
        return float(self.attributes.get(attribute, ATTRIBUTES[self.kind][attribute]))

    @property
    def period(self) -> int:
        """Steps between readings."""
        return max(1, round(self.tick * RATE))

    def is_due(self, step: int) -> bool:
        return step % self.period == 0
