"""Which rules a campaign may drive with."""

import logging
from collections.abc import Callable

from anticarla_ros.campaign.plan import RunOptions
from anticarla_ros.model import Agent, BuiltinStack, InputError, OutsideStack, Place, RuleSources
from anticarla_ros.model.result import GUARD_NOTICE
from anticarla_ros.rules import MEASURED_VARIABLES, Review, load_rules, review

Verifier = Callable[[RuleSources, str | None], Review]
"""Is given the rules and the policy."""

_log = logging.getLogger(__name__)


def admit_rules(written: RuleSources, options: RunOptions, verifier: Verifier = review) -> RuleSources:
    """Gives the rules to drive with. Refuses conflicts unless the policy settles them, or they are allowed."""
    if not written.files and not options.policy:
        return RuleSources()
    reviewed = verifier(written, options.policy)
    for note in reviewed.notes:
        _log.warning("%s", note)
    if reviewed.objections and not options.allow_conflicts:
        first, count = reviewed.objections[0], len(reviewed.objections)
        fix = "mend the rules" if options.policy else "choose a --policy (permanent, repair or safer)"
        more = f"`anticarla rules check` lists all {count}. " if count > 1 else ""
        raise InputError(
            Place(first.file, first.line), f"{first.text}\n{more}To drive, {fix}, or add --allow-conflicts."
        )
    return reviewed.rules


def warn_of_unheeded_rules(rules: RuleSources, agent: Agent, *, guard: bool = False) -> None:
    """Names the rules that will be neither obeyed nor monitored as their author expects."""
    if guard:
        _log.warning("%s", GUARD_NOTICE if rules.files else "--guard has nothing to enforce; add --rules or --repairs")
    if not rules.files:
        return
    rule_set = load_rules(rules)
    for rule in rule_set.rules:
        if unmeasured := sorted(rule.variables - MEASURED_VARIABLES):
            _log.warning("%s is never active, as no simulator measures %s", rule, ", ".join(unmeasured))
    if guard:
        from anticarla_ros.driving.guard import unenforced_by_guard

        if settings := unenforced_by_guard(rule_set):
            _log.warning("the guard cannot enforce %s", ", ".join(settings))
        return
    if not isinstance(agent.stack, BuiltinStack):
        how = "; it obeys the rules only if it reads /anticarla/rules/active" * isinstance(agent.stack, OutsideStack)
        _log.warning("your stack is only monitored%s; --guard enforces them", how)
        return
    from anticarla_ros.pilot import unheeded

    for rule in rule_set.rules:
        if rule.variables <= MEASURED_VARIABLES and (why := unheeded(rule, agent)):
            _log.warning("%s: the pilot %s", rule, why)
