"""A simulator that needs no server and no GPU: SUMO's traffic around an ego, lights and collisions of our own."""

from .chassis import MASS
from .simulator import EmbeddedSimulator

__all__ = ["MASS", "EmbeddedSimulator"]
