"""The process of the passive bridge. It notices nothing unless somebody ticks."""

import os
import sys
from collections.abc import Callable
from time import monotonic
from typing import Any
from uuid import uuid4

from carla_msgs.srv import SpawnObject

from anticarla_ros.model import BuiltinStack, CarlaServer, EnvironmentFailure
from anticarla_ros.processes.supervisor import Child
from anticarla_ros.processes.watchdog import POLL
from anticarla_ros.ros.carla.installation import PACKAGE, bridge_problems
from anticarla_ros.ros.carla.topics import remappings
from anticarla_ros.ros.rig.host import Host
from anticarla_ros.ros.spinning import NAMESPACE

_LONGEST_PAUSE = 3600.0
"""Seconds between two ticks, after which the bridge stops for good to register actors."""
_RESEND = 2.0  # s


class Bridge:
    """It is started for each test, because it keeps the world that it first saw. `tick` ticks the held scene."""

    def __init__(self, host: Host, server: CarlaServer, tick: Callable[[], None]) -> None:
        self._host = host
        self._server = server
        self._tick = tick
        self._child: Child | None = None
        self.log = host.supervisor.scratch / "bridge.log"

    def start(self) -> None:
        if problems := bridge_problems():
            raise EnvironmentFailure("; ".join(problems))
        self.log.unlink(missing_ok=True)
        environment = {**os.environ, "ROS_VERSION": "2"}
        # The graph goes on showing the service of a bridge that has been killed.
        service = f"/{NAMESPACE}/bridge/spawn_object_{uuid4().hex}"
        self._child = self._host.supervisor.start(
            PACKAGE, self._command(service), environment=environment, log=self.log
        )
        self._spawn = self._host.node.create_client(SpawnObject, service)

    def add_pseudo_sensors(self, ego: int) -> None:
        """The bridge finds the real sensors by itself. Odometry is last, so its first message says that all are up."""
        wanted = [("objects", "objects", 0), ("objects", "objects", ego), ("tf", "tf", ego), ("odom", "odometry", ego)]
        if not isinstance(self._host.plan.setup.agent.stack, BuiltinStack):
            wanted.insert(0, ("traffic_lights", "traffic_lights", 0))
        self._host.waiting_for = f"{PACKAGE} to start"
        for kind, name, parent in wanted:
            response = self._call(SpawnObject.Request(type=f"sensor.pseudo.{kind}", id=name, attach_to=parent))
            if response.id < 0:
                raise EnvironmentFailure(f"{PACKAGE} refused to publish {name}: {response.error_string}")

    def check(self) -> None:
        if self._child and (ending := self._child.ending()):
            raise EnvironmentFailure(ending)

    def stop(self) -> None:
        """It owns nothing on the server. Asked to end, it waits for a tick, and that tick can deadlock its sensors."""
        child, self._child = self._child, None
        if child is not None:
            child.process.kill()
            self._host.supervisor.stop(child, grace=0.0)
            self._host.node.destroy_client(self._spawn)

    def _command(self, spawn_service: str) -> list[str]:
        agent = self._host.plan.setup.agent
        parameters = {
            "host": f"'{self._server.host}'",
            "port": self._server.port,
            "timeout": _LONGEST_PAUSE,
            "passive": "true",
            "ego_vehicle_role_name": f"['{agent.role_name}']",
        }
        names = {"__node": PACKAGE, "/carla/spawn_object": spawn_service, **remappings(agent)}
        command = [sys.executable, "-m", f"{PACKAGE}.bridge", "--ros-args", "--disable-external-lib-logs"]
        for flag, pairs in (("--param", parameters), ("--remap", names)):
            command += [word for name, value in pairs.items() for word in (flag, f"{name}:={value}")]
        return command

    def _call(self, request: Any) -> Any:
        """DDS drops a call to a server that it is still discovering, so the call is sent again."""
        answers: list[Any] = []
        due, deadline = 0.0, monotonic() + self._server.timeout
        while not answers:
            self.check()
            if monotonic() > deadline:
                raise EnvironmentFailure(f"{PACKAGE} did not start in {self._server.timeout:g} s; see its bridge.log")
            if monotonic() >= due and self._spawn.service_is_ready():
                self._spawn.call_async(request).add_done_callback(answers.append)
                due = monotonic() + _RESEND
            self._tick()
            until = monotonic() + POLL
            while not answers and (left := until - monotonic()) > 0:
                self._host.executor.spin_once(timeout_sec=left)
        return answers[0].result()
