"""Faults of the object list, which stand for the mistakes of a perception that the stack does not have."""

import math

import numpy as np

from anticarla_ros.faults.strength import FaultStrength
from anticarla_ros.model import ACTOR, ActorKind, Actors, Body

_LOTS = 4096
"""Each object draws a lot by its id, so that it is treated alike from step to step."""
_POSITION_ERROR = 3.0  # m, standard deviation
_GHOSTS = 6
_FIRST_GHOST_ID = 2**30
_GHOST_AHEAD = (8.0, 40.0)  # m
_GHOST_ASIDE = 6.0  # m


def missed_objects(objects: Actors, strength: FaultStrength) -> Actors:
    return objects[strength.steady().random(_LOTS)[objects["id"] % _LOTS] >= strength.severity]


def position_error(objects: Actors, strength: FaultStrength) -> Actors:
    errors = strength.steady().standard_normal((2, _LOTS))[:, objects["id"] % _LOTS]
    moved = objects.copy()
    moved["x"] += strength.severity * _POSITION_ERROR * errors[0]
    moved["y"] += strength.severity * _POSITION_ERROR * errors[1]
    return moved


def ghosts(objects: Actors, strength: FaultStrength) -> Actors:
    """Adds standing cars that keep their place in the ego's view for a second. One of them is dead ahead."""
    if strength.odometry is None:
        return objects
    second = int(strength.seconds)
    random = strength.steady(second)
    ahead = random.uniform(*_GHOST_AHEAD, _GHOSTS)
    aside = np.append(0.0, random.uniform(-_GHOST_ASIDE, _GHOST_ASIDE, _GHOSTS - 1))
    x, y, z, w = strength.odometry.orientation
    yaw = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))

    cars = np.zeros(_GHOSTS, ACTOR)
    cars["id"] = _FIRST_GHOST_ID + second * _GHOSTS + np.arange(_GHOSTS)
    cars["kind"] = ActorKind.VEHICLE
    cars["x"] = strength.odometry.position[0] + ahead * math.cos(yaw) - aside * math.sin(yaw)
    cars["y"] = strength.odometry.position[1] + ahead * math.sin(yaw) + aside * math.cos(yaw)
    cars["z"], cars["yaw"] = strength.odometry.position[2], yaw
    body = Body()
    cars["length"], cars["width"], cars["height"] = body.length, body.width, body.height
    return np.concatenate([objects, cars[random.random(_GHOSTS) < strength.severity]])
