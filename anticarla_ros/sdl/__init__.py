"""The scene description language: from a scene file to a search space, and from sampled values to scenes."""

from anticarla_ros.sdl.properties import ENTITIES
from anticarla_ros.sdl.scenario import (
    Scenario,
    check_requirements,
    is_requirements_file,
    load_scenario,
    restore_scenario,
)
from anticarla_ros.sdl.syntax import quote

__all__ = [
    "ENTITIES",
    "Scenario",
    "check_requirements",
    "is_requirements_file",
    "load_scenario",
    "quote",
    "restore_scenario",
]
