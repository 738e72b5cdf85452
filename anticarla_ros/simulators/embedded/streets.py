"""A road map's lanes, regrouped into the edges, nodes and connections that SUMO thinks in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np

from anticarla_ros.roads import Lane, RoadMap, distances_along

from .boxes import Floats

_MOST_LANES_IN_A_JUNCTION = 40  # in a row; ends the search in a junction that has a loop
_NARROWEST_CYCLE_LANE = 0.8  # m
_LARGEST_STEP = 0.7  # m between the end of one lane and the start of the next; more is a lane that opens or closes
_FAST, _MOTORWAY_SPEED = 20.5, 30.0  # m/s
_OPEN_ROAD = 400.0  # m between junctions


@dataclass(frozen=True)
class Stretch:
    """A lane, or its part from one of its points to another."""

    lane: Lane
    first: int
    last: int

    @classmethod
    def whole(cls, lane: Lane) -> "Stretch":
        return cls(lane, 0, len(lane.centre) - 1)

    @property
    def rows(self) -> slice:
        return slice(self.first, self.last + 1)

    @property
    def centre(self) -> Floats:
        return self.lane.centre[self.rows]


Run = tuple[Stretch, ...]
"""Stretches that follow one another."""
Chain = list[tuple[Stretch, ...]]
"""Cross-sections of road that follow one another lane for lane."""
LaneId = tuple[int, int]
"""The index of a street, and of a lane in it."""


@dataclass(frozen=True)
class Turn:
    """A way from the end of one street's lane to the start of another's, through the lanes `via` if any."""

    source: LaneId
    target: LaneId
    via: Run


@dataclass(frozen=True)
class Streets:
    """A street is a stretch of one direction's lanes, along which none begins, ends or branches.

    Its lanes are counted from the kerb. The first may be a cycle lane.
    """

    lanes: tuple[tuple[Run, ...], ...]
    turns: tuple[Turn, ...]

    def run(self, place: LaneId) -> Run:
        return self.lanes[place[0]][place[1]]

    def is_cycle_lane(self, place: LaneId) -> bool:
        return _is_cycle_lane(self.run(place))

    def points(self, turn: Turn) -> Floats:
        start, end = self.run(turn.source)[-1].centre[-1], self.run(turn.target)[0].centre[0]
        if turn.via and (self.is_cycle_lane(turn.source) or self.is_cycle_lane(turn.target)):
            return moved_between(points_of(turn.via), start, end)
        return np.vstack([start, *(stretch.centre[1:-1] for stretch in turn.via), end])

    def nodes(self) -> list[list[tuple[int, str]]]:
        """The streets' ends that meet, each as a street and `from` or `to`."""
        meetings = nx.Graph()
        meetings.add_nodes_from((street, end) for street in range(len(self.lanes)) for end in ("from", "to"))
        for turn in self.turns:
            arrival = (turn.source[0], "to")
            meetings.add_edge(arrival, (turn.target[0], "from"))
            meetings.add_edges_from((arrival, (stretch.lane.junction, "junction")) for stretch in turn.via)
        return [sorted(end for end in ends if end[1] != "junction") for ends in nx.connected_components(meetings)]


def is_fast_road(lanes: Sequence[Lane]) -> bool:
    """Whether these lanes, one after another, are a motorway or a main road. Some maps give town streets 90 km/h."""
    limit = max(lane.speed_limit for lane in lanes)
    is_open = any(lane.road_type == "motorway" for lane in lanes) or sum(lane.length for lane in lanes) > _OPEN_ROAD
    return limit > (_FAST if is_open else _MOTORWAY_SPEED)


def points_of(run: Run) -> Floats:
    return joined([stretch.centre for stretch in run])


def joined(parts: Sequence[Floats]) -> Floats:
    """Values along a run, from those along each stretch. Neighbours share a point."""
    return np.concatenate([parts[0][:1], *(part[1:] for part in parts)])


def normals(points: Floats) -> Floats:
    """N x 3 unit vectors to the left of a line."""
    yaws = np.angle(np.gradient(points[:, 0] + 1j * points[:, 1]))
    return np.column_stack([-np.sin(yaws), np.cos(yaws), np.zeros(len(yaws))])


def moved_between(points: Floats, start: Floats, end: Floats) -> Floats:
    """A line, moved sideways so that it runs from `start` to `end`."""
    left, along = normals(points), distances_along(points)
    offsets = np.interp(along, along[[0, -1]], ((start - points[0]) @ left[0], (end - points[-1]) @ left[-1]))
    return np.vstack([start, (points + left * offsets[:, None])[1:-1], end])


def find_streets(road_map: RoadMap) -> Streets:
    chains = [_with_cycle_lane(road_map.lanes, chain) for chain in _chains(road_map.lanes)]
    # SUMO drops an edge that ends where it begins, so such a street is cut in two.
    for meeting in _assemble(road_map.lanes, chains).nodes():
        for street in (street for street, end in meeting if end == "to" and (street, "from") in meeting):
            chain = _halves(chains[street][0]) if len(chains[street]) == 1 else chains[street]
            if half := len(chain) // 2:
                chains[street] = chain[:half]
                chains.append(chain[half:])
    return _assemble(road_map.lanes, chains)


