"""Background vehicles. CARLA's Traffic Manager drives all but the parked ones."""

import socket
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import carla
import numpy as np

from anticarla_ros.model import HAZARD_IDS, RATE, ActorClass, ActorKind, Body, EnvironmentFailure, Frame, Scene
from anticarla_ros.roads import load_map
from anticarla_ros.simulators.parking import parked_vehicles

from .cast import Cast
from .coordinates import vector_along
from .gears import gear_at, parked_in
from .spots import Spot, draw_spots, start_speed

_SPACING = 10.0  # m
_EGO_CLEARANCE = 12.0  # m
_EGO_HEADWAY = 3.0  # s more, at its initial speed
_SEEDS = 2**31
_HEAVY = ("van", "truck", "bus")
_TOP_SPEED = 42.0  # m/s, where the map has no limit
_TOP_SPEEDS = {ActorClass.TRUCK: 25.0, ActorClass.BUS: 27.0, ActorClass.BICYCLE: 5.5}  # m/s
_PACES = (0.8, 1.0)
"""A driver keeps to a share of the limit in this range, so that some want to overtake."""
_LANE_CHANGES = 0.3  # per cent of the Traffic Manager's decisions, to each side
_LIMIT_PERIOD = RATE // 2  # steps
_CYCLIST_FROM_EDGE = 0.7  # m from the lane's edge to the middle of the vehicle
_KM_PER_HOUR = 3.6


@dataclass
class _Driver:
    actor: carla.Vehicle
    spot: Spot
    pace: float
    top_speed: float
    desired_speed: float = 0.0


class Cars:
    """They stand until `release`, so that the time for which a scene was held changes nothing."""

    def __init__(self, client: carla.Client, cast: Cast, scene: Scene) -> None:
        self._cast = cast
        self._scene = scene
        self._road_map = load_map(scene.town)
        self._manager: carla.TrafficManager | None = None
        if scene.traffic.vehicles or scene.traffic.cyclists:
            self._manager = client.get_trafficmanager(_free_port())
            self._manager.set_synchronous_mode(True)
            self._manager.set_random_device_seed(scene.seed % _SEEDS)
        self._drivers: dict[int, _Driver] = {}
        self._next_id = HAZARD_IDS.stop

    def spawn(self, random: np.random.Generator) -> None:
        """As many as the scene has, or as the town has room for."""
        traffic = self._scene.traffic
        heavy = round(traffic.heavy * traffic.vehicles)
        clearance = _EGO_CLEARANCE + _EGO_HEADWAY * self._scene.ego.initial_speed
        spots = list(draw_spots(self._scene, "driving", _SPACING, clearance, random))
        types = [*random.choice(_HEAVY, heavy), *["car"] * (traffic.vehicles - heavy)]
        self._spawn(random.permutation(types), iter(spots), random)
        kerbs = [spot for spot in spots if spot.lane.kerbside is None and not start_speed(spot.lane)]
        cycling = (self._from_kerb(spot, _CYCLIST_FROM_EDGE) for spot in kerbs)
        self._spawn(["bicycle"] * traffic.cyclists, cycling, random)

    def park(self, body: Body) -> None:
        """At the same places as on the embedded simulator. `body` is the ego's."""
        for vehicle in parked_vehicles(self._road_map, self._scene, body):
            if self._cast.spawn(self._next_id, ActorKind.VEHICLE, vehicle.model.blueprint, vehicle.pose, vehicle.model):
                self._cast.members[self._next_id].actor.apply_control(parked_in(1))
                self._next_id += 1

    def release(self) -> list[Any]:
        """Hands them to the Traffic Manager, and gives the commands that set them off."""
        commands = []
        for number, driver in self._drivers.items():
            if self._manager is None or number not in self._cast.members:
                continue
            actor, manager, spot = driver.actor, self._manager, driver.spot
            actor.set_autopilot(True, manager.get_port())
            manager.update_vehicle_lights(actor, True)
            changes_lane = self._cast.classes[number] is not ActorClass.BICYCLE
            manager.auto_lane_change(actor, changes_lane)
            manager.random_left_lanechange_percentage(actor, _LANE_CHANGES * changes_lane)
            manager.random_right_lanechange_percentage(actor, _LANE_CHANGES * changes_lane)
            manager.vehicle_lane_offset(actor, -spot.offset)
            velocity = vector_along(spot.pose.yaw, min(start_speed(spot.lane), driver.top_speed))
            commands.append(carla.command.ApplyTargetVelocity(actor.id, velocity))
        return commands

    def follow_limits(self, frame: Frame) -> None:
        """The Traffic Manager reads limits from the server's signs, and takes 30 km/h where it has passed none."""
        if self._manager is None or frame.step % _LIMIT_PERIOD:
            return
        for number, x, y, z, yaw in frame.actors[["id", "x", "y", "z", "yaw"]].tolist():
            if driver := self._drivers.get(number):
                speed = driver.pace * min(self._road_map.locate(x, y, z, yaw).lane.speed_limit, driver.top_speed)
                if speed != driver.desired_speed:
                    driver.desired_speed = speed
                    self._manager.set_desired_speed(driver.actor, speed * _KM_PER_HOUR)

    def close(self) -> None:
        if self._manager is not None:
            self._manager.shut_down()

    def _spawn(self, base_types: Iterable[str], spots: Iterator[Spot], random: np.random.Generator) -> None:
        for base_type in base_types:
            number, blueprint = self._next_id, str(random.choice(self._blueprints(base_type)))
            spot = next((it for it in spots if self._cast.spawn(number, ActorKind.VEHICLE, blueprint, it.pose)), None)
            if spot is None:
                return
            self._next_id += 1
            actor = self._cast.members[number].actor
            speed = start_speed(spot.lane)
            actor.apply_control(parked_in(gear_at(actor.get_physics_control(), speed) if speed else 1))
            top_speed = _TOP_SPEEDS.get(self._cast.classes[number], _TOP_SPEED)
            self._drivers[number] = _Driver(actor, spot, random.uniform(*_PACES), top_speed)

    def _blueprints(self, base_type: str) -> list[str]:
        """The server spells the type of its bus with a capital letter."""
        library = self._cast.library
        spellings = (library.filter_by_attribute("base_type", word) for word in (base_type, base_type.title()))
        if found := sorted({blueprint.id for alike in spellings for blueprint in alike}):
            return found
        raise EnvironmentFailure(f"the CARLA server has no vehicle of the base type '{base_type}' for the traffic")

    def _from_kerb(self, spot: Spot, metres: float) -> Spot:
        half_width = float(np.interp(spot.s, spot.lane.s, spot.lane.widths)) / 2
        return replace(spot, offset=self._road_map.kerb_side * (half_width - metres))


def _free_port() -> int:
    """A new one for each scene: the server remembers the port of a manager whose process died."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
