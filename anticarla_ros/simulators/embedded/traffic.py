"""One scene's run of SUMO. libsumo holds a single simulation for the whole process, so a new run ends the last."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from tempfile import TemporaryFile
from typing import ClassVar
from xml.etree.ElementTree import Element, ElementTree, SubElement

import libsumo
import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import (
    ACTOR,
    HAZARD_IDS,
    ActorClass,
    ActorKind,
    Actors,
    Ego,
    EnvironmentFailure,
    Frame,
    LightState,
    Scene,
)
from anticarla_ros.roads import Course, RoadMap, movements_on, stops_on
from anticarla_ros.simulators.parking import ParkedVehicle, parked_vehicles

from .beat import BEAT, FRAMES_IN_A_BEAT
from .boxes import Boxes, ego_velocity, join_actors, velocities
from .cars import VEHICLE_TYPES, Cars
from .network import Network, load_network
from .obstacles import EgoWatch, Obstacle, obstacles_among
from .trips import FIRST_CYCLIST, Router, plan_trips
from .walkers import WALKER_TYPE, Walkers
from .walks import plan_walks

_FIRST_PARKED = 70_000
_LINK_STATES: dict[int, str] = {LightState.RED: "r", LightState.YELLOW: "y"}
_GO_AND_GIVE_WAY = "g"
_OPTIONS = [
    *("--xml-validation", "never"),
    *("--collision.action", "none"),
    *("--time-to-teleport", "-1"),
    *("--insertion-checks", "none"),
    *("--pedestrian.striping.dawdling", "0"),
    *("--pedestrian.striping.jamtime", "2"),
    *("--pedestrian.striping.jamtime.narrow", "2"),
    "--step-method.ballistic",
    "--no-step-log",
    "--no-warnings",
]

_log = logging.getLogger(__name__)


class SumoTraffic:
    """The background traffic of a scene. `classes` has the class of each vehicle that is not a car."""

    _running: ClassVar["SumoTraffic | None"] = None

    def __init__(self, scene: Scene, road_map: RoadMap, course: Course, ego: Ego) -> None:
        self._network = network = load_network(road_map)
        stops, ways = stops_on(road_map, scene.route), movements_on(road_map, scene.route)
        self._watch = EgoWatch(course, stops, ways, scene.ego.start_offset)
        router = Router(network, network.driving, scene, course)
        trips, walks = plan_trips(network, scene, course, ego, router), plan_walks(network, scene, course, ego)
        parked = dict(enumerate(parked_vehicles(road_map, scene, ego.body), start=_FIRST_PARKED))
        models = {trip.actor: trip.model for trip in trips} | {actor: each.model for actor, each in parked.items()}
        self.classes = {
            actor: its.actor_class for actor, its in models.items() if its.actor_class is not ActorClass.CAR
        }
        self._parked = np.array([_standing(actor, vehicle) for actor, vehicle in parked.items()], ACTOR)
        cyclists = sum(trip.actor >= FIRST_CYCLIST for trip in trips)
        placed = {
            "vehicles": len(trips) - cyclists,
            "cyclists": cyclists,
            "parked": len(parked),
            "pedestrians": len(walks),
        }
        for name in (name for name, count in placed.items() if count < getattr(scene.traffic, name)):
            _warn_of_no_room(road_map.town.name, name)
        self._lights = b""
        self._frames: Actors = self._parked[None]
        self._link_states: dict[str, str] = {}
        if SumoTraffic._running is not None:
            SumoTraffic._running.close()
        SumoTraffic._running = self
        with self._sumo():
            start_sumo(network, BEAT)
            self._cars = Cars(trips, router, Obstacle(Boxes.of_ego(ego), ego_velocity(ego)))
            self._walkers = Walkers(network, walks, self._parked)
            self._advance()

    def actors(self, step: int) -> Actors:
        """The vehicles that drive, those that are parked, and the pedestrians, in the latest frame of that number."""
        return self._frames[step % FRAMES_IN_A_BEAT - 1]

    def step(self, frame: Frame, lights: NDArray[np.uint8]) -> None:
        """Moves on from `frame`, under the `lights` that the next frame will show."""
        if frame.step % FRAMES_IN_A_BEAT:
            return
        with self._sumo():
            if lights.tobytes() != self._lights:
                self._show(lights)
            self._look(frame, lights)
            self._advance()

    def remove(self, actor: int) -> None:
        with self._sumo():
            self._cars.remove(actor)
            self._walkers.remove(actor)
        self._parked = self._parked[self._parked["id"] != actor]
        self._frames = self._frames.compress(self._frames["id"][0] != actor, axis=1)

    def close(self) -> None:
        if SumoTraffic._running is self:
            SumoTraffic._running = None
            libsumo.close()

    @contextmanager
    def _sumo(self) -> Iterator[None]:
        if SumoTraffic._running is not self:
            raise EnvironmentFailure("SUMO runs one scene a process, and another simulator has taken it; reset again")
        try:
            yield
        except (libsumo.TraCIException, libsumo.FatalTraCIError) as error:
            raise EnvironmentFailure(f"SUMO failed: {error}") from error

    def _advance(self) -> None:
        libsumo.simulation.step()
        parked = self._parked[None].repeat(FRAMES_IN_A_BEAT, axis=0)
        self._frames = join_actors(self._cars.read(), parked, self._walkers.read())

    def _show(self, lights: NDArray[np.uint8]) -> None:
        self._lights = lights.tobytes()
        letters: dict[int | None, str] = {
            light: _LINK_STATES[state] for light, state in enumerate(lights.tolist()) if state in _LINK_STATES
        }
        for junction, links in self._network.programs.items():
            states = "".join([letters.get(links[link], _GO_AND_GIVE_WAY) for link in range(len(links))])
            if states != self._link_states.get(junction):
                self._link_states[junction] = states
                libsumo.trafficlight.setRedYellowGreenState(junction, states)

    def _look(self, frame: Frame, lights: NDArray[np.uint8]) -> None:
        actors = frame.actors
        if self._walkers:
            vehicles = actors.compress((actors["kind"] == ActorKind.VEHICLE.value) & (actors["id"] < _FIRST_PARKED))
            boxes = Boxes(*map(np.append, Boxes.of_actors(vehicles), Boxes.of_ego(frame.ego)))
            self._walkers.look(boxes, np.append(velocities(vehicles), ego_velocity(frame.ego)))
        scripted = obstacles_among(actors.compress(actors["id"] < HAZARD_IDS.stop))
        self._cars.look([self._watch.obstacle(frame), *scripted, *self._walkers.obstacles()], lights)


def _standing(actor: int, vehicle: ParkedVehicle) -> tuple[float, ...]:
    model, pose = vehicle.model, vehicle.pose
    return actor, ActorKind.VEHICLE, pose.x, pose.y, pose.z, pose.yaw, 0, 0, model.length, model.width, model.height


@cache
def _warn_of_no_room(town: str, name: str) -> None:
    _log.warning("%s has no room for all of traffic.%s, so some or all are left out; ask for fewer", town, name)


def start_sumo(network: Network, step: float) -> None:
    """Loads an empty town that knows our kinds of vehicle and pedestrian."""
    types = Element("additional")
    for attributes in (*VEHICLE_TYPES, WALKER_TYPE):
        SubElement(types, "vType", {name: str(value) for name, value in attributes.items()})
    # The file has no name, so a simulator that is killed now leaves nothing behind.
    with TemporaryFile() as file:
        ElementTree(types).write(file)
        file.flush()
        files = ["--net-file", str(network.file), "--additional-files", f"/proc/self/fd/{file.fileno()}"]
        libsumo.start(["sumo", *files, "--step-length", str(step), *_OPTIONS])
