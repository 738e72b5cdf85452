"""The ego's collisions: finding them, and keeping it out of what it hit."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from anticarla_ros.model import STEP, ActorKind, Actors, Collision, Ego
from anticarla_ros.model.actors import ActorClass, Classes

from .boxes import Boxes, axis_depths, centres, ego_velocity
from .chassis import Chassis

_MASSES = {ActorKind.VEHICLE: 1500.0, ActorKind.PEDESTRIAN: 75.0, ActorKind.STATIC: np.inf}  # kg
_DENSITIES = {
    ActorClass.VAN: 90.0,
    ActorClass.TRUCK: 170.0,
    ActorClass.BUS: 150.0,
    ActorClass.MOTORBIKE: 95.0,
    ActorClass.BICYCLE: 50.0,
    ActorClass.CHILD: 160.0,
    ActorClass.ANIMAL: 90.0,
    ActorClass.CONE: 40.0,
    ActorClass.DEBRIS: 150.0,
}
"""In kg for each cubic metre of the box, so that a model of any size has a mass. Other classes use `_MASSES`."""
_LIGHT = 0.25
"""A body with less than this share of the ego's mass cannot push it."""
_RESTING_DEPTH = 0.01  # m; left in place, so that a contact lasts for as long as the bodies stay together
_SCRAPE_FRICTION = 0.5
_SCENERY_SLACK = 4.0  # m
_FEW = 8  # actors


@dataclass(frozen=True)
class Contact:
    """`normal` points from the other body to the ego, and `velocity` is the other body's."""

    actor: int
    kind: ActorKind
    normal: complex
    depth: float
    velocity: complex
    mass: float = math.nan
    """Not a number for the usual mass of its kind."""
    is_new: bool = True

    def report(self, ego: Ego) -> Collision:
        """With the impulse of a plastic impact between the two masses."""
        mass = _MASSES[self.kind] if math.isnan(self.mass) else self.mass
        impulse = self._closing_speed(ego_velocity(ego)) * self.normal / (1 / ego.body.mass + 1 / mass)
        return Collision(self.actor, self.kind, impulse.real, impulse.imag)

    def resolve(self, chassis: Chassis) -> None:
        """Other bodies follow scripts and cannot be pushed, so the ego alone gives way."""
        is_light = self.mass < _LIGHT * chassis.body.mass
        if is_light and self.kind is ActorKind.STATIC:
            # The ego drives over a cone. It loses the speed of one plastic impact, and is not held up.
            if self.is_new:
                share = self.mass / (self.mass + chassis.body.mass)
                chassis.velocity += share * self._closing_speed(chassis.velocity) * self.normal
            return
        if (is_light or self.kind is ActorKind.PEDESTRIAN) and self.velocity:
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
            self._near = self._boxes.compress(np.abs(self._centres - position) - self._radii < reach)
        return self._near


def find_contacts(
    ego: Ego, actors: Actors, classes: Classes | None = None, earlier: Sequence[Contact] = ()
) -> Iterator[Contact]:
    """`earlier` are the contacts of the step before."""
    span = ego.body.length + ego.body.width
    if len(actors) > _FEW:
        apart = np.hypot(actors["x"] - ego.x, actors["y"] - ego.y)
        actors = actors.compress(apart + apart - actors["length"] - actors["width"] < span)
    # Plain numbers, because NumPy is slower than a loop on so few rows.
    for actor, kind, x, y, z, yaw, vx, vy, length, width, height in actors.tolist():
        reach = (span + length + width) / 2
        if -reach < x - ego.x < reach and -reach < y - ego.y < reach and -height < z - ego.z < ego.body.height:
            box, other = Boxes.of_ego(ego), Boxes(complex(x, y), cmath.rect(1.0, yaw), length / 2, width / 2, z)
            depths = axis_depths(box, other)
            if (depth := min(depths)) > 0:
                axis = (box.heading, 1j * box.heading, other.heading, 1j * other.heading)[depths.index(depth)]
                normal = axis if ((box.centre - other.centre) / axis).real >= 0 else -axis
                density = _DENSITIES.get(classes[actor], math.nan) if classes and actor in classes else math.nan
                is_new = all(contact.actor != actor for contact in earlier)
                mass = density * length * width * height
                yield Contact(actor, ActorKind(kind), normal, depth, complex(vx, vy), mass, is_new)
