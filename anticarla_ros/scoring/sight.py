"""What is in the ego's line of sight."""

import numpy as np

from anticarla_ros.model import Actors, Ego
from anticarla_ros.scoring.situation import Actor, Situation
from anticarla_ros.signals.boxes import Boxes

_SAMPLES = np.array([0, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j]) * 0.45
"""A box's middle, and points just inside its corners."""
_TOP = 0.9  # of an actor's height


def can_see(now: Situation, actor: Actor, *, past_scenery: bool = False) -> bool:
    """Whether the weather, the other actors and the scenery leave any of the actor in view."""
    actors = now.frame.actors
    others = actors[actors["id"] != actor.id]
    return is_in_sight(now.ego, actor, others, now.visibility) and (
        past_scenery or is_in_sight(now.ego, actor, now.context.road_map.scenery, now.visibility)
    )


def is_in_sight(ego: Ego, actor: Actor, obstacles: Actors, visibility: float) -> bool:
    """From the middle of the ego's roof to the top of the actor. Fog is measured from the front bumper."""
    eye = complex(ego.x, ego.y)
    local = _SAMPLES.real * actor.length + 1j * _SAMPLES.imag * actor.width
    targets = complex(actor.x, actor.y) + local * np.exp(1j * actor.yaw)
    targets = targets[abs(targets - eye) < visibility + ego.body.length / 2]
    if len(targets) == 0:
        return False
    boxes = Boxes.of(obstacles)
    is_near = abs(boxes.centre - eye) - boxes.radius < abs(targets - eye).max()
    boxes, heights = boxes.take(is_near), obstacles["height"][is_near]
    start = (eye - boxes.centre) * boxes.direction.conj()
    ray = (targets[:, None] - eye) * boxes.direction.conj()
    eye_z, top = ego.z + ego.body.height, actor.z + _TOP * actor.height
    # The shares of each ray at which it enters and leaves each box, along that box's three axes.
    enters, leaves = np.zeros(ray.shape), np.ones(ray.shape)
    for origin, rate, half in (
        (start.real, ray.real, boxes.half_length),
        (start.imag, ray.imag, boxes.half_width),
        (eye_z - boxes.z - heights / 2, np.full(ray.shape, top - eye_z), heights / 2),
    ):
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = (-half - origin) / rate, (half - origin) / rate
        enters, leaves = np.maximum(enters, np.fmin(*shares)), np.minimum(leaves, np.fmax(*shares))
    return not (enters < leaves).any(axis=1).all()
