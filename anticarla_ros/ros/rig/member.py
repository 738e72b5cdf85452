"""A node of a rig, as its owner sees it."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.processes.supervisor import Child, Supervisor
from anticarla_ros.processes.watchdog import Watchdog
from anticarla_ros.ros.entry import CLEARING_UP, node_command
from anticarla_ros.ros.rig.plan import RigPlan


class Member:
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

    def check(self, patience: float) -> None:
        """Raises if it has died, or has not been heard from for `patience` seconds. To be called every `POLL`."""
        if ending := self.child.ending():
            raise EnvironmentFailure(ending)
        with suppress(psutil.NoSuchProcess):
            if self.watchdog.hangs(patience):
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
