"""The scenes that a space allows: drawing them, and mending those that break a requirement."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from anticarla_ros.model import InputError, Place, Requirement, Space
from anticarla_ros.sampling.axes import Axes, Box, Floats, Mask
from anticarla_ros.sampling.requirements import Words, evaluate, independent_parts

if TYPE_CHECKING:
    from anticarla_ros.sampling.solver import Solver

_REJECTION_BATCHES = (64, 1024, 16_384)
_SOLVER_ATTEMPTS = 8
_ENOUGH_CANDIDATES = 8
_MENDED_CANDIDATES = 2


class NoSceneError(InputError):
    """No row was found in a box."""


class _Part:
    """Parameters that requirements tie together. Drawing each part alone multiplies the odds of rejection."""

    def __init__(self, space: Space, names: list[str]) -> None:
        self._space = space
        self._axes = Axes(space.parameters)
        self._words = Words()
        self._options = [np.array([self._words.number(word) for word in options]) for options in self._axes.options]
        self.columns = np.array([names.index(name) for name in self._axes.names], dtype=int)

    @cached_property
    def solver(self) -> "Solver":
        from anticarla_ros.sampling.solver import Solver

        return Solver(self._space)

    def share_of(self, box: Box) -> Box:
        return Box(box.low[self.columns], box.high[self.columns])

    def allows(self, rows: Floats) -> Mask:
        numbers = {
            name: options[column.astype(int)] if len(options) else column
            for name, options, column in zip(self._axes.names, self._options, rows.T, strict=True)
        }
        allowed = np.ones(len(rows), dtype=bool)
        for requirement in self._space.requirements:
            allowed &= evaluate(requirement.expression, numbers, self._words)
        return allowed

    def sift(self, rng: Generator, count: int, box: Box) -> Floats:
        """Rejection sampling, which may give fewer rows than wanted, or none."""
        for size in _REJECTION_BATCHES:
            rows = self._axes.from_quantiles(rng.random((max(size, count), len(self._axes))), box)
            allowed = rows[self.allows(rows)]
            if len(allowed) >= min(count, _REJECTION_BATCHES[0]):
                break
        return allowed[:count]

    def solve(self, rng: Generator, target: Floats, box: Box) -> Floats:
        row = self._search(rng, target, box)
        if row is None and self.example is not None and (box.clip(self.example) == self.example).all():
            row = self.example.copy()
        if row is None:
            lines = "; ".join(line.text or f"line {line.line}" for line in self._space.requirements)
            raise NoSceneError(Place("require"), f"found no scene that meets {lines}; loosen or simplify these lines")
        return row

    @cached_property
    def example(self) -> Floats | None:
        """One allowed row, found in the same way by `check` and by every sampler, so that the two agree."""
        rng, whole = np.random.default_rng(0), self._axes.whole
        if len(drawn := self.sift(rng, 1, whole)):
            return drawn[0]
        row = self.solver.any_row()
        if row is not None and self.allows(row[None])[0]:
            return row
        return self._search(rng, whole.low, whole)

    def _search(self, rng: Generator, target: Floats, box: Box) -> Floats | None:
        for _ in range(_SOLVER_ATTEMPTS):
            row = self.solver.near(target, box, rng.permutation(len(self._axes)).tolist())
            if row is not None and self.allows(row[None])[0]:
                return row
            target = self._axes.from_quantiles(rng.random((1, len(self._axes))), box)[0]
        return drawn[0] if len(drawn := self.sift(rng, 1, box)) else None


class Domain:
    """Every row that this gives is within its ranges and meets every requirement."""

    def __init__(self, space: Space) -> None:
        self.axes = Axes(space.parameters)
        self._parts = [_Part(part, self.axes.names) for part in independent_parts(space)]

    def allows(self, rows: Floats) -> Mask:
        allowed = np.ones(len(rows), dtype=bool)
        for part in self._parts:
            allowed &= part.allows(rows[:, part.columns])
        return allowed

    def draw(self, rng: Generator, box: Box, count: int = 1) -> Floats:
        """Rows that follow the declared distributions. In a batch, a part that is rarely allowed may repeat."""
        rows = self.axes.from_quantiles(rng.random((count, len(self.axes))), box)
        for part in self._parts:
            found = part.sift(rng, count, part.share_of(box))
            if not len(found):
                found = part.solve(rng, rows[0, part.columns], part.share_of(box))[None]
            rows[:, part.columns] = found[np.arange(count) % len(found)]
        return rows

    def mend(self, rng: Generator, row: Floats, box: Box) -> Floats:
        """The row itself if it is in the box and allowed; otherwise one near it that is."""
        row = box.clip(row)
        for part in self._parts:
            if not part.allows(row[None, part.columns])[0]:
                row[part.columns] = part.solve(rng, row[part.columns], part.share_of(box))
        return row

    def best(self, rng: Generator, candidates: Floats, box: Box, cost: Callable[[Floats], Floats]) -> Floats:
        """The allowed candidate of least cost. Where hardly any is allowed, the best of the others are mended."""
        candidates = box.clip(candidates)
        allowed = candidates[self.allows(candidates)]
        if len(allowed) < _ENOUGH_CANDIDATES:
            promising = candidates[np.argsort(cost(candidates), kind="stable")[:_MENDED_CANDIDATES]]
            allowed = np.vstack([allowed, *(self.mend(rng, row, box) for row in promising)])
        return allowed[np.argmin(cost(allowed))]


def unmet_requirements(space: Space) -> tuple[Requirement, ...]:
    """`require` lines, tied by their parameters, for which drawing finds no scene. One may still exist."""
    for part in independent_parts(space):
        if _Part(part, [parameter.name for parameter in part.parameters]).example is None:
            return part.requirements
    return ()


def clashing_requirements(space: Space) -> tuple[Requirement, ...]:
    """A minimal set of `require` lines that provably no scene meets. Empty if there is none, or no proof."""
    for part_space in independent_parts(space):
        axes = Axes(part_space.parameters)
        part = _Part(part_space, axes.names)
        if not len(part.sift(np.random.default_rng(0), 1, axes.whole)) and (clash := part.solver.clash()):
            return clash
    return ()
