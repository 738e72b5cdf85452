"""Finds the cause of one failure, or shows that it has a cause that is known."""

from collections.abc import Collection
from contextlib import suppress

from anticarla_ros.findings.explaining.causes import try_counterfactuals
from anticarla_ros.findings.explaining.finding import Finding
from anticarla_ros.findings.explaining.parameters import ReducibleParameter, Role
from anticarla_ros.findings.explaining.probes import Inconclusive
from anticarla_ros.findings.explaining.reduction import Reduction
from anticarla_ros.findings.harm import harm_of
from anticarla_ros.model import Values

MAX_TRIED_ALONE = 3


def find_cause(finding: Finding, first: Collection[str] = ()) -> None:
    """Removes what the failure does not need. Those named in `first` are thought to be needed."""
    finding.reduction.remove_adversities(first)
    _try_counterfactuals(finding)
    if finding.is_physical and len(finding.stresses) > 1 and _fails_with_one_stress(finding):
        finding.reduction.remove_adversities()
        _try_counterfactuals(finding)
    has_own = any(each.entity == "stack" for each in finding.reduction.parameters.all)
    if not finding.is_a_matter_of_timing or (has_own and not finding.is_physical):
        survey(finding)
    finding.harm = max(map(harm_of, finding.reduction.probe.infractions(finding.scene)), default=None)
    finding.has_cause = True


def survey(finding: Finding) -> None:
    """Finds the circumstances that matter."""
    if finding.is_surveyed:
        return
    if not finding.is_physical:
        finding.reduction.isolate_circumstances()
    finding.reduction.vary_circumstances()
    if not finding.is_a_matter_of_timing:
        finding.reduction.learn_from_passes()
    finding.is_surveyed = True


def _try_counterfactuals(finding: Finding) -> None:
    finding.counterfactuals = ()
    try:
        finding.counterfactuals = try_counterfactuals(finding.reduction)
    except Inconclusive as error:
        finding.notes.append(f"the cause could not be tested: {error}")


def _fails_with_one_stress(finding: Finding) -> bool:
    """Weak brakes on a wet road are the bug of the weak brakes, if weaker ones fail on a dry road."""
    reduction = finding.reduction
    parameters, stresses = reduction.parameters, list(finding.stresses.values())
    for own in stresses[:MAX_TRIED_ALONE]:
        others = {each.name for stress in stresses if stress is not own for each in stress}
        trial = parameters.calmed(reduction.settings, parameters.named.keys() - others)
        for each in own:
            dial = parameters.named.get(f"{each.entity}.severity") if each.role is Role.FAULT else each
            if dial:
                trial = parameters.furthest(trial, dial, _harshest(dial, trial), reduction.spare)
        with suppress(Inconclusive):
            if reduction.adopt(trial):
                return True
    return False


def _harshest(parameter: ReducibleParameter, settings: Values) -> float:
    return parameter.high if float(settings[parameter.name]) > float(parameter.benign or 0) else parameter.low


def has_cause_of(finding: Finding, reduction: Reduction) -> bool:
    """Whether another failure needs what the finding needs. Its reduction keeps whatever could be removed."""
    parameters, failed = reduction.parameters, reduction.probe.failed
    if (counterparts := finding.counterparts(failed)) is None:
        return False
    if not finding.is_physical:
        # It is not known how these act, so they must be enough, and needed wherever they are milder than before.
        own = finding.reduction.conditions
        roles = (Role.OTHER, Role.TRAFFIC) if finding.reduction.needed(Role.TRAFFIC) else (Role.OTHER,)
        keeping = {*own, *(each.name for each in parameters.adversities(reduction.settings, *roles))}
        if not reduction.adopt(parameters.calmed(reduction.settings, keeping)):
            return False
        counterparts = {each: off for each, off in counterparts.items() if not own[each.name].holds(failed.settings)}
    for parameter, off in counterparts.items():
        trial = parameters.furthest(reduction.settings, parameter, off, reduction.spare)
        if reduction.adopt(trial):
            return False
    return True
