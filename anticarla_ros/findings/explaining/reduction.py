"""Which properties a failure needs: the first half of minimising it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from anticarla_ros.findings.explaining.parameters import ReducibleParameter, ReducibleParameters, without
from anticarla_ros.findings.explaining.probes import Inconclusive, Probe
from anticarla_ros.findings.explanation import Condition
from anticarla_ros.model import Values

Signature = frozenset[tuple[object, ...]]


class Reduction:
    """A failing scene on its way to the simplest one.

    Whenever the budget runs out, `settings` has been seen to fail, and meets `conditions`.
    """

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.settings = probe.failed.settings
        self.parameters = ReducibleParameters(probe.drives.scenario, self.settings)
        self.conditions: dict[str, Condition] = {}
        self.untested: dict[str, str] = {}
        """From a property's name to the error that kept it from being tested."""
        self._idle: set[str] = set()

    @property
    def spare(self) -> list[ReducibleParameter]:
        """The sampled numbers that have been shown not to matter."""
        idle = self._idle - self.conditions.keys()
        return [
            parameter
            for parameter in self.parameters.all
            if parameter.name in idle and parameter.sampled and not parameter.options
        ]

    @property
    def held(self) -> list[ReducibleParameter]:
        """Adversities that only a `require` line keeps in the scene."""
        known = self.conditions.keys() | self.untested.keys()
        return [parameter for parameter in self.parameters.adversities(self.settings) if parameter.name not in known]

    @property
    def essentials(self) -> list[Condition]:
        """The conditions, but for where and when."""
        return [
            self.conditions[parameter.name]
            for parameter in self.parameters.all
            if parameter.name in self.conditions and not parameter.places
        ]

    @property
    def signature(self) -> Signature:
        """Which properties matter, and on which side."""
        return frozenset(
            (found.name, found.at_least is None, found.at_most is None, frozenset(found.options))
            for found in self.essentials
        )

    def survey(self, guesses: Iterable[Collection[str]]) -> None:
        """Each guess names adversities that were enough for another failure, and may save removing the rest singly."""
        last = self.probe.failed.removed_last
        for keeping in ((), *guesses):
            with suppress(Inconclusive):
                if self._adopt(self.parameters.calmed(self.settings, {*keeping, *last})):
                    break
        self._remove_adversities(but=last)
        self._remove_adversities()
        with suppress(Inconclusive):
            self._adopt(self._rounded())
        for parameter in self.parameters.adversities(self.settings):
            self.ease(parameter)
        for parameter in self.parameters.circumstances(self.settings):
            if not parameter.places:
                self.vary(parameter)

    def ease(self, parameter: ReducibleParameter) -> None:
        """Turns an adversity as far towards benign as is allowed, or else notes that it is needed."""
        spare = () if parameter.name in self._idle else self.spare
        eased = self.parameters.furthest(self.settings, parameter, parameter.benign, spare)
        with self.testing(parameter):
            if eased == self.settings or self._adopt(eased):
                return
            if parameter.options:
                self.conditions[parameter.name] = Condition(
                    parameter.name, parameter.unit, options=(self.settings[parameter.name],)
                )
            else:
                self.bound(parameter, float(eased[parameter.name]), float(self.settings[parameter.name]))

    def vary(self, parameter: ReducibleParameter) -> None:
        """Tries a circumstance at the ends of its range, or with its other options, and notes whether it matters."""
        now = self.settings[parameter.name]
        ends = parameter.options or (parameter.low, parameter.high)
        trials = [self.parameters.furthest(self.settings, parameter, end, self.spare) for end in ends]
        trials = [trial for trial in trials if trial[parameter.name] != now]
        with self.testing(parameter):
            verdicts = self.probe.each_fails([self.probe.scene(trial) for trial in trials])
            failing = [trial[parameter.name] for trial, fails in zip(trials, verdicts, strict=True) if fails]
            if all(verdicts):
                self._idle.add(parameter.name)
            elif parameter.options:
                options = tuple(sorted((now, *failing), key=str))
                self.conditions[parameter.name] = Condition(parameter.name, parameter.unit, options=options)
            else:
                for passing in {trial[parameter.name] for trial in trials} - set(failing):
                    self.bound(parameter, float(passing), float(now))

    def bound(self, parameter: ReducibleParameter, passing: float, failing: float) -> None:
        """Notes a threshold at `failing`, on the side of `passing`."""
        condition = self.conditions.get(parameter.name, Condition(parameter.name, parameter.unit))
        below = passing < failing
        self.conditions[parameter.name] = (
            replace(condition, at_least=failing) if below else replace(condition, at_most=failing)
        )

    @contextmanager
    def testing(self, parameter: ReducibleParameter) -> Iterator[None]:
        try:
            yield
        except Inconclusive as error:
            self.untested[parameter.name] = str(error)

    def _remove_adversities(self, but: Collection[str] = ()) -> None:
        """Until none can go: one that was needed may no longer be, once another has gone."""
        while True:
            before = self.settings
            for parameter in self.parameters.adversities(before):
                # An error is noted when the adversities that are left are eased.
                with suppress(Inconclusive):
                    if parameter.name not in but and parameter.is_adverse(self.settings):
                        self._remove(parameter)
            if self.settings == before:
                return

    def _remove(self, parameter: ReducibleParameter) -> None:
        """Two that a `require` line ties together may have to go together."""
        groups: Sequence[list[ReducibleParameter]] = [[parameter]]
        if not self.parameters.allows(without(self.settings, [parameter])):
            groups = [[parameter, other] for other in self.parameters.adversities(self.settings)]
        for group in groups:
            if self._adopt(without(self.settings, group)):
                return

    def _rounded(self) -> Values:
        numbers = (parameter for parameter in self.parameters.all if parameter.sampled and not parameter.options)
        adjustable = (parameter for parameter in numbers if self.settings[parameter.name] != parameter.benign)
        return {
            **self.settings,
            **{
                parameter.name: _within(parameter, parameter.rounded(float(self.settings[parameter.name])))
                for parameter in adjustable
            },
        }

    def _adopt(self, settings: Values) -> bool:
        """Goes on from these settings, if they are allowed and still fail."""
        if not (self.parameters.allows(settings) and self.probe.fails(settings)):
            return False
        self.settings = settings
        self._idle |= {
            parameter.name for parameter in self.parameters.all if settings[parameter.name] == parameter.benign
        }
        return True


def _within(parameter: ReducibleParameter, value: float) -> float:
    bounded = min(max(value, parameter.low), parameter.high)
    return round(bounded) if parameter.whole else bounded
