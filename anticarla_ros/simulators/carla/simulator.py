"""CARLA as a `Simulator` that outlives its server."""

import logging
import math
import socket
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from anticarla_ros.model import (
    ActorKind,
    ActorModel,
    Agent,
    CarlaServer,
    Control,
    EnvironmentFailure,
    Frame,
    LightState,
    Pose,
    Reading,
    Scene,
    Weather,
)
from anticarla_ros.model.observation import LightBox

from .connection import Connection, ServerLost
from .custody import Restart, claim

_log = logging.getLogger(__name__)

COMEBACK = 5
"""How many of its timeouts a lost server gets to come back."""
_POLL = 0.25  # s
_SIZE_SHARE, _SIZE_SLACK = 0.15, 0.25
"""A blueprint is unlike its model if a side differs by more than this share, and by more than these metres."""


class CarlaSimulator:
    """The only client that ticks its server. It connects at the first `reset`, and again at the first after a loss."""

    def __init__(self, agent: Agent, server: CarlaServer) -> None:
        self._agent = agent
        self._server = server
        self._claim: socket.socket | None = None
        self._connection: Connection | None = None
        self._restart: Restart | None = None
        self._found: object = None
        """The server's state before this campaign, once it has been reached."""
        self._last_scene: Scene | None = None
        self._warned_of: set[str] = set()

    @property
    def grip(self) -> float:
        return self._call("world.grip")

    @property
    def server_time(self) -> float:
        """The seconds with which the bridge stamps the latest tick."""
        return self._call("world.server_time")

    @property
    def ego_actor(self) -> int:
        """The server's id of the ego."""
        return self._call("world.ego_actor")

    @property
    def light_boxes(self) -> tuple[LightBox, ...]:
        """For `Mission.light_boxes`."""
        return self._call("world.lights.boxes")

    def reset(self, scene: Scene) -> Frame:
        # Only a new scene waits for somebody to bring the server back. The second try of the test that it took with
        # it ends at once, so that the loss is on record as one error.
        is_new, self._last_scene = scene != self._last_scene, scene
        if self._connection is None:
            self._reconnect(may_wait=is_new and self._found is not None)
        return self._call("reset", self._agent, scene)

    def check(self) -> None:
        """Raises if the server or the client has gone, as any call would."""
        self._call("world.grip")

    def hold(self) -> None:
        self._call("world.tick")

    def step(self, control: Control) -> Frame:
        return self._call("world.step", control)

    def carry(self, pose: Pose, speed: float) -> Frame:
        return self._call("world.carry", pose, speed)

    def sense(self, sensors: Collection[str]) -> Mapping[str, Reading]:  # noqa: ARG002
        """The bridge delivers the readings."""
        return {}

    def place(self, actor: int, kind: ActorKind, pose: Pose, speed: float, model: ActorModel | None = None) -> None:
        size = self._call("world.scripted.place", actor, kind, pose, speed, model)
        if model is not None and model.name not in self._warned_of and _is_unlike(model, size):
            self._warned_of.add(model.name)
            _log.warning(
                "CARLA cannot resize an actor: the model '%s' is %.2f x %.2f x %.2f m, and is driven and scored as %s,"
                " of %.2f x %.2f x %.2f m",
                *(model.name, model.length, model.width, model.height, model.blueprint, *size),
            )

    def set_weather(self, weather: Weather) -> None:
        self._call("world.set_weather", weather)

    def remove(self, actor: int) -> None:
        self._call("world.remove", actor)

    def hold_light(self, light: int, state: LightState | None) -> None:
        self._call("world.lights.hold", light, state)

    def close(self) -> None:
        if self._connection is None and self._found is not None:
            # The client may have died while its server lives on.
            with suppress(EnvironmentFailure):
                self._connect()
        for held in (self._connection, self._claim):
            if held is not None:
                held.close()
        self._connection = self._claim = self._found = None

    def _call(self, method: str, *arguments: object) -> Any:
        if self._connection is None:
            raise EnvironmentFailure("the simulator has no scene; reset it first")
        try:
            return self._connection.call(method, *arguments)
        except ServerLost:
            self._disconnect()
            raise

    def _reconnect(self, *, may_wait: bool) -> None:
        try:
            self._connect()
        except ServerLost as lost:
            if self._server.restart_command:
                if self._restart is not None:
                    self._restart.end()
                self._restart = Restart(self._server)
            elif not may_wait:
                raise ServerLost(f"{lost}; start it, or give --carla-restart a command that does") from None
            self._await_server()

    def _await_server(self) -> None:
        patience = COMEBACK * self._server.timeout
        deadline = time.monotonic() + patience
        while True:
            time.sleep(_POLL)
            if self._restart is not None:
                self._restart.check()
            try:
                return self._connect()
            except ServerLost as lost:
                if time.monotonic() > deadline:
                    raise ServerLost(f"{lost}, after a wait of {patience:g} s") from None

    def _connect(self) -> None:
        self._claim = self._claim or claim(self._server)
        self._connection = Connection(self._server, self._claim)
        try:
            self._found = self._connection.call("take_over", self._found)
        except EnvironmentFailure:
            self._disconnect()
            raise

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.abandon()
            self._connection = None


def _is_unlike(model: ActorModel, size: tuple[float, float, float]) -> bool:
    pairs = zip((model.length, model.width, model.height), size, strict=True)
    return not all(math.isclose(*pair, rel_tol=_SIZE_SHARE, abs_tol=_SIZE_SLACK) for pair in pairs)
