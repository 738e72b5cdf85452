"""The reference driving stack."""

from anticarla_ros.pilot.perception import rig_problem
from anticarla_ros.pilot.pilot import Driver, Pilot
from anticarla_ros.pilot.style import unheeded

__all__ = ["Driver", "Pilot", "rig_problem", "unheeded"]
