"""The failures that rules are sought for: a campaign's modes, and what later searches find."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from anticarla_ros.campaign import Store
from anticarla_ros.findings import Mode, modes_of
from anticarla_ros.model import InputError, Scene
from anticarla_ros.repair.cases import Case, Run
from anticarla_ros.repair.proposals import Proposal, Template, bad_weather, holds_in
from anticarla_ros.scoring import describe_kind

_FIRST_CASES, _MORE_CASES = 8, 6


@dataclass(eq=False)
class Target:
    """`cases` are what its rules are fitted to. `simplest` has its mode's scene, and that scene at each threshold."""

    headline: str
    cases: list[Case]
    mode: Mode | None = None
    simplest: Sequence[Scene] = ()
    templates: list[Template] = field(default_factory=list)
    proposals: tuple[Proposal, ...] = ()
    fixed: int = 0
    why_not: str = ""

    @property
    def failures(self) -> set[str]:
        """One cause can end in several ways, each a `Result.worst_mode`."""
        return {case.before.result.worst_mode for case in self.cases}


def case_of(store: Store, test: int) -> Case:
    record = store.record(test)
    return Case(store.scenario_name(test), record.values, store.scene(test), Run.of(record.result, store.trace(test)))


def spread(tests: Sequence[int], count: int) -> list[int]:
    """So many of them, evenly from the first to the last."""
    return list(tests) if len(tests) <= count else [tests[index * len(tests) // count] for index in range(count)]


def targets_of(store: Store) -> list[Target]:
    targets = []
    for mode in (mode for mode in modes_of(store) if mode.tests):
        tests = [test for test in (mode.example, mode.worst_test) if test in mode.tests]
        tests = list(dict.fromkeys((*tests, *spread(mode.tests, _FIRST_CASES))))[:_FIRST_CASES]
        cases = [case_of(store, test) for test in tests]
        targets.append(Target(mode.headline, cases, mode, _simplest(store, mode)))
    return targets


def _simplest(store: Store, mode: Mode) -> list[Scene]:
    """A threshold is in the scenario's own terms. The weather of these scenes turns it into what a car observes."""
    if mode.seed is None:
        return []
    bounds = [(each.name, bound) for each in mode.conditions for bound in (each.at_least, each.at_most)]
    scenes = []
    for change in ({}, *({name: bound} for name, bound in bounds if bound is not None)):
        with suppress(InputError):
            scenes.append(store.scenario_of(mode.example).scene({**mode.settings, **change}, mode.seed))
    return scenes


def assign(targets: list[Target], found: Sequence[Case], observable: Collection[str]) -> list[Target]:
    """Adds new failures to the targets that they resemble, or to new ones. Gives those that have gained any."""
    gained: dict[Target, int] = {}
    for case in sorted(found, key=lambda case: case.harm, reverse=True):
        failure = case.before.result.worst_mode
        alike = [each for each in targets if failure in each.failures and _has_weather_of(each, case, observable)]
        if not alike:
            headline = f"{describe_kind(failure.partition(':')[0]).capitalize()} ({failure}), found while repairing."
            targets.append(Target(headline, []))
        target = max(alike, key=lambda each: _likeness(each, case)) if alike else targets[-1]
        if gained.get(target, 0) < _MORE_CASES:
            target.cases.append(case)
            gained[target] = gained.get(target, 0) + 1
    return list(gained)


def _likeness(target: Target, case: Case) -> tuple[bool, bool, bool]:
    conditions = target.mode.conditions if target.mode else ()
    holds = all(condition.holds(case.values) for condition in conditions if condition.name in case.values)
    faults = {tuple(fault.kind for fault in each.scene.faults) for each in target.cases}
    return tuple(fault.kind for fault in case.scene.faults) in faults, case.scenario == target.cases[0].scenario, holds


def _has_weather_of(target: Target, case: Case, observable: Collection[str]) -> bool:
    return all(
        holds_in(word, [case.scene]) for scene in target.simplest[:1] for word in bad_weather([scene], observable)
    )
