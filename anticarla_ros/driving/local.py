"""Runs tests with no ROS: the embedded simulator, the stack and the judge in one process."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from anticarla_ros.driving.guard import guard_for
from anticarla_ros.driving.judge import Judge
from anticarla_ros.driving.loop import conclude, drive
from anticarla_ros.model import Frame, Job, Outcome, Setup, Stack
from anticarla_ros.processes.output import hand_over_files, offer_output
from anticarla_ros.stacks import make_stack, take_log


class LocalRunner:
    """A `Runner` for the agent's stack, or for another `stack`. Either must be a Python object."""

    def __init__(self, setup: Setup, stack: Stack | None = None) -> None:
        # Every node imports this package, and most need no simulator.
        from anticarla_ros.simulators.embedded import EmbeddedSimulator

        self._setup = setup
        self._simulator = EmbeddedSimulator(setup.agent)
        self._stack = stack or make_stack(setup.agent, setup.rules)
        self._scratch = TemporaryDirectory(prefix="anticarla-")
        self._drives = 0

    def run(self, job: Job) -> Outcome:
        output = offer_output(Path(self._scratch.name))
        judge = Judge(job.scene, self._setup.rules)

        def watch(frame: Frame) -> bool:
            judge.observe(frame)
            return judge.ended

        guard = guard_for(self._setup, job.scene)
        driven = drive(job, self._setup.agent, self._simulator, self._stack, watch, guard=guard)
        outcome = conclude(driven, judge.result(), whole_trace=self._setup.agent.record.whole_trace)
        return replace(outcome, files=self._files(job, output))

    def close(self) -> None:
        self._simulator.close()
        self._scratch.cleanup()

    def _files(self, job: Job, output: Path) -> dict[str, str]:
        """The stack's log and its own files."""
        self._drives += 1
        folder = Path(self._scratch.name, str(self._drives))
        hand_over_files(output, folder)
        if text := take_log(self._stack):
            folder.mkdir(exist_ok=True)
            (folder / "stack.log").write_text(text, encoding="utf-8")
        files = (path for path in folder.rglob("*") if path.is_file())
        return {f"logs/{job.test:04d}/{path.relative_to(folder)}": str(path) for path in files}
