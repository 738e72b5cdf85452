"""Where a failure begins: the second half of minimising it."""

from collections.abc import Sequence
from contextlib import suppress

from anticarla_ros.findings.explaining.parameters import ReducibleParameter
from anticarla_ros.findings.explaining.probes import Inconclusive
from anticarla_ros.findings.explaining.reduction import Reduction
from anticarla_ros.model import Values

MAX_CUTS = 3
"""Points that a round of bisection tries at once. More would spend the budget for little gain in time."""
MAX_COUNTEREXAMPLES = 3


def find_thresholds(reduction: Reduction, passes: Sequence[Values]) -> None:
    """Moves a surveyed scene to its thresholds. `passes` are the settings of the campaign's passed tests."""
    _shrink_adversities(reduction)
    for parameter in sorted(
        reduction.parameters.circumstances(reduction.settings), key=lambda parameter: parameter.places
    ):
        if parameter.places:
            reduction.vary(parameter)
        _narrow_circumstance(reduction, parameter)
    for _ in range(MAX_COUNTEREXAMPLES):
        inside = passes_within(reduction, passes)
        if not (inside and _learn_from(reduction, inside[0])):
            return


def passes_within(reduction: Reduction, passes: Sequence[Values]) -> list[Values]:
    return [row for row in passes if all(condition.holds(row) for condition in reduction.conditions.values())]


def _shrink_adversities(reduction: Reduction) -> None:
    """As one shrinks, the `require` lines may let go of another, which can then be tested."""
    bisected: set[str] = set()
    while True:
        before = (reduction.settings, dict(reduction.conditions))
        for parameter in reduction.parameters.adversities(reduction.settings):
            if parameter.name in reduction.conditions.keys() - bisected and not parameter.options:
                bisected.add(parameter.name)
                _bisect(reduction, parameter, float(parameter.benign or 0), move=True)
        for parameter in reduction.held:
            reduction.ease(parameter)
        if (reduction.settings, reduction.conditions) == before:
            return


def _narrow_circumstance(reduction: Reduction, parameter: ReducibleParameter) -> None:
    """The scene stays in the midst of a band and at its place, where it is least likely to pass by chance."""
    if condition := reduction.conditions.get(parameter.name):
        sides = ((parameter.low, condition.at_least), (parameter.high, condition.at_most))
        ends = [end for end, threshold in sides if threshold is not None]
        for end in ends:
            _bisect(reduction, parameter, end, move=len(ends) == 1 and not parameter.places)


def _learn_from(reduction: Reduction, passed: Values) -> bool:
    """Looks for the condition that a passed test breaks, though it meets all known ones. Says whether there is one.

    Removal cannot find a condition that the benign value meets, nor one that another bug hides.
    """
    settings = reduction.settings
    # Any change of traffic upsets the timing, which says nothing about the bug.
    numbers = [
        parameter
        for parameter in reduction.parameters.all
        if parameter.sampled
        and not parameter.options
        and parameter.is_present(settings)
        and not parameter.name.startswith("traffic.")
    ]
    with suppress(Inconclusive):
        alike = {**settings, **{parameter.name: passed[parameter.name] for parameter in numbers}}
        if reduction.parameters.allows(alike) and reduction.probe.fails(alike):
            return False
        for parameter in numbers:
            end = float(passed[parameter.name])
            if not reduction.probe.fails(reduction.parameters.furthest(settings, parameter, end, reduction.spare)):
                _bisect(reduction, parameter, end, move=False)
                return True
    return False


def _bisect(reduction: Reduction, parameter: ReducibleParameter, end: float, *, move: bool) -> None:
    """Finds the last failing mark on the way to `end`. The last allowed one is known to pass."""
    probe = reduction.probe
    path = [reduction.settings, *reduction.parameters.path(reduction.settings, parameter, end, reduction.spare)]
    failing, passing = 0, len(path) - 1
    reduction.bound(parameter, end, float(path[failing][parameter.name]))
    with reduction.testing(parameter):
        while (gap := passing - failing) > 1:
            parts = min(probe.drives.tests.workers + 1, MAX_CUTS + 1, gap)
            cuts = [failing + gap * part // parts for part in range(1, parts)]
            for cut, fails in zip(cuts, probe.each_fails([probe.scene(path[cut]) for cut in cuts]), strict=True):
                if not fails:
                    passing = cut
                    break
                failing = cut
            reduction.bound(parameter, end, float(path[failing][parameter.name]))
            if move:
                reduction.settings = path[failing]
