"""Which properties a failure needs: the first half of minimising it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from anticarla_ros.findings.explaining.knobs import Knob, Knobs, without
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
        self.settings = probe.specimen.settings
        self.knobs = Knobs(probe.lab.scenario, self.settings)
        self.conditions: dict[str, Condition] = {}
        self.untested: dict[str, str] = {}
        """From a property's name to the error that kept it from being tested."""
        self._idle: set[str] = set()

    @property
    def spare(self) -> list[Knob]:
        """The sampled numbers that have been shown not to matter."""
        idle = self._idle - self.conditions.keys()
        return [knob for knob in self.knobs.all if knob.name in idle and knob.sampled and not knob.options]

    @property
    def held(self) -> list[Knob]:
        """Adversities that only a `require` line keeps in the scene."""
        known = self.conditions.keys() | self.untested.keys()
        return [knob for knob in self.knobs.adversities(self.settings) if knob.name not in known]

    @property
    def essentials(self) -> list[Condition]:
        """The conditions, but for where and when."""
        return [
            self.conditions[knob.name] for knob in self.knobs.all if knob.name in self.conditions and not knob.places
        ]

    @property
    def signature(self) -> Signature:
        """Which properties matter, and on which side."""
        return frozenset(
            (found.name, found.at_least is None, found.at_most is None, frozenset(found.options))
            for found in self.essentials
        )

    def survey(self, hunches: Iterable[Collection[str]]) -> None:
        """Each hunch names adversities that were enough for another failure, and may save removing the rest singly."""
        last = self.probe.specimen.removed_last
        for keeping in ((), *hunches):
            with suppress(Inconclusive):
                if self._adopt(self.knobs.calmed(self.settings, {*keeping, *last})):
                    break
        self._remove_adversities(but=last)
        self._remove_adversities()
        with suppress(Inconclusive):
            self._adopt(self._rounded())
        for knob in self.knobs.adversities(self.settings):
            self.ease(knob)
        for knob in self.knobs.circumstances(self.settings):
            if not knob.places:
                self.vary(knob)

    def ease(self, knob: Knob) -> None:
        """Turns an adversity as far towards benign as is allowed, or else notes that it is needed."""
        spare = () if knob.name in self._idle else self.spare
        eased = self.knobs.furthest(self.settings, knob, knob.benign, spare)
        with self.testing(knob):
            if eased == self.settings or self._adopt(eased):
                return
            if knob.options:
                self.conditions[knob.name] = Condition(knob.name, knob.unit, options=(self.settings[knob.name],))
            else:
                self.bound(knob, float(eased[knob.name]), float(self.settings[knob.name]))

    def vary(self, knob: Knob) -> None:
        """Tries a circumstance at the ends of its range, or with its other options, and notes whether it matters."""
        now = self.settings[knob.name]
        ends = knob.options or (knob.low, knob.high)
        trials = [self.knobs.furthest(self.settings, knob, end, self.spare) for end in ends]
        trials = [trial for trial in trials if trial[knob.name] != now]
        with self.testing(knob):
            verdicts = self.probe.each_fails([self.probe.scene(trial) for trial in trials])
            failing = [trial[knob.name] for trial, fails in zip(trials, verdicts, strict=True) if fails]
            if all(verdicts):
                self._idle.add(knob.name)
            elif knob.options:
                options = tuple(sorted((now, *failing), key=str))
                self.conditions[knob.name] = Condition(knob.name, knob.unit, options=options)
            else:
                for passing in {trial[knob.name] for trial in trials} - set(failing):
                    self.bound(knob, float(passing), float(now))

    def bound(self, knob: Knob, passing: float, failing: float) -> None:
        """Notes a threshold at `failing`, on the side of `passing`."""
        condition = self.conditions.get(knob.name, Condition(knob.name, knob.unit))
        below = passing < failing
        self.conditions[knob.name] = (
            replace(condition, at_least=failing) if below else replace(condition, at_most=failing)
        )

    @contextmanager
    def testing(self, knob: Knob) -> Iterator[None]:
        try:
            yield
        except Inconclusive as error:
            self.untested[knob.name] = str(error)

    def _remove_adversities(self, but: Collection[str] = ()) -> None:
        """Until none can go: one that was needed may no longer be, once another has gone."""
        while True:
            before = self.settings
            for knob in self.knobs.adversities(before):
                # An error is noted when the adversities that are left are eased.
                with suppress(Inconclusive):
                    if knob.name not in but and knob.is_adverse(self.settings):
                        self._remove(knob)
            if self.settings == before:
                return

    def _remove(self, knob: Knob) -> None:
        """Two that a `require` line ties together may have to go together."""
        groups: Sequence[list[Knob]] = [[knob]]
        if not self.knobs.allows(without(self.settings, [knob])):
            groups = [[knob, other] for other in self.knobs.adversities(self.settings)]
        for group in groups:
            if self._adopt(without(self.settings, group)):
                return

    def _rounded(self) -> Values:
        numbers = (knob for knob in self.knobs.all if knob.sampled and not knob.options)
        adjustable = (knob for knob in numbers if self.settings[knob.name] != knob.benign)
        return {
            **self.settings,
            **{knob.name: _within(knob, knob.rounded(float(self.settings[knob.name]))) for knob in adjustable},
        }

    def _adopt(self, settings: Values) -> bool:
        """Goes on from these settings, if they are allowed and still fail."""
        if not (self.knobs.allows(settings) and self.probe.fails(settings)):
            return False
        self.settings = settings
        self._idle |= {knob.name for knob in self.knobs.all if settings[knob.name] == knob.benign}
        return True


def _within(knob: Knob, value: float) -> float:
    bounded = min(max(value, knob.low), knob.high)
    return round(bounded) if knob.whole else bounded
