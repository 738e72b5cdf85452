"""A mode while it is being worked out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from anticarla_ros.findings.explaining.causes import describe_cause
from anticarla_ros.findings.explaining.probes import FailingTest
from anticarla_ros.findings.explaining.reduction import Reduction
from anticarla_ros.findings.explanation import Condition, Counterfactual, Mode, Reproduction
from anticarla_ros.findings.wording import counted, describe_deed, listed, sentence
from anticarla_ros.model import Scene, Values


@dataclass
class Finding:
    reduction: Reduction
    reproduction: Reproduction
    members: list[FailingTest] = field(default_factory=list)
    regions: list[list[Condition]] = field(default_factory=list)
    """For each member that was surveyed, what its failure needs, wherever it happens."""
    counterfactuals: tuple[Counterfactual, ...] | None = None
    minimised: bool = False
    passes_within: int = 0
    avoidable: bool | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def example(self) -> FailingTest:
        return self.reduction.probe.failed

    @property
    def reproduced(self) -> bool:
        return self.reproduction.failures > 0

    @property
    def scene(self) -> Scene:
        return self.reduction.probe.scene(self.reduction.settings)

    @property
    def adversities(self) -> set[str]:
        return {parameter.name for parameter in self.reduction.parameters.adversities(self.reduction.settings)}

    @property
    def slipped(self) -> frozenset[str]:
        """The conditions that the example met only once an adversity was gone. Another bug may have taken over."""
        conditions, settings = self.reduction.conditions, self.example.settings
        removed = {parameter.name for parameter in self.reduction.parameters.adversities(settings)} - self.adversities
        return frozenset(name for name in removed & conditions.keys() if not conditions[name].holds(settings))

    def accounts_for(self, failed: FailingTest) -> bool:
        """Whether its values alone show that it belongs here. They do not where such values have also passed."""
        conclusive = self.minimised and not self.passes_within and failed.failure == self.example.failure
        return conclusive and _meets(failed.settings, self.reduction.conditions.values())

    def is_twin_of(self, known: "Finding") -> bool:
        """Whether the two are one mode. A milder failure may need a circumstance that a harsher one does not."""
        if not (self.reproduced and known.reproduced):
            return self.reproduced == known.reproduced
        mine, theirs = self.reduction.signature, known.reduction.signature
        # Where tests passed under the known conditions, those are not the whole story.
        is_nested = mine <= theirs or (theirs < mine and not known.passes_within)
        circumstances = {parameter.name for parameter in self.reduction.parameters.all if parameter.benign is None}
        differs_by = {name for name, *_ in mine ^ theirs}
        return bool(self.adversities) == bool(known.adversities) and is_nested and differs_by <= circumstances

    def resembles(self, failed: FailingTest) -> bool:
        return failed.failure == self.example.failure and any(
            _meets(failed.settings, region) for region in self.regions
        )

    def extend_to(self, reduction: Reduction) -> None:
        self.regions.append(_widened(reduction.essentials, reduction))

    def mode(self) -> Mode:
        example, reduction = self.example, self.reduction
        members = {member.test: member for member in self.members if member.stands_for_test}
        tests = tuple(sorted(members))
        first = example.result.mode if example.result else example.failure
        if not self.reproduced:
            words = f"{describe_deed(example.failure, example.result)}, but did not do so again"
            return Mode(
                first, tests, example.test, words, reproduction=self.reproduction, worst_failure=example.failure
            )
        conditions = [
            reduction.conditions[parameter.name]
            for parameter in reduction.parameters.all
            if parameter.name in reduction.conditions
        ]
        no_adversity, region = not self.adversities, _widened(conditions, reduction)
        minimal = self.minimised and not reduction.untested
        return Mode(
            first,
            tests,
            example.test,
            sentence(example.failure, conditions, no_adversity=no_adversity, minimal=minimal, result=example.result),
            tuple(conditions),
            other_thresholds=tuple(test for test in tests if not _meets(members[test].settings, region)),
            no_adversity=no_adversity,
            reproduction=self.reproduction,
            counterfactuals=self.counterfactuals or (),
            cause="" if self.counterfactuals is None else describe_cause(self.counterfactuals),
            avoidable=self.avoidable,
            notes=(*self._limits(), *self.notes),
            worst_failure=example.failure,
        )

    def _limits(self) -> Sequence[str]:
        limits = [f"{name} could not be tested: {error}" for name, error in self.reduction.untested.items()]
        if self.minimised and (held := [parameter.name for parameter in self.reduction.held]):
            limits.append(f"a `require` line keeps {listed(held)} in the scene")
        if self.passes_within:
            limits.append(f"{counted(self.passes_within, 'test')} passed under these conditions, so timing matters too")
        return limits


def _meets(settings: Values, conditions: Iterable[Condition]) -> bool:
    return all(condition.holds(settings) for condition in conditions)


def _widened(conditions: Iterable[Condition], reduction: Reduction) -> list[Condition]:
    """A threshold lies up to a step short of the mark at which it was found."""
    steps = {parameter.name: parameter.step for parameter in reduction.parameters.all if not parameter.options}

    def widened(condition: Condition) -> Condition:
        low, high, step = condition.at_least, condition.at_most, steps.get(condition.name, 0.0)
        return replace(
            condition, at_least=None if low is None else low - step, at_most=None if high is None else high + step
        )

    return list(map(widened, conditions))
