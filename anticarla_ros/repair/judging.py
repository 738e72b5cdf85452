"""Judging rules on scenes that they were not fitted to, on a campaign's own tests, and by a new search."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, cycle, islice

import numpy as np

from anticarla_ros.campaign import Store, seed_of
from anticarla_ros.campaign.services import build_sampler
from anticarla_ros.campaign.suite import restore_generator, split_values
from anticarla_ros.model import (
    Choice,
    Exhausted,
    Integer,
    Operator,
    RuleSources,
    Sampler,
    SamplerSettings,
    Scene,
    Signal,
    Space,
    Status,
    Traffic,
    Values,
    Weather,
)
from anticarla_ros.model.formula import Compound, Number
from anticarla_ros.model.story import EGO, HoldLight, Story, StoryEvent
from anticarla_ros.repair.cases import Case, Comparison, Run, Standing
from anticarla_ros.repair.drives import BudgetSpent, Drives
from anticarla_ros.repair.targets import case_of, spread
from anticarla_ros.roads import load_map, stops_on

UNSEEN, NEAR, CAMPAIGN = "unseen scenes", "unseen scenes near the failures", "the campaign's tests"
_FIRST_SEED = 1_000_000
"""Added to the campaign's seed, so that no scene is one of its own."""
_ENOUGH_FAILURES = 10
_NEARNESS = 0.15  # of a parameter's range
_DRAWN_ANEW = 0.15
_PROBES = 12
_CLEAR_ROUTES = 3

_Draw = tuple[str, Values, Scene]


@dataclass
class Judgement:
    sets: dict[str, list[Comparison]] = field(default_factory=dict)
    clear: list[Comparison] = field(default_factory=list)
    searched: int = 0
    found: list[tuple[Case, Run]] = field(default_factory=list)
    """The failures of the new search."""
    is_whole: bool = False

    @property
    def unseen(self) -> list[Comparison]:
        return [*self.sets.get(UNSEEN, ()), *self.sets.get(NEAR, ())]

    @property
    def clear_delay(self) -> float | None:
        return max((each.extra_time for each in self.clear if each.extra_time is not None), default=None)

    @property
    def comparisons(self) -> list[Comparison]:
        return [each for comparisons in self.sets.values() for each in comparisons]

    @property
    def left_over(self) -> list[tuple[Case, Run]]:
        """Every scene that the rules do not pass."""
        unfixed = (each for each in self.comparisons if not each.passes and each.standing is not Standing.ERROR)
        return [*((each.case, each.after) for each in unfixed), *self.found]


