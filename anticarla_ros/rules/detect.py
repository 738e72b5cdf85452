"""Finding the rules that cannot fire, that contradict themselves, and that conflict."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, islice, product
from typing import TYPE_CHECKING, TypeVar

from anticarla_ros.model import InputError, Place
from anticarla_ros.rules.constraint import Constraint
from anticarla_ros.rules.relation import Relation
from anticarla_ros.rules.rule import Rule, RuleSet, Term, constraints_of
from anticarla_ros.rules.verdict import Clash, Conflict, CoreEntry, Inconsistency, Overlap, Verdict

if TYPE_CHECKING:
    from anticarla_ros.rules.prover import Prover

MAX_CANDIDATES = 2_000_000
"""Groups of rules whose actions clash, wherever they are active."""
MAX_COMBINATIONS = 200_000
"""Combinations of values for the settings that one web of relations ties together."""

_Item = TypeVar("_Item")


def make_prover(rule_set: RuleSet) -> "Prover":
    """Imports Z3, which driving never needs."""
    from anticarla_ros.rules.prover import Prover

    return Prover(rule_set.vocabulary)


def verify(rule_set: RuleSet) -> Verdict:
    """Starts from the actions that clash, so rules that share no setting or relation are never compared."""
    prover = make_prover(rule_set)
    webs = _webs(rule_set.vocabulary.relations, prover)
    faults = {rule.id: fault for rule in rule_set.rules if (fault := _inconsistency(rule, webs, prover))}
    holders: dict[Constraint, list[int]] = defaultdict(list)
    for rule in rule_set.rules:
        for effect in () if rule.id in faults else rule.effects:
            holders[effect].append(rule.id)
    candidates = _candidates(rule_set, holders, _clashes(list(holders), webs, prover))
    conflicts = []
    for ids in sorted(candidates):
        if any(part in candidates for size in range(2, len(ids)) for part in combinations(ids, size)):
            continue
        rules = tuple(rule_set.rules[number - 1] for number in ids)
        if overlap := find_overlap(rules, prover):
            clashes = candidates[ids]
            conflicts.append(Conflict(rules, clashes, _clash_core(rules, clashes[0], prover), overlap))
    return Verdict(rule_set, tuple(conflicts), tuple(faults.values()))


def find_overlap(rules: Sequence[Rule], prover: "Prover") -> Overlap | None:
    """A way for the rules to be active together, with as few as possible of them merely held by `until`.

    At least one must fire in the step in which they meet, and the held ones must have met before.
    """
    holdable = [rule for rule in rules if rule.held_while]
    for count in range(min(len(holdable), len(rules) - 1) + 1):
        for held in combinations(holdable, count):
            region = tuple(test for rule in rules for test in (rule.held_while if rule in held else rule.tests))
            witness = prover.witness(region)
            if witness is not None and not held:
                return Overlap(region, witness)
            if witness is not None and (earlier := find_overlap(held, prover)):
                return Overlap(region, {**earlier.witness, **witness}, tuple(rule.id for rule in held))
    return None


def _webs(relations: Sequence[Relation], prover: "Prover") -> list[tuple[Relation, ...]]:
    """The relations, grouped so that no two groups share a setting."""
    webs: list[tuple[Relation, ...]] = []
    for relation in relations:
        linked = [web for web in webs if relation.settings & _tied(web)]
        joined = (*(member for web in linked for member in web), relation)
        if not prover.possible((), joined):
            raise InputError(relation.place, "no values meet this relation and the earlier ones; correct or remove it")
        webs = [*(web for web in webs if web not in linked), joined]
    return webs


def _tied(web: Sequence[Relation]) -> frozenset[str]:
    return frozenset().union(*(relation.settings for relation in web))


def _inconsistency(rule: Rule, webs: Sequence[Sequence[Relation]], prover: "Prover") -> Inconsistency | None:
    def core(terms: Sequence[Term], relations: Sequence[Relation] = ()) -> list[Term]:
        return _minimal(terms, lambda kept: not prover.possible(constraints_of(kept), relations))

    def entries(terms: Sequence[Term]) -> tuple[CoreEntry, ...]:
        return tuple(_entry(rule, term, term.constraints, prover) for term in terms)

    if not prover.possible(rule.tests):
        return Inconsistency(rule, "conditions", entries(core((rule.trigger, *rule.conditions))))
    if len(rule.settings) < len(rule.effects):
        return Inconsistency(rule, "actions", entries(core(rule.actions)))
    for web in webs:
        effects = [effect for effect in rule.effects if effect.name in _tied(web)]
        if effects and not prover.possible(effects, web):
            actions = core(rule.actions, web)
            return Inconsistency(rule, "actions", entries(actions), _broken(web, constraints_of(actions), prover))
    return None


def _minimal(items: Sequence[_Item], impossible: Callable[[Sequence[_Item]], bool]) -> list[_Item]:
    """A part of the items that is still impossible, and from which none can be left out."""
    kept = list(items)
    for index in reversed(range(len(kept))):
        if impossible(fewer := kept[:index] + kept[index + 1 :]):
            kept = fewer
    return kept


def _broken(web: Sequence[Relation], effects: Sequence[Constraint], prover: "Prover") -> tuple[Relation, ...]:
    return tuple(_minimal(web, lambda kept: not prover.possible(effects, kept)))


def _clashes(effects: Sequence[Constraint], webs: Sequence[Sequence[Relation]], prover: "Prover") -> Iterator[Clash]:
    by_setting: dict[str, list[Constraint]] = defaultdict(list)
    for effect in effects:
        by_setting[effect.name].append(effect)
    for alternatives in by_setting.values():
        yield from map(Clash, combinations(alternatives, 2))
    for web in webs:
        yield from _relation_clashes(web, [by_setting[name] for name in sorted(_tied(web) & set(by_setting))], prover)


def _relation_clashes(
    web: Sequence[Relation], settings: Sequence[Sequence[Constraint]], prover: "Prover"
) -> Iterator[Clash]:
    """The smallest sets of effects, each on another setting, that the relations forbid."""
    choices = (
        effects
        for size in range(2, len(settings) + 1)
        for chosen in combinations(settings, size)
        for effects in product(*chosen)
    )
    limited = list(islice(choices, MAX_COMBINATIONS + 1))
    if len(limited) > MAX_COMBINATIONS:
        message = f"the settings tied here have more than the limit of {MAX_COMBINATIONS:,} combinations of values"
        raise InputError(web[0].place, f"{message}; split the rule set")
    forbidden: set[tuple[Constraint, ...]] = set()
    for effects in limited:
        if any(part in forbidden for part in combinations(effects, len(effects) - 1)):
            forbidden.add(effects)
        elif not prover.possible(effects, web):
            forbidden.add(effects)
            yield Clash(effects, _broken(web, effects, prover))


def _candidates(
    rule_set: RuleSet, holders: Mapping[Constraint, Sequence[int]], clashes: Iterator[Clash]
) -> dict[tuple[int, ...], tuple[Clash, ...]]:
    """Each group of rules, by ids, that between them have all the effects of a clash."""
    candidates: dict[tuple[int, ...], tuple[Clash, ...]] = {}
    for clash in clashes:
        for group in product(*(holders[effect] for effect in clash.effects)):
            ids = tuple(sorted(set(group)))
            candidates[ids] = (*candidates.get(ids, ()), clash)
            if len(candidates) > MAX_CANDIDATES:
                rule = rule_set.rules[ids[-1] - 1]
                message = f"more than the limit of {MAX_CANDIDATES:,} groups of rules disagree; split the rule set"
                raise InputError(Place(rule.file, rule.line), message)
    return candidates


def _clash_core(rules: Sequence[Rule], clash: Clash, prover: "Prover") -> tuple[CoreEntry, ...]:
    missing = set(clash.effects)
    entries = []
    for rule in rules:
        for action in rule.actions:
            if found := [effect for effect in action.constraints if effect in missing]:
                missing.difference_update(found)
                entries.append(_entry(rule, action, found, prover))
    return tuple(entries)


def _entry(rule: Rule, term: Term, constraints: Sequence[Constraint], prover: "Prover") -> CoreEntry:
    return CoreEntry(rule.id, term.section, term.line, term.text, prover.printed(constraints))
