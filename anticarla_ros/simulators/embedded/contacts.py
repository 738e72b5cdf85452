"""The ego's collisions: finding them, and keeping it out of what it hit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from anticarla_ros.model import ActorKind, Actors, Collision, Ego

from .boxes import Boxes, axis_depths, centres, ego_velocity, velocities
from .chassis import MASS, Chassis

_MASSES = {ActorKind.VEHICLE: 1500.0, ActorKind.PEDESTRIAN: 75.0, ActorKind.STATIC: np.inf}  # kg
_RESTING_DEPTH = 0.01  # m; left in place, so that a contact lasts for as long as the bodies stay together
_SCRAPE_FRICTION = 0.5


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
        """Other bodies follow scripts or lanes and cannot be pushed, so the ego alone gives way."""
        chassis.position += self.normal * max(self.depth - _RESTING_DEPTH, 0.0)
        closing = self._closing_speed(chassis.velocity)
        sliding = ((chassis.velocity - self.velocity) / self.normal).imag
        scrape = min(max(sliding, -_SCRAPE_FRICTION * closing), _SCRAPE_FRICTION * closing)
        chassis.velocity += complex(closing, -scrape) * self.normal

    def _closing_speed(self, velocity: complex) -> float:
        return max(((self.velocity - velocity) / self.normal).real, 0.0)


class Bodies:
    """Actors that the ego may run into."""

    def __init__(self, actors: Actors) -> None:
        self._actors = actors
        self._centres = centres(actors)
        self._radii = np.hypot(actors["length"], actors["width"]) / 2

    def touching(self, ego: Ego) -> Iterator[Contact]:
        box = Boxes.of_ego(ego)
        reach = abs(complex(box.half_length, box.half_width))
        for index in (np.abs(self._centres - box.centre) - self._radii < reach).nonzero()[0]:
            actor = self._actors[index]
            if -actor["height"] < actor["z"] - ego.z < ego.body.height and (contact := _contact(box, actor)):
                yield contact


def _contact(ego: Boxes, actor: np.void) -> Contact | None:
    other = Boxes(*(field.item() for field in Boxes.of_actors(actor)))
    depths = axis_depths(ego, other)
    depth = min(depths)
    if depth <= 0:
        return None
    axis = (ego.heading, 1j * ego.heading, other.heading, 1j * other.heading)[depths.index(depth)]
    normal = axis if ((ego.centre - other.centre) / axis).real >= 0 else -axis
    return Contact(int(actor["id"]), ActorKind(int(actor["kind"])), normal, depth, complex(velocities(actor)))
