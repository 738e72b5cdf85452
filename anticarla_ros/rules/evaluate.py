"""Running rules step by step, without a solver."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from anticarla_ros.rules.constraint import Situation, Value
from anticarla_ros.rules.rule import Rule, RuleSet


@dataclass(frozen=True)
class Activity:
    """The rules that are active in one step, in id order, and the settings that result, in the vocabulary's units."""

    rules: tuple[Rule, ...] = ()
    settings: Mapping[str, Value] = field(default_factory=dict)


class Evaluator:
    """Follows one drive. Where active rules disagree a repair wins, then the higher priority, then the later rule.

    `variables` are those that the situations will hold. A rule that needs another is `skipped`, and never active.
    """

    def __init__(self, rule_set: RuleSet, variables: Collection[str]) -> None:
        self._rules = [rule for rule in rule_set.rules if rule.variables.issubset(variables)]
        self.skipped = tuple(rule for rule in rule_set.rules if not rule.variables.issubset(variables))
        self._active_ids: set[int] = set()

    def step(self, situation: Situation) -> Activity:
        active = tuple(rule for rule in self._rules if self._is_active(rule, situation))
        self._active_ids = {rule.id for rule in active}
        ranked = sorted(active, key=lambda rule: (rule.repair, rule.priority))
        return Activity(active, {effect.name: effect.value for rule in ranked for effect in rule.effects})

    def _is_active(self, rule: Rule, situation: Situation) -> bool:
        if all(test.holds(situation) for test in rule.tests):
            return True
        return rule.id in self._active_ids and any(test.holds(situation) for test in rule.held_while)
