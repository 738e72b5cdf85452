"""Perception from a camera, a lidar, GNSS, an IMU, the speedometer and the map. It reads no ground truth."""

import numpy as np

from anticarla_ros.model import ACTOR, STEP, Actors, Ego, LightState, Mission, Observation
from anticarla_ros.pilot.perception.lights import LightReader
from anticarla_ros.pilot.perception.rig import Rig
from anticarla_ros.pilot.perception.tracking import Tracker
from anticarla_ros.roads import Signal, load_map

_SEEN_OF_VISIBILITY = 0.5  # a pulse crosses the fog twice


class SensorPerception:
    def __init__(self, rig: Rig, mission: Mission) -> None:
        # These load SciPy and OpenCV, which takes a second. Most processes that import the pilot never drive it.
        from anticarla_ros.pilot.perception.lidar import LidarDetector
        from anticarla_ros.pilot.perception.localisation import Localiser
        from anticarla_ros.pilot.perception.road_surface import RoadSurface

        road_map = load_map(mission.town)
        self._rig = rig
        self._localiser = Localiser(rig, mission, road_map)
        self._lidar = LidarDetector(rig.lidar, RoadSurface(road_map, mission.route))
        self._lights = LightReader(rig.camera, mission.light_boxes)
        self.tracker = Tracker()
        self._to_nose = mission.body.length / 2 - mission.body.origin - rig.lidar.mount.x
        self._obstacles: Actors = np.empty(0, ACTOR)
        self._scanned = self._tracked = -1

    def update(self, observation: Observation) -> Ego:
        self._ego = ego = self._localiser.update(observation)
        if isinstance(cloud := observation.readings.get(self._rig.lidar.id), np.ndarray):
            self._lidar.add(cloud, ego)
            self._scanned = observation.step
        if isinstance(image := observation.readings.get(self._rig.camera.id), np.ndarray):
            self._lights.add(image, ego, observation.step)
        return ego

    def obstacles(self) -> Actors:
        if self._scanned > self._tracked:
            seconds = (self._scanned - self._tracked) * STEP
            self._obstacles = self.tracker.update(self._lidar.detect(), seconds, self._ego)
            self._tracked = self._scanned
        return self._obstacles

    def light(self, signal: Signal) -> LightState:
        return self._lights.read(signal)

    def visibility(self) -> float:
        return self._lidar.visibility()

    def sight(self) -> float:
        reach = min(self._rig.lidar.number("range"), _SEEN_OF_VISIBILITY * self._lidar.visibility())
        return max(reach - self._to_nose, 0.0)
