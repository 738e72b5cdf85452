"""What a campaign needs to know of its rules, as plain values that can cross the graph."""

from dataclasses import dataclass

from anticarla_ros.model import InputError, Place, RuleSources, suggest
from anticarla_ros.rules.detect import verify
from anticarla_ros.rules.explain import describe
from anticarla_ros.rules.parser import load_rules
from anticarla_ros.rules.resolution import Policy, resolve
from anticarla_ros.rules.rule import Rule


@dataclass(frozen=True)
class Objection:
    """A conflict, or a rule that contradicts itself. The place is that of its last rule."""

    rules: tuple[int, ...]
    file: str
    line: int
    text: str


@dataclass(frozen=True)
class Review:
    """`rules` are as resolved. `notes` say what that changed, and which rules can never fire."""

    rules: RuleSources
    objections: tuple[Objection, ...]
    notes: tuple[str, ...]


def review(sources: RuleSources, policy: str | None = None) -> Review:
    """Verifies rules, after resolving their conflicts if a policy is named."""
    if policy is None:
        verdict, notes = verify(load_rules(sources)), []
    else:
        resolution = resolve(load_rules(sources), _policy(policy))
        verdict, notes = resolution.verdict, resolution.notes
    vocabulary = verdict.rule_set.vocabulary
    objections = [_objection(conflict.rules, describe(conflict, vocabulary)) for conflict in verdict.conflicts]
    for finding in verdict.inconsistent:
        if finding.kind == "actions":
            objections.append(_objection((finding.rule,), describe(finding, vocabulary)))
        else:
            notes.append(describe(finding, vocabulary))
    return Review(verdict.rule_set.sources, tuple(objections), tuple(notes))


def _objection(rules: tuple[Rule, ...], text: str) -> Objection:
    return Objection(tuple(rule.id for rule in rules), rules[-1].file, rules[-1].line, text)


def _policy(name: str) -> Policy:
    names = [policy.value for policy in Policy]
    if name.lower() not in names:
        raise InputError(Place("--policy"), f"there is no policy '{name}'; {suggest(name, names)}")
    return Policy(name.lower())
