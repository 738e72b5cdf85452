"""Finding the rules that cannot fire, that contradict themselves, and that conflict."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from anticarla_ros.model import InputError, Place
from anticarla_ros.rules.bounds import Bounds
from anticarla_ros.rules.constraint import Constraint
from anticarla_ros.rules.relation import Relation, tied, webs_of
from anticarla_ros.rules.rule import Rule, RuleSet, Term, constraints_of
from anticarla_ros.rules.verdict import Clash, Conflict, CoreEntry, Inconsistency, Overlap, Verdict

if TYPE_CHECKING:
    from anticarla_ros.rules.prover import Prover

MAX_CANDIDATES = 2_000_000
"""Groups of rules whose actions clash, and whose conditions may overlap."""
MAX_COMBINATIONS = 200_000
"""Combinations of values for the settings that one web of relations ties together."""

_Item = TypeVar("_Item")
_Holders = Mapping[Constraint, Sequence[int]]
_Candidate = tuple[Sequence[int], Clash]


def make_prover(rule_set: RuleSet) -> "Prover":
    """Imports Z3, which driving never needs."""
    from anticarla_ros.rules.prover import Prover

    return Prover(rule_set.vocabulary)


def verify(rule_set: RuleSet) -> Verdict:
    """Z3 compares only rules whose actions clash, and whose conditions are not plainly apart."""
    prover = make_prover(rule_set)
    _require_possible(rule_set.vocabulary.variable_relations, prover)
    _require_possible(rule_set.vocabulary.relations, prover)
    webs = webs_of(rule_set.vocabulary.relations)
    faults = {rule.id: fault for rule in rule_set.rules if (fault := _inconsistency(rule, webs, prover))}
    holders: dict[Constraint, list[int]] = defaultdict(list)
    for rule in rule_set.rules:
        for effect in () if rule.id in faults else rule.effects:
            holders[effect].append(rule.id)
    bounds = Bounds(rule_set)
    related = (_against_relations(web, holders, bounds, prover) for web in webs)
    candidates = _gathered(rule_set, chain(_on_one_setting(holders, bounds), *related))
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


def _require_possible(relations: Sequence[Relation], prover: "Prover") -> None:
    for count, relation in enumerate(relations, 1):
        if not prover.possible((), webs_of(relations[:count])[-1]):
            raise InputError(relation.place, "no values meet this relation and the earlier ones; correct or remove it")


def _inconsistency(rule: Rule, webs: Sequence[Sequence[Relation]], prover: "Prover") -> Inconsistency | None:
    def core(terms: Sequence[Term], relations: Sequence[Relation] = ()) -> list[Term]:
        return _minimal(terms, lambda kept: not prover.possible(constraints_of(kept), relations))

    def entries(terms: Sequence[Term]) -> tuple[CoreEntry, ...]:
        return tuple(_entry(rule, term, term.constraints, prover) for term in terms)

    if not prover.possible(rule.tests):
        conditions = core((rule.trigger, *rule.conditions))
        tests = constraints_of(conditions)
        needed = _minimal(prover.relations_on(tests), lambda kept: not prover.possible_with_only(tests, kept))
        return Inconsistency(rule, "conditions", entries(conditions), tuple(needed))
    if len(rule.settings) < len(rule.effects):
        return Inconsistency(rule, "actions", entries(core(rule.actions)))
    for web in webs:
        effects = [effect for effect in rule.effects if effect.name in tied(web)]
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


def _by_setting(effects: Iterable[Constraint]) -> dict[str, list[Constraint]]:
    by_setting: dict[str, list[Constraint]] = defaultdict(list)
    for effect in effects:
        by_setting[effect.name].append(effect)
    return by_setting


def _on_one_setting(holders: _Holders, bounds: Bounds) -> Iterator[_Candidate]:
    """Pairs of rules that give a setting two values."""
    for effects in _by_setting(holders).values():
        ids, values = np.array([(rule, value) for value, effect in enumerate(effects) for rule in holders[effect]]).T
        for rule, value in zip(ids.tolist(), values.tolist(), strict=True) if len(effects) > 1 else ():
            rivals = bounds.near(rule)[ids] & (values > value)
            for rival, other in zip(ids[rivals].tolist(), values[rivals].tolist(), strict=True):
                yield (rule, rival), Clash((effects[value], effects[other]))


def _against_relations(
    web: Sequence[Relation], holders: _Holders, bounds: Bounds, prover: "Prover"
) -> Iterator[_Candidate]:
    """Groups of rules with a smallest set of effects, each on another setting, that the relations forbid."""
    forbidden: set[tuple[Constraint, ...]] = set()
    for effects in _combinations(web, holders, bounds):
        if any(part in forbidden for part in combinations(effects, len(effects) - 1)):
            forbidden.add(effects)
        elif not prover.possible(effects, web):
            forbidden.add(effects)
            clash = Clash(effects, _broken(web, effects, prover))
            yield from ((group, clash) for group in _groups([holders[effect] for effect in effects], bounds))


def _combinations(web: Sequence[Relation], holders: _Holders, bounds: Bounds) -> list[tuple[Constraint, ...]]:
    """The sets of two or more effects on the web's settings that may apply together, the smallest first."""
    by_setting = _by_setting(holders)
    effects = [effect for name in sorted(tied(web)) for effect in by_setting.get(name, ())]
    if len({effect.name for effect in effects}) < 2:
        return []
    ids, rows = np.array([(rule, row) for row, effect in enumerate(effects) for rule in holders[effect]]).T
    ends = {effect.name: row + 1 for row, effect in enumerate(effects)}
    partners = []
    for effect in effects:
        near = np.logical_or.reduce([bounds.near(rule) for rule in holders[effect]])
        partners.append(np.unique(rows[near[ids] & (rows >= ends[effect.name])]))
    found: list[tuple[tuple[Constraint, ...], Any]] = list(zip(zip(effects), partners, strict=True))
    for chosen, others in found:
        if len(found) + len(others) - len(effects) > MAX_COMBINATIONS:
            message = f"the settings tied here have more than the limit of {MAX_COMBINATIONS:,} combinations of values"
            raise InputError(web[0].place, f"{message}; split the rule set")
        for row in others.tolist():
            more = np.intersect1d(others, partners[row], assume_unique=True) if len(partners[row]) else partners[row]
            found.append(((*chosen, effects[row]), more))
    return [chosen for chosen, _ in found[len(effects) :]]


def _groups(choices: Sequence[Sequence[int]], bounds: Bounds) -> Iterator[tuple[int, ...]]:
    """One rule from each of the choices, such that any two may be active together."""
    if not choices:
        yield ()
        return
    for rule in choices[0]:
        near = bounds.near(rule)
        rest = [np.asarray(others, int)[near[others]].tolist() for others in choices[1:]]
        yield from ((rule, *group) for group in _groups(rest, bounds))


def _gathered(rule_set: RuleSet, found: Iterable[_Candidate]) -> dict[tuple[int, ...], tuple[Clash, ...]]:
    """The clashes of each group of rules, by their ids."""
    candidates: dict[tuple[int, ...], tuple[Clash, ...]] = {}
    for group, clash in found:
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
