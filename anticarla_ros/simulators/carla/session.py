"""The process that holds CARLA's client. It answers calls until its pipe closes, and then restores the server."""

import math
import sys
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from operator import attrgetter
from typing import Any

import carla

from anticarla_ros.model import STEP, Agent, CarlaServer, EnvironmentFailure, Frame, Scene

from .connection import ServerLost, address_of
from .towns import load_town
from .versions import version_mismatch
from .weather import fields_of, grip_in
from .world import CarlaScene

_SETTINGS = {
    "synchronous_mode": True,
    "fixed_delta_seconds": STEP,
    "no_rendering_mode": False,
    "substepping": True,
    "max_substep_delta_time": 0.01,
    "max_substeps": 10,
    "deterministic_ragdolls": True,
}
_FREE_RUNNING = {"synchronous_mode": False, "fixed_delta_seconds": None}
_GLANCE = 2.0
"""Seconds for which a synchronous world is watched for another client's ticks."""
_CLIENT_THREADS = 4

State = tuple[dict[str, Any], dict[str, float]]
"""Those of a world's settings that we change, and its weather."""


class Session:
    """`world` is the current scene."""

    def __init__(self, server: CarlaServer) -> None:
        self._server = server
        self._client = carla.Client(server.host, server.port, _CLIENT_THREADS)
        self._client.set_timeout(server.timeout)
        self._found: State | None = None
        self._world: CarlaScene | None = None
        self._resources = ExitStack()

    @property
    def world(self) -> CarlaScene:
        if self._world is None:
            raise EnvironmentFailure("the simulator has no scene; reset it first")
        return self._world

    def take_over(self, found: State | None) -> State:
        """Gives the state to go back to, which is `found` if an earlier session of the campaign has seen it."""
        if mismatch := version_mismatch(self._client.get_server_version()):
            raise EnvironmentFailure(mismatch)
        self._found = found or self._survey()
        return self._found

    def reset(self, agent: Agent, scene: Scene) -> Frame:
        """Each scene loads its town anew, which is CARLA's condition for repeatable runs and sweeps all leftovers."""
        self._clear()
        self._apply(_SETTINGS)
        town, wet_grip = load_town(self._client, scene.town), self._server.wet_grip
        grip = grip_in(scene, wet_grip=wet_grip)
        self._world = CarlaScene(self._client, town, agent, scene, grip, self._resources, wet_grip=wet_grip)
        return self._world.frame

    def restore(self) -> None:
        if self._found is None:
            return
        settings, weather = self._found
        try:
            self._clear()
        finally:
            self._client.get_world().set_weather(carla.WeatherParameters(**weather))
            self._apply(settings)

    def _survey(self) -> State:
        world = self._client.get_world()
        current = world.get_settings()
        settings = {name: getattr(current, name) for name in _SETTINGS}
        if current.synchronous_mode:
            # With our step, it was left by a killed campaign, or a campaign on another machine is between two tests.
            looks_ours = math.isclose(current.fixed_delta_seconds or 0.0, STEP)
            if _is_ticking(world, self._server.timeout / 2 if looks_ours else _GLANCE):
                raise EnvironmentFailure(
                    f"another campaign, bridge or script is ticking the CARLA server at {address_of(self._server)};"
                    " stop it, or name another server with --carla"
                )
            if looks_ours:
                settings |= _FREE_RUNNING
        return settings, fields_of(world.get_weather())

    def _apply(self, changes: dict[str, Any]) -> None:
        world = self._client.get_world()
        settings = world.get_settings()
        if any(getattr(settings, name) != value for name, value in changes.items()):
            for name, value in changes.items():
                setattr(settings, name, value)
            world.apply_settings(settings)

    def _clear(self) -> None:
        self._world = None
        self._resources.close()


def _is_ticking(world: carla.World, seconds: float) -> bool:
    try:
        world.wait_for_tick(seconds)
    except RuntimeError:
        return False
    return True


def _answer(session: Session, server: CarlaServer, method: str, arguments: tuple[object, ...]) -> object:
    try:
        member = attrgetter(method)(session)
        return member(*arguments) if callable(member) else member
    except EnvironmentFailure as failure:
        return failure
    except RuntimeError as error:
        # The client has one kind of exception, for a refusal and for silence alike.
        if "time-out" in str(error):
            return ServerLost(f"the CARLA server at {address_of(server)} did not answer within {server.timeout:g} s")
        return EnvironmentFailure(f"the CARLA server at {address_of(server)} refused: {error}")


def _serve(pipe: Connection) -> None:
    with suppress(EOFError, ConnectionError):
        server = pipe.recv()
        session = Session(server)
        try:
            while True:
                pipe.send(_answer(session, server, *pipe.recv()))
        finally:
            with suppress(RuntimeError):
                session.restore()


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
