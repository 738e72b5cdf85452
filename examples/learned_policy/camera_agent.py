"""A CARLA Leaderboard agent that drives by one small camera. It imports nothing of anticarla."""

import math
from pathlib import Path
from typing import Any

import carla
from leaderboard.autoagents.autonomous_agent import AutonomousAgent, Track
from policy import CAMERA, STEPS_PER_DECISION, Policy, StateTracker, pedals

_METRES_PER_DEGREE = 111_320.0


def get_entry_point() -> str:
    return "CameraAgent"


class CameraAgent(AutonomousAgent):
    def setup(self, path_to_conf_file: str) -> None:
        self.track = Track.SENSORS
        self._policy = Policy(Path(path_to_conf_file))
        self._steps = 0

    def sensors(self) -> list[dict[str, Any]]:
        return [
            {"type": "sensor.camera.rgb", "id": "rgb_front", "y": 0, "roll": 0, "pitch": 0, "yaw": 0, **CAMERA},
            {"type": "sensor.other.gnss", "id": "gnss", "x": 0, "y": 0, "z": 0},
            {"type": "sensor.speedometer", "id": "speed"},
        ]

    def set_global_plan(self, global_plan_gps: list[Any], global_plan_world_coord: list[Any]) -> None:
        super().set_global_plan(global_plan_gps, global_plan_world_coord)
        self._east_scale = math.cos(math.radians(global_plan_gps[0][0]["lat"]))
        waypoints = [self._in_metres(point["lat"], point["lon"]) for point, _ in global_plan_gps]
        self._tracker = StateTracker(waypoints, [option.value for _, option in global_plan_gps])

    def run_step(self, input_data: dict[str, Any], timestamp: float) -> carla.VehicleControl:  # noqa: ARG002
        speed = float(input_data["speed"][1]["speed"])
        state = self._tracker.update(self._in_metres(*input_data["gnss"][1][:2]), speed)
        if self._steps % STEPS_PER_DECISION == 0:
            self._steer, self._target_speed = self._policy.decide(input_data["rgb_front"][1], state)
        self._steps += 1
        throttle, brake = pedals(self._target_speed, speed)
        return carla.VehicleControl(throttle=throttle, steer=self._steer, brake=brake)

    def _in_metres(self, latitude: float, longitude: float) -> tuple[float, float]:
        return longitude * self._east_scale * _METRES_PER_DEGREE, latitude * _METRES_PER_DEGREE
