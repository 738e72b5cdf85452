"""Perception from a camera, a lidar, GNSS, an IMU, the speedometer and the map. It reads no ground truth."""

import numpy as np

from anticarla_ros.model import ACTOR, STEP, Actors, Ego, LightState, Mission, Observation
from anticarla_ros.pilot.perception.lidar import LidarDetector
from anticarla_ros.pilot.perception.lights import LightReader
from anticarla_ros.pilot.perception.localisation import Localiser
from anticarla_ros.pilot.perception.rig import Rig
from anticarla_ros.pilot.perception.road_surface import RoadSurface
from anticarla_ros.pilot.perception.tracking import Tracker
from anticarla_ros.roads import Signal, load_map


class SensorPerception:
    def __init__(self, rig: Rig, mission: Mission) -> None:
        road_map = load_map(mission.town)
        self._rig = rig
        self._localiser = Localiser(rig, mission, road_map)
        self._lidar = LidarDetector(rig.lidar, RoadSurface(road_map, mission.route))
        self._lights = LightReader(rig.camera)
        self._tracker = Tracker()
        self._obstacles: Actors = np.empty(0, ACTOR)
        self._scanned = self._tracked = -1

    def update(self, observation: Observation) -> Ego:
        ego = self._localiser.update(observation)
        if isinstance(cloud := observation.readings.get(self._rig.lidar.id), np.ndarray):
            self._lidar.add(cloud, ego)
            self._scanned = observation.step
        if isinstance(image := observation.readings.get(self._rig.camera.id), np.ndarray):
            self._lights.add(image, ego, observation.step)
        return ego

    def obstacles(self) -> Actors:
        if self._scanned > self._tracked:
            self._obstacles = self._tracker.update(self._lidar.detect(), (self._scanned - self._tracked) * STEP)
            self._tracked = self._scanned
        return self._obstacles

    def light(self, signal: Signal) -> LightState:
        return self._lights.read(signal)

    def visibility(self) -> float:
        return self._lidar.visibility()
