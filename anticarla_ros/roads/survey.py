"""Everything that is worked out once about a map."""

from dataclasses import dataclass, field

from anticarla_ros.model import Actors
from anticarla_ros.roads.lanes import Floats, Lane, MarkingLine
from anticarla_ros.roads.omissions import Omission
from anticarla_ros.roads.signals import Signal


@dataclass(frozen=True, eq=False)
class Survey:
    """A map as plain values."""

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
    roundabouts: frozenset[int] = frozenset()
    """The junctions that the file calls parts of roundabouts."""
    omissions: tuple[Omission, ...] = ()
    origin: tuple[float, float] = (0.0, 0.0)
    geo_origin: tuple[float, float] = (0.0, 0.0)
    """The latitude and longitude of the frame's origin."""
    route_starts: dict[int, tuple[int, float]] = field(default_factory=dict)
    """The lane and the s at which a route begins, for each number that the file fixes."""
    stray_stops: frozenset[int] = frozenset()
    """Lanes whose signal CARLA does not see. Route numbers on its towns are fixed as if they had none."""
    speed_signs: tuple[str, ...] = ()
    priority_signs: tuple[str, ...] = ()
    """The ids of the signs that were read."""
