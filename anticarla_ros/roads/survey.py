"""Everything that is worked out once about a map."""

from dataclasses import dataclass

from anticarla_ros.model import Actors
from anticarla_ros.roads.lanes import Floats, Lane, MarkingLine
from anticarla_ros.roads.signals import Signal


@dataclass(frozen=True, eq=False)
class Survey:
    """A map as plain values, which need no `carla.Map` to read."""

    lanes: tuple[Lane, ...]
    markings: tuple[MarkingLine, ...]
    lights: tuple[Signal, ...]
    stop_signs: tuple[Signal, ...]
    crosswalks: tuple[Floats, ...]
    scenery: Actors