class Judging:
    """Each call draws new scenes. `size` is the number of unseen scenes, and the other sets are smaller."""

    def __init__(self, store: Store, drives: Drives, size: int, first_seed: int = _FIRST_SEED) -> None:
        self._store, self._drives, self._size = store, drives, size
        self._generator = restore_generator(store.plan.scenario)
        self._seeds = count(store.plan.sampler.seed + first_seed)
        statuses = store.statuses()
        failed, passed = (
            [test for test in statuses if statuses[test] is kind] for kind in (Status.FAILED, Status.PASSED)
        )
        self.failure_share = len(failed) / (len(failed) + len(passed))
        self.failures = [case_of(store, test) for test in spread(failed, size // 3)]
        self.passes = [case_of(store, test) for test in spread(passed, size // 2)]
        self._clear: list[Case] | None = None

    @property
    def cost(self) -> int:
        """About the tests that one call takes."""
        return 7 * self._size // 2 + len(self.failures) + len(self.passes) + _CLEAR_ROUTES

    def clear_drives(self) -> list[Case]:
        """Some of the campaign's routes on a clear day, with nobody else on the road."""
        if self._clear is None:
            routes = {case.scene.route: case for case in (*self.passes, *self.failures)}
            fastest = sorted(routes.values(), key=lambda case: -case.scene.target_speed)[:_CLEAR_ROUTES]
            self._clear = self._cases([(case.scenario, {}, clear_and_empty(case.scene)) for case in fastest])
        return self._clear

    def judge(self, rules: RuleSources) -> Judgement:
        judgement, compare = Judgement(), self._drives.compare
        with suppress(BudgetSpent):
            judgement.clear = compare(rules, self.clear_drives())
            unseen = self.unseen(self._size)
            judgement.sets[UNSEEN] = compare(rules, unseen)
            # Where failures are rare, plain draws say little of them.
            if (lacking := min(_ENOUGH_FAILURES, self._size // 3) - sum(case.before.failed for case in unseen)) > 0:
                near = self._cases(list(islice(self._near(self.failures), 3 * lacking // 2)))
                judgement.sets |= {NEAR: compare(rules, near)} if near else {}
            judgement.sets[CAMPAIGN] = compare(rules, [*self.failures, *self.passes])
            self._search(rules, judgement)
            judgement.is_whole = True
        return judgement

    def unseen(self, scenes: int) -> list[Case]:
        """Independent draws from the declared distributions, each driven as in the campaign."""
        sampler, seed = self._sampler("random", self._generator.space, scenes)
        draws = []
        with suppress(Exhausted):
            for _ in range(scenes):
                trial = sampler.ask()
                draws.append(self._draw(trial.values, seed_of(seed, trial.number)))
                sampler.tell(trial, None)
        return self._cases(draws)

    def probe(self, rules: RuleSources, cases: Sequence[Case]) -> list[tuple[Case, Run]]:
        """The failures of the repaired stack in a few new scenes near these."""
        draws = list(islice(self._near(cases), min(_PROBES, self._size)))
        runs = self._drives.drive(rules, [scene for _, _, scene in draws])
        return self._with_befores([(draw, run) for draw, run in zip(draws, runs, strict=True) if run.failed])

    def _near(self, cases: Sequence[Case]) -> Iterator[_Draw]:
        """Each number moves by a part of its range, and now and then a value is drawn anew."""
        for case in islice(cycle(reversed(cases)), 4 * self._size):
            scenario = self._store.scenarios[case.scenario]
            if not scenario.space.parameters:
                continue
            sampler, seed = self._sampler("random", scenario.space, 1)
            values, chance = dict(sampler.ask().values), np.random.default_rng([seed, 1])
            for each in (each for each in scenario.space.parameters if chance.random() > _DRAWN_ANEW):
                values[each.name] = own = case.values[each.name]
                if not isinstance(span := each.distribution, Choice | Integer):
                    moved = float(own) + chance.uniform(-_NEARNESS, _NEARNESS) * (span.high - span.low)
                    values[each.name] = min(max(moved, span.low), span.high)
            if values != split_values(case.values)[1] and scenario.allows(scenario.settings(values)):
                yield case.scenario, values, scenario.scene(values, seed_of(seed, 1))

    def _search(self, rules: RuleSources, judgement: Judgement) -> None:
        sampler, seed = self._sampler("niche", self._generator.space, self._size // 2)
        failed: list[tuple[_Draw, Run]] = []
        with suppress(Exhausted):
            for _ in range(self._size // 2):
                trial = sampler.ask()
                draw = self._draw(trial.values, seed_of(seed, trial.number))
                (run,) = self._drives.drive(rules, [draw[2]])
                sampler.tell(trial, run.result.margin, run.result.worst_mode)
                judgement.searched += 1
                failed += [(draw, run)] * run.failed
        judgement.found = self._with_befores(failed)

    def _with_befores(self, failed: Sequence[tuple[_Draw, Run]]) -> list[tuple[Case, Run]]:
        befores = self._drives.drive(None, [draw[2] for draw, _ in failed])
        pairs = zip(failed, befores, strict=True)
        return [(Case(*draw, run if before.is_error else before), run) for (draw, run), before in pairs]

    def _sampler(self, name: str, space: Space, tests: int) -> tuple[Sampler, int]:
        seed = next(self._seeds)
        return build_sampler(SamplerSettings(name, max(tests, 1), seed), space), seed

    def _draw(self, values: Values, seed: int) -> _Draw:
        name, own = split_values(values)
        return name or self._store.plan.name, own, self._generator.scene(values, seed)

    def _cases(self, draws: Sequence[_Draw]) -> list[Case]:
        runs = self._drives.drive(None, [scene for _, _, scene in draws])
        return [Case(*draw, run) for draw, run in zip(draws, runs, strict=True) if not run.is_error]


def clear_and_empty(scene: Scene) -> Scene:
    """Its lights are green: a stack that arrives a moment later would otherwise meet another phase."""
    lines = [stop.s for stop in stops_on(load_map(scene.town), scene.route) if stop.kind == "light"]
    progress, green = Signal("progress", (EGO,)), (HoldLight("green"),)
    passed = [Compound(Operator.GREATER, (progress, Number(line))) for line in [-1.0, *lines][: len(lines)]]
    story = Story(events=tuple(StoryEvent(f"green_{n}", green, when=when) for n, when in enumerate(passed)))
    return replace(scene, weather=Weather(), traffic=Traffic(), hazards=(), faults=(), story=story, expectations=())
