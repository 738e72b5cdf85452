"""A mode while it is being worked out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from anticarla_ros.findings.explaining.causes import describe_cause
from anticarla_ros.findings.explaining.probes import Specimen
from anticarla_ros.findings.explaining.reduction import Reduction
from anticarla_ros.findings.explanation import Condition, Counterfactual, Mode, Reproduction
from anticarla_ros.findings.wording import counted, describe_deed, listed, sentence
from anticarla_ros.model import Scene, Values


@dataclass
class Finding:
    reduction: Reduction
    reproduction: Reproduction
    members: list[Specimen] = field(default_factory=list)
    regions: list[list[Condition]] = field(default_factory=list)
    """For each member that was surveyed, what its failure needs, wherever it happens."""
    counterfactuals: tuple[Counterfactual, ...] | None = None
    minimised: bool = False
    passes_within: int = 0
    avoidable: bool | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def example(self) -> Specimen:
        return self.reduction.probe.specimen

    @property
    def reproduced(self) -> bool:
        return self.reproduction.failures > 0

    @property
    def scene(self) -> Scene:
        return self.reduction.probe.scene(self.reduction.settings)

    @property
    def adversities(self) -> set[str]:
        return {knob.name for knob in self.reduction.knobs.adversities(self.reduction.settings)}

    @property
    def slipped(self) -> frozenset[str]:
        """The conditions that the example met only once an adversity was gone. Another bug may have taken over."""
        conditions, settings = self.reduction.conditions, self.example.settings
        removed = {knob.name for knob in self.reduction.knobs.adversities(settings)} - self.adversities
        return frozenset(name for name in removed & conditions.keys() if not conditions[name].holds(settings))

    def accounts_for(self, specimen: Specimen) -> bool:
        """Whether its values alone show that it belongs here. They do not where such values have also passed."""
        conclusive = self.minimised and not self.passes_within
        return conclusive and specimen.failure == self.example.failure and self._is_met_by(specimen.settings)

    def resembles(self, specimen: Specimen) -> bool:
        return specimen.failure == self.example.failure and any(
            all(condition.holds(specimen.settings) for condition in region) for region in self.regions
        )

    def extend_to(self, reduction: Reduction) -> None:
        """A threshold lies up to a step short of the mark at which it was found."""
        steps = {knob.name: knob.step for knob in reduction.knobs.all if not knob.options}
        self.regions.append([_widened(found, steps.get(found.name, 0.0)) for found in reduction.essentials])

    def mode(self) -> Mode:
        example, reduction = self.example, self.reduction
        members = {member.test: member for member in self.members if member.stands_for_test}
        tests = tuple(sorted(members))
        if not self.reproduced:
            words = f"{describe_deed(example.failure)}, but did not do so again"
            return Mode(example.failure, tests, example.test, words, reproduction=self.reproduction)
        conditions = [
            reduction.conditions[knob.name] for knob in reduction.knobs.all if knob.name in reduction.conditions
        ]
        no_adversity = not self.adversities
        minimal = self.minimised and not reduction.untested
        return Mode(
            example.failure,
            tests,
            example.test,
            sentence(example.failure, conditions, no_adversity=no_adversity, minimal=minimal),
            tuple(conditions),
            other_thresholds=tuple(test for test in tests if not self._is_met_by(members[test].settings)),
            no_adversity=no_adversity,
            reproduction=self.reproduction,
            counterfactuals=self.counterfactuals or (),
            cause="" if self.counterfactuals is None else describe_cause(self.counterfactuals),
            avoidable=self.avoidable,
            notes=(*self._limits(), *self.notes),
        )

    def _is_met_by(self, settings: Values) -> bool:
        return all(condition.holds(settings) for condition in self.reduction.conditions.values())

    def _limits(self) -> Sequence[str]:
        limits = [f"{name} could not be tested: {error}" for name, error in self.reduction.untested.items()]
        if self.minimised and (held := [knob.name for knob in self.reduction.held]):
            limits.append(f"a `require` line keeps {listed(held)} in the scene")
        if self.passes_within:
            limits.append(f"{counted(self.passes_within, 'test')} passed under these conditions, so timing matters too")
        return limits


def _widened(condition: Condition, step: float) -> Condition:
    low, high = condition.at_least, condition.at_most
    return replace(
        condition, at_least=None if low is None else low - step, at_most=None if high is None else high + step
    )
