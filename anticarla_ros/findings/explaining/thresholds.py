"""Where a failure begins: the second half of minimising it."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from anticarla_ros.findings.explaining.parameters import ReducibleParameter
from anticarla_ros.findings.explaining.probes import DriveCache, Inconclusive
from anticarla_ros.findings.explaining.reduction import Bound, Reduction
from anticarla_ros.model import Scene


class _Bisection:
    """Finds the last failing mark on one property's way to a value that has passed. The others stay as they are."""

    def __init__(self, reduction: Reduction, bound: Bound) -> None:
        self._reduction, self._bound = reduction, bound
        self._parameter = reduction.parameters.named[bound[0]]
        start = reduction.settings
        self._path = [
            start,
            *reduction.parameters.path(start, self._parameter, reduction.passing[bound], reduction.spare),
        ]
        self._failing, self._passing = 0, len(self._path) - 1
        self.is_done = False

    def prepare(self) -> list[Scene]:
        """The scene that `step` will ask about."""
        with suppress(Inconclusive):
            return [self._reduction.probe.scene(self._path[self._cut])]
        return []

    def step(self) -> None:
        self.is_done = True
        with self._reduction.testing(self._parameter):
            cut = self._cut
            if self._reduction.probe.fails(self._path[cut]):
                self._failing = cut
            elif cut < self._passing:
                self._passing = cut
            else:
                self._finish()
                return
            if self._failing == self._passing:
                self._reduction.forget(self._bound)
            else:
                self.is_done = False

    @property
    def _cut(self) -> int:
        """The passing neighbour is asked about last: if it is the way's end, it may have passed in another scene."""
        return (self._failing + self._passing + 1) // 2

    def _finish(self) -> None:
        passing, failing = (float(self._path[at][self._parameter.name]) for at in (self._passing, self._failing))
        self._reduction.bound(self._parameter, passing, failing)
        self._reduction.bisected.add(self._bound)


def find_thresholds(drives: DriveCache, reductions: Sequence[Reduction]) -> None:
    """Bisects what is still open. Each reduction gets its first threshold before any gets its second."""
    turns = zip_longest(*([_Bisection(each, bound) for bound in each.open_bounds] for each in reductions))
    waiting = list(filter(None, chain.from_iterable(turns)))
    while waiting:
        side_by_side = waiting[: drives.journal.width]
        drives.drive(scene for bisection in side_by_side for scene in bisection.prepare())
        for bisection in side_by_side:
            bisection.step()
        waiting = [bisection for bisection in waiting if not bisection.is_done]


def round_values(reduction: Reduction) -> None:
    """Makes the scene easier to read, if it still fails then."""
    settings = reduction.settings
    numbers = (each for each in reduction.parameters.all if each.sampled and not each.options)
    rounded = {
        each: _rounded(each, float(settings[each.name])) for each in numbers if settings[each.name] != each.benign
    }
    with suppress(Inconclusive):
        if reduction.adopt({**settings, **{each.name: value for each, value in rounded.items()}}):
            for (name, is_least), passing in list(reduction.passing.items()):
                value = float(reduction.settings[name])
                if value != passing and (passing < value) == is_least:
                    reduction.bound(reduction.parameters.named[name], passing, value)


def move_to_thresholds(reduction: Reduction) -> None:
    """The scene stays in the midst of a band. As one adversity shrinks, a `require` line may let go of another."""
    moved = reduction.settings
    for name, is_least in sorted(reduction.bisected):
        if (name, not is_least) not in reduction.passing:
            condition, parameter = reduction.conditions[name], reduction.parameters.named[name]
            end = condition.at_least if is_least else condition.at_most
            moved = reduction.parameters.furthest(moved, parameter, end, reduction.spare)
    with suppress(Inconclusive):
        reduction.adopt(moved)
    for parameter in reduction.held:
        reduction.ease(parameter, parameter.benign, spare=False)


def _rounded(parameter: ReducibleParameter, value: float) -> float:
    bounded = min(max(parameter.rounded(value), parameter.low), parameter.high)
    return round(bounded) if parameter.whole else bounded
