"""The rig's owner: it hands out drives, notices what dies or hangs, and gathers the outcome."""

import logging
import os
import shutil
import socket
import threading
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

import psutil
from rclpy.context import Context
from rclpy.node import Node

from anticarla_ros.driving import Drive, conclude
from anticarla_ros.model import EnvironmentFailure, Job, Outcome, OutsideStack, Recording, Result, Setup, Status
from anticarla_ros.model.agent import LeaderboardStack, PythonStack
from anticarla_ros.processes.stack import LAUNCHED_NODE
from anticarla_ros.processes.supervisor import Child, ReaperLost, Supervisor
from anticarla_ros.processes.watchdog import POLL, Watchdog
from anticarla_ros.ros import interfaces
from anticarla_ros.ros.domain import DOMAINS, claim, configure_middleware, holder, user_domain, warn_of_open_discovery
from anticarla_ros.ros.endpoints import Client, show_parameters
from anticarla_ros.ros.entry import CLEARING_UP, node_command
from anticarla_ros.ros.interfaces import BAGS, RECORDER_WARNINGS, BeginDrive, DriveReport, GetResult, Progress
from anticarla_ros.ros.rig.action import DriveSceneServer, Goal
from anticarla_ros.ros.rig.plan import RigPlan
from anticarla_ros.ros.spinning import NAMESPACE, spinning
from anticarla_ros.scoring import with_stack_crash

_CANCELLED = "the drive was cancelled"
_PATIENCE_TO_BEGIN = 600.0
"""Seconds of silence outside a drive's steps: a map may be converted, the sensors compiled, or a bag closed."""
_PATIENCE = 60.0
"""Seconds of silence between two steps. A simulator that waits for the stack says so, and is not silent."""

_log = logging.getLogger(__name__)


class Quota:
    """Which recordings are kept, and how much room is left for more."""

    def __init__(self, record: Recording) -> None:
        self._tests = record.tests
        self.room = record.quota

    def settle(self, folder: Path, outcome: Outcome) -> None:
        """Counts the recording that a drive left in its folder, or removes it if it is unwanted or unfinished."""
        wanted = self._tests == "all" or outcome.result.status is Status.FAILED or outcome.stack_crashed
        for bag in folder.glob(f"{BAGS}/*"):
            if wanted and (bag / "metadata.yaml").exists():
                self.room = max(0, self.room - sum(file.stat().st_size for file in bag.iterdir()))
            else:
                shutil.rmtree(bag)


class NodeProcess:
    """One node of a rig, which is started again once it has died or hung."""

    def __init__(self, name: str, plan: RigPlan, domain: int, supervisor: Supervisor) -> None:
        self._name = name
        self._command = node_command(name, plan.path)
        self._environment = {**os.environ, "ROS_DOMAIN_ID": str(domain)}
        self._log = plan.scratch / f"{name}.log"
        self._supervisor = supervisor
        self.child, self.watchdog = self._start()

    def revive(self) -> None:
        if self.child.ending():
            self._supervisor.stop(self.child)
            self.child, self.watchdog = self._start()
        self.watchdog.heard()

    def check(self, patience: float, *, may_sleep: bool = False) -> None:
        """Raises if it has died, or if its `Watchdog` says that it hangs. To be called every `POLL`."""
        if ending := self.child.ending():
            raise EnvironmentFailure(ending)
        with suppress(psutil.NoSuchProcess):
            if self.watchdog.hangs(patience, may_sleep=may_sleep):
                self._supervisor.stop(self.child, grace=0.0)
                raise EnvironmentFailure(f"{self.child.name} hung")

    def stop(self) -> None:
        self._supervisor.stop(self.child, grace=CLEARING_UP)

    def hand_over_log(self, folder: Path) -> None:
        """Moves what a node that has ended said into that folder."""
        if self.child.ending() and self._log.stat().st_size:
            folder.mkdir(parents=True, exist_ok=True)
            shutil.move(self._log, folder)

    def _start(self) -> tuple[Child, Watchdog]:
        self._log.unlink(missing_ok=True)
        name = f"the {self._name} node"
        child = self._supervisor.start(name, self._command, environment=self._environment, log=self._log)
        return child, Watchdog(child.process.pid)


