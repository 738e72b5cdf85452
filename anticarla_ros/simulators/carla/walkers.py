"""Background pedestrians, who walk up and down the map's pavements.

CARLA's own walker AI needs a navigation mesh, which a generated world lacks.
"""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import carla
import numpy as np

from anticarla_ros.model import STEP, ActorKind, Scene

from .cast import Cast
from .coordinates import planar, vector_along
from .spots import Spot, draw_spots

_FIRST_ID = 100_000
_SPACING = 4.0  # m
_EGO_CLEARANCE = 4.0  # m
_SPEEDS = (1.0, 1.6)  # m/s
_LEAD = 1.5
"""Metres by which the spot that a walker heads for may be ahead of them."""


@dataclass
class _Walk:
    """`speed` is negative against the lane."""

    goal: Spot
    speed: float

    def heading_from(self, position: complex) -> float:
        goal = self.goal.pose
        way = complex(goal.x, goal.y) - position
        if abs(way) < _LEAD:
            if not _LEAD < self.goal.s + self.speed * STEP < self.goal.lane.length - _LEAD:
                self.speed = -self.speed
            self.goal = replace(self.goal, s=self.goal.s + 2 * self.speed * STEP)
        return cmath.phase(way)


class Walkers:
    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._walks: dict[int, _Walk] = {}

    def spawn(self, scene: Scene, random: np.random.Generator) -> None:
        """As many as the scene has, or as the pavements have room for."""
        if not scene.traffic.pedestrians:
            return
        models = sorted(model.id for model in self._cast.library.filter("walker.pedestrian.*"))
        for spot in draw_spots(scene, "sidewalk", _SPACING, _EGO_CLEARANCE, random):
            if len(self._walks) == scene.traffic.pedestrians:
                return
            number = _FIRST_ID + len(self._walks)
            if self._cast.spawn(number, ActorKind.PEDESTRIAN, str(random.choice(models)), spot.pose):
                way = float(random.choice((-1.0, 1.0)))
                self._walks[number] = _Walk(replace(spot, s=spot.s + way * _LEAD), way * random.uniform(*_SPEEDS))

    def commands(self) -> Iterator[Any]:
        for number, walk in self._walks.items():
            if member := self._cast.members.get(number):
                heading = walk.heading_from(planar(member.actor.get_location()))
                stride = carla.WalkerControl(vector_along(heading, 1.0), abs(walk.speed))
                yield carla.command.ApplyWalkerControl(member.actor.id, stride)
