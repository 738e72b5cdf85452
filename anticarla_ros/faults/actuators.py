"""Faults between the stack's command and the wheels."""

from dataclasses import replace

from anticarla_ros.faults.strength import FaultStrength
from anticarla_ros.model import Control

_STEERING_OFFSET = 0.25
"""The share of full lock, at total severity."""


def steering_offset(control: Control, strength: FaultStrength) -> Control:
    """Pulls to the right, or to the left when the fault's direction is positive."""
    side = -1 if strength.fault.direction > 0 else 1
    return replace(control, steer=min(max(control.steer + side * strength.severity * _STEERING_OFFSET, -1.0), 1.0))


def weak_brakes(control: Control, strength: FaultStrength) -> Control:
    # A command beyond full brake must not make up for the fault.
    return replace(control, brake=min(control.brake, 1.0) * (1 - strength.severity))
