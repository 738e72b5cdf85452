"""Why a scene fails, and whether it need have."""

from collections.abc import Sequence
from dataclasses import replace

from anticarla_ros.findings.explaining.probes import Probe
from anticarla_ros.findings.explanation import Change, Counterfactual
from anticarla_ros.findings.wording import listed
from anticarla_ros.model import BuiltinStack, RuleSources, Scene, Setup, Weather

_CAUSES = {
    Change.WITHOUT_FAULTS: "the injected fault",
    Change.CLEAR_SENSORS: "what the weather does to the sensors",
    Change.DRY_GRIP: "the loss of grip",
}


def try_counterfactuals(probe: Probe, scene: Scene) -> tuple[Counterfactual, ...]:
    """Those that change anything in this scene."""
    changed = {}
    if scene.faults:
        changed[Change.WITHOUT_FAULTS] = replace(scene, faults=())
    if scene.weather != Weather():
        changed[Change.CLEAR_SENSORS] = replace(scene, clear_sensors=True)
        changed[Change.DRY_GRIP] = replace(scene, dry_grip=True)
    return tuple(map(Counterfactual, changed, probe.each_fails(list(changed.values()))))


def describe_cause(counterfactuals: Sequence[Counterfactual]) -> str:
    causes = [_CAUSES[tried.change] for tried in counterfactuals if not tried.still_fails]
    return listed(causes) or "the stack's own driving, and not a fault or an effect of the weather"


def reference_setup(setup: Setup) -> Setup:
    """The same car and simulator, driven by the ground-truth pilot with no rules."""
    return replace(setup, agent=replace(setup.agent, stack=BuiltinStack("ground_truth")), rules=RuleSources())


def reference_scene(scene: Scene) -> Scene:
    """The reference sees the truth, so only faults of the actuators are left. It keeps its own parameters."""
    return replace(scene, stack={}, faults=tuple(fault for fault in scene.faults if not fault.sensors))
