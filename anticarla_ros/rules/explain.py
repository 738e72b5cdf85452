"""A verdict in words, and as JSON."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from anticarla_ros.files import read_text
from anticarla_ros.model import InputError, Place
from anticarla_ros.rules.constraint import Constraint, Value, by_name, spell
from anticarla_ros.rules.relation import Relation
from anticarla_ros.rules.rule import Rule
from anticarla_ros.rules.verdict import Clash, Conflict, CoreEntry, Inconsistency, Verdict
from anticarla_ros.rules.vocabulary import Vocabulary

MAX_BASELINE_BYTES = 200 * 10**6
FAULTS = {"conditions": "can never fire", "actions": "contradicts itself"}
_PHRASES = {"<": "below ", "<=": "at most ", "==": "", "!=": "not ", ">=": "at least ", ">": "above "}


def fingerprint(finding: Conflict | Inconsistency) -> str:
    """Knows a finding again after its rules have moved, but not after one has changed its name or meaning."""
    rules = finding.rules if isinstance(finding, Conflict) else (finding.rule,)
    meanings = sorted(
        json.dumps([rule.name, sorted(rule.tests), sorted(rule.effects), rule.held_while]) for rule in rules
    )
    return hashlib.sha256("".join(meanings).encode()).hexdigest()[:16]


def read_baseline(path: Path) -> frozenset[str]:
    """The fingerprints in the saved output of `rules check --json`."""
    fix = "write a baseline with `anticarla rules check --json`"
    try:
        report = json.loads(read_text(path, max_bytes=MAX_BASELINE_BYTES))
        return frozenset(finding["fingerprint"] for finding in (*report["conflicts"], *report["inconsistent"]))
    except json.JSONDecodeError as error:
        raise InputError(Place(str(path), error.lineno, error.colno), f"this is not JSON; {fix}") from error
    except (KeyError, TypeError, RecursionError) as error:
        raise InputError(Place(str(path), 1), f"this is not a baseline; {fix}") from error


def new_findings(verdict: Verdict, baseline: Collection[str]) -> list[Conflict | Inconsistency]:
    findings: list[Conflict | Inconsistency] = [*verdict.inconsistent, *verdict.conflicts]
    return [finding for finding in findings if not baseline or fingerprint(finding) not in baseline]


def as_json(verdict: Verdict, baseline: Collection[str] = ()) -> dict[str, Any]:
    def shared(finding: Conflict | Inconsistency, relations: Sequence[Relation]) -> dict[str, Any]:
        mark = fingerprint(finding)
        return {
            "core": [asdict(entry) for entry in finding.core],
            "relations": [relation.name for relation in relations],
            "fingerprint": mark,
            "known": mark in baseline,
        }

    vocabulary = verdict.rule_set.vocabulary
    rules = [
        {"id": rule.id, "name": rule.name, "file": rule.file, "line": rule.line, "standing": rule.standing}
        for rule in verdict.rule_set.rules
    ]
    conflicts = [
        {
            "rules": list(conflict.ids),
            "sides": [rule.standing for rule in conflict.rules],
            "reason": reason(conflict, vocabulary),
            "region": region(conflict, vocabulary),
            "witness": dict(conflict.overlap.witness),
            "held": list(conflict.overlap.held),
            **shared(conflict, conflict.clashes[0].relations),
        }
        for conflict in verdict.conflicts
    ]
    inconsistent = [
        {"rule": fault.rule.id, "kind": fault.kind, **shared(fault, fault.relations)} for fault in verdict.inconsistent
    ]
    return {"rules": rules, "conflicts": conflicts, "inconsistent": inconsistent}


def as_text(verdict: Verdict, baseline: Collection[str] = ()) -> str:
    """Each finding that the baseline does not hold, and a line of totals."""
    findings = new_findings(verdict, baseline)
    conflicts, inconsistent = len(verdict.conflicts), len(verdict.inconsistent)
    totals = f"rules: {len(verdict.rule_set.rules)}, conflicts: {conflicts}, inconsistent: {inconsistent}"
    if known := conflicts + inconsistent - len(findings):
        totals += f", known from the baseline: {known}"
    return "\n\n".join([*(describe(finding, verdict.rule_set.vocabulary) for finding in findings), totals])


def describe(finding: Conflict | Inconsistency, vocabulary: Vocabulary) -> str:
    if isinstance(finding, Inconsistency):
        relations = [f"  relation: {relation.name}" for relation in finding.relations]
        return "\n".join([f"{finding.rule} {FAULTS[finding.kind]}", *relations, *core_lines(finding.core)])
    example = ", ".join(
        f"{name} = {_amount(name, value, vocabulary)}" for name, value in finding.overlap.witness.items()
    )
    return "\n".join(
        [
            f"conflict: {reason(finding, vocabulary)}",
            *(f"  {rule}" for rule in finding.rules),
            f"  when: {region(finding, vocabulary)}",
            f"  for example: {example or 'any situation'}",
            *core_lines(finding.core),
        ]
    )


def core_lines(core: Iterable[CoreEntry]) -> list[str]:
    return [
        f"  core: rule {term.rule}, {term.section}, line {term.line}: {term.original}  [{term.z3}]" for term in core
    ]


def reason(conflict: Conflict, vocabulary: Vocabulary) -> str:
    return "; ".join(dict.fromkeys(_clash_in_words(clash, conflict.rules, vocabulary) for clash in conflict.clashes))


def region(conflict: Conflict, vocabulary: Vocabulary) -> str:
    """Where the rules are active together, in words."""

    def phrase(test: Constraint) -> str:
        return _PHRASES[test.operator] + _amount(test.name, test.value, vocabulary)

    groups = by_name(conflict.overlap.region)
    words = ", and ".join(f"{name} is {' and '.join(map(phrase, tests))}" for name, tests in groups.items())
    return (words or "always") + "".join(f", after rule {number} has fired" for number in conflict.overlap.held)


def _clash_in_words(clash: Clash, rules: Sequence[Rule], vocabulary: Vocabulary) -> str:
    effects = [effect for rule in rules for effect in clash.effects if effect in rule.effects]
    amounts = {effect: _amount(effect.name, effect.value, vocabulary) for effect in effects}
    if not clash.relations:
        return f"{effects[0].name} cannot be both {' and '.join(amounts.values())}"
    settings = " with ".join(f"{effect.name} = {amount}" for effect, amount in amounts.items())
    return f"{settings} breaks {' and '.join(repr(relation.name) for relation in clash.relations)}"


def _amount(name: str, value: Value, vocabulary: Vocabulary) -> str:
    return f"{spell(value)} {vocabulary.quantities[name].unit}".rstrip()
