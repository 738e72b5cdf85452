"""Sensor and actuator faults: seeded pure functions on data, which know no simulator."""

from anticarla_ros.faults.injector import FaultInjector
from anticarla_ros.faults.kinds import ACTUATORS, BUILTIN_TARGETS, FAULT_KINDS, FaultKind, check_target, damaged_by
from anticarla_ros.faults.strength import FaultStrength

__all__ = [
    "ACTUATORS",
    "BUILTIN_TARGETS",
    "FAULT_KINDS",
    "FaultInjector",
    "FaultKind",
    "FaultStrength",
    "check_target",
    "damaged_by",
]
