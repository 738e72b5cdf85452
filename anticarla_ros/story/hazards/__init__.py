"""Ready-made stories with one actor. A new kind is a file with its `HazardKind`, and a line here or an entry point."""

from anticarla_ros.model import Registry
from anticarla_ros.story.hazards.base import HazardKind
from anticarla_ros.story.hazards.cut_in import CUT_IN
from anticarla_ros.story.hazards.lead_brake import LEAD_BRAKE
from anticarla_ros.story.hazards.pedestrian_crossing import PEDESTRIAN_CROSSING
from anticarla_ros.story.hazards.red_light_runner import RED_LIGHT_RUNNER
from anticarla_ros.story.hazards.stopped_vehicle import STOPPED_VEHICLE

HAZARD_KINDS = Registry(
    "hazards",
    HazardKind,
    {
        "pedestrian_crossing": PEDESTRIAN_CROSSING,
        "lead_brake": LEAD_BRAKE,
        "cut_in": CUT_IN,
        "stopped_vehicle": STOPPED_VEHICLE,
        "red_light_runner": RED_LIGHT_RUNNER,
    },
)

__all__ = ["HAZARD_KINDS", "HazardKind"]
