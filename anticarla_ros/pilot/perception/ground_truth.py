"""No perception: the bridge's odometry, object list and light states are taken at their word."""

import math

from anticarla_ros.model import Actors, Ego, LightState, Mission, Observation
from anticarla_ros.pilot.belief import yaw_and_pitch
from anticarla_ros.roads import Signal


class GroundTruth:
    def __init__(self, mission: Mission) -> None:
        self._body = mission.body

    def update(self, observation: Observation) -> Ego:
        self._latest = observation
        x, y, z = observation.odometry.position
        yaw, pitch = yaw_and_pitch(observation.odometry.orientation)
        # Odometry is at the body's origin, and the pilot reckons from its middle.
        level, rise = self._body.origin * math.cos(pitch), self._body.origin * math.sin(pitch)
        middle = x - level * math.cos(yaw), y - level * math.sin(yaw), z + rise
        return Ego(*middle, yaw, pitch, observation.speed, body=self._body)

    def obstacles(self) -> Actors:
        return self._latest.objects

    def light(self, signal: Signal) -> LightState:
        return LightState(self._latest.lights[signal.index])

    def visibility(self) -> float:
        return math.inf

    def sight(self) -> float:
        return math.inf
