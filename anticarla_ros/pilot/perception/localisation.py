"""Where the car is: dead reckoning on the speedometer and the IMU, pulled towards each GNSS fix."""

import math
from dataclasses import replace

from scipy.spatial.transform import Rotation

from anticarla_ros.model import STEP, Ego, Gnss, Imu, Mission, Observation
from anticarla_ros.pilot.belief import yaw_and_pitch
from anticarla_ros.pilot.perception.rig import Placement, Rig, rotation_of
from anticarla_ros.roads import RoadMap

_TRUST_IN_A_FIX = 0.3


class Localiser:
    def __init__(self, rig: Rig, mission: Mission, road_map: RoadMap) -> None:
        self._rig = rig
        self._road_map = road_map
        self._antenna = Placement(rig.gnss.mount)
        mount = rig.imu.mount
        self._imu_to_car = rotation_of(mount).inv() if mount.roll or mount.pitch or mount.yaw else None
        start = mission.route.waypoints[0]
        self._ego = Ego(start.x, start.y, start.z, start.yaw, body=mission.body)
        self._trust = 1.0

    def update(self, observation: Observation) -> Ego:
        ego = self._ego
        yaw, pitch = self._attitude(observation) or (ego.yaw + ego.yaw_rate * STEP, ego.pitch)
        turned = math.remainder(yaw - ego.yaw, math.tau)
        # The rear axle rolls straight ahead, so in a turn the centre also moves sideways.
        moved = complex((ego.speed + observation.speed) / 2 * STEP, turned * ego.body.wheelbase / 2)
        moved *= complex(math.cos(yaw - turned / 2), math.sin(yaw - turned / 2))
        x, y, z = ego.x + moved.real, ego.y + moved.imag, ego.z - observation.speed * STEP * math.sin(pitch)
        ego = Ego(x, y, z, yaw, pitch, observation.speed, yaw_rate=turned / STEP, body=ego.body)
        if isinstance(fix := observation.readings.get(self._rig.gnss.id), Gnss):
            error = self._road_map.from_geo(fix.latitude, fix.longitude, fix.altitude) - self._antenna.in_map(ego)[0]
            x, y, z = ((x, y, z) + self._trust * error).tolist()
            ego, self._trust = replace(ego, x=x, y=y, z=z), _TRUST_IN_A_FIX
        self._ego = ego
        return ego

    def _attitude(self, observation: Observation) -> tuple[float, float] | None:
        if not isinstance(imu := observation.readings.get(self._rig.imu.id), Imu):
            return None
        if self._imu_to_car is None:
            return yaw_and_pitch(imu.orientation)
        return yaw_and_pitch((Rotation.from_quat(imu.orientation) * self._imu_to_car).as_quat())
