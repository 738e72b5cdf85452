"""Runs tests with no ROS: the embedded simulator, the pilot and the judge in one process."""

from anticarla_ros.driving.judge import Judge
from anticarla_ros.driving.loop import conclude, drive
from anticarla_ros.model import Frame, Job, Outcome, Setup, Stack


class LocalRunner:
    """A `Runner` for the builtin pilot, or for another `stack` that is a Python object."""

    def __init__(self, setup: Setup, stack: Stack | None = None) -> None:
        # Every node imports this package, and most need neither SUMO nor the pilot.
        from anticarla_ros.pilot import Pilot
        from anticarla_ros.simulators.embedded import EmbeddedSimulator

        self._setup = setup
        self._simulator = EmbeddedSimulator(setup.agent)
        self._stack = stack or Pilot(setup.agent, setup.rules)

    def run(self, job: Job) -> Outcome:
        judge = Judge(job.scene, self._setup.rules)

        def watch(frame: Frame) -> bool:
            judge.observe(frame)
            return judge.ended

        driven = drive(job, self._setup.agent, self._simulator, self._stack, watch)
        return conclude(driven, judge.result())

    def close(self) -> None:
        self._simulator.close()
