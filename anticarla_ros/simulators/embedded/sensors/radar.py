"""A radar like CARLA's: random rays in a cone, which weather does not affect."""

import math

import numpy as np

from anticarla_ros.model import RATE, Frame, Mount, Reading, Sensor

from .geometry import in_map, unit_vectors, velocity_on_ego
from .rays import NO_ACTOR, cast
from .surroundings import Surroundings


class Radar:
    """Velocity is negative for what comes nearer. The azimuth keeps CARLA's sign, so it is positive to the right."""

    def __init__(self, sensor: Sensor) -> None:
        self._sensor = sensor

    def read(self, frame: Frame, surroundings: Surroundings) -> Reading:
        sensor = self._sensor
        count = round(sensor.number("points_per_second") * sensor.period / RATE)
        radii, turns = surroundings.random(sensor, frame.step).random((2, count))
        azimuths = radii * np.cos(math.tau * turns) * math.radians(sensor.number("horizontal_fov")) / 2
        elevations = radii * np.sin(math.tau * turns) * math.radians(sensor.number("vertical_fov")) / 2
        rays = unit_vectors(-azimuths, elevations).astype(np.float32)
        pose = in_map(sensor.mount, frame.ego)
        distances, struck = cast(pose, rays, sensor.number("range"), surroundings.world, frame.actors)

        velocities = np.zeros((count, 3))
        actors = frame.actors[struck[struck != NO_ACTOR]]
        velocities[struck != NO_ACTOR, :2] = np.column_stack([actors["vx"], actors["vy"]])
        velocities -= in_map(Mount(), frame.ego)[:3, :3] @ velocity_on_ego(sensor.mount, frame.ego)
        receding = (velocities @ pose[:3, :3] * rays).sum(axis=1)
        points = np.column_stack([rays * distances[:, None], distances, receding, azimuths, elevations])
        return points[distances < sensor.number("range")].astype(np.float32)
