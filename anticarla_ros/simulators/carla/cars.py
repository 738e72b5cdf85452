"""Background cars, which CARLA's Traffic Manager drives."""

import socket

import carla
import numpy as np

from anticarla_ros.model import HAZARD_IDS, ActorKind, Scene

from .cast import Cast
from .spots import draw_spots

_SPACING = 10.0  # m
_EGO_CLEARANCE = 12.0  # m
_EGO_HEADWAY = 3.0  # s more, at its initial speed
_SEEDS = 2**31


class Cars:
    """They stand until `release`, so that the time for which a scene was held changes nothing."""

    def __init__(self, client: carla.Client, cast: Cast, scene: Scene) -> None:
        self._cast = cast
        self._scene = scene
        self._manager = client.get_trafficmanager(_free_port())
        self._manager.set_synchronous_mode(True)
        self._manager.set_random_device_seed(scene.seed % _SEEDS)
        self._actors: list[carla.Vehicle] = []

    def spawn(self, random: np.random.Generator) -> None:
        """As many as the scene has, or as the town has room for."""
        models = sorted(model.id for model in self._cast.library.filter_by_attribute("base_type", "car"))
        clearance = _EGO_CLEARANCE + _EGO_HEADWAY * self._scene.ego.initial_speed
        for spot in draw_spots(self._scene, "driving", _SPACING, clearance, random):
            if len(self._actors) == self._scene.traffic.vehicles:
                return
            number = HAZARD_IDS.stop + len(self._actors)
            if self._cast.spawn(number, ActorKind.VEHICLE, str(random.choice(models)), spot.pose):
                self._actors.append(self._cast.members[number].actor)
                self._actors[-1].apply_control(carla.VehicleControl(hand_brake=True))

    def release(self) -> None:
        for actor in self._actors:
            if actor.is_alive:
                actor.set_autopilot(True, self._manager.get_port())
                self._manager.update_vehicle_lights(actor, True)

    def close(self) -> None:
        self._manager.shut_down()


def _free_port() -> int:
    """A new one for each scene: the server remembers the port of a manager whose process died."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
