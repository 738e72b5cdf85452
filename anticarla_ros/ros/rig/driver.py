"""The simulator's side of a rig."""

from pathlib import Path

from anticarla_ros.driving import drive
from anticarla_ros.driving.guard import guard_for
from anticarla_ros.model import BuiltinStack, Frame, Simulator
from anticarla_ros.processes.watchdog import POLL
from anticarla_ros.ros.bridge import BridgeStack
from anticarla_ros.ros.interfaces import (
    DRIVE_REPORT,
    GROUND_TRUTH,
    PROGRESS,
    RUN_SCENE,
    SCORE,
    WAITING_FOR_SCENE,
    WAITING_FOR_SCORER,
    BeginDrive,
    DriveReport,
    GroundTruth,
    Progress,
    Score,
)
from anticarla_ros.ros.rig.host import Host
from anticarla_ros.ros.rig.plan import lead_of

_PROGRESS_PERIOD = 0.5  # s


class Driver:
    """Drives each scene that it is asked to, publishes its ground truth, and then reports on the drive."""

    def __init__(self, host: Host, simulator: Simulator, stack: BridgeStack) -> None:
        self._host = host
        self._simulator = simulator
        self._stack = stack
        self._next: BeginDrive | None = None
        self._drive = self._test = self._step = 0
        self._scored, self._ended = -1, False
        self._lead = lead_of(host.plan.setup)
        self._unsent: GroundTruth | None = None
        # The pilot reads no ground truth, so that can be sent while the pilot works out its command.
        self._defers_truth = self._lead > 0 and isinstance(host.plan.setup.agent.stack, BuiltinStack)
        node = host.node
        self._publish_truth = GROUND_TRUTH.publisher(node)
        self._publish_report = DRIVE_REPORT.publisher(node)
        publish_progress = PROGRESS.publisher(node)
        node.create_timer(
            _PROGRESS_PERIOD, lambda: publish_progress(Progress(self._test, self._step, host.waiting_for))
        )
        self._scores = SCORE.inbox(node, self._note_score)
        RUN_SCENE.serve(node, self._accept)

    def serve(self) -> None:
        while True:
            self._host.waiting_for = WAITING_FOR_SCENE
            while self._next is None:
                self._host.executor.spin_once(timeout_sec=POLL)
            asked, self._next = self._next, None
            self._run(asked)

    def _accept(self, asked: BeginDrive) -> None:
        self._host.supervisor.check()
        self._next = asked

    def _note_score(self, score: Score) -> None:
        if score.drive == self._drive:
            self._scored, self._ended = score.step, score.ended

    def _run(self, asked: BeginDrive) -> None:
        self._drive, self._test, self._step = asked.drive, asked.job.test, 0
        self._scored, self._ended = -1, False
        self._host.waiting_for = ""
        self._stack.prepare(asked.job, Path(asked.folder), self._send_truth)
        setup = self._host.plan.setup
        guard = guard_for(setup, asked.job.scene)
        driven = drive(asked.job, setup.agent, self._simulator, self._stack, self._watch, guard=guard)
        self._send_truth()
        if len(driven.trace.track):
            self._await_score(self._step)
        self._publish_report(DriveReport(asked.drive, driven))

    def _watch(self, frame: Frame) -> bool:
        self._step, self._unsent = frame.step, GroundTruth(self._drive, frame)
        if not self._defers_truth:
            self._send_truth()
        self._await_score(frame.step - self._lead)
        return self._ended

    def _send_truth(self) -> None:
        if truth := self._unsent:
            self._unsent = None
            self._publish_truth(truth)

    def _await_score(self, step: int) -> None:
        self._scores.deliver()
        while self._scored < step:
            self._host.waiting_for, self._scores.awaited = WAITING_FOR_SCORER, True
            self._host.executor.spin_once(timeout_sec=POLL)
        self._host.waiting_for, self._scores.awaited = "", False
