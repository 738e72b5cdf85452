"""Which failures look like a known one by their values alone."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from anticarla_ros.findings.explaining.finding import Finding
from anticarla_ros.findings.explaining.parameters import Role
from anticarla_ros.findings.explaining.probes import FailingTest
from anticarla_ros.findings.explaining.reduction import shortfall
from anticarla_ros.findings.explanation import Condition


@dataclass(frozen=True, eq=False)
class Region:
    """The tests that fail as a finding's member does, and are at least as harsh in all that it needs."""

    finding: Finding
    member: FailingTest
    conditions: tuple[Condition, ...]

    @cached_property
    def is_conclusive(self) -> bool:
        """Whether no test has passed in it, so that its conditions seem to be enough."""
        return not any(all(each.holds(row) for each in self.conditions) for row in self.member.origin.passes)

    def distance(self, failed: FailingTest) -> float:
        """0 within it."""
        member = self.member
        if failed.origin is not member.origin or failed.failure != member.failure:
            return math.inf
        if failed.idle_faults & {each.name.partition(".")[0] for each in self.conditions}:
            return math.inf
        return shortfall(self.conditions, failed.settings, member.origin.parameters.named)


def region_of(finding: Finding, member: FailingTest) -> Region:
    """Each bound lies at the member's own value."""
    counterparts = finding.counterparts(member) or {}
    parameters, settings = member.origin.parameters, member.settings
    faults = {each.entity for each in counterparts if each.role is Role.FAULT}
    bounds = {each: each.benign for each in parameters.all if each.role is Role.SEVERITY and each.entity in faults}
    if member.origin is finding.example.origin and not finding.is_physical:
        bounds |= {each: each.benign for each in finding.reduction.needed(Role.STORY, Role.TRAFFIC, Role.OTHER)}
    conditions = []
    for each, passing in (bounds | counterparts).items():
        value, known = settings[each.name], finding.reduction.conditions.get(each.name)
        if each.options:
            conditions.append(Condition(each.name, options=(value,)))
        elif known and known.at_least is not None and known.at_most is not None:
            conditions.append(_stretched(known, float(value)))
        elif float(value) > float(passing or 0):
            conditions.append(Condition(each.name, at_least=float(value)))
        else:
            conditions.append(Condition(each.name, at_most=float(value)))
    return Region(finding, member, tuple(conditions))


def _stretched(band: Condition, value: float) -> Condition:
    ends: Iterable[float] = [end for end in (band.at_least, band.at_most, value) if end is not None]
    return replace(band, at_least=min(ends), at_most=max(ends))
