"""A simulator that needs no server and no GPU: SUMO's traffic around an ego, lights and collisions of our own."""

from .chassis import MASS
from .lights import Lights
from .simulator import EmbeddedSimulator
from .tyres import DRY, surface_in

__all__ = ["DRY", "MASS", "EmbeddedSimulator", "Lights", "surface_in"]
