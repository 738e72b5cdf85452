"""One concrete draw from a scenario: all that a simulator needs."""

from dataclasses import dataclass, field

from anticarla_ros.model.route import Route, Town


@dataclass(frozen=True)
class Weather:
    """CARLA's weather fields, in CARLA's own units. The defaults are a clear, dry day."""

    cloudiness: float = 0.0
    precipitation: float = 0.0
    precipitation_deposits: float = 0.0
    wind_intensity: float = 0.0
    sun_azimuth_angle: float = 0.0
    sun_altitude_angle: float = 70.0
    fog_density: float = 0.0
    fog_distance: float = 0.0
    fog_falloff: float = 0.1
    wetness: float = 0.0
    scattering_intensity: float = 1.0
    mie_scattering_scale: float = 0.03
    rayleigh_scattering_scale: float = 0.0331
    dust_storm: float = 0.0


@dataclass(frozen=True)
class Traffic:
    vehicles: int = 0
    pedestrians: int = 0


@dataclass(frozen=True)
class EgoStart:
    """Where the ego begins: `start_offset` along the route, and `lateral_offset` to its left."""

    start_offset: float = 0.0
    lateral_offset: float = 0.0
    initial_speed: float = 0.0


@dataclass(frozen=True)
class Scoring:
    """The scoring profile, and the weights and thresholds that the scenario changes, by name."""

    profile: str = "leaderboard-2.1"
    settings: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Hazard:
    """A scripted danger `at` a distance along the route, set off when the ego is `trigger_distance` short of it."""

    name: str
    kind: str
    at: float
    trigger_distance: float
    speed: float
    deceleration: float = 6.0
    side: str = "right"


@dataclass(frozen=True)
class Fault:
    """Damage to what `sensors` deliver, or to the actuators. A severity of 1 is total."""

    name: str
    kind: str
    sensors: tuple[str, ...]
    start: float
    duration: float
    severity: float
    direction: float = 0.0
    """The bearing of a blind sector, in radians to the left of the sensor's axis."""


@dataclass(frozen=True)
class Scene:
    """Hazards and faults of kind `none` are left out."""

    name: str
    seed: int
    town: Town
    route: Route
    target_speed: float
    duration: float
    weather: Weather = Weather()
    traffic: Traffic = Traffic()
    ego: EgoStart = EgoStart()
    scoring: Scoring = field(default_factory=Scoring)
    hazards: tuple[Hazard, ...] = ()
    faults: tuple[Fault, ...] = ()
    clear_sensors: bool = False
    """A counterfactual: sensors see a clear day, whatever the weather."""
    dry_grip: bool = False
    """A counterfactual: tyres have dry grip, whatever the weather."""
