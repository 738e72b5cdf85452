"""The `scorer` node."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from rclpy.node import Node

from anticarla_ros.driving import Judge
from anticarla_ros.model import EnvironmentFailure, Result, Setup, Status
from anticarla_ros.model.topics import Names
from anticarla_ros.nodes.recorder import Recorder
from anticarla_ros.processes.watchdog import POLL
from anticarla_ros.ros.endpoints import show_parameters
from anticarla_ros.ros.interfaces import (
    BEGIN_SCORING,
    GET_RESULT,
    GROUND_TRUTH,
    INFRACTIONS,
    SCORE,
    BeginDrive,
    GetResult,
    GroundTruth,
    Score,
)
from anticarla_ros.ros.rig.plan import RigPlan, lead_of
from anticarla_ros.ros.spinning import NAMESPACE, spin
from anticarla_ros.ros.watch.markers import Markers
from anticarla_ros.ros.watch.plots import Plots, RuleTopics

_BATCH = 4  # steps
_LONGEST_PAUSE = 0.04  # s


class ScorerNode(Node):
    """Judges one drive at a time. It also draws and records it, which so costs the simulator's steps nothing."""

    def __init__(self, setup: Setup, recorder: Recorder) -> None:
        super().__init__("scorer", namespace=NAMESPACE)
        map_frame = Names(setup.agent).map_frame
        show_parameters(self, {"map_frame": map_frame, "rules": tuple(file.name for file in setup.rules.files)})
        self._setup = setup
        self._judge: Judge | None = None
        self._drive = self._test = self._step = 0
        self._is_batching = False
        self._batch_began = 0.0
        self._publish_score = SCORE.publisher(self)
        self._publish_infraction = INFRACTIONS.publisher(self)
        self._plots = Plots(self, ["speed", "throttle", "steer", "brake", "test_score", "route_completion"])
        self._markers = Markers(self, map_frame)
        self._rules = RuleTopics(self)
        self._recorder = recorder
        self.create_timer(POLL, recorder.collect)
        self._truths = GROUND_TRUTH.inbox(self, self._receive)
        self._truths.awaited = True
        BEGIN_SCORING.serve(self, self._begin)
        GET_RESULT.serve(self, self._result)

    def _begin(self, asked: BeginDrive) -> None:
        self._judge = Judge(asked.job.scene, self._setup.rules)
        self._drive, self._test = asked.drive, asked.job.test
        self._recorder.begin(Path(asked.folder), asked.job.test, asked.room)
        self._markers.begin(asked.job.scene)
        self._rules.begin()

    def _receive(self, truth: GroundTruth) -> None:
        """Where the simulator may run ahead, it lets some steps gather. To wake costs more than to score."""
        self._observe(truth)
        if self._is_batching or not lead_of(self._setup) or self._judge is None or self._judge.ended:
            return
        steps, now = truth.frame.step - self._step, time.monotonic()
        pause = _BATCH * (now - self._batch_began) / steps if steps > 0 else 0.0
        self._step, self._batch_began, self._is_batching = truth.frame.step, now, True
        time.sleep(min(pause, _LONGEST_PAUSE))
        self._truths.deliver()
        self._is_batching = False

    def _observe(self, truth: GroundTruth) -> None:
        judge, frame = self._judge, truth.frame
        if judge is None or truth.drive != self._drive:
            return
        self._recorder.timeline.note_scoring(frame.step)
        infractions = () if judge.ended else judge.observe(frame)
        for infraction in infractions:
            self._publish_infraction(infraction)
        self._rules.draw(judge, self._test, frame.time)
        test_score, completion = judge.scorer.test_score, judge.scorer.completion
        self._publish_score(Score(self._drive, self._test, frame.step, test_score, completion, judge.ended))
        control = frame.ego.control
        self._plots.draw(speed=frame.ego.speed, throttle=control.throttle, steer=control.steer, brake=control.brake)
        self._plots.draw(test_score=test_score, route_completion=completion)
        self._markers.draw(frame, infractions)

    def _result(self, asked: GetResult) -> Result:
        if self._judge is None or asked.drive != self._drive:
            raise EnvironmentFailure(f"the scorer has not seen drive {asked.drive}")
        result = self._judge.result()
        self._recorder.finish(has_passed=self._judge.ended and result.status is Status.PASSED)
        return result


def main(arguments: Sequence[str]) -> None:
    setup = RigPlan.load(arguments[0]).setup
    with closing(Recorder(setup.agent)) as recorder:
        spin(ScorerNode(setup, recorder))
