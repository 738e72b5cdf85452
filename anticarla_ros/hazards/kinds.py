"""The kinds of hazard that a scenario may name. A new one is a file with its script, and a line here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from anticarla_ros.hazards.cut_in import cut_in
from anticarla_ros.hazards.lead_brake import lead_brake
from anticarla_ros.hazards.pedestrian_crossing import pedestrian_crossing
from anticarla_ros.hazards.red_light_runner import red_light_runner
from anticarla_ros.hazards.stage import Script, Stage
from anticarla_ros.hazards.stopped_vehicle import stopped_vehicle
from anticarla_ros.model import Hazard


@dataclass(frozen=True)
class HazardKind:
    """A script, which takes the id of its actor, and the kind's defaults in m/s and m."""

    script: Callable[[Stage, Hazard, int], Script]
    speed: float
    trigger_distance: float


HAZARD_KINDS: Mapping[str, HazardKind] = {
    "pedestrian_crossing": HazardKind(pedestrian_crossing, speed=1.4, trigger_distance=25.0),
    "lead_brake": HazardKind(lead_brake, speed=8.0, trigger_distance=20.0),
    "cut_in": HazardKind(cut_in, speed=6.0, trigger_distance=15.0),
    "stopped_vehicle": HazardKind(stopped_vehicle, speed=0.0, trigger_distance=40.0),
    "red_light_runner": HazardKind(red_light_runner, speed=8.0, trigger_distance=20.0),
}
