"""The ego's collisions: finding them, and keeping it out of what it hit."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from anticarla_ros.model import STEP, ActorKind, Actors, Collision, Ego

from .boxes import Boxes, axis_depths, centres, ego_velocity
from .chassis import MASS, Chassis

_MASSES = {ActorKind.VEHICLE: 1500.0, ActorKind.PEDESTRIAN: 75.0, ActorKind.STATIC: np.inf}  # kg
_RESTING_DEPTH = 0.01  # m; left in place, so that a contact lasts for as long as the bodies stay together
_SCRAPE_FRICTION = 0.5
_SCENERY_SLACK = 4.0  # m


@dataclass(frozen=True)
class Contact:
    """`normal` points from the other body to the ego, and `velocity` is the other body's."""

    actor: int
    kind: ActorKind
    normal: complex
    depth: float
    velocity: complex

    def report(self, ego: Ego) -> Collision:
        """With the impulse of a plastic impact between the two masses."""
        impulse = self._closing_speed(ego_velocity(ego)) * self.normal / (1 / MASS + 1 / _MASSES[self.kind])
        return Collision(self.actor, self.kind, impulse.real, impulse.imag)

    def resolve(self, chassis: Chassis) -> None:
        """Other bodies follow scripts and cannot be pushed, so the ego alone gives way."""
        if self.kind is ActorKind.PEDESTRIAN and self.velocity:
            # One is too light to move a car, so only the ego's own advance is undone.
            advance = -(chassis.velocity / self.normal).real * STEP
            replace(self, velocity=0j, depth=min(self.depth, advance)).resolve(chassis)
            return
        chassis.position += self.normal * max(self.depth - _RESTING_DEPTH, 0.0)
        closing = self._closing_speed(chassis.velocity)
        sliding = ((chassis.velocity - self.velocity) / self.normal).imag
        scrape = min(max(sliding, -_SCRAPE_FRICTION * closing), _SCRAPE_FRICTION * closing)
        chassis.velocity += complex(closing, -scrape) * self.normal

    def _closing_speed(self, velocity: complex) -> float:
        return max(((self.velocity - velocity) / self.normal).real, 0.0)


class Scenery:
    """The map's static boxes. Those near the ego are looked up anew only when it has moved some way."""

    def __init__(self, boxes: Actors) -> None:
        self._boxes = boxes
        self._centres = centres(boxes)
        self._radii = np.hypot(boxes["length"], boxes["width"]) / 2
        self._looked_from: complex | None = None
        self._near = boxes

    def near(self, ego: Ego) -> Actors:
        position = complex(ego.x, ego.y)
        if self._looked_from is None or abs(position - self._looked_from) > _SCENERY_SLACK:
            self._looked_from = position
            reach = _SCENERY_SLACK + math.hypot(ego.body.length, ego.body.width) / 2
            self._near = self._boxes[np.abs(self._centres - position) - self._radii < reach]
        return self._near


def find_contacts(ego: Ego, actors: Actors) -> Iterator[Contact]:
    # Plain numbers, because NumPy is slower than a loop on so few rows.
    box, span = Boxes.of_ego(ego), ego.body.length + ego.body.width
    for actor, kind, x, y, z, yaw, vx, vy, length, width, height in actors.tolist():
        reach = (span + length + width) / 2
        if -reach < x - ego.x < reach and -reach < y - ego.y < reach and -height < z - ego.z < ego.body.height:
            other = Boxes(complex(x, y), cmath.rect(1.0, yaw), length / 2, width / 2, z)
            depths = axis_depths(box, other)
            if (depth := min(depths)) > 0:
                axis = (box.heading, 1j * box.heading, other.heading, 1j * other.heading)[depths.index(depth)]
                normal = axis if ((box.centre - other.centre) / axis).real >= 0 else -axis
                yield Contact(actor, ActorKind(kind), normal, depth, complex(vx, vy))