class Rig:
    """A `Runner`. It has a ROS context of its own, so one process can own several, beside any other node."""

    def __init__(self, setup: Setup, worker: int) -> None:
        configure_middleware()
        if worker == 0:
            warn_of_open_discovery()
        self._turn = threading.Lock()
        self._goal: Goal | None = None
        self._drive = 0
        self._driven: Drive | None = None
        self._reported = threading.Event()
        self._progress = Progress()
        self._may_sleep = setup.simulator == "carla" or isinstance(setup.agent.stack, PythonStack | LeaderboardStack)
        self._server_timeout = max((server.timeout for server in setup.servers), default=0.0)
        self._whole_trace = setup.agent.record.whole_trace
        self._warned: set[str] = set()
        self._quota = Quota(setup.agent.record)
        with ExitStack() as resources:
            domain, role = _claim_domain(setup, worker)
            resources.enter_context(role)
            self._supervisor = supervisor = resources.enter_context(closing(Supervisor()))
            plan = RigPlan(setup, worker, supervisor.scratch)
            plan.save()
            self._drives = plan.scratch / "drives"
            self._simulator = NodeProcess("simulator", plan, domain, supervisor)
            self._scorer = NodeProcess("scorer", plan, domain, supervisor)
            resources.callback(self._simulator.stop)
            self._join(domain, worker, resources)
            self._resources = resources.pop_all()

    def run(self, job: Job) -> Outcome:
        with self._turn:
            outcome, folder = self._run(job)
            self._quota.settle(folder, outcome)
        files = {str(path.relative_to(folder)): str(path) for path in folder.rglob("*") if path.is_file()}
        return replace(_with_node_death(outcome, job), files=files)

    def close(self) -> None:
        self._resources.close()

    def _join(self, domain: int, worker: int, resources: ExitStack) -> None:
        context = Context()
        context.init(args=[], initialize_logging=False, domain_id=domain)
        resources.callback(context.try_shutdown)
        node = Node("rig", namespace=NAMESPACE, context=context, enable_rosout=False)
        show_parameters(node, {"worker": worker, "domain": domain})
        self._begin_scoring = Client(node, interfaces.BEGIN_SCORING)
        self._run_scene = Client(node, interfaces.RUN_SCENE)
        self._get_result = Client(node, interfaces.GET_RESULT)
        interfaces.PROGRESS.subscribe(node, self._note_progress)
        interfaces.DRIVE_REPORT.subscribe(node, self._note_report)
        goals = DriveSceneServer(node, self._run_goal)
        resources.enter_context(spinning(node))
        resources.callback(goals.close)

    def _run_goal(self, goal: Goal) -> Outcome:
        """It waits for the test that is under way. Its logs and its recording are not kept."""
        while not self._turn.acquire(timeout=POLL):
            if goal.is_cancelled():
                raise EnvironmentFailure(_CANCELLED)
        try:
            self._goal = goal
            outcome, folder = self._run(goal.job)
            shutil.rmtree(folder)
            return outcome
        finally:
            self._goal = None
            self._turn.release()

    def _run(self, job: Job) -> tuple[Outcome, Path]:
        self._supervisor.check()
        self._drive += 1
        folder = self._new_folder()
        outcome = self._drive_and_score(BeginDrive(self._drive, job, str(folder), self._quota.room))
        for process in (self._simulator, self._scorer):
            process.hand_over_log(folder / "logs" / f"{job.test:04d}")
        self._pass_on_warnings(folder / RECORDER_WARNINGS)
        return outcome, folder

    def _pass_on_warnings(self, file: Path) -> None:
        with suppress(FileNotFoundError):
            for warning in sorted(set(file.read_text().splitlines()) - self._warned):
                self._warned.add(warning)
                _log.warning("%s", warning)
            file.unlink()

    def _new_folder(self) -> Path:
        """Also removes the folders of earlier drives whose files have been taken."""
        for earlier in self._drives.glob("*"):
            if not any(path.is_file() for path in earlier.rglob("*")):
                shutil.rmtree(earlier)
        folder = self._drives / str(self._drive)
        folder.mkdir(parents=True)
        return folder

    def _drive_and_score(self, asked: BeginDrive) -> Outcome:
        self._driven, self._progress = None, Progress()
        self._reported.clear()
        self._simulator.revive()
        self._scorer.revive()
        try:
            self._begin_scoring.call(asked, self._check_scorer_first)
            self._run_scene.call(asked, self._check_drive)
            while self._driven is None:
                if not self._reported.wait(POLL):
                    self._check_drive()
            return conclude(self._driven, self._result(), whole_trace=self._whole_trace)
        except ReaperLost:
            raise
        except EnvironmentFailure as failure:
            # Without its scorer, the simulator would wait in the middle of this drive for ever.
            self._simulator.stop()
            return Outcome(self._salvage(str(failure)), interruption=str(failure))

    def _salvage(self, cause: str) -> Result:
        """An infraction before a crash is never forgotten."""
        with suppress(EnvironmentFailure):
            self._check_scorer()
            if (result := self._result()).status is Status.FAILED:
                return result
        return Result(Status.ERROR, error=cause)

    def _result(self) -> Result:
        self._progress = Progress()
        self._scorer.watchdog.heard()
        return self._get_result.call(GetResult(self._drive), self._check_scorer)

    def _check_scorer_first(self) -> None:
        """The simulator has not been asked yet, so its silence does not count."""
        self._simulator.watchdog.heard()
        self._check_both()

    def _check_drive(self) -> None:
        """The scorer's silence counts only while the simulator waits for it."""
        if self._progress.waiting_for != interfaces.WAITING_FOR_SCORER:
            self._scorer.watchdog.heard()
        self._check_both()

    def _check_both(self) -> None:
        if self._goal and self._goal.is_cancelled():
            raise EnvironmentFailure(_CANCELLED)
        self._check_scorer()
        self._simulator.check(self._patience(), may_sleep=self._may_sleep)

    def _check_scorer(self) -> None:
        self._scorer.check(self._patience(), may_sleep=self._may_sleep)

    def _patience(self) -> float:
        return (_PATIENCE if self._progress.step else _PATIENCE_TO_BEGIN) + self._server_timeout

    def _note_progress(self, progress: Progress) -> None:
        if goal := self._goal:
            goal.report(progress)
        if progress.waiting_for == interfaces.WAITING_FOR_SCENE:
            # If a drive is awaited, the request or the report has been lost. That must count as silence.
            return
        self._simulator.watchdog.heard()
        if progress.step != self._progress.step:
            self._scorer.watchdog.heard()
        self._progress = progress

    def _note_report(self, report: DriveReport) -> None:
        if report.drive == self._drive:
            self._driven = report.driven
            self._reported.set()


def _with_node_death(outcome: Outcome, job: Job) -> Outcome:
    """A launched node that dies fails the test at once. A second drive could pass, and hide a crash that is rare."""
    if not (outcome.stack_crashed and outcome.interruption.startswith(LAUNCHED_NODE)):
        return outcome
    last = outcome.trace.track[-1]
    result = with_stack_crash(outcome.result, job.scene, float(last["x"]), float(last["y"]), outcome.interruption)
    return replace(outcome, result=result, interruption="")


def _claim_domain(setup: Setup, worker: int) -> tuple[int, socket.socket]:
    """The first worker takes the user's domain, so that their tools see it. Others count down from the last one."""
    own = user_domain()
    if worker == 0 and (role := claim("rig", own)):
        return own, role
    if isinstance(setup.agent.stack, OutsideStack) and not setup.agent.stack.commands:
        raise EnvironmentFailure(f"another anticarla is driving the external stack on ROS domain {own}; wait for it")
    for domain in reversed(DOMAINS):
        is_free = domain != own and not (holder("campaign", domain) or holder("simulator", domain))
        if is_free and (role := claim("rig", domain)):
            return domain, role
    raise EnvironmentFailure(f"all {len(DOMAINS)} ROS domains of this machine are in use; use fewer workers")
