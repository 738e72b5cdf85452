"""The kinds of hazard that a scenario may name."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class HazardKind:
    """A kind's defaults, in m/s and m."""

    speed: float
    trigger_distance: float


HAZARD_KINDS: Mapping[str, HazardKind] = {
    "pedestrian_crossing": HazardKind(speed=1.4, trigger_distance=25.0),
    "lead_brake": HazardKind(speed=8.0, trigger_distance=20.0),
    "cut_in": HazardKind(speed=6.0, trigger_distance=15.0),
    "stopped_vehicle": HazardKind(speed=0.0, trigger_distance=40.0),
    "red_light_runner": HazardKind(speed=8.0, trigger_distance=20.0),
}
