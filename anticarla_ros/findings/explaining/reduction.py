"""Which properties a failure needs: the first half of minimising it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from anticarla_ros.findings.explaining.parameters import ReducibleParameter, Role
from anticarla_ros.findings.explaining.probes import Inconclusive, Probe
from anticarla_ros.findings.explaining.suspects import by_suspicion
from anticarla_ros.findings.explanation import Condition
from anticarla_ros.model import Value, Values

MAX_COUNTEREXAMPLES = 3
SMALLEST_GROUP = 4
"""Fewer circumstances than this are tried one by one."""

Bound = tuple[str, bool]
"""A property's name, and whether the failure needs at least some value of it, or else at most."""


class Reduction:
    """A failing scene on its way to the simplest one.

    Whenever the budget runs out, `settings` has been seen to fail, and meets `conditions`.
    """

    def __init__(self, probe: Probe, settings: Values | None = None) -> None:
        self.probe = probe
        self.settings = settings or probe.failed.settings
        self.parameters = probe.failed.origin.parameters
        self.conditions: dict[str, Condition] = {}
        """Their bounds are values that have failed. Only those that are `bisected` are thresholds."""
        self.passing: dict[Bound, float] = {}
        """A value beyond each bound that has passed."""
        self.bisected: set[Bound] = set()
        self.untested: dict[str, str] = {}
        """From a property's name to the error that kept it from being tested."""
        self.with_story = self.settings
        """The simplest failing settings that still had every hazard, actor and event."""
        self.premise: set[str] = set()
        """Those that stay, because the test is not fair without them."""

    @property
    def spare(self) -> list[ReducibleParameter]:
        """The sampled adversities that are not needed, and so may give way to a `require` line."""
        numbers = (each for each in self.parameters.all if each.sampled and not each.options)
        return [each for each in numbers if each.benign is not None and each.name not in self.conditions]

    @property
    def held(self) -> list[ReducibleParameter]:
        """Adversities that only a `require` line keeps in the scene."""
        known = self.conditions.keys() | self.untested.keys() | self.premise
        return [parameter for parameter in self.parameters.adversities(self.settings) if parameter.name not in known]

    @property
    def open_bounds(self) -> list[Bound]:
        """Those still to be bisected, the faults' and the weather's first."""
        bounds = (bound for bound in self.passing if bound not in self.bisected and bound[0] not in self.untested)
        return sorted(
            bounds, key=lambda bound: self.parameters.named[bound[0]].role not in {Role.SEVERITY, Role.WEATHER}
        )

    def needed(self, *roles: Role) -> list[ReducibleParameter]:
        """The adversities with these roles that it does not fail without."""
        return [each for each in self.parameters.adversities(self.settings, *roles) if each.name in self.conditions]

    def remove_adversities(self, first: Collection[str] = ()) -> None:
        """Until none can go. Those named in `first` are thought to be needed."""
        parameters, start = self.parameters, self.settings
        story = {each.name for each in parameters.adversities(start, Role.STORY, Role.OTHER)}
        suspects = by_suspicion(
            parameters.adversities(start, Role.FAULT, Role.WEATHER, Role.TRAFFIC), self.probe.failed
        )
        suspects.sort(key=lambda each: each.name not in first)
        self._keep_fewest(suspects, lambda kept: parameters.calmed(start, {*story, *kept}))
        self.with_story = self.settings
        # One that was needed may no longer be, once another has gone.
        for _ in parameters.all:
            before = self.settings
            self.conditions, self.passing = {}, {}
            for parameter in sorted(parameters.adversities(before), key=lambda each: each.role is not Role.STORY):
                if parameter.is_adverse(self.settings) and parameter.name not in self.premise:
                    self._remove(parameter)
            if len(parameters.adversities(self.settings)) >= len(parameters.adversities(before)):
                return

    def isolate_circumstances(self) -> None:
        """They have no benign value, so they take those of a passed test, as far as the failure stays."""
        start = self.settings
        suspects = [each for each in self.parameters.circumstances(start) if not each.places]
        if not (suspects and (passes := self.probe.failed.origin.passes)):
            return
        passed = min(passes, key=lambda row: (self.shortfall(row), _distance(suspects, row, start)))
        suspects = by_suspicion([each for each in suspects if passed[each.name] != start[each.name]], self.probe.failed)
        ends = {each.name: passed[each.name] for each in suspects}
        for parameter in self._keep_fewest(suspects, lambda kept: {**start, **ends, **{k: start[k] for k in kept}}):
            self.ease(parameter, passed[parameter.name])

    def vary_circumstances(self) -> None:
        """Tries them at the ends of their ranges, and with their other options. The scene stays as it is."""
        has_adversity = bool(self.needed())
        circumstances = self.parameters.circumstances(self.settings)
        numbers = [each for each in circumstances if not (each.options or each.places)]
        self._find_bounds({each: each.low for each in numbers if (each.name, True) not in self.passing})
        self._find_bounds({each: each.high for each in numbers if (each.name, False) not in self.passing})
        for parameter in circumstances:
            if parameter.options and not (parameter.places and has_adversity):
                self._vary_options(parameter)

    def learn_from_passes(self) -> None:
        """Removal cannot find a condition that the benign value meets, nor one that another bug hides."""
        # Any change of traffic upsets the timing, which says nothing about the bug.
        numbers = [each for each in self.parameters.all if each.sampled and not (each.options or each.places)]
        numbers = [each for each in numbers if each.role is not Role.TRAFFIC and each.is_present(self.settings)]
        for _ in range(MAX_COUNTEREXAMPLES):
            before = dict(self.passing)
            for passed in self.passes_within()[:1]:
                self._find_bounds({each: float(passed[each.name]) for each in numbers})
            if self.passing == before:
                return

    def passes_within(self) -> list[Values]:
        """The campaign's passed tests that meet the conditions."""
        return [row for row in self.probe.failed.origin.passes if not self.shortfall(row)]

    def shortfall(self, settings: Values) -> float:
        return shortfall(self.conditions.values(), settings, self.parameters.named)

    def ease(self, parameter: ReducibleParameter, end: Value | None, *, spare: bool = True) -> None:
        """Turns it as far towards `end` as is allowed, or else notes that it is needed."""
        eased = self.parameters.furthest(self.settings, parameter, end, self.spare if spare else ())
        with self.testing(parameter):
            if eased != self.settings and not self.adopt(eased):
                self._note_needed(parameter, eased[parameter.name])

    def bound(self, parameter: ReducibleParameter, passing: float, failing: float) -> None:
        """Notes that it fails at one value, and passes at the other."""
        condition = self.conditions.get(parameter.name, Condition(parameter.name, parameter.unit))
        is_least = passing < failing
        self.passing[parameter.name, is_least] = passing
        self.bisected.discard((parameter.name, is_least))
        self.conditions[parameter.name] = (
            replace(condition, at_least=failing) if is_least else replace(condition, at_most=failing)
        )

    def forget(self, bound: Bound) -> None:
        """The scene has changed, and now fails beyond this bound too."""
        name, is_least = bound
        del self.passing[bound]
        condition = self.conditions.pop(name)
        if (name, not is_least) in self.passing:
            self.conditions[name] = replace(condition, at_least=None) if is_least else replace(condition, at_most=None)

    def adopt(self, settings: Values) -> bool:
        """Goes on from these settings, if they are allowed and still fail."""
        if settings != self.settings and not (self.parameters.allows(settings) and self.probe.fails(settings)):
            return False
        self.settings = settings
        return True

    @contextmanager
    def testing(self, parameter: ReducibleParameter) -> Iterator[None]:
        try:
            yield
        except Inconclusive as error:
            self.untested[parameter.name] = str(error)

    def _remove(self, parameter: ReducibleParameter) -> None:
        """It costs no test to know that a crash needs its victim, and a fault some severity."""
        is_victim = parameter.role is Role.STORY and parameter.entity == self.probe.failed.infraction.other
        if is_victim or parameter.role is Role.SEVERITY:
            self._note_needed(parameter, parameter.benign or 0)
        else:
            self.ease(parameter, parameter.benign)

    def _note_needed(self, parameter: ReducibleParameter, passing: Value) -> None:
        value = self.settings[parameter.name]
        if parameter.options:
            self.conditions[parameter.name] = Condition(parameter.name, parameter.unit, options=(value,))
        else:
            self.bound(parameter, float(passing), float(value))

    def _keep_fewest(
        self, suspects: Sequence[ReducibleParameter], keeping: Callable[[list[str]], Values]
    ) -> list[ReducibleParameter]:
        """The last of the shortest run of suspects that fails is needed. The search goes on among those before it."""
        needed: list[ReducibleParameter] = []
        while suspects:
            passing, failing, size = -1, len(suspects), 0
            while failing - passing > 1:
                try:
                    fails = self.adopt(keeping([each.name for each in (*needed, *suspects[:size])]))
                except Inconclusive:
                    return [*needed, *suspects[:failing]]
                passing, failing = (passing, size) if fails else (size, failing)
                size = min(max(1, 2 * passing), (passing + failing + 1) // 2)
            needed += suspects[:failing][-1:]
            suspects = suspects[: max(0, failing - 1)]
        return needed

    def _find_bounds(self, ends: Mapping[ReducibleParameter, float]) -> None:
        """Notes each that makes the scene pass at its end. Many that do not matter cost one test together."""
        group = [each for each, end in ends.items() if end != self.settings[each.name]]
        if len(group) >= SMALLEST_GROUP:
            trial = self.settings
            for each in group:
                trial = self.parameters.furthest(trial, each, ends[each])
            with suppress(Inconclusive):
                if self.probe.fails(trial):
                    return
            for half in (group[: len(group) // 2], group[len(group) // 2 :]):
                self._find_bounds({each: ends[each] for each in half})
            return
        for parameter in group:
            trial = self.parameters.furthest(self.settings, parameter, ends[parameter], self.spare)
            with self.testing(parameter):
                if not self.probe.fails(trial):
                    self._note_needed(parameter, trial[parameter.name])

    def _vary_options(self, parameter: ReducibleParameter) -> None:
        now = self.settings[parameter.name]
        trials = [self.parameters.furthest(self.settings, parameter, end, self.spare) for end in parameter.options]
        trials = [trial for trial in trials if trial[parameter.name] != now]
        with self.testing(parameter):
            verdicts = self.probe.each_fails([self.probe.scene(trial) for trial in trials])
            if not all(verdicts):
                failing = (trial[parameter.name] for trial, fails in zip(trials, verdicts, strict=True) if fails)
                options = tuple(sorted((now, *failing), key=str))
                self.conditions[parameter.name] = Condition(parameter.name, parameter.unit, options=options)


def shortfall(
    conditions: Collection[Condition], settings: Values, parameters: Mapping[str, ReducibleParameter]
) -> float:
    """How far the settings are from meeting the conditions, in shares of the ranges. Another option counts as 1."""
    total = 0.0
    for condition in conditions:
        if condition.holds(settings):
            continue
        if condition.options or condition.name not in settings:
            total += 1.0
        else:
            bounds = (bound for bound in (condition.at_least, condition.at_most) if bound is not None)
            gap = min(abs(float(settings[condition.name]) - bound) for bound in bounds)
            total += gap / parameters[condition.name].span
    return total


def _distance(parameters: Sequence[ReducibleParameter], one: Values, other: Values) -> float:
    return sum(
        one[each.name] != other[each.name]
        if each.options
        else abs(float(one[each.name]) - float(other[each.name])) / each.span
        for each in parameters
    )
