"""Searching a scenario for drives in which conflicting rules are active together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from anticarla_ros.campaign import Controls, Observer, Services, Store, build_sampler, conduct
from anticarla_ros.model import Generator, Record, SamplerSettings, Values
from anticarla_ros.rules import MEASURED_VARIABLES, Conflict, Constraint, load_rules, verify, weather_situation

CANDIDATES = 3000
"""Scenes whose weather is looked at. That costs no drive, so a conflict that needs rare weather is still found."""


@dataclass
class Reach:
    """`test` and `time` say where a conflict was reproduced. `obstacle` says why no scene could."""

    conflict: Conflict
    test: int | None = None
    time: float = 0.0
    obstacle: str = ""


def reach_conflicts(store: Store, services: Services) -> list[Reach]:
    """Runs a new campaign on the scenes that could reach its rules' conflicts, until all are reached or it is over."""
    plan = store.plan
    reaches = [Reach(conflict) for conflict in verify(load_rules(plan.setup.rules)).conflicts]
    generator = services.generator(plan.scenario)
    scenes = list(_promising(reaches, generator, plan.sampler))[: plan.sampler.tests]
    if scenes:
        listed = replace(plan.sampler, name="manual", tests=len(scenes), options={"scenes": scenes})
        store.replace_plan(replace(plan, sampler=listed))
        tally = _Tally(reaches)
        conduct(store, services, observers=[tally], controls=tally.controls)
    return reaches


def _promising(reaches: Sequence[Reach], generator: Generator, settings: SamplerSettings) -> Iterator[Values]:
    """Scenes whose weather suits a conflict, for each conflict in turn. A conflict that has none gets its obstacle."""
    sampler = build_sampler(replace(settings, name="halton", tests=CANDIDATES), generator.space)
    candidates = [dict(sampler.ask().values) for _ in range(CANDIDATES)]
    weathers = [weather_situation(generator.scene(values, seed=0).weather) for values in candidates]
    suitable: dict[frozenset[Constraint], list[int]] = {}
    for reach in reaches:
        rules = reach.conflict.rules
        if unmeasured := sorted({name for rule in rules for name in rule.variables} - MEASURED_VARIABLES):
            reach.obstacle = f"no simulator measures {', '.join(unmeasured)}"
            continue
        needs = frozenset(test for rule in rules for test in rule.tests if test.name in weathers[0])
        if needs not in suitable:
            suitable[needs] = [at for at, weather in enumerate(weathers) if all(test.holds(weather) for test in needs)]
        if not suitable[needs]:
            reach.obstacle = f"none of {CANDIDATES} scenes has its weather"
    in_turn = (at for turn in zip_longest(*suitable.values()) for at in turn if at is not None)
    return (candidates[at] for at in dict.fromkeys(in_turn))


class _Tally(Observer):
    def __init__(self, reaches: Sequence[Reach]) -> None:
        self.controls = Controls()
        self._open = {reach.conflict.ids: reach for reach in reaches if not reach.obstacle}

    def finished(self, record: Record) -> None:
        for reached in record.result.rule_conflicts:
            if reach := self._open.pop(reached.rules, None):
                reach.test, reach.time = record.test, reached.time
        if not self._open:
            self.controls.stopped.set()
