"""Whether a hazard leaves a car room to stop."""

REACTION_TIME = 0.5  # s
_GRAVITY = 9.81  # m/s2


def room_needed(speed: float, grip: float, obstacle_speed: float = 0.0) -> float:
    """The gap that a car uses up in reacting, and then braking with all its grip to the speed of an obstacle."""
    closing = max(speed - obstacle_speed, 0.0)
    return closing * REACTION_TIME + closing**2 / (2 * grip * _GRAVITY)
