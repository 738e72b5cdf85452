"""Traffic lights and stop signs: the lanes that they govern, and where they can be seen."""

from dataclasses import dataclass

from anticarla_ros.model import LightState, Pose
from anticarla_ros.roads.lanes import Point

# Twice life size and more, so that a lamp 60 m away still covers two pixels at 320x180 with a 70 degree view.
LAMP_RADIUS = 0.35  # m
LAMP_SPACING = 0.8  # m between the centres of lamps
_LAMP_LEVELS = {LightState.RED: 1, LightState.GREEN: -1}


@dataclass(frozen=True)
class StopLine:
    """The middle of the line across a lane, `s` along that lane. `yaw` is the direction of travel."""

    lane: int
    x: float
    y: float
    z: float
    yaw: float
    width: float
    s: float


@dataclass(frozen=True)
class Signal:
    """A traffic light, a stop sign or a yield sign. No place on a lane is governed by two.

    Lights of one `group` are green together. `head` is the centre of the lamp housing or plate, and its yaw is the way
    that it faces. `post` is the foot of the post that carries it, where there is room for one.
    """

    index: int
    opendrive_id: str
    junction: int | None
    group: int
    head: Pose
    stop_lines: tuple[StopLine, ...]
    post: Point | None
    repeaters: tuple[str, ...] = ()
    """The ids of the file's other signals for the same stop lines."""


def lamp_position(signal: Signal, state: LightState | int) -> Point:
    """The centre of the lamp that shows a state: red at the top, green at the bottom."""
    head = signal.head
    return head.x, head.y, head.z + LAMP_SPACING * _LAMP_LEVELS.get(LightState(state), 0)
