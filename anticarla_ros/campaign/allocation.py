"""How a suite's budget is shared among its scenarios."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from anticarla_ros.campaign.suite import SCENARIO, SuiteSpace
from anticarla_ros.model import Exhausted, Sampler, SamplerSettings, Space, Trial
from anticarla_ros.sampling import SAMPLERS, describe_draws

EVEN_SHARE = 0.4
"""Of the budget of a search. It is spread evenly, before any result decides where a test goes."""
_LEAST_PROMISE = 0.2
"""The dullest scenario gets about a sixth of the tests of the most promising one."""
_FEWEST_TO_LEARN_FROM = 6


@dataclass
class _Share:
    """One scenario's sampler, and what its tests have shown."""

    name: str
    sampler: Sampler
    due: int
    """The tests that it gets whatever they show."""
    opening: Sampler | None = None
    """Gives the values of those tests in the sampler's place. The sampler still learns from them."""
    asked: int = 0
    told: int = 0
    errors: int = 0
    least_margin: float = np.inf
    """Of its passes."""
    modes: set[str] = field(default_factory=set)
    repeats: int = 0
    """Its failures since the last one that had a new mode."""

    def ask(self) -> Trial:
        trial = self.sampler.ask()
        if self.opening and self.asked < self.due:
            trial = replace(trial, values=self.opening.ask().values)
        self.asked += 1
        return trial

    def learn(self, margin: float | None, mode: str) -> None:
        self.told += 1
        if margin is None:
            self.errors += 1
        elif margin >= 0:
            self.least_margin = min(self.least_margin, margin)
        else:
            self.repeats = self.repeats + 1 if mode in self.modes else 0
            self.modes.add(mode)

    def promise(self, all_margins: Iterable[float]) -> float:
        """High after a new mode or a near miss. It falls as a known mode repeats, and with tests that are errors."""
        # A rank needs no scale, which differs from stack to stack.
        nearness = float(np.mean([margin > self.least_margin for margin in all_margins])) ** 2
        interest = 1 / (1 + self.repeats) if self.modes else nearness
        return (_LEAST_PROMISE + interest) * (1 - self.errors / (self.told + 1))


class SuiteSampler:
    """Chooses a scenario for each test, and has that scenario's own sampler choose the values.

    The scenarios take turns. If the sampler is a search, that ends after `EVEN_SHARE` of the budget, and from then on
    each scenario gets tests in proportion to its promise. Only asks and tells decide, so a journal rebuilds it.
    """

    def __init__(
        self, settings: SamplerSettings, space: SuiteSpace, build: Callable[[SamplerSettings, Space], Sampler]
    ) -> None:
        listed = {name: len(scenes) for name, scenes in settings.listed.items()}
        drawn = len(space.spaces) - len(listed)
        left = settings.tests - sum(listed.values())
        each = max(1, left // drawn if drawn and left >= drawn else settings.tests // len(space.spaces))
        self._is_search = not describe_draws(settings.name)
        due = max(1, int(EVEN_SHARE * each)) if self._is_search else each
        whole = listed if left >= drawn else {}
        self._shares = [
            _Share(name, build(_own_settings(settings, name, each), own), whole.get(name, due))
            for name, own in space.spaces.items()
        ]
        if settings.name == SamplerSettings.name and not settings.gradual and not settings.options:
            # So the default search finds all that the same tests find with no search.
            plain = replace(settings, name="halton")
            for share in self._shares:
                if share.name not in listed:
                    share.opening = build(_own_settings(plain, share.name, each), space.spaces[share.name])
        self._in_flight: dict[int, tuple[_Share, Trial]] = {}
        self._asked = 0

    def ask(self) -> Trial:
        while self._shares:
            share = self._next()
            try:
                own = share.ask()
            except Exhausted:
                self._shares.remove(share)
                continue
            self._asked += 1
            self._in_flight[self._asked] = share, own
            return Trial(self._asked, {SCENARIO: share.name, **own.values})
        raise Exhausted

    def tell(self, trial: Trial, margin: float | None, mode: str = "") -> None:
        if trial.number in self._in_flight:
            share, own = self._in_flight.pop(trial.number)
            share.learn(margin, mode)
            share.sampler.tell(own, margin, mode)

    def _next(self) -> _Share:
        behind = [share for share in self._shares if share.asked < share.due]
        if behind or not self._is_search:
            return min(behind or self._shares, key=lambda share: share.asked)
        margins = [share.least_margin for share in self._shares]
        return max(self._shares, key=lambda share: share.promise(margins) / (share.asked + 1))


def _own_settings(settings: SamplerSettings, name: str, tests: int) -> SamplerSettings:
    """A scenario draws the same values whichever others are in the suite."""
    if name in settings.listed:
        return SamplerSettings("manual", len(settings.listed[name]), options={"scenes": settings.listed[name]})
    seed = int(np.random.SeedSequence([settings.seed, zlib.crc32(name.encode())]).generate_state(1)[0])
    options = dict(settings.options)
    fields = getattr(getattr(SAMPLERS.get(settings.name), "schema", None), "model_fields", {})
    if "random_tests" in fields and "random_tests" not in map(str.lower, options):
        # Its default is meant for a whole campaign, and would outlast a scenario's share.
        options["random_tests"] = min(fields["random_tests"].default, max(_FEWEST_TO_LEARN_FROM, tests // 2))
    return replace(settings, tests=tests, seed=seed, options=options, listed={})
