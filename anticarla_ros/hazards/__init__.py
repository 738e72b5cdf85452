"""Scripted dangers along the route, on any simulator."""

from anticarla_ros.hazards.director import Hazards
from anticarla_ros.hazards.kinds import HAZARD_KINDS, HazardKind

__all__ = ["HAZARD_KINDS", "HazardKind", "Hazards"]
