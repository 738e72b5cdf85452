"""Stacks with known bugs. A bug is a function from a scene to the infraction that it commits, its kind, or ''."""

from dataclasses import dataclass, field

from anticarla_ros.campaign import RunOptions, Services, conduct, create_campaign
from anticarla_ros.driving import LocalRunner
from anticarla_ros.findings import Workers
from anticarla_ros.model import (
    Answer,
    BuiltinStack,
    Control,
    FaultReport,
    HazardReport,
    Infraction,
    Outcome,
    Result,
    Status,
)

ERROR = "error"


@dataclass
class Oracle:
    """A runner that simulates nothing, so that tests cost little. `reference` is the ground-truth pilot's bug."""

    bug: object
    reference: object = lambda scene: ""
    fires: bool = True
    scenes: list = field(default_factory=list)

    def open(self, setup, worker):
        self._is_reference = setup.agent.stack == BuiltinStack("ground_truth")
        return self

    @property
    def workers(self):
        return Workers(self.open)

    def run(self, job):
        scene = job.scene
        self.scenes.append(scene)
        kind = (self.reference if self._is_reference else self.bug)(scene)
        if kind == ERROR:
            return Outcome(Result(Status.ERROR, error="the simulator died"))
        found = kind if isinstance(kind, Infraction) else Infraction(kind, 1.0, 0.0, 0.0)
        score = 0.4 if kind else 0.0
        result = Result(
            Status.FAILED if kind else Status.PASSED,
            test_score=score,
            driving_score=100 / (1 + score),
            route_completion=100.0,
            margin=-score or 1.0,
            infractions=(found,) if kind else (),
            ending="completed",
            hazards=tuple(HazardReport(hazard.name, hazard.kind, self.fires) for hazard in scene.hazards),
            faults=tuple(FaultReport(fault.name, fault.kind, self.fires) for fault in scene.faults),
        )
        return Outcome(result)

    def close(self):
        pass


class Swerver:
    """A stack on the embedded simulator. It coasts straight on, but swerves where `bug` holds."""

    def __init__(self, bug):
        self._bug = bug

    def open(self, setup, worker):
        self._runner = LocalRunner(setup, None if setup.agent.stack == BuiltinStack("ground_truth") else self)
        return self

    @property
    def workers(self):
        return Workers(self.open)

    def run(self, job):
        self._steer = -0.15 if self._bug(job.scene) else 0.0
        return self._runner.run(job)

    def close(self):
        self._runner.close()

    def begin(self, mission, hold):
        pass

    def reads(self):
        return ()

    def act(self, observation, truth):
        return Answer(Control(throttle=0.8, steer=self._steer))

    def end(self):
        pass


def campaign(folder, text, stack, **options):
    """Runs a campaign of this scenario in `folder`, and gives its store, held for writing."""
    scene = folder.with_suffix(".sdl")
    scene.write_text(text)
    asked = {"sampler": "halton", "tests": 60, "in_process": True} | options
    store = create_campaign(RunOptions(scene=scene, out=folder, **asked))
    conduct(store, Services(runner=stack.open))
    scene.unlink()
    return store
