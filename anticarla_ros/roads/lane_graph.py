"""The driving lanes as a graph whose nodes are their points, about a metre apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from anticarla_ros.model import Manoeuvre
from anticarla_ros.roads.lanes import Floats, Lane

Nodes = NDArray[np.intp]
_NOWHERE = -1
# The length of a lane change and what it costs on top, in metres. Abrupt ones are for where nothing else fits.
_CHANGES = {30.0: 10.0, 18.0: 20.0, 10.0: 45.0}
_COST_OF_SOLID_LINE = 150.0  # m
_COST_IN_JUNCTION = 40.0  # m
_COST_OF_NARROW_POINT = 5.0  # m
_MIN_WIDTH = 2.0  # m
_MAX_CHANGE_POINTS = 120


@dataclass(frozen=True)
class _Side:
    """For each node, the node beside it and the cost of crossing over there."""

    manoeuvre: Manoeuvre
    beside: Nodes
    cost: Floats


class LaneGraph:
    """`costs` holds the edges: steps along lanes, and whole lane changes."""

    def __init__(self, lanes: Sequence[Lane]) -> None:
        driving = [lane for lane in lanes if lane.kind == "driving"]
        sizes = [len(lane.centre) for lane in driving]
        self._first = dict(zip((lane.index for lane in driving), np.cumsum([0, *sizes[:-1]]).tolist(), strict=True))
        self.points = np.vstack([lane.centre for lane in driving])
        self.lane_of = np.repeat([lane.index for lane in driving], sizes)
        self._in_junction = np.repeat([lane.junction is not None for lane in driving], sizes)
        self._sides = (self._side(driving, Manoeuvre.CHANGE_LEFT), self._side(driving, Manoeuvre.CHANGE_RIGHT))
        sources, targets = self._steps(driving)
        # A lane change never spans a fork, so the way on from each of its nodes is the only one.
        self._following = np.full(len(self.points), _NOWHERE)
        self._following[sources] = np.where(np.bincount(sources)[sources] == 1, targets, _NOWHERE)
        narrow = np.concatenate([lane.widths < _MIN_WIDTH for lane in driving])
        edges = [(sources, targets, self._gap(sources, targets) + _COST_OF_NARROW_POINT * narrow[targets] + 1e-6)]
        edges += [self._changes(side, length) for side in self._sides for length in _CHANGES]
        sources, targets, costs = map(np.concatenate, zip(*edges, strict=True))
        self.costs = csr_matrix((costs, (sources, targets)), shape=(len(self.points),) * 2)

    def neighbours(self, node: int) -> list[int]:
        """The nodes beside one, on lanes of the same direction."""
        return [int(side.beside[node]) for side in self._sides if side.beside[node] != _NOWHERE]

    def trace(self, source: int, target: int) -> tuple[Floats, Manoeuvre]:
        """The points of an edge, without its last, and what the driver does on it."""
        for side in self._sides:
            run = [source]
            while len(run) <= _MAX_CHANGE_POINTS and run[-1] != _NOWHERE and side.beside[run[-1]] != _NOWHERE:
                if side.beside[run[-1]] == target:
                    return self._blend(run, side)[:-1], side.manoeuvre
                run.append(self._following[run[-1]])
        return self.points[[source]], self.manoeuvre_at(source)

    def manoeuvre_at(self, node: int) -> Manoeuvre:
        return Manoeuvre.STRAIGHT if self._in_junction[node] else Manoeuvre.FOLLOW_LANE

    def _blend(self, run: list[int], side: _Side) -> Floats:
        here, there = self.points[run], self.points[side.beside[run]]
        s = np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(here, axis=0), axis=1))])
        share = (1 - np.cos(np.pi * s / s[-1])) / 2
        return here + (there - here) * share[:, None]

    def _gap(self, sources: Nodes, targets: Nodes) -> Floats:
        return np.linalg.norm(self.points[targets] - self.points[sources], axis=1)

    def _steps(self, driving: Sequence[Lane]) -> tuple[Nodes, Nodes]:
        within = np.flatnonzero(self.lane_of[:-1] == self.lane_of[1:])
        links = [
            (self._first[lane.index] + len(lane.centre) - 1, self._first[successor])
            for lane in driving
            for successor in lane.successors
        ]
        ends, starts = np.array(links, dtype=np.intp).reshape(-1, 2).T
        return np.concatenate([within, ends]), np.concatenate([within + 1, starts])

    def _side(self, driving: Sequence[Lane], manoeuvre: Manoeuvre) -> _Side:
        beside = np.full(len(self.points), _NOWHERE)
        cost = _COST_IN_JUNCTION * self._in_junction
        for lane in driving:
            to_left = manoeuvre is Manoeuvre.CHANGE_LEFT
            neighbour, marking = (lane.left, lane.left_marking) if to_left else (lane.right, lane.right_marking)
            if neighbour is not None:
                points = np.arange(len(lane.centre))
                beside[self._first[lane.index] + points] = self._first[neighbour] + points
                cost[self._first[lane.index] + points] += 0.0 if marking.is_crossable else _COST_OF_SOLID_LINE
        return _Side(manoeuvre, beside, cost)

    def _changes(self, side: _Side, length: float) -> tuple[Nodes, Nodes, Floats]:
        """An edge from every node after which two lanes run side by side for `length`."""
        sources = np.flatnonzero(side.beside != _NOWHERE)
        nodes, covered, worst = sources, np.zeros(len(sources)), side.cost[sources]
        for _ in range(_MAX_CHANGE_POINTS):
            onward = self._following[nodes]
            parallel = (onward != _NOWHERE) & (side.beside[onward] != _NOWHERE)
            moves = (covered < length) & parallel & (self._following[side.beside[nodes]] == side.beside[onward])
            covered = covered + moves * self._gap(nodes, onward)
            nodes = np.where(moves, onward, nodes)
            worst = np.maximum(worst, side.cost[nodes])
            if not moves.any():
                break
        fits = covered >= length
        return sources[fits], side.beside[nodes[fits]], (covered + worst)[fits] + _CHANGES[length]
