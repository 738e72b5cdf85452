"""Settling conflicts under a policy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import TYPE_CHECKING

from anticarla_ros.model import EnvironmentFailure, RuleFile, RuleSources
from anticarla_ros.rules.constraint import Constraint
from anticarla_ros.rules.detect import make_prover, verify
from anticarla_ros.rules.narrow import Conditions, narrow
from anticarla_ros.rules.parser import load_rules
from anticarla_ros.rules.rule import Rule, RuleSet, Term, constraints_of
from anticarla_ros.rules.verdict import Clash, Conflict, Verdict
from anticarla_ros.rules.vocabulary import Vocabulary

if TYPE_CHECKING:
    from anticarla_ros.rules.prover import Prover


class Policy(str, Enum):
    """Who wins a conflict."""

    PERMANENT = "permanent"
    REPAIR = "repair"
    SAFER = "safer"


@dataclass(frozen=True)
class Unsettled:
    """A conflict that the policy leaves as it is, in whole or in part."""

    conflict: Conflict
    why: str


@dataclass(frozen=True)
class Resolution:
    """`verdict` is on the new text. The other fields speak of the rules as they were given."""

    verdict: Verdict
    narrowed: tuple[Rule, ...]
    vanished: tuple[Rule, ...]
    unsettled: tuple[Unsettled, ...]

    @property
    def sources(self) -> RuleSources:
        """The files with their new text, without any that has no rule left."""
        return self.verdict.rule_set.sources

    @property
    def notes(self) -> list[str]:
        """A line for each thing that the user should know."""
        notes = [f"narrowed: {rule}" for rule in self.narrowed]
        notes += [f"vanished: {rule} loses wherever it is active" for rule in self.vanished]
        notes += [f"not settled: {' and '.join(map(str, left.conflict.rules))}: {left.why}" for left in self.unsettled]
        return notes


@dataclass(frozen=True)
class _Loss:
    """A rule gives up an effect wherever all the winners are active."""

    rule: Rule
    effect: Constraint
    winners: tuple[Rule, ...]

    @property
    def where(self) -> Conditions:
        return tuple(term for winner in self.winners for term in (winner.trigger, *winner.conditions))

    @property
    def actions(self) -> list[Term]:
        return [action for action in self.rule.actions if self.effect in action.constraints]


def resolve(rule_set: RuleSet, policy: Policy) -> Resolution:
    """Narrows the losers, proves that nothing changed outside the overlaps, and verifies the new text."""
    prover = make_prover(rule_set)
    losses, unsettled = _judge(verify(rule_set), Policy(policy), prover)
    avoided: dict[Rule, dict[Term, list[Conditions]]] = defaultdict(lambda: defaultdict(list))
    for loss in losses:
        for action in loss.actions:
            avoided[loss.rule][action].append(loss.where)
    rewritten = {rule: narrow(rule, avoided[rule], prover) for rule in rule_set.rules if rule in avoided}
    files = (_rewrite(file, rule_set.rules, rewritten) for file in rule_set.sources.files)
    resolved = load_rules(replace(rule_set.sources, files=tuple(file for file in files if file)))
    _prove_unchanged(rule_set, resolved, losses, prover)
    narrowed = tuple(rule for rule, pieces in rewritten.items() if pieces)
    vanished = tuple(rule for rule, pieces in rewritten.items() if not pieces)
    return Resolution(verify(resolved), narrowed, vanished, tuple(unsettled))


def _judge(verdict: Verdict, policy: Policy, prover: "Prover") -> tuple[list[_Loss], list[Unsettled]]:
    losses, unsettled = [], []
    for conflict in verdict.conflicts:
        obstacles = []
        for clash in conflict.clashes:
            loss = _loss(conflict, clash, policy, verdict.rule_set.vocabulary)
            if loss is None and policy is Policy.SAFER:
                obstacles.append(f"the vocabulary declares no safer side for {clash.effects[0].name}")
            elif loss is None:
                obstacles.append(f"every side is {'a repair' if conflict.rules[0].repair else 'permanent'}")
            elif not _can_be_written(loss, prover):
                obstacles.append("`until` keeps one active after its conditions lapse, which no condition can test")
            else:
                losses.append(loss)
        if obstacles:
            unsettled.append(Unsettled(conflict, "; ".join(dict.fromkeys(obstacles))))
    return losses, unsettled


def _loss(conflict: Conflict, clash: Clash, policy: Policy, vocabulary: Vocabulary) -> _Loss | None:
    """Of the sides that the policy lets lose, the last one does."""
    sides = [(rule, effect) for rule in conflict.rules for effect in clash.effects if effect in rule.effects]
    if policy is Policy.SAFER:
        losers = [(rule, effect) for rule, effect in sides if _is_riskier(effect, clash, vocabulary)]
    else:
        losers = [(rule, effect) for rule, effect in sides if rule.standing != policy.value]
    if len(losers) in {0, len(sides)}:
        return None
    loser, effect = losers[-1]
    return _Loss(loser, effect, tuple(rule for rule in conflict.rules if rule is not loser))


def _is_riskier(effect: Constraint, clash: Clash, vocabulary: Vocabulary) -> bool:
    if clash.relations:
        return any(relation.yields == effect.name for relation in clash.relations)
    quantity = vocabulary.quantities[effect.name]
    if quantity.is_number and quantity.safer:
        return effect == (min if quantity.safer == "higher" else max)(clash.effects)
    return effect.value != quantity.safer


def _can_be_written(loss: _Loss, prover: "Prover") -> bool:
    """Conditions see only the present, so a rule that `until` holds on can take part only if the loss is total."""
    if not any(_is_held_on(rule, prover) for rule in (loss.rule, *loss.winners)):
        return True
    return not prover.differ_outside(_reach(loss.rule), [], [constraints_of(loss.where)])


def _is_held_on(rule: Rule, prover: "Prover") -> bool:
    return bool(rule.held_while) and any(prover.possible([*rule.held_while, test.negated()]) for test in rule.tests)


def _reach(rule: Rule) -> list[Sequence[Constraint]]:
    """Where the rule can be active."""
    return [rule.tests, rule.held_while] if rule.held_while else [rule.tests]


def _rewrite(file: RuleFile, rules: Sequence[Rule], rewritten: Mapping[Rule, Sequence[str]]) -> RuleFile | None:
    """The file with its other rules and its comments as they were, or None if no rule is left."""
    own = [rule for rule in rules if (rule.file, rule.repair) == (file.name, file.repair)]
    if not any(rewritten.get(rule, True) for rule in own):
        return None
    text = file.text
    for rule in reversed(own):
        if rule in rewritten:
            start, end = rule.span
            text = text[:start] + "\n\n".join(rewritten[rule]) + text[end:]
    return replace(file, text=text)


def _prove_unchanged(before: RuleSet, after: RuleSet, losses: Sequence[_Loss], prover: "Prover") -> None:
    """Each effect must apply exactly where it did, except where a rule that has it met a winner."""
    overlaps: dict[Constraint, list[Sequence[Constraint]]] = defaultdict(list)
    for loss in losses:
        for effect in constraints_of(loss.actions):
            overlaps[effect] += [[*part, *constraints_of(loss.where)] for part in _reach(loss.rule)]
    old, new = _regions(before), _regions(after)
    for effect in old.keys() | new.keys():
        if old[effect] != new[effect] and prover.differ_outside(old[effect], new[effect], overlaps[effect]):
            raise EnvironmentFailure(f"resolving would change {effect.name} outside the conflicts; please report this")


def _regions(rule_set: RuleSet) -> dict[Constraint, list[Sequence[Constraint]]]:
    regions: dict[Constraint, list[Sequence[Constraint]]] = defaultdict(list)
    for rule in rule_set.rules:
        for effect in rule.effects:
            regions[effect] += _reach(rule)
    return regions
