"""Places, and trajectories through them. A position is that of an actor's reference point, in the map frame."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class InWorld:
    """With no `heading`, an actor there faces the traffic of the nearest lane. `road` decides where roads overlap."""

    x: float
    y: float
    z: float = 0.0
    heading: float | None = None
    road: str = ""
    kind: Literal["world"] = "world"


@dataclass(frozen=True)
class Relative:
    """`along` and `aside` from an actor, as it is when the position is used.

    The `frame` gives their axes: the map's x and y, the actor's own, or the road's s and t. In the frame `lane`,
    `lanes` adds to the lane's id and `aside` counts from that lane's middle. `path` is the same, but `along` follows
    the actor's own lane, the way that it faces. `heading` counts from s in `lane`, and from the traffic in `path`.
    """

    actor: str
    frame: Literal["world", "actor", "road", "lane", "path"]
    along: float = 0.0
    aside: float = 0.0
    lanes: int = 0
    heading: float = 0.0
    heading_is_absolute: bool = False
    kind: Literal["relative"] = "relative"


Position = InWorld | Relative


@dataclass(frozen=True)
class Polyline:
    """`times` has a time for each point, or is empty."""

    points: tuple[Position, ...]
    times: tuple[float, ...] = ()
    kind: Literal["polyline"] = "polyline"


@dataclass(frozen=True)
class Clothoid:
    """Its curvature changes evenly along it. With no `start` it goes on from the one before, turned by `turn`."""

    length: float
    first_curvature: float
    last_curvature: float
    start: Position | None = None
    turn: float = 0.0


@dataclass(frozen=True)
class Spline:
    """If its first segment has no start, it begins where the actor is. `times` is empty, or has each end's time."""

    segments: tuple[Clothoid, ...]
    times: tuple[float, ...] = ()
    kind: Literal["spline"] = "spline"


@dataclass(frozen=True)
class Nurbs:
    """A rational B-spline. `times` is empty, or has for each control point the time at which it pulls hardest."""

    points: tuple[Position, ...]
    weights: tuple[float, ...]
    knots: tuple[float, ...]
    times: tuple[float, ...] = ()
    kind: Literal["nurbs"] = "nurbs"


Trajectory = Polyline | Spline | Nurbs
