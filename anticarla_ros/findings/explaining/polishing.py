"""Gives each mode its thresholds and its simplest scene, once all causes are known."""

from collections.abc import Sequence
from contextlib import suppress

from anticarla_ros.findings.explaining.examination import survey
from anticarla_ros.findings.explaining.finding import Finding, by_cause, leaders
from anticarla_ros.findings.explaining.hidden import MAX_HIDDEN, HiddenCauses, share_out
from anticarla_ros.findings.explaining.probes import DriveCache, Inconclusive
from anticarla_ros.findings.explaining.thresholds import find_thresholds, move_to_thresholds, round_values


def polish(drives: DriveCache, findings: Sequence[Finding]) -> None:
    """What it learns can join two modes or part them, and so give one another scene."""
    while rough := [finding for finding in leaders(findings) if not finding.is_polished]:
        reductions = [finding.reduction for finding in rough]
        for reduction in reductions:
            round_values(reduction)
        find_thresholds(drives, reductions)
        for finding in rough:
            survey(finding)
            find_thresholds(drives, [finding.reduction])
            _finish(drives, finding)


def find_rivals(drives: DriveCache, findings: Sequence[Finding], hidden: HiddenCauses) -> None:
    """Only a mode's thresholds show whether its tests have a second cause in their timing."""
    for group in by_cause(findings):
        rivals: list[Finding] = []
        while group[0].timing and len(rivals) < MAX_HIDDEN and (rival := hidden.find_rival(group, rivals)):
            rivals.append(rival)
            polish(drives, findings)
        if rivals:
            share_out(group, rivals)
    polish(drives, findings)


def _finish(drives: DriveCache, finding: Finding) -> None:
    reduction = finding.reduction
    if not finding.is_a_matter_of_timing:
        reduction.learn_from_passes()
        find_thresholds(drives, [reduction])
    move_to_thresholds(reduction)
    while reduction.open_bounds:
        find_thresholds(drives, [reduction])
        move_to_thresholds(reduction)
    with suppress(Inconclusive):
        finding.reproduction += reduction.probe.rerun(reduction.settings, 1)
    finding.is_polished = True
