"""The one loop over steps: the story, ground truth, sensors, faults, the stack, its command."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from anticarla_ros.driving.guard import Guard, Guarding
from anticarla_ros.driving.observe import mission_of, observe
from anticarla_ros.driving.tracer import Tracer, worth_keeping
from anticarla_ros.faults import FaultInjector
from anticarla_ros.model import (
    RATE,
    Agent,
    Answer,
    EnvironmentFailure,
    Event,
    Frame,
    Job,
    Observation,
    Outcome,
    Result,
    Simulator,
    Stack,
    StackCrash,
    Status,
    Trace,
)
from anticarla_ros.story import Director

Watcher = Callable[[Frame], bool]
"""Is given each frame, and says whether the test has ended. It may say so late."""


@dataclass(frozen=True, eq=False)
class Drive:
    """The simulator's side of a test. The scorer's side is a `Result`; `conclude` joins the two."""

    trace: Trace
    wall_seconds: float = 0.0
    interruption: str = ""
    stack_crashed: bool = False
    guarding: Guarding | None = None


def drive(
    job: Job, agent: Agent, simulator: Simulator, stack: Stack, watch: Watcher, *, guard: Guard | None = None
) -> Drive:
    """Drives the job's scene until `watch` ends it, its time is up, or the stack or the simulator fails."""
    steps = _Steps(job, agent, simulator, stack, guard)
    interruption, crashed = "", False
    try:
        steps.run(watch)
    except (StackCrash, EnvironmentFailure) as error:
        interruption, crashed = str(error), isinstance(error, StackCrash)
    finally:
        stack.end()
    return Drive(steps.tracer.trace(), steps.wall_seconds, interruption, crashed, guard.guarding if guard else None)


def conclude(driven: Drive, result: Result, *, whole_trace: bool = False) -> Outcome:
    """What went wrong after the frame that ended the test is no part of the test."""
    if len(driven.trace.track) == 0:
        return Outcome(Result(Status.ERROR, error=driven.interruption), interruption=driven.interruption)
    guard = driven.guarding.report(round(result.simulated_seconds * RATE)) if driven.guarding else None
    result = replace(result, wall_seconds=driven.wall_seconds, guard=guard)
    if result.ending:
        return Outcome(result, worth_keeping(driven.trace, result, whole=whole_trace))
    return Outcome(result, driven.trace, driven.interruption, driven.stack_crashed)


class _Steps:
    def __init__(self, job: Job, agent: Agent, simulator: Simulator, stack: Stack, guard: Guard | None) -> None:
        self._guard = guard
        self._job = job
        self._simulator = simulator
        self._stack = stack
        self._faults = FaultInjector(job.scene.faults, agent.sensors, job.scene.seed)
        self.tracer = Tracer(agent.sensors, has_story=bool(job.scene.actor_ids), whole=agent.record.whole_trace)
        self.wall_seconds = 0.0

    def run(self, watch: Watcher) -> None:
        scene = self._job.scene
        frame = self._begin()
        director = Director(scene, self._simulator)
        pending: tuple[Event, ...] = ()
        began = time.monotonic()
        while True:
            frame = director.play(replace(frame, events=(*frame.events, *pending)) if pending else frame)
            self.tracer.add_frame(frame)
            if watch(frame) or frame.time >= scene.duration:
                return
            self._faults.trigger(frame.step, director.signals.holds)
            observation = self._faults.observe(self._observe(frame))
            self.tracer.add_observation(observation)
            answer = self._stack.act(observation, frame)
            self.tracer.add_command(answer.control)
            frame = self._apply(answer, frame, director)
            pending = (*answer.events, *self._faults.take_events(answer.ignored))
            self.wall_seconds = time.monotonic() - began
            if self._job.real_time:
                time.sleep(max(0.0, frame.time - self.wall_seconds))

    def _apply(self, answer: Answer, frame: Frame, director: Director) -> Frame:
        guard, carried = self._guard, director.carried(answer.carried)
        if guard:
            guard.observe(frame, director.signals.situation)
        if carried is None:
            control = guard.control(answer.control) if guard else answer.control
            return self._simulator.step(self._faults.control(frame.step, control))
        if guard and carried is answer.carried:
            carried = guard.carried(*carried)
        elif guard:
            guard.note_story_drives()
        return self._simulator.carry(*carried)

    def _begin(self) -> Frame:
        first = self._simulator.reset(self._job.scene)

        def hold() -> tuple[Observation, Frame]:
            self._simulator.hold()
            return self._observe(first), first

        mission = mission_of(self._job.scene, first)
        self._stack.begin(replace(mission, light_boxes=getattr(self._simulator, "light_boxes", ())), hold)
        return first

    def _observe(self, frame: Frame) -> Observation:
        return observe(frame, self._simulator.sense(self._stack.reads()), self._job.scene.weather)