def _halves(section: tuple[Stretch, ...]) -> Chain:
    if not (middle := section[0].last // 2):
        return [section]
    return [
        tuple(Stretch(stretch.lane, 0, middle) for stretch in section),
        tuple(Stretch(stretch.lane, middle, stretch.last) for stretch in section),
    ]


def _assemble(lanes: Sequence[Lane], chains: Sequence[Chain]) -> Streets:
    streets = tuple(tuple(zip(*chain, strict=True)) for chain in chains)
    runs = {(i, j): run for i, street in enumerate(streets) for j, run in enumerate(street) if not _is_cycle_lane(run)}
    starts = {(run[0].lane.index, run[0].first): place for place, run in runs.items()}
    turns: dict[tuple[LaneId, int], Turn] = {}
    for place, run in runs.items():
        for *via, last in sorted(_ways_on(lanes, run[-1]), key=lambda way: _is_a_step(run[-1], way[0])):
            # A route names only streets, so a lane keeps one way into each, or SUMO would choose among them.
            if (target := starts.get((last.lane.index, last.first))) is not None:
                turns.setdefault((place, target[0]), Turn(place, target, tuple(via)))
    kerb_lanes = {(i, int(_is_cycle_lane(street[0]))) for i, street in enumerate(streets)}
    for turn in list(turns.values()):
        source, target = (turn.source[0], 0), (turn.target[0], 0)
        if {turn.source, turn.target} <= kerb_lanes and (source, target) != (turn.source, turn.target):
            turns[source, -1 - target[0]] = Turn(source, target, turn.via)
    return Streets(streets, tuple(turns.values()))


def _is_a_step(before: Stretch, after: Stretch) -> bool:
    return bool(np.linalg.norm(before.centre[-1] - after.centre[0]) > _LARGEST_STEP)


def _chains(lanes: Sequence[Lane]) -> Iterator[Chain]:
    sections = {tuple(_abreast(lanes, lane)) for lane in lanes if _is_street(lane) and lane.kerbside is None}
    chains = nx.DiGraph()
    chains.add_nodes_from(sorted(sections))
    for section in sorted(sections):
        following = tuple(index for lane in section for index in lanes[lane].successors)
        if following in sections and [lanes[index].predecessors for index in following] == [(i,) for i in section]:
            chains.add_edge(section, following)
    for ring in list(nx.simple_cycles(chains)):
        chains.remove_edges_from(list(chains.edges(min(ring))))
    for first in (section for section in chains if not chains.in_degree(section)):
        yield [tuple(Stretch.whole(lanes[i]) for i in section) for section in nx.dfs_preorder_nodes(chains, first)]


def _with_cycle_lane(lanes: Sequence[Lane], chain: Chain) -> Chain:
    """Only a cycle lane that runs the whole length of a street is used."""
    found = [Stretch.whole(lane) for section in chain if (lane := _cycle_lane_beside(lanes, section[0].lane))]
    if len(found) < len(chain) or any(map(_is_a_step, found, found[1:])):
        return chain
    return [(stretch, *section) for stretch, section in zip(found, chain, strict=True)]


def _cycle_lane_beside(lanes: Sequence[Lane], road: Lane) -> Lane | None:
    lane = road
    while (index := lane.beside_left if road.left_hand else lane.beside_right) is not None:
        lane = lanes[index]
        if lane.kind in {"driving", "sidewalk"} or np.cos(lane.yaws[0] - road.yaws[0]) < 0:
            break
        if lane.kind == "biking" and lane.widths.min() >= _NARROWEST_CYCLE_LANE:
            return lane
    return None


def _is_cycle_lane(run: Run) -> bool:
    return run[0].lane.kind == "biking"


def _is_street(lane: Lane) -> bool:
    return lane.kind == "driving" and lane.junction is None


def _abreast(lanes: Sequence[Lane], lane: Lane) -> Iterator[int]:
    yield lane.index
    if lane.offside is not None:
        yield from _abreast(lanes, lanes[lane.offside])


def _ways_on(lanes: Sequence[Lane], stretch: Stretch, via: Run = ()) -> Iterator[Run]:
    """Each way through a junction, if one follows, up to and including the first stretch of a street."""
    whole = Stretch.whole(stretch.lane)
    if stretch.last < whole.last:
        yield (Stretch(stretch.lane, stretch.last, whole.last),)
        return
    for successor in (Stretch.whole(lanes[index]) for index in stretch.lane.successors):
        if _is_street(successor.lane):
            yield (*via, successor)
        elif successor not in via and len(via) < _MOST_LANES_IN_A_JUNCTION:
            yield from _ways_on(lanes, successor, (*via, successor))
