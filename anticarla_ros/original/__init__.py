"""Turns the scene, agent and sampler files of the original ANTI-CARLA into anticarla's."""

from anticarla_ros.original.conversion import Conversion, convert

__all__ = ["Conversion", "convert"]
