"""The reference driving stack."""

from anticarla_ros.pilot.perception import rig_problem
from anticarla_ros.pilot.pilot import Driver, Pilot
from anticarla_ros.pilot.style import parameter_problem, unheeded

__all__ = ["Driver", "Pilot", "parameter_problem", "rig_problem", "unheeded"]
