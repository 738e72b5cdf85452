"""The `scorer` node."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from rclpy.node import Node

from anticarla_ros.driving import Judge
from anticarla_ros.model import EnvironmentFailure, Result, Setup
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
from anticarla_ros.ros.rig.plan import RigPlan
from anticarla_ros.ros.spinning import NAMESPACE, spin
from anticarla_ros.ros.watch.markers import Markers
from anticarla_ros.ros.watch.plots import Plots, RuleTopics


class ScorerNode(Node):
    """Judges one drive at a time. It also draws and records it, which so costs the simulator's steps nothing."""

    def __init__(self, setup: Setup, recorder: Recorder) -> None:
        super().__init__("scorer", namespace=NAMESPACE)
        map_frame = Names(setup.agent).map_frame
        show_parameters(self, {"map_frame": map_frame, "rules": tuple(file.name for file in setup.rules.files)})
        self._setup = setup
        self._judge: Judge | None = None
        self._drive = self._test = 0
        self._publish_score = SCORE.publisher(self)
        self._publish_infraction = INFRACTIONS.publisher(self)
        self._plots = Plots(self, ["speed", "throttle", "steer", "brake", "test_score", "route_completion"])
        self._markers = Markers(self, map_frame)
        self._rules = RuleTopics(self)
        self._recorder = recorder
        self.create_timer(POLL, recorder.collect)
        GROUND_TRUTH.subscribe(self, self._observe)
        BEGIN_SCORING.serve(self, self._begin)
        GET_RESULT.serve(self, self._result)

    def _begin(self, asked: BeginDrive) -> None:
        self._judge = Judge(asked.job.scene, self._setup.rules)
        self._drive, self._test = asked.drive, asked.job.test
        self._recorder.begin(Path(asked.folder), asked.job.test, asked.room)
        self._markers.begin(asked.job.scene)
        self._rules.begin()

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
        self._recorder.finish()
        return self._judge.result()


def main(arguments: Sequence[str]) -> None:
    setup = RigPlan.load(arguments[0]).setup
    with closing(Recorder(setup.agent)) as recorder:
        spin(ScorerNode(setup, recorder))
