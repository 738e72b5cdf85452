"""What all samplers share: numbering, the starting scene, `in_order` and `gradual`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np

from anticarla_ros.files import Schema
from anticarla_ros.model import Choice, Integer, Space, Trial, Value
from anticarla_ros.sampling.axes import Box, Floats
from anticarla_ros.sampling.domain import Domain, NoSceneError
from anticarla_ros.sampling.options import (
    EarlierTest,
    OptionError,
    Options,
    checked_values,
    complete_values,
    find_parameter,
)

OptionsT = TypeVar("OptionsT", bound=Options)

HIGHEST = 1.4
"""The most that a levelled margin can usefully be, for a model whose ground may slope."""
_FAILURE = -0.25
_TYPICAL_QUANTILE = 0.75


@dataclass(frozen=True)
class Search:
    """What a sampler is built from, besides its options."""

    space: Space
    seed: int
    tests: int
    gradual: bool


@dataclass(frozen=True, eq=False)
class ObservedTrial:
    """A test that gave a margin."""

    row: Floats
    margin: float
    mode: str = ""


Lesson = ObservedTrial
"""Its released name."""


class BaseSampler(ABC, Generic[OptionsT]):
    """A subclass suggests an allowed row within a window, and may learn from `history`."""

    schema: ClassVar[type[Schema]] = Options

    def __init__(self, search: Search, options: OptionsT) -> None:
        self.search = search
        self.options = options
        self.domain = Domain(search.space)
        self.axes = self.domain.axes
        self.rng = np.random.default_rng(search.seed)
        self.history: list[ObservedTrial] = []
        self.lessons = self.history  # Its released name.
        self.in_flight: dict[int, Floats] = {}
        self.previous: Floats | None = None
        self.asked = 0
        self.destination: Floats | None = None
        self._turns = dict(self._turn(name) for name in options.in_order)
        given = checked_values(search.space, options.start, "start")
        start = {self.axes.names.index(name): value for name, value in given.items()}
        self._first_turns = {column: turns.index(start.get(column, turns[0])) for column, turns in self._turns.items()}
        self._start = self._starting_row(start) if start else None

    def ask(self) -> Trial:
        if self.previous is None and self._start is not None:
            row = self._start
        else:
            row = self.suggest(self._window()) if len(self.axes) else self.suggest_fixed_scene()
        self.asked += 1
        self.previous = self.in_flight[self.asked] = row
        return Trial(self.asked, self.axes.values(row))

    def tell(self, trial: Trial, margin: float | None, mode: str = "") -> None:
        """Telling a trial again changes nothing.

        The margin belongs to the trial's values. They are not what this sampler asked for if it is replaying a campaign
        that another version began.
        """
        if (row := self.in_flight.pop(trial.number, None)) is None:
            return
        with suppress(KeyError, ValueError):  # A caller may give only the number.
            row = self.axes.row(trial.values)
        if trial.number == self.asked:
            self.previous = row
        if margin is not None and not math.isnan(margin):
            self.learn(trial.number, ObservedTrial(row, margin, mode))

    @abstractmethod
    def suggest(self, window: Box) -> Floats: ...

    def suggest_fixed_scene(self) -> Floats:
        """With nothing to sample, tests still differ by their seeds."""
        return np.empty(0)

    def learn(self, number: int, observed: ObservedTrial) -> None:  # noqa: ARG002 - subclasses use the trial's number
        self.history.append(observed)

    def recall(self, earlier: list[EarlierTest]) -> list[ObservedTrial]:
        return [
            ObservedTrial(
                self.axes.row(complete_values(self.search.space, test.values, "warm_start")), test.margin, test.mode
            )
            for test in earlier
        ]

    def jump(self, row: Floats, window: Box) -> Floats:
        """A global draw. Under `gradual`, limited columns keep heading for one draw until they reach it."""
        if not self.search.gradual or self.previous is None:
            return self.domain.mend(self.rng, row, window)
        destination = row if self.destination is None else self.destination
        step = self.domain.mend(self.rng, np.where(self.axes.limited, destination, row), window)
        self.destination = destination if self.is_under_way(step, destination) else None
        return step

    def is_under_way(self, step: Floats, destination: Floats) -> bool:
        """Whether the step comes nearer to the destination without reaching it. A requirement may bar the way."""
        if not self.search.gradual or self.previous is None:
            return False
        travelling = self.axes.limited & ~np.isin(np.arange(len(self.axes)), list(self._turns))
        left, before = (np.abs(destination - row) / self.axes.widths @ travelling for row in (step, self.previous))
        return bool(0 < left < before)

    def _window(self) -> Box:
        window = self.axes.whole
        if self.search.gradual and self.previous is not None:
            window = self.axes.reach(self.previous)
        if not self._turns:
            return window
        first = self._first_turns
        due = {column: turns[(first[column] + self.asked) % len(turns)] for column, turns in self._turns.items()}
        pinned = self._pin(window, due)
        try:
            self.domain.draw(self.rng, pinned)
        except NoSceneError:
            return window
        return pinned

    def _pin(self, box: Box, values: dict[int, Value]) -> Box:
        low, high = box.low.copy(), box.high.copy()
        for column, value in values.items():
            low[column] = high[column] = self.axes.number(column, value)
        return Box(low, high)

    def _turn(self, name: str) -> tuple[int, Sequence[Value]]:
        parameter = find_parameter(self.search.space, name, "in_order")
        column, distribution = self.axes.names.index(parameter.name), parameter.distribution
        if isinstance(distribution, Choice):
            return column, distribution.options
        if isinstance(distribution, Integer):
            return column, range(distribution.low, distribution.high + 1)
        raise OptionError(("in_order",), f"'{name}' has no values to take in order; make it a choice or an integer")

    def _starting_row(self, start: dict[int, Value]) -> Floats:
        box = self._pin(self._window(), start)
        try:
            return self.domain.draw(self.rng, box)[0]
        except NoSceneError as error:
            raise OptionError(
                ("start",), "no scene with these values meets the `require` lines; change them"
            ) from error


def levelled(margins: Floats, most: float = 1.0) -> Floats:
    """Passes as a share of an uneventful one, up to `most`. Failures are alike: a score says nothing about nearness."""
    passes = margins[(margins > 0) & np.isfinite(margins)]
    typical = np.quantile(passes, _TYPICAL_QUANTILE) if len(passes) else 1.0
    return np.where(margins < 0, _FAILURE, np.minimum(margins / typical, most))
