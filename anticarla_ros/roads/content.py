"""How a `track`, or a program, asks for a route by what it contains."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from anticarla_ros.model.properties import Property, Type


def _words(meaning: str, words: str) -> Property:
    return Property(meaning, Type.WORD, words=tuple(words.split()))


ROUTE_CONTENT: Mapping[str, Property] = {
    "at": Property("Where the junction, bend or lane change that is asked for begins.", Type.NUMBER, "m", 10, 20_000),
    "junction": _words(
        "The kind of the route's first junction.",
        "any none lights stop yield priority unsignalised uncontrolled roundabout",
    ),
    "turn": _words("The way through that junction.", "any left right straight across kerbside"),
    "arms": Property("How many roads meet at that junction.", Type.WHOLE, low=2, high=8),
    "cross_traffic": _words("From where other traffic meets the route there.", "any left right opposite both"),
    "lanes": Property("The least number of lanes in the ego's direction.", Type.WHOLE, low=1, high=10),
    "lane": Property("The ego's lane; 1 is at the kerb.", Type.WHOLE, low=1, high=10),
    "oncoming": _words("Whether an oncoming lane is next to the ego's lane.", "any yes no"),
    "roadside": _words("What is beside the road.", "any pavement"),
    "curve": _words("A straight road, or a bend.", "any straight left right either"),
    "radius": Property("The greatest radius of that bend.", Type.NUMBER, "m", 4, 5000),
    "lane_change": _words("The route changes lane.", "none left right"),
}


@dataclass(frozen=True)
class RouteContent:
    """The properties of `ROUTE_CONTENT`, with the same words. None asks for nothing."""

    at: float | None = None
    junction: str | None = None
    turn: str | None = None
    arms: int | None = None
    cross_traffic: str | None = None
    lanes: int | None = None
    lane: int | None = None
    oncoming: str | None = None
    roadside: str | None = None
    curve: str | None = None
    radius: float | None = None
    lane_change: str | None = None

    @property
    def stated(self) -> dict[str, float | str]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @property
    def needs_junction(self) -> bool:
        details = {self.turn, self.arms, self.cross_traffic} - {None, "any"}
        return bool(details) or self.junction not in (None, "none")

    @property
    def needs_bend(self) -> bool:
        return self.curve in ("left", "right", "either") or (self.radius is not None and self.curve != "straight")

    @property
    def changes_lane(self) -> bool:
        return self.lane_change in ("left", "right")

    def __str__(self) -> str:
        return ", ".join(
            f"{name}: {value if isinstance(value, str) else f'{value:g}'} {ROUTE_CONTENT[name].unit}".strip()
            for name, value in self.stated.items()
        )
