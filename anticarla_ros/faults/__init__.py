"""Sensor and actuator faults: seeded pure functions on data, which know no simulator."""

from anticarla_ros.faults.injector import FaultInjector
from anticarla_ros.faults.kinds import ACTUATORS, BUILTIN_TARGETS, FAULT_KINDS, check_target

__all__ = ["ACTUATORS", "BUILTIN_TARGETS", "FAULT_KINDS", "FaultInjector", "check_target"]
