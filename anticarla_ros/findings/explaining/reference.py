"""What the ground-truth pilot shows about a finding: whether its scene is fair, and its failure avoidable."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace

from anticarla_ros.campaign import Store
from anticarla_ros.campaign.terminal import describe_deed
from anticarla_ros.findings.explaining.examination import find_cause
from anticarla_ros.findings.explaining.finding import Finding
from anticarla_ros.findings.explaining.journal import DriveJournal
from anticarla_ros.findings.explaining.parameters import Role
from anticarla_ros.findings.explaining.probes import BudgetSpent, DriveCache
from anticarla_ros.findings.explaining.reduction import Reduction
from anticarla_ros.findings.extra_tests import Budget, Workers
from anticarla_ros.model import BuiltinStack, Result, RuleSources, Scene, Setup, Status


class Reference:
    """It gets a runner of its own, once the stack's is closed: a process or a CARLA server holds only one world."""

    def __init__(self, store: Store, stack: DriveJournal, workers: Workers, budget: Budget) -> None:
        setup = reference_setup(store.plan.setup)
        self.journal = DriveJournal(store, setup, replace(workers, count=1), budget, "reference")
        self._drives = DriveCache(self.journal)
        self._is_the_stack = setup == store.plan.setup
        self._stack, self._budget = stack, budget

    def restore_premises(self, findings: Sequence[Finding]) -> None:
        """A requirement to wait at a red light is also broken once the red light is removed, but that is no bug."""
        for finding in findings:
            reduction = finding.reduction
            story = reduction.parameters.adversities(reduction.with_story, Role.STORY)
            is_whole = all(each.is_adverse(reduction.settings) for each in story)
            if self._is_the_stack or is_whole or finding.example.infraction.kind != "requirement":
                continue
            if self._fails_too(finding, finding.scene) and not self._fails_too(
                finding, reduction.probe.scene(reduction.with_story)
            ):
                finding.reduction = Reduction(reduction.probe, reduction.with_story)
                finding.reduction.premise = {each.name for each in story}
                finding.has_cause = finding.is_surveyed = False
                find_cause(finding)

    def judge(self, findings: Sequence[Finding]) -> bool:
        """Notes whether each is avoidable. False if the budget did not allow that."""
        asked = {}
        for finding in findings:
            if self._is_the_stack and reference_scene(finding.scene) == finding.scene:
                finding.notes.append(
                    "the stack is the ground-truth pilot itself, so nothing shows whether this is avoidable"
                )
            else:
                asked[finding] = reference_scene(finding.scene)
        with suppress(BudgetSpent):
            self._drive(list(asked.values()))
        for finding, scene in asked.items():
            if results := self._drives.results(scene):
                _weigh(finding, results[0])
            else:
                finding.notes.append(f"the ground-truth pilot did not drive it: {self._budget.why_spent}")
        return all(map(self._drives.results, asked.values()))

    def _fails_too(self, finding: Finding, scene: Scene) -> bool:
        self._drive([reference_scene(scene)])
        return bool(finding.reduction.probe.own_infractions(self._drives.results(reference_scene(scene))[0]))

    def _drive(self, scenes: Sequence[Scene]) -> None:
        self._stack.close()
        with closing(self.journal):
            self._drives.drive(scenes)


def _weigh(finding: Finding, reference: Result) -> None:
    if reference.status is Status.ERROR:
        finding.notes.append(f"the ground-truth pilot could not drive it: {reference.error}")
    elif reference.status is Status.PASSED or finding.reduction.probe.own_infractions(reference):
        finding.avoidable = reference.status is Status.PASSED
    else:
        deed = describe_deed(reference.worst_failure)
        finding.notes.append(f"the ground-truth pilot fails in another way: it {deed}")


def reference_setup(setup: Setup) -> Setup:
    """The same car and simulator, driven by the ground-truth pilot with no rules."""
    agent = replace(setup.agent, stack=BuiltinStack("ground_truth"))
    return replace(setup, agent=agent, rules=RuleSources(), guard=False)


def reference_scene(scene: Scene) -> Scene:
    """The reference sees the truth, so only faults of the actuators are left. It keeps its own parameters."""
    return replace(scene, stack={}, faults=tuple(fault for fault in scene.faults if not fault.sensors))
