"""What a scenario's `scoring` entity may set."""

from collections.abc import Mapping
from dataclasses import dataclass

from anticarla_ros.model import Scoring


@dataclass(frozen=True)
class Setting:
    """A number in SI units. A switch is 0 for off and 1 for on."""

    default: float
    unit: str
    low: float
    high: float
    meaning: str
    is_switch: bool = False


def _weight(default: float, infraction: str) -> Setting:
    return Setting(default, "", 0.0, 1000.0, f"The weight of {infraction}; 0 turns the criterion off.")


def _switch(meaning: str) -> Setting:
    return Setting(0.0, "", 0.0, 1.0, meaning, is_switch=True)


SETTINGS: Mapping[str, Setting] = {
    "collisions_pedestrian": _weight(1.0, "a collision with a pedestrian"),
    "collisions_vehicle": _weight(0.7, "a collision with a vehicle"),
    "collisions_layout": _weight(0.6, "a collision with scenery"),
    "red_light": _weight(0.4, "running a red light"),
    "stop_infraction": _weight(0.25, "running a stop sign"),
    "outside_route_lanes": _weight(0.3, "driving off the road or against the traffic"),
    "solid_line": _weight(0.15, "crossing a solid line"),
    "route_dev": _weight(0.5, "leaving the route"),
    "vehicle_blocked": _weight(0.4, "being blocked"),
    "route_timeout": _weight(0.4, "overrunning the profile's time for the route"),
    "timidity": _weight(0.2, "standing or creeping without cause"),
    "stack_crash": _weight(1.0, "a stack that dies or hangs while driving"),
    "timid_time": Setting(6.0, "s", 1.0, 3600.0, "How long the ego may stand or creep without cause."),
    "creep_speed": Setting(2.5, "m/s", 0.1, 30.0, "The ego creeps below this, or half the lawful speed if lower."),
    "blocked_time": Setting(180.0, "s", 1.0, 3600.0, "How long the ego may stand without a break."),
    "deviation_distance": Setting(30.0, "m", 1.0, 1000.0, "How far from its route the ego may get."),
    "off_lane_distance": Setting(1.0, "m", 0.0, 1000.0, "How far the ego may drive outside its lanes, in all."),
    "stop_distance": Setting(6.0, "m", 0.5, 15.0, "How far before a stop sign's line the ego's front may stop."),
    "hard_braking": Setting(4.0, "m/s2", 0.5, 15.0, "Braking harder than this without cause shares in a collision."),
    "count_not_at_fault": _switch("A collision fails the test even when it is not the ego's fault."),
    "count_unavoidable": _switch("A hazard that left no room to stop is judged like any other."),
}


def settings_of(scoring: Scoring) -> Mapping[str, float]:
    """Every setting: the scenario's value where it gives one, and else the default."""
    return {name: scoring.settings.get(name, setting.default) for name, setting in SETTINGS.items()}
