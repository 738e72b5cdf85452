"""The rules in force: what each did in the tests, and each clash with its winner."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from anticarla_ros.campaign import Plan
from anticarla_ros.model import Record
from anticarla_ros.rules import Conflict, Constraint, Rule, RuleSet, load_rules, verify
from anticarla_ros.rules.constraint import spell
from anticarla_ros.rules.explain import reason, region
from anticarla_ros.rules.verdict import Overlap

MOST_LISTED = 200
"""Of the rules, and of the clashes."""


@dataclass(frozen=True)
class RuleInForce:
    rule: Rule
    text: str
    active: list[int]
    broken: list[int]


@dataclass(frozen=True)
class Clash:
    rules: tuple[Rule, ...]
    reason: str
    region: str
    winner: str
    tests: list[int]
    """Those in which its rules were active together. A policy leaves none."""


@dataclass(frozen=True)
class RuleBook:
    rules: list[RuleInForce]
    clashes: list[Clash]
    rules_in_all: int
    clashes_in_all: int
    is_resolved: bool
    knows_activity: bool
    """A store of format 1 does not say which rules were active."""


def rule_book_of(plan: Plan, records: Sequence[Record], *, knows_activity: bool) -> RuleBook | None:
    """None for a campaign without rules."""
    if not plan.setup.rules.files:
        return None
    in_force = load_rules(plan.setup.rules)
    active, broken, together = (defaultdict[object, list[int]](list) for _ in range(3))
    for record in records:
        for report in record.result.rules:
            active[report.rule].append(record.test)
            broken[report.rule] += [record.test] * bool(report.broken)
        for met in record.result.rule_conflicts:
            together[met.names].append(record.test)
    texts = {(file.name, file.repair): file.text for file in in_force.sources.files}
    rules = [
        RuleInForce(rule, texts[rule.file, rule.repair][slice(*rule.span)], active[rule.id], broken[rule.id])
        for rule in in_force.rules
    ]
    conflicts = verify(load_rules(plan.unresolved_rules) if plan.unresolved_rules else in_force).conflicts
    words = in_force.vocabulary
    clashes = [
        Clash(
            *(conflict.rules, reason(conflict, words), region(conflict, words), _winner(conflict, in_force)),
            together[tuple(rule.name for rule in conflict.rules)],
        )
        for conflict in conflicts[:MOST_LISTED]
    ]
    shown = sorted(rules, key=lambda each: not each.active)[:MOST_LISTED]
    shown.sort(key=lambda each: each.rule.id)
    return RuleBook(shown, clashes, len(rules), len(conflicts), plan.unresolved_rules is not None, knows_activity)


def _winner(conflict: Conflict, in_force: RuleSet) -> str:
    """Whose action is taken in the situation that the verifier gave as its example."""
    wins = []
    for clash in conflict.clashes:
        sides = [(rule, effect) for rule in conflict.rules for effect in clash.effects if effect in rule.effects]
        left = [(rule, effect) for rule, effect in sides if _still_acts(rule, effect, conflict.overlap, in_force)]
        if len(left) == len(sides):
            # No policy has settled it, so it goes as in `Evaluator`.
            left = (
                [] if clash.relations else [max(left, key=lambda side: (side[0].repair, side[0].priority, side[0].id))]
            )
        wins += [f"{rule.name}, with {effect.name} = {spell(effect.value)}" for rule, effect in left]
    return "; ".join(dict.fromkeys(wins)) or "none"


def _still_acts(rule: Rule, effect: Constraint, overlap: Overlap, in_force: RuleSet) -> bool:
    """A policy narrows a rule into pieces that keep its name."""
    return any(
        (piece.file, piece.repair, piece.name) == (rule.file, rule.repair, rule.name)
        and effect in piece.effects
        and (
            rule.id in overlap.held
            or all(test.holds(overlap.witness) for test in piece.tests if test.name in overlap.witness)
        )
        for piece in in_force.rules
    )
