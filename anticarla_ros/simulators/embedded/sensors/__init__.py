"""The sensors of the embedded simulator, and what weather does to them."""

from .rig import SensorRig

__all__ = ["SensorRig"]
