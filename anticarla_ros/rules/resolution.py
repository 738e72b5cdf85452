"""Settling conflicts under a policy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import TYPE_CHECKING

from anticarla_ros.model import EnvironmentFailure, RuleFile, RuleSources
from anticarla_ros.rules.constraint import Constraint, spell
from anticarla_ros.rules.detect import make_prover, verify
from anticarla_ros.rules.narrow import Conditions, narrow, with_action
from anticarla_ros.rules.parser import load_rules
from anticarla_ros.rules.relation import webs_of
from anticarla_ros.rules.rule import Rule, RuleSet, Term, constraints_of
from anticarla_ros.rules.verdict import Clash, Conflict, Verdict
from anticarla_ros.rules.vocabulary import Vocabulary

if TYPE_CHECKING:
    from anticarla_ros.rules.prover import Prover

_MAX_ROUNDS = 10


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
    made_safer: tuple[tuple[Rule, str], ...] = ()
    """Rules that now do this action in an overlap, to keep to a relation."""

    @property
    def sources(self) -> RuleSources:
        """The files with their new text, without any that has no rule left."""
        return self.verdict.rule_set.sources

    @property
    def notes(self) -> list[str]:
        """A line for each thing that the user should know."""
        notes = [f"narrowed: {rule}" for rule in self.narrowed]
        notes += [f"made safer: {rule} does {action} where a relation needs it" for rule, action in self.made_safer]
        notes += [f"vanished: {rule} loses wherever it is active" for rule in self.vanished]
        notes += [f"not settled: {' and '.join(map(str, left.conflict.rules))}: {left.why}" for left in self.unsettled]
        return notes


@dataclass(frozen=True)
class _Loss:
    """A rule gives up an effect wherever all the winners are active. It may have another value there `instead`."""

    rule: Rule
    effect: Constraint
    winners: tuple[Rule, ...]
    instead: Constraint | None = None

    @property
    def where(self) -> Conditions:
        return tuple(term for winner in self.winners for term in (winner.trigger, *winner.conditions))

    @property
    def actions(self) -> list[Term]:
        return [action for action in self.rule.actions if self.effect in action.constraints]


def resolve(rule_set: RuleSet, policy: Policy) -> Resolution:
    """Narrows the losers, proves that nothing changed outside the overlaps, and verifies the new text."""
    prover = make_prover(rule_set)
    result = latest = _resolve_once(verify(rule_set), Policy(policy), prover)
    # A value that was made safer may clash with another rule's.
    for _ in range(_MAX_ROUNDS):
        if not latest.made_safer:
            break
        latest = _resolve_once(latest.verdict, Policy(policy), prover)
        names = {(rule.file, rule.name) for rule in (*latest.narrowed, *latest.vanished)}
        also = (rule for rule in rule_set.rules if (rule.file, rule.name) in names and rule not in result.vanished)
        narrowed = tuple(dict.fromkeys((*result.narrowed, *also)))
        result = Resolution(
            latest.verdict, narrowed, result.vanished, latest.unsettled, result.made_safer + latest.made_safer
        )
    return result


def _resolve_once(verdict: Verdict, policy: Policy, prover: "Prover") -> Resolution:
    rule_set = verdict.rule_set
    losses, unsettled = _judge(verdict, policy, prover)
    avoided: dict[Rule, dict[Term, list[Conditions]]] = defaultdict(lambda: defaultdict(list))
    for loss in losses:
        for action in loss.actions:
            avoided[loss.rule][action].append(loss.where)
    rewritten = {rule: narrow(rule, avoided[rule], prover) for rule in rule_set.rules if rule in avoided}
    made_safer = []
    for loss in losses:
        if loss.instead:
            made_safer.append((loss.rule, _action_text(loss.instead, rule_set.vocabulary)))
            rewritten[loss.rule].append(with_action(loss.rule, loss.where, made_safer[-1][1], prover))
    files = (_rewrite(file, rule_set.rules, rewritten) for file in rule_set.sources.files)
    resolved = load_rules(replace(rule_set.sources, files=tuple(file for file in files if file)))
    _prove_unchanged(rule_set, resolved, losses, prover)
    narrowed = tuple(rule for rule, pieces in rewritten.items() if pieces)
    vanished = tuple(rule for rule, pieces in rewritten.items() if not pieces)
    return Resolution(verify(resolved), narrowed, vanished, tuple(unsettled), tuple(dict.fromkeys(made_safer)))


def _judge(verdict: Verdict, policy: Policy, prover: "Prover") -> tuple[list[_Loss], list[Unsettled]]:
    losses, unsettled = [], []
    for conflict in verdict.conflicts:
        outcomes = [_settle(conflict, clash, policy, verdict.rule_set.vocabulary, prover) for clash in conflict.clashes]
        losses += [outcome for outcome in outcomes if isinstance(outcome, _Loss)]
        if obstacles := [outcome for outcome in outcomes if isinstance(outcome, str)]:
            unsettled.append(Unsettled(conflict, "; ".join(dict.fromkeys(obstacles))))
    return losses, unsettled


def _settle(conflict: Conflict, clash: Clash, policy: Policy, vocabulary: Vocabulary, prover: "Prover") -> _Loss | str:
    """Who loses, or else why nobody can."""
    loss = _loss(conflict, clash, policy, vocabulary)
    if loss is None and policy is Policy.SAFER:
        return f"the vocabulary declares no safer side for {clash.effects[0].name}; give one rule a `priority`"
    if loss is None:
        return f"every side is {'a repair' if conflict.rules[0].repair else 'permanent'}; give one a `priority`"
    needs_value = policy is Policy.SAFER and _is_unsafe_to_drop(loss.effect, clash, vocabulary)
    if not _can_be_written(loss, prover) or (needs_value and _is_held_on(loss.rule, prover)):
        return "`until` keeps one active after its conditions lapse, which no condition can test"
    if not needs_value:
        return loss
    name, _, value = loss.effect
    quantity, safer = vocabulary.quantities[name], None
    if quantity.is_number and all(len(action.constraints) == 1 for action in loss.actions):
        others = [effect for effect in clash.effects if effect != loss.effect]
        web = next(web for web in webs_of(vocabulary.relations) if clash.relations[0] in web)
        safer = prover.nearest(Constraint(name, ">=" if quantity.safer == "higher" else "<=", value), others, web)
    if safer is None or not _action_text(instead := Constraint(name, "==", safer), vocabulary):
        return (
            f"{name} is to give way, but no value as safe as {spell(value)} can be written that keeps to the relation"
        )
    return replace(loss, instead=instead)


def _loss(conflict: Conflict, clash: Clash, policy: Policy, vocabulary: Vocabulary) -> _Loss | None:
    """Of the sides that the policy lets lose, the last one with the lowest priority does.

    Where the policy does not tell the sides apart, their priorities alone do.
    """
    sides = [(rule, effect) for rule in conflict.rules for effect in clash.effects if effect in rule.effects]
    if policy is Policy.SAFER:
        losers = [(rule, effect) for rule, effect in sides if _is_riskier(effect, clash, vocabulary)]
    else:
        losers = [(rule, effect) for rule, effect in sides if rule.standing != policy.value]
    lowest = min(rule.priority for rule, _ in losers or sides)
    losers = [(rule, effect) for rule, effect in losers or sides if rule.priority == lowest]
    if len(losers) == len(sides):
        return None
    loser, effect = losers[-1]
    return _Loss(loser, effect, tuple(rule for rule in conflict.rules if rule is not loser))


def _is_unsafe_to_drop(effect: Constraint, clash: Clash, vocabulary: Vocabulary) -> bool:
    """Under a relation no winner gives the setting a value, so it would fall back to the stack's own default."""
    quantity = vocabulary.quantities[effect.name]
    if quantity.safer is None or all(each.enforced and each.yields == effect.name for each in clash.relations):
        return False
    return quantity.is_number or effect.value == quantity.safer


def _action_text(effect: Constraint, vocabulary: Vocabulary) -> str:
    """Empty if no action takes this setting's value as its argument."""
    for word, action in vocabulary.actions.items():
        member = effect.name.removeprefix(f"{action.setting}.")
        if action.value is None and (action.setting == effect.name or member != effect.name):
            return f"{word}({', '.join([member] * (member != effect.name) + [spell(effect.value)])})"
    return ""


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
        for effect in filter(None, (*constraints_of(loss.actions), loss.instead)):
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
