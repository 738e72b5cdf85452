"""The eight files of `rules check --out`. Their names and keys are those of the MSc checker for FixDrive repairs."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, combinations
from pathlib import Path
from typing import Any

from anticarla_ros.model import InputError, Place
from anticarla_ros.rules.constraint import spell
from anticarla_ros.rules.detect import find_overlap, make_prover
from anticarla_ros.rules.explain import FAULTS, core_lines, reason, region
from anticarla_ros.rules.rule import Rule, Term
from anticarla_ros.rules.verdict import Conflict, Verdict

MAX_PAIRED_RULES = 1000
"""Two of the files have an entry for every pair of rules."""
_RULER_WIDTH = 40


def write_artefacts(verdict: Verdict, folder: Path) -> None:
    rule_set = verdict.rule_set
    if len(rule_set.rules) > MAX_PAIRED_RULES:
        raise InputError(Place("--out"), f"it lists every pair, so the limit is {MAX_PAIRED_RULES:,} rules; use --json")
    entries = _Entries(verdict)
    names = sorted(set().union(*(rule.variables | rule.settings for rule in rule_set.rules)))
    types = {name: rule_set.vocabulary.quantities[name].type.title() for name in names}
    contents = {
        "formatted_rules.json": _json_list(map(_formatted, rule_set.rules)),
        "variables.json": _json_list(names),
        "variable_types.json": [_json(types), "\n"],
        "z3_rules.json": _json_list(map(entries.encoded, rule_set.rules)),
        "single_rule_results.json": _json_list(map(entries.single, rule_set.rules)),
        "conflict_results.json": _json_list(entries.results()),
        "conflicts_only.json": _json_list(map(entries.conflict, verdict.conflicts)),
        "conflict_report.txt": _report(verdict, entries.results()),
    }
    write_files(folder, contents.items())


def write_files(folder: Path, contents: Iterable[tuple[str, Iterable[str]]]) -> None:
    """Writes each named file, piece by piece, into the folder of `--out`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, pieces in contents:
            with (folder / name).open("w", encoding="utf-8") as file:
                file.writelines(pieces)
    except OSError as error:
        raise InputError(
            Place("--out"), f"cannot write to '{folder}' ({error.strerror}); give another folder"
        ) from error


class _Entries:
    """Describes rules and groups of them."""

    def __init__(self, verdict: Verdict) -> None:
        self._rule_set = verdict.rule_set
        self._prover = make_prover(verdict.rule_set)
        self._faults = {fault.rule.id: fault for fault in verdict.inconsistent}
        self._conflicts = {conflict.ids: conflict for conflict in verdict.conflicts}

    def encoded(self, rule: Rule) -> dict[str, Any]:
        condition, action = self._prover.printed(rule.tests), self._prover.printed(rule.effects)
        return {"id": rule.id, "name": rule.name, "condition": condition, "action": action, "original": _sections(rule)}

    def single(self, rule: Rule) -> dict[str, Any]:
        fault = self._faults.get(rule.id)
        core = [asdict(entry) for entry in fault.core] if fault else []
        return {"id": rule.id, "name": rule.name, "consistent": not fault, "kind": fault and fault.kind, "core": core}

    def results(self) -> Iterator[dict[str, Any]]:
        """Every pair, and then the conflicts of more than two rules."""
        larger = (conflict for conflict in self._conflicts.values() if len(conflict.rules) > 2)
        return chain(map(self._pair, combinations(self._rule_set.rules, 2)), map(self.conflict, larger))

    def conflict(self, conflict: Conflict) -> dict[str, Any]:
        vocabulary = self._rule_set.vocabulary
        return self._entry(conflict.rules, reason(conflict, vocabulary), "unsat") | {
            "conflict": True,
            "core": [asdict(entry) for entry in conflict.core],
            "region": region(conflict, vocabulary),
            "witness": dict(conflict.overlap.witness),
        }

    def _pair(self, rules: Sequence[Rule]) -> dict[str, Any]:
        if conflict := self._conflicts.get(tuple(rule.id for rule in rules)):
            return self.conflict(conflict)
        overlap = find_overlap(rules, self._prover)
        if overlap is None:
            return self._entry(rules, "they are never active together", None)
        if fault := next((self._faults[rule.id] for rule in rules if rule.id in self._faults), None):
            return self._entry(rules, f"rule {fault.rule.id} {FAULTS[fault.kind]}, whatever the other does", "unsat")
        values = {**overlap.witness, **{effect.name: effect.value for rule in rules for effect in rule.effects}}
        model = ", ".join(f"{name} = {spell(value)}" for name, value in values.items())
        return self._entry(rules, "their actions can hold together", "sat") | {"model": f"[{model}]"}

    def _entry(self, rules: Sequence[Rule], why: str, combined: str | None) -> dict[str, Any]:
        entry: dict[str, Any] = {f"rule{number}": rule.name for number, rule in enumerate(rules, 1)}
        entry |= {"ids": [rule.id for rule in rules], "sides": [rule.standing for rule in rules]}
        entry |= {"conflict": False, "reason": why}
        for number, rule in enumerate(rules, 1):
            entry[f"rule{number}_condition"] = self._prover.printed(rule.tests)
            entry[f"rule{number}_action"] = self._prover.printed(rule.effects)
        return entry | {"condition_result": "sat" if combined else "unsat", "combined_result": combined}


def _formatted(rule: Rule) -> dict[str, Any]:
    return {"id": rule.id, "name": rule.name, **_sections(rule)}


def _sections(rule: Rule) -> dict[str, list[str]]:
    def lines(terms: Iterable[Term]) -> list[str]:
        return [text for _, text in dict.fromkeys((term.line, term.text) for term in terms)]

    sections = {"trigger": [rule.trigger.text], "condition": lines(rule.conditions), "then": lines(rule.actions)}
    return sections | ({"until": [rule.until.text]} if rule.until else {})


def _report(verdict: Verdict, results: Iterable[dict[str, Any]]) -> Iterator[str]:
    yield f"Rule conflict report\n{'=' * _RULER_WIDTH}\n"
    if not verdict.conflicts:
        yield "No conflicts were found.\n"
    ruler = "-" * _RULER_WIDTH
    for fault in verdict.inconsistent:
        yield "\n".join([f"INCONSISTENT: {fault.rule} {FAULTS[fault.kind]}", *core_lines(fault.core), ruler, ""])
    cores = {conflict.ids: conflict.core for conflict in verdict.conflicts}
    for result in results:
        rules = [verdict.rule_set.rules[number - 1] for number in result["ids"]]
        heading = "CONFLICT" if result["conflict"] else "NO CONFLICT"
        lines = [f"{heading}: {' vs '.join(rule.name for rule in rules)}", f"Reason: {result['reason']}"]
        for number, rule in enumerate(rules, 1):
            lines += [str(rule), *(f"  {part}: {result[f'rule{number}_{part}']}" for part in ("condition", "action"))]
        lines.append(f"Solver result: {result['combined_result'] or result['condition_result']}")
        yield "\n".join([*lines, *core_lines(cores.get(tuple(result["ids"]), ())), ruler, ""])


def _json(value: Any) -> str:
    return json.dumps(value, indent=4, ensure_ascii=False)


def _json_list(items: Iterable[Any]) -> Iterator[str]:
    """A JSON list, an item at a time, because all pairs may not fit in memory."""
    yield "["
    for index, item in enumerate(items):
        yield (",\n" if index else "\n") + "    " + _json(item).replace("\n", "\n    ")
    yield "\n]\n"
