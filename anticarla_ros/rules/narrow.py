"""Rewriting a rule so that some of its actions stay out of other rules' way."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from anticarla_ros.model import InputError, Place
from anticarla_ros.rules.constraint import spell
from anticarla_ros.rules.parser import quoted
from anticarla_ros.rules.rule import Rule, Term, constraints_of

if TYPE_CHECKING:
    from anticarla_ros.rules.prover import Prover

MAX_PIECES = 500
"""The rules that one action of one rule may be split over."""
Conditions: TypeAlias = tuple[Term, ...]


def narrow(rule: Rule, avoided: Mapping[Term, Sequence[Conditions]], prover: "Prover") -> list[str]:
    """The rules, as text, that do what this one does, except that no action applies where it must be `avoided`.

    The language has no "or", so what is left of an action's region may take several rules. None are left of a
    rule that loses everywhere.
    """
    by_narrowing: dict[Conditions, list[Term]] = defaultdict(list)
    for action in rule.actions:
        for added in _remainder(rule, avoided.get(action, ()), prover):
            by_narrowing[added].append(action)
    return [_text(rule, added, actions) for added, actions in by_narrowing.items()]


def _remainder(rule: Rule, avoided: Sequence[Conditions], prover: "Prover") -> list[Conditions]:
    """Disjoint sets of further conditions that cover the rule's region without the avoided ones."""
    pieces: list[Conditions] = [()]
    # Wide regions go first: they often swallow the narrow ones, which would split the rule for nothing.
    for hole in sorted(avoided, key=lambda conditions: len(constraints_of(conditions))):
        pieces = [part for piece in pieces for part in _subtract(rule, piece, hole, prover)]
        if len(pieces) > MAX_PIECES:
            message = (
                f"narrowing this rule takes more than the limit of {MAX_PIECES} rules; settle some conflicts first"
            )
            raise InputError(Place(rule.file, rule.line), message)
    return [_without_implied(rule, piece, prover) for piece in pieces]


def _subtract(rule: Rule, piece: Conditions, hole: Conditions, prover: "Prover") -> Iterator[Conditions]:
    if not prover.possible([*rule.tests, *constraints_of(piece + hole)]):
        yield piece
        return
    for term in hole:
        outside = (*piece, term.negated())
        if term.constraints and prover.possible([*rule.tests, *constraints_of(outside)]):
            yield outside
            piece = (*piece, term)


def _without_implied(rule: Rule, piece: Conditions, prover: "Prover") -> Conditions:
    for term in piece:
        others = tuple(other for other in piece if other is not term)
        if not prover.possible([*rule.tests, *constraints_of((*others, term.negated()))]):
            piece = others
    return piece


def with_action(rule: Rule, where: Conditions, action: str, prover: "Prover") -> str:
    """A rule, as text, with this one action wherever both the rule and the further conditions apply."""
    added = _without_implied(rule, tuple(dict.fromkeys(term for term in where if term.constraints)), prover)
    return _text(rule, added, [Term("then", rule.line, action, ())])


def _text(rule: Rule, added: Conditions, actions: Sequence[Term]) -> str:
    sections = {
        "trigger": [rule.trigger.text],
        "condition": [term.text for term in rule.conditions + added],
        "then": [action.alone or action.text for action in actions],
        # Only a rule that its `until` never holds on is narrowed. On a piece, that exit would begin to.
        "until": [rule.until.text] if rule.until and not added else [],
    }
    lines = [f"rule {quoted(rule.name)}", *[f"priority {spell(rule.priority)}"] * bool(rule.priority)]
    for keyword, terms in sections.items():
        lines += [keyword, *(f"    {term}" for term in terms)] if terms else []
    return "\n".join([*lines, "end"])
