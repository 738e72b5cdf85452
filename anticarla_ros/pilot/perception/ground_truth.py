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
        odometry = observation.odometry
        return Ego(*odometry.position, *yaw_and_pitch(odometry.orientation), observation.speed, body=self._body)

    def obstacles(self) -> Actors:
        return self._latest.objects

    def light(self, signal: Signal) -> LightState:
        return LightState(self._latest.lights[signal.index])

    def visibility(self) -> float:
        return math.inf
