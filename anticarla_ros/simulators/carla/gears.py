"""A new vehicle is in neutral, and its gearbox takes about two seconds to engage. A manual shift acts at once."""

import math

import carla

CENTIMETRE = 0.01  # m


def gear_at(physics: carla.VehiclePhysicsControl, speed: float) -> int:
    """The lowest forward gear in which the gearbox would not shift up at that speed."""
    wheel_rpm = abs(speed) / (math.tau * physics.wheels[0].radius * CENTIMETRE) * 60
    gears = physics.forward_gears
    fitting = (wheel_rpm * physics.final_ratio * gear.ratio < gear.up_ratio * physics.max_rpm for gear in gears)
    return next((number for number, fits in enumerate(fitting, 1) if fits), max(len(gears), 1))


def parked_in(gear: int) -> carla.VehicleControl:
    """The next control without `manual_gear_shift` gives the gearbox back to its automatic."""
    return carla.VehicleControl(brake=1.0, hand_brake=True, manual_gear_shift=True, gear=gear)
