"""A radar like CARLA's: random rays in a cone, which weather does not affect."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import RATE, Frame, Mount, Reading, Sensor

from .geometry import in_map, unit_vectors, velocity_on_ego
from .scanner import scan
from .surroundings import Surroundings

_CELLS = 64
"""Rays are drawn from a grid of this many bearings and elevations, which shifts from reading to reading."""


class Radar:
    """Velocity is negative for what comes nearer. The azimuth keeps CARLA's sign, so it is positive to the right."""

    def __init__(self, sensor: Sensor) -> None:
        self._sensor = sensor

    def read(self, frame: Frame, surroundings: Surroundings) -> Reading:
        sensor = self._sensor
        random = surroundings.random(sensor, frame.step)
        angles = np.radians([[sensor.number("horizontal_fov")], [sensor.number("vertical_fov")]])
        bearings, elevations = ((np.arange(_CELLS) + random.random((2, 1))) / _CELLS - 0.5) * angles
        pose = in_map(sensor.mount, frame.ego)
        grids = scan(pose, bearings, elevations, sensor.number("range"), surroundings.world, frame)

        across, up = _cells_in_cone(round(sensor.number("points_per_second") * sensor.period / RATE), random)
        distances, struck = (grid[across, up] for grid in grids)
        rays = unit_vectors(bearings[across], elevations[up])
        velocities = np.zeros((len(frame.actors) + 1, 3))
        velocities[1:, :2] = np.column_stack([frame.actors["vx"], frame.actors["vy"]])
        velocities -= in_map(Mount(), frame.ego)[:3, :3] @ velocity_on_ego(sensor.mount, frame.ego)
        receding = (velocities[struck] @ pose[:3, :3] * rays).sum(axis=1)
        points = np.column_stack([rays * distances[:, None], distances, receding, -bearings[across], elevations[up]])
        return points[distances < sensor.number("range")].astype(np.float32)


def _cells_in_cone(count: int, random: np.random.Generator) -> NDArray[Any]:
    """As in CARLA, rays are densest along the axis."""
    radii, turns = random.random((2, count))
    return ((1 + radii * [np.cos(math.tau * turns), np.sin(math.tau * turns)]) * _CELLS / 2).astype(int)
