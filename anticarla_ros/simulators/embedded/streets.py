"""A road map's driving lanes, regrouped into the edges, nodes and connections that SUMO thinks in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np

from anticarla_ros.roads import Lane, RoadMap

from .boxes import Floats

Run = tuple[Lane, ...]
"""Lanes that follow one another."""
Chain = list[tuple[Lane, ...]]
"""Cross-sections of road that follow one another lane for lane."""
LaneId = tuple[int, int]
"""The index of a street, and of a lane in it."""

_MOST_LANES_IN_A_JUNCTION = 40  # in a row; ends the search in a junction that has a loop


@dataclass(frozen=True)
class Turn:
    """A way from the end of one street's lane to the start of another's, through the lanes `via` if any."""

    source: LaneId
    target: LaneId
    via: Run


@dataclass(frozen=True)
class Streets:
    """A street is a stretch of one direction's lanes, from right to left, along which none begins, ends or branches."""

    lanes: tuple[tuple[Run, ...], ...]
    turns: tuple[Turn, ...]

    def run(self, place: LaneId) -> Run:
        return self.lanes[place[0]][place[1]]

    def points(self, turn: Turn) -> Floats:
        start, end = self.run(turn.source)[-1].centre[-1:], self.run(turn.target)[0].centre[:1]
        return np.concatenate([start, *(lane.centre[1:-1] for lane in turn.via), end])

    def nodes(self) -> list[list[tuple[int, str]]]:
        """The streets' ends that meet, each as a street and `from` or `to`."""
        meetings = nx.Graph()
        meetings.add_nodes_from((street, end) for street in range(len(self.lanes)) for end in ("from", "to"))
        for turn in self.turns:
            arrival = (turn.source[0], "to")
            meetings.add_edge(arrival, (turn.target[0], "from"))
            meetings.add_edges_from((arrival, (lane.junction, "junction")) for lane in turn.via)
        return [sorted(end for end in ends if end[1] != "junction") for ends in nx.connected_components(meetings)]


def points_of(run: Run) -> Floats:
    return np.concatenate([run[0].centre[:1], *(lane.centre[1:] for lane in run)])


def find_streets(road_map: RoadMap) -> Streets:
    chains = list(_chains(road_map.lanes))
    # SUMO drops an edge that ends where it begins, so such a street is cut in two.
    for meeting in _assemble(road_map.lanes, chains).nodes():
        for street in (street for street, end in meeting if end == "to" and (street, "from") in meeting):
            if half := len(chains[street]) // 2:
                chains.append(chains[street][half:])
                del chains[street][half:]
    return _assemble(road_map.lanes, chains)


def _assemble(lanes: Sequence[Lane], chains: Sequence[Chain]) -> Streets:
    streets = tuple(tuple(zip(*chain, strict=True)) for chain in chains)
    starts = {run[0].index: (i, j) for i, street in enumerate(streets) for j, run in enumerate(street)}
    turns: dict[tuple[int, int, int], Turn] = {}
    for i, street in enumerate(streets):
        for j, run in enumerate(street):
            for *via, last in _ways_on(lanes, run[-1]):
                # A route names only streets, so a lane keeps one way into each, or SUMO would choose among them.
                turns.setdefault((i, j, starts[last.index][0]), Turn((i, j), starts[last.index], tuple(via)))
    return Streets(streets, tuple(turns.values()))


def _chains(lanes: Sequence[Lane]) -> Iterator[Chain]:
    sections = {tuple(_abreast(lanes, lane)) for lane in lanes if _is_street(lane) and lane.right is None}
    chains = nx.DiGraph()
    chains.add_nodes_from(sorted(sections))
    for section in sorted(sections):
        following = tuple(index for lane in section for index in lanes[lane].successors)
        if following in sections and [lanes[index].predecessors for index in following] == [(i,) for i in section]:
            chains.add_edge(section, following)
    for ring in list(nx.simple_cycles(chains)):
        chains.remove_edges_from(list(chains.edges(min(ring))))
    for first in (section for section in chains if not chains.in_degree(section)):
        yield [tuple(lanes[index] for index in section) for section in nx.dfs_preorder_nodes(chains, first)]


def _is_street(lane: Lane) -> bool:
    return lane.kind == "driving" and lane.junction is None


def _abreast(lanes: Sequence[Lane], lane: Lane) -> Iterator[int]:
    yield lane.index
    if lane.left is not None:
        yield from _abreast(lanes, lanes[lane.left])


def _ways_on(lanes: Sequence[Lane], lane: Lane, via: Run = ()) -> Iterator[Run]:
    """Each way through a junction, if one follows, up to and including the first lane of a street."""
    for successor in (lanes[index] for index in lane.successors):
        if _is_street(successor):
            yield (*via, successor)
        elif successor not in via and len(via) < _MOST_LANES_IN_A_JUNCTION:
            yield from _ways_on(lanes, successor, (*via, successor))
