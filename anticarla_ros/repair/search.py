"""The rules for one target: which templates are tried, which one wins, and why none does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from anticarla_ros.findings.extra_tests import Progress
from anticarla_ros.model import Agent, BuiltinStack
from anticarla_ros.model.wording import counted
from anticarla_ros.pilot.style import Style, perceived_variables
from anticarla_ros.repair.cases import Case
from anticarla_ros.repair.drives import BudgetSpent, Drives
from anticarla_ros.repair.fitting import Candidate, Checks, Fitter
from anticarla_ros.repair.proposals import BEYOND_RULES, Proposal, Template, bad_weather, speed_cap, templates_for
from anticarla_ros.repair.rulebook import Rulebook
from anticarla_ros.repair.targets import Target
from anticarla_ros.rules import MEASURED_VARIABLES

NO_RULE = "no rule can help: "
_MOST_TEMPLATES = 3
"""In the rules of one target."""
_RIVALS = 2
"""It stops looking once so many templates fix every case."""
_CHEAP = 0.05
"""At this cost or less, one is enough."""
_PILOT_DEFAULTS = vars(Style(0.0))


class RuleSearch:
    def __init__(self, agent: Agent, drives: Drives, rulebook: Rulebook, checks: Checks, progress: Progress) -> None:
        self._drives, self._rulebook, self._checks, self._progress = drives, rulebook, checks, progress
        self._is_pilot = isinstance(agent.stack, BuiltinStack) and not drives.guard
        self.observable = perceived_variables(agent) if self._is_pilot else MEASURED_VARIABLES

    def fit(self, target: Target, others: tuple[Proposal, ...], allowance: int) -> None:
        """Replaces the target's rules, unless the new ones fix less. No template is begun past the allowance."""
        if all(case.kind in BEYOND_RULES for case in target.cases):
            target.why_not = NO_RULE + BEYOND_RULES[target.cases[0].kind]
            return
        self._end = self._drives.budget.used + allowance
        self._tried, self._is_cut_short = 0, False
        fitter = Fitter(self._drives, self._rulebook, self._checks, others, target.cases, target.simplest)
        chosen: list[Candidate] = []
        left = list(target.cases)
        try:
            left = [each.case for each in fitter.compare((), left) or () if not each.passes]
            while left and len(chosen) < _MOST_TEMPLATES:
                fitter.cases = left
                if (best := self._best(target, fitter, {candidate.template for candidate in chosen})) is None:
                    break
                chosen.append(best)
                fitter.others += best.proposals
                left = [case for case in left if case not in best.fixed]
            why_not = self._why_not(target, left, fitter.refusals, is_partial=len(left) < len(target.cases))
        except BudgetSpent:
            why_not = self._cut_short
        if not target.proposals or len(target.cases) - len(left) >= target.fixed:
            target.templates = [candidate.template for candidate in chosen]
            target.proposals = tuple(proposal for candidate in chosen for proposal in candidate.proposals)
            target.fixed = len(target.cases) - len(left)
        target.why_not = why_not

    def _best(self, target: Target, fitter: Fitter, taken: set[Template]) -> Candidate | None:
        found: list[Candidate] = []
        for template in (each for each in self._templates(target, fitter.cases) if each not in taken):
            is_blanket = template.near is None and not template.weather and template.action.name == "max_plan_speed"
            if self._drives.budget.used >= self._end or (is_blanket and (found or taken)):
                self._is_cut_short |= not is_blanket
                break
            try:
                candidate = fitter.fit(template)
            except BudgetSpent:
                self._is_cut_short = True
                break
            self._tried += 1
            if candidate is None:
                continue
            self._progress(f"  '{candidate.proposals[-1].name}' fixes {len(candidate.fixed)} of {len(fitter.cases)}")
            found.append(candidate)
            whole = [each for each in found if each.merit[0] == len(fitter.cases)]
            if len(whole) >= (1 if target.templates or any(each.cost <= _CHEAP for each in whole) else _RIVALS):
                break
        return max(found, key=lambda candidate: candidate.merit, default=None)

    def _templates(self, target: Target, cases: Sequence[Case]) -> Iterator[Template]:
        """Those that won before come first. The mode says which weather matters; else all that its cases share does."""
        cap = speed_cap(max(case.before.speeds.max(initial=0.0) for case in cases))
        shared = bad_weather([case.scene for case in cases], self.observable)
        weather = bad_weather(target.simplest[:1], self.observable) if target.simplest else shared
        templates = [*templates_for([case.kind for case in cases], weather, cap)]
        if shared != weather:
            templates.insert(-1, Template(cap, shared))
        earlier = {(each.action.name, each.weather, each.near) for each in target.templates}
        templates.sort(key=lambda each: (each.action.name, each.weather, each.near) not in earlier)
        for template in dict.fromkeys(templates):
            action = template.action
            if not self._is_pilot or action is cap:
                yield template
            elif action.name in _PILOT_DEFAULTS:
                levels = tuple(level for level in action.levels if level > _PILOT_DEFAULTS[action.name])
                yield replace(template, action=replace(action, levels=levels))

    @property
    def _cut_short(self) -> str:
        return f"not every rule was tried within the --budget of {self._drives.budget.total}; raise it"

    def _why_not(self, target: Target, left: Sequence[Case], refusals: Sequence[str], *, is_partial: bool) -> str:
        if not left:
            return ""
        if self._is_cut_short:
            return self._cut_short
        reasons = [f"none of {counted(self._tried, 'kind')} of rule fixes {'the rest' if is_partial else 'it'}"]
        reasons += sorted(refusals, key=lambda refusal: "helps" in refusal)[-1:]
        faults = set.intersection(*({(f.name, f.kind, f.sensors) for f in case.scene.faults} for case in left))
        for name, kind, sensors in sorted(faults):
            lacks = "the stack does not perceive" if sensors else "the car cannot do"
            on = f" on {', '.join(sensors)}" if sensors else ""
            reasons.append(f"it has the fault {name} ({kind}{on}), and no rule makes up for what {lacks}")
        if self._drives.guard and self._drives.is_perceptual(left[0]):
            reasons.append("its cause is perception, so a rule for which the guard reads ground truth is no fix")
        if target.mode and target.mode.avoidable is False:
            reasons.append("the ground-truth pilot fails there too")
        return ("" if is_partial else NO_RULE) + "; ".join(reasons)
