"""Samplers: they suggest values for a scenario's parameters, and learn from how those did."""

from anticarla_ros.sampling.axes import Axes
from anticarla_ros.sampling.domain import clashing_requirements, unmet_requirements
from anticarla_ros.sampling.registry import SAMPLER_NAMES, SAMPLERS, describe_draws, make_sampler
from anticarla_ros.sampling.requirements import satisfies
from anticarla_ros.sampling.sampler_file import load_sampler

__all__ = [
    "SAMPLERS",
    "SAMPLER_NAMES",
    "Axes",
    "clashing_requirements",
    "describe_draws",
    "load_sampler",
    "make_sampler",
    "satisfies",
    "unmet_requirements",
]
