"""Every combination of a few values of each parameter."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import Annotated

import numpy as np
from pydantic import Field

from anticarla_ros.model import Exhausted
from anticarla_ros.sampling.axes import Box, Floats, Indices
from anticarla_ros.sampling.base import BaseSampler, Search
from anticarla_ros.sampling.options import Options, find_parameter

_MIN_POINTS = 3
_MAX_POINTS = 100_000
_MAX_CELLS = 2**20
_BATCH = 4096

Points = Annotated[int, Field(ge=1, le=_MAX_POINTS)]


class GridOptions(Options):
    """How many values a number takes: in general, and by the name of a parameter."""

    points: Points | None = None
    points_for: dict[str, Points] = Field(default_factory=dict)


class GridSampler(BaseSampler[GridOptions]):
    """Visits each allowed grid point once, in an order of which any first part is spread over the space."""

    schema = GridOptions
    wording = "laid a grid over the scenario's ranges"

    def __init__(self, search: Search, options: GridOptions) -> None:
        super().__init__(search, options)
        self._points_for = {
            find_parameter(search.space, name, "points_for").name: points for name, points in options.points_for.items()
        }
        counts = self._counts(options.points or self._points_to_fill_budget())
        self._levels = [self._spaced(column, count) for column, count in enumerate(counts)]
        self._rows = self._allowed_rows()
        self._visited: set[bytes] = set()

    def suggest(self, window: Box) -> Floats:
        for row in chain([] if self.destination is None else [self.destination], self._rows):
            step = self.domain.mend(self.rng, row, window)
            self.destination = row if self.is_under_way(step, row) else None
            if self.destination is not None or step.tobytes() not in self._visited:
                self._visited.add(step.tobytes())
                return step
        raise Exhausted

    def suggest_fixed_scene(self) -> Floats:
        if self.asked:
            raise Exhausted
        return super().suggest_fixed_scene()

    def _counts(self, points: int) -> list[int]:
        counts = []
        for column, name in enumerate(self.axes.names):
            span = self.axes.whole.high[column] - self.axes.whole.low[column]
            available = int(span) + 1 if self.axes.discrete[column] or not span else _MAX_POINTS
            wanted = self._points_for.get(name, available if self.axes.categorical[column] else points)
            counts.append(min(wanted, available))
        return counts

    def _points_to_fill_budget(self) -> int:
        points = _MIN_POINTS
        while math.prod(self._counts(points)) < self.search.tests and self._counts(points + 1) != self._counts(points):
            points += 1
        return points

    def _spaced(self, column: int, count: int) -> Floats:
        low, high = self.axes.whole.low[column], self.axes.whole.high[column]
        levels: Floats = np.linspace(low, high, count) if count > 1 else np.array([(low + high) / 2])
        return np.round(levels) + 0.0 if self.axes.discrete[column] else levels

    def _allowed_rows(self) -> Iterator[Floats]:
        """If the requirements pass between all grid points, as an equality may, gives the points to be mended."""
        any_allowed = False
        for rows in self._batches():
            allowed = rows[self.domain.allows(rows)]
            any_allowed |= bool(len(allowed))
            yield from allowed
        if not any_allowed:
            yield from np.array(list({row.tobytes(): row for row in next(self._batches())}.values()))

    def _batches(self) -> Iterator[Floats]:
        """The cells that a Halton sequence falls into, then every cell (of a vast grid, a random million)."""
        from scipy.stats.qmc import Halton

        shape = [len(levels) for levels in self._levels]
        yield self._at((Halton(len(shape), seed=self.search.seed).random(_BATCH) * shape).astype(np.intp).T)
        if (size := math.prod(shape)) <= _MAX_CELLS:
            for cells in np.array_split(self.rng.permutation(size), math.ceil(size / _BATCH)):
                yield self._at(np.array(np.unravel_index(cells, shape)))
        else:
            for _ in range(_MAX_CELLS // _BATCH):
                yield self._at(self.rng.integers(shape, size=(_BATCH, len(shape))).T)

    def _at(self, cells: Indices) -> Floats:
        return np.column_stack([levels[places] for levels, places in zip(self._levels, cells, strict=True)])
