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
    yield_signs: tuple[Signal, ...] = ()
    priorities: frozenset[tuple[str, str]] = frozenset()
    """Pairs of roads' names. The first has priority over the second."""
    priority_lanes: frozenset[int] = frozenset()
    """The lanes that a priority sign gives the right of way at the junction after them."""
