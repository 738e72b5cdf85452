"""The episode: a map, its actors, and the tick that sends their state."""

import itertools
import struct
import threading
import time
from importlib.resources import files

import carla

from .actors import ZERO, Actor, Light, Solid, Vehicle, Walker
from .sensors import Sensor
from .wire import Refused

STREAM, _STATE = 1, 17
CLASSES = {"vehicle": Vehicle, "walker": Walker, "static": Solid, "sensor": Sensor}
SETTINGS = {
    "synchronous_mode": False,
    "no_rendering_mode": False,
    "fixed_delta_seconds": [False],
    "substepping": True,
    "max_substep_delta_time": 0.01,
    "max_substeps": 10,
    "max_culling_distance": 0.0,
    "deterministic_ragdolls": False,
    "tile_stream_distance": 3000.0,
    "actor_active_distance": 2000.0,
    "spectator_as_ego": True,
}
"""In the order of the wire, where an optional is `[False]` or `[True, value]`."""
_OVERHANG = 1.0  # m beyond a lane at which a wheel is still on it
_VARIABLE_STEP = 0.03  # s
_FIRST_MAP = files("anticarla_ros") / "roads" / "towns" / "midtown.xodr"


class Episode:
    """Frames and actor ids count on through a load, while the clock starts again."""

    def __init__(self, streams, first_id, cooking=0):
        self._cooking = cooking
        self.streams, self.lock = streams, threading.Lock()
        self.frame, self.episode, self._ids = 100, 0, itertools.count(first_id)
        self.settings, self.weather = dict(SETTINGS), [0.0] * 14
        self.opendrive = None
        self.load("OpenDriveMap", _FIRST_MAP.read_text())

    def load(self, town, opendrive):
        if opendrive != self.opendrive:
            self.map = carla.Map(town, opendrive)
        self.town, self.opendrive = town, opendrive
        self.episode, self.seconds, self._is_new = self.episode + 1, 0.0, True
        self.is_generated, self._loaded_at = town == "OpenDriveMap", self.frame
        self.spectator = Actor(next(self._ids), [0, "spectator", []], [ZERO, ZERO])
        landmarks = {landmark.id: landmark for landmark in self.map.get_all_landmarks_of_type("1000001")}
        self.lights = [Light(next(self._ids), mark, stop) for mark in landmarks.values() if (stop := self._stop(mark))]
        self.actors = {actor.id: actor for actor in [self.spectator, *self.lights]}

    def actor(self, number):
        if number not in self.actors:
            raise Refused(f"actor {number} not found")
        return self.actors[number]

    def ground(self, x, y, z):
        """The height and the lane type of what carries an actor there, or None.

        A generated world is only its lanes, and is not solid in its first ticks.
        """
        place = carla.Location(x, y, z)
        waypoint = self.map.get_waypoint(place, lane_type=carla.LaneType.Any)
        lane = waypoint.transform.location
        if self.is_generated:
            is_beside = lane.distance_2d(place) > waypoint.lane_width / 2 + _OVERHANG
            if is_beside or z < lane.z - 0.2 or self.frame - self._loaded_at < self._cooking:
                return None
        return lane.z, waypoint.lane_type

    def of_type(self, wanted):
        return [actor for actor in self.actors.values() if isinstance(actor, wanted)]

    def spawn(self, description, pose, parent=None):
        actor = CLASSES[description[1].partition(".")[0]](next(self._ids), description, pose, parent)
        if isinstance(actor, Solid) and any(actor.touches(other) for other in self.of_type(Solid)):
            raise Refused("Spawn failed because of collision at spawn position")
        if isinstance(actor, Sensor):
            actor.token = self.streams.token(actor.stream)
        self.actors[actor.id] = actor
        return actor

    def step(self):
        is_fixed, *fixed = self.settings["fixed_delta_seconds"]
        seconds = fixed[0] if is_fixed else _VARIABLE_STEP
        self.frame, self.seconds = self.frame + 1, self.seconds + seconds
        for actor in self.actors.values():
            actor.move(seconds, self)
        for sensor in self.of_type(Sensor):
            for payload in sensor.payloads(self) if self.streams.is_heard(sensor.stream) else ():
                self.streams.send(sensor.stream, sensor.kind, self.frame, self.seconds, sensor.pose, payload)
        head = struct.pack("<Qdf3iI", self.episode, time.monotonic(), seconds, 0, 0, 0, self._is_new)
        states = b"".join(actor.state(self) for actor in self.actors.values())
        self.streams.send(STREAM, _STATE, self.frame, self.seconds, [ZERO, ZERO], head + states)
        self._is_new = False

    def _stop(self, landmark):
        """The place on a light's lane, outside the junction, where cars wait."""
        lanes = [lane for pair in landmark.get_lane_validities() for lane in pair if lane]
        waypoint = lanes and self.map.get_waypoint_xodr(landmark.road_id, lanes[0], landmark.s)
        while waypoint and waypoint.is_junction:
            waypoint = waypoint.previous(0.5)[0]
        return waypoint.previous(3.0)[0].transform if waypoint else None
