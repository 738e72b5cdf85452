"""A small recording of a test: enough to draw it, and to see where a second drive differs."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model.actors import Classes
from anticarla_ros.model.frame import ACTOR, Actors

TRACK = np.dtype([(name, "<f4") for name in ("x", "y", "yaw", "speed")])
MOTION = np.dtype(
    [("step", "<u4"), ("id", "<u4")] + [(name, "<f4") for name in ("x", "y", "yaw", "speed", "length", "width")]
)
"""A scripted actor in one step. Its position is the middle of its box."""
COMMAND = np.dtype([(name, "<f4") for name in ("throttle", "brake", "steer")])


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The ego's surroundings in one step. `image` is a JPEG of what the stack's first camera gave it, or empty."""

    step: int
    actors: Actors = field(default_factory=lambda: np.empty(0, ACTOR))
    lights: NDArray[np.uint8] = field(default_factory=lambda: np.empty(0, np.uint8))
    image: bytes = b""


@dataclass(frozen=True, eq=False)
class Trace:
    track: NDArray[np.void] = field(default_factory=lambda: np.empty(0, TRACK))
    """A row of `TRACK` for each step of the ego."""
    snapshots: tuple[Snapshot, ...] = ()
    motion: NDArray[np.void] = field(default_factory=lambda: np.empty(0, MOTION))
    """Rows of `MOTION`, in order of time, for the actors of `Scene.actor_ids`."""
    classes: Classes = field(default_factory=dict)
    """Of the actors in `snapshots` and `motion`."""
    commands: NDArray[np.void] = field(default_factory=lambda: np.empty(0, COMMAND))
    """A row of `COMMAND` for each step but the last: what the stack asked for, before any actuator fault."""

    def until(self, step: int) -> "Trace":
        """The part up to and including that step."""
        snapshots = tuple(shot for shot in self.snapshots if shot.step <= step)
        motion = self.motion[self.motion["step"] <= step]
        return Trace(self.track[: step + 1], snapshots, motion, self.classes, self.commands[:step])
