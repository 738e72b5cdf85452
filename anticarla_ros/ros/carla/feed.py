"""What a stack perceives on CARLA, as the simulator's process leads it."""

import shutil
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from time import monotonic

from anticarla_ros.model import BuiltinStack, CarlaServer, EnvironmentFailure, Event, Frame, Job, Mission, Observation
from anticarla_ros.processes.supervisor import Child
from anticarla_ros.processes.watchdog import POLL
from anticarla_ros.ros.bridge import LightTopics
from anticarla_ros.ros.carla.bridge import Bridge
from anticarla_ros.ros.carla.damage import FaultTriggers
from anticarla_ros.ros.carla.topics import CUE, NEW_TEST, RELAY_REPORT, Cue, RelayReport
from anticarla_ros.ros.entry import node_command
from anticarla_ros.ros.rig.host import Host
from anticarla_ros.simulators.carla import CarlaSimulator

_FIRST_WAIT = 0.25  # s
_BACK_OFF = 1.3


class BridgeFeed:
    """A `Feed`. A passive bridge holds nobody back, so each tick waits until the injector has passed all of it on."""

    def __init__(self, host: Host, server: CarlaServer, simulator: CarlaSimulator) -> None:
        self._host = host
        self._timeout = server.timeout
        self._simulator = simulator
        self._bridge = Bridge(host, server, simulator.hold)
        self._injector = self._start_injector()
        agent = host.plan.setup.agent
        # The pilot knows lights by their place in the road map, which the bridge's topics do not tell.
        self._lights = LightTopics(host.node, agent) if isinstance(agent.stack, BuiltinStack) else None
        self._report = RelayReport(stamp=0)
        self._cued: float | None = None
        """The server's time at the last cue of this test."""
        self._logs: Path | None = None
        self._publish_cue = CUE.publisher(host.node)
        RELAY_REPORT.subscribe(host.node, self._note_report)

    def begin(self, job: Job, mission: Mission, folder: Path) -> None:
        self._scene, self._cued, self._logs = job.scene, None, folder / "logs" / f"{job.test:04d}"
        self._triggers = FaultTriggers(job.scene)
        if self._injector.ending():
            self._host.supervisor.stop(self._injector)
            self._injector = self._start_injector()
        self._report = RelayReport(NEW_TEST.stamp)
        self._publish_cue(NEW_TEST)
        if self._lights:
            self._lights.begin(mission)
        self._bridge.start()
        self._bridge.add_pseudo_sensors(self._simulator.ego_actor)

    def reads(self) -> Collection[str]:
        return ()

    def publish(self, stamp: int, observation: Observation, truth: Frame, held: bool) -> tuple[Event, ...]:
        if not held:
            self._triggers.update(truth)
        cue = Cue(self._simulator.server_time, stamp, observation.step, held, self._scene.seed, self._triggers.faults)
        if self._cued is None:
            self._warm_up(cue)
        elif not self._relay(self._after_tick(cue) if cue.server_time == self._cued else cue, self._timeout):
            raise self._silence()
        if self._lights:
            self._lights.publish(observation.lights)
        self._host.waiting_for = ""
        return self._report.events

    def end(self) -> None:
        self._bridge.stop()
        if self._logs and self._bridge.log.exists():
            self._logs.mkdir(parents=True, exist_ok=True)
            shutil.move(self._bridge.log, self._logs)

    def close(self) -> None:
        """The injector ends with the host's supervisor."""
        self._bridge.stop()

    def _start_injector(self) -> Child:
        command = node_command("fault_injector", self._host.plan.path)
        return self._host.supervisor.start("the fault_injector node", command)

    def _warm_up(self, cue: Cue) -> None:
        """The bridge's topics come up over an unknown number of ticks. The first that has them all is passed on."""
        wait, deadline = _FIRST_WAIT, monotonic() + self._timeout
        while not self._relay(self._after_tick(cue), wait):
            if monotonic() > deadline:
                raise self._silence()
            wait *= _BACK_OFF

    def _after_tick(self, cue: Cue) -> Cue:
        self._simulator.hold()
        return replace(cue, server_time=self._simulator.server_time)

    def _relay(self, cue: Cue, seconds: float) -> bool:
        """Whether the injector has passed that tick on in time."""
        self._cued = cue.server_time
        self._publish_cue(cue)
        self._host.waiting_for = "the bridge"
        began = checked = monotonic()
        while self._report.stamp != cue.stamp or self._report.missing:
            self._host.executor.spin_once(timeout_sec=POLL)
            if monotonic() > checked + POLL:
                checked = monotonic()
                self._check()
                if checked > began + seconds:
                    return False
        return True

    def _check(self) -> None:
        self._simulator.check()
        self._bridge.check()
        if ending := self._injector.ending():
            raise EnvironmentFailure(ending)

    def _silence(self) -> EnvironmentFailure:
        if missing := ", ".join(self._report.missing):
            return EnvironmentFailure(f"nothing came of {missing} for {self._timeout:g} s; see the test's bridge.log")
        # It is started again for the next test.
        self._host.supervisor.stop(self._injector, grace=0.0)
        return EnvironmentFailure("the fault_injector node hung")

    def _note_report(self, report: RelayReport) -> None:
        self._report = report
