"""One engine for what happens in a scene: actors, events, and the hazards that are made of them."""

from anticarla_ros.story.director import Director
from anticarla_ros.story.hazards import HAZARD_KINDS, HazardKind
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.stage import Firing, Script, Stage, Unfit

__all__ = ["HAZARD_KINDS", "Director", "Firing", "HazardKind", "Mover", "Script", "Stage", "Unfit"]
