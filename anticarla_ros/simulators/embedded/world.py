"""One scene in motion. A step moves the lights, the traffic and the ego, and then looks for contact."""

import io
import math
from contextlib import redirect_stdout
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ACTOR, ActorKind, Body, Control, Ego, Frame, Pose, Scene, Weather
from anticarla_ros.model.actors import ActorClass, ActorModel, Classes
from anticarla_ros.roads import Course, RoadMap, load_map

from .boxes import SIZES, join_actors
from .chassis import Chassis
from .contacts import Contact, Scenery, find_contacts
from .lights import Lights
from .tyres import DRY, surface_in

if TYPE_CHECKING:
    from .traffic import SumoTraffic

_NOBODY = np.empty(0, ACTOR)
_VERGE = 6.0  # m beside a lane over which the ground follows it; further out the ground is level


class RunningScene:
    """`frame` is the latest frame."""

    def __init__(self, scene: Scene, body: Body | None = None) -> None:
        self.scene = scene
        self.road_map = load_map(scene.town)
        self.surface = DRY if scene.dry_grip else surface_in(scene.weather)
        self.lights = Lights(self.road_map.lights, scene.seed)
        self._scenery = Scenery(self.road_map.scenery)
        self._is_level = _is_level(self.road_map)
        self._scripted: dict[int, tuple[float, ...]] = {}
        self.looks: dict[int, ActorClass] = {}
        """The actors that sensors see in the shape of another class than their own."""
        self._weather: Weather | None = None
        self._contacts: list[Contact] = []
        course = Course(scene.route)
        start = course.pose_at(scene.ego.start_offset, scene.ego.lateral_offset)
        start = scene.story.ego.start if scene.story.ego else start
        self._chassis = Chassis(scene.story.ego_body(body or Body()), self.surface, start, scene.ego.initial_speed)
        ego = self._ego_on_ground(start.z)
        self._traffic = _start_traffic(scene, self.road_map, course, ego)
        self._classes: Classes = {} if self._traffic is None else self._traffic.classes
        self.frame = self._frame(0, ego, self.lights.states(0), ())

    def step(self, control: Control) -> Frame:
        last = self.frame
        # An impact acts a step late, so that the frame that reports it shows how fast the ego struck.
        for contact in self._contacts:
            contact.resolve(self._chassis)
        self._chassis.drive(control, last.ego.pitch)
        return self._advance(self._ego_on_ground(last.ego.z))

    def carry(self, pose: Pose, speed: float) -> Frame:
        self._chassis.carry(pose, speed)
        return self._advance(self._ego_on_ground(pose.z))

    def place(self, actor: int, kind: ActorKind, pose: Pose, speed: float, model: ActorModel | None = None) -> None:
        velocity = speed * math.cos(pose.yaw), speed * math.sin(pose.yaw)
        size = SIZES[kind] if model is None else (model.length, model.width, model.height)
        self._scripted[actor] = (actor, kind, pose.x, pose.y, pose.z, pose.yaw, *velocity, *size)
        if model is not None and model.look:
            self.looks[actor] = ActorClass[model.look.upper()]
        else:
            self.looks.pop(actor, None)
        # Earlier frames share the mapping, so a change makes a new one.
        if model is None:
            if actor in self._classes:
                self._classes = {other: its for other, its in self._classes.items() if other != actor}
        elif self._classes.get(actor) is not model.actor_class:
            self._classes = {**self._classes, actor: model.actor_class}

    def set_weather(self, weather: Weather) -> None:
        self._weather = weather
        if not self.scene.dry_grip:
            self.surface = self._chassis.surface = surface_in(weather)

    def remove(self, actor: int) -> None:
        if self._scripted.pop(actor, None) is None and self._traffic is not None:
            self._traffic.remove(actor)

    def close(self) -> None:
        if self._traffic is not None:
            self._traffic.close()

    def _advance(self, ego: Ego) -> Frame:
        last = self.frame
        lights = self.lights.states(last.step + 1)
        if self._traffic is not None:
            self._traffic.step(last, lights)
        self.frame = self._frame(last.step + 1, ego, lights, self.road_map.crossed_markings(last.ego, ego))
        return self.frame

    def _ego_on_ground(self, z: float) -> Ego:
        """`z` is the height that it had, which tells a bridge from the road below."""
        if self._is_level:
            return self._chassis.state(0.0, 0.0)
        position, yaw = self._chassis.position, self._chassis.yaw
        road = self.road_map.locate(position.real, position.imag, z, yaw)
        if abs(road.offset) > road.width / 2 + _VERGE:
            return self._chassis.state(z, 0.0)
        return self._chassis.state(road.z, math.atan(math.tan(road.pitch) * math.cos(yaw - road.yaw)))

    def _frame(self, step: int, ego: Ego, lights: NDArray[np.uint8], markings: tuple[int, ...]) -> Frame:
        actors = np.array(sorted(self._scripted.values()), ACTOR) if self._scripted else _NOBODY
        if self._traffic is not None:
            actors = join_actors(actors, self._traffic.actors(step)) if self._scripted else self._traffic.actors(step)
        self._contacts = [
            *find_contacts(ego, actors, self._classes, self._contacts),
            *find_contacts(ego, self._scenery.near(ego)),
        ]
        collisions = tuple(contact.report(ego) for contact in self._contacts)
        return Frame(
            step, ego, actors, lights, collisions, markings, (), self._classes, self.surface.peak, self._weather
        )


World = RunningScene


@lru_cache(1)
def _is_level(road_map: RoadMap) -> bool:
    return not any(lane.centre[:, 2].any() for lane in road_map.lanes)


def _start_traffic(scene: Scene, road_map: RoadMap, course: Course, ego: Ego) -> "SumoTraffic | None":
    traffic = scene.traffic
    if not (traffic.vehicles or traffic.pedestrians or traffic.cyclists or traffic.parked):
        return None
    # SUMO takes a while to import, and an empty town has no use for it.
    # Its import also prints a warning about pyarrow, which concerns output formats that we do not use.
    with redirect_stdout(io.StringIO()):
        from .traffic import SumoTraffic

    return SumoTraffic(scene, road_map, course, ego)
