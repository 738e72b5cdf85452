"""ASAM OpenSCENARIO XML 1.0 to 1.3: read into the values that the story engine plays, and written from a test."""

from anticarla_ros.openscenario.constraints import PREFIX
from anticarla_ros.openscenario.files import Files, is_openscenario, kind_of_file
from anticarla_ros.openscenario.scenario import Compiled
from anticarla_ros.openscenario.story_file import COPY_SUFFIX, StoryFile

__all__ = ["COPY_SUFFIX", "PREFIX", "Compiled", "Files", "StoryFile", "is_openscenario", "kind_of_file"]
