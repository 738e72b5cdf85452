"""Casts rays from one point at the town and its actors. The ego does not block them."""

import math

import numpy as np
from numba import njit

from anticarla_ros.model import Actors, Vector

from .figures import HULLS
from .world import World

NO_ACTOR = -1


def cast(
    pose: np.ndarray, rays: np.ndarray, reach: float, world: World, actors: Actors
) -> tuple[np.ndarray, np.ndarray]:
    """For unit rays in a sensor's frame: how far each gets (`reach` for a miss), and the row of any actor it hits."""
    origin = pose[:3, 3].copy()
    directions = rays @ pose[:3, :3].T.astype(np.float32)
    distances = world.distances(origin, directions, reach)
    struck = np.full(len(rays), NO_ACTOR)
    _strike_actors(origin, np.ascontiguousarray(directions.T), reach, np.array(actors), HULLS, distances, struck)
    return distances, struck


@njit(cache=True, error_model="numpy")
def _strike_actors(
    origin: np.ndarray,
    directions: np.ndarray,
    reach: float,
    actors: Actors,
    hulls: np.ndarray,
    distances: np.ndarray,
    struck: np.ndarray,
) -> None:
    """Shortens the rays that meet an actor. Only those in the cone around its bounding sphere are tested."""
    for row in range(len(actors)):
        actor = actors[row]
        x, y, z = actor["x"] - origin[0], actor["y"] - origin[1], actor["z"] + actor["height"] / 2 - origin[2]
        away = math.sqrt(x * x + y * y + z * z)
        radius = math.sqrt(actor["length"] ** 2 + actor["width"] ** 2 + actor["height"] ** 2) / 2
        if away - radius > reach:
            continue
        cone = math.sqrt(away * away - radius * radius) if away > radius else -math.inf
        cosine, sine = math.cos(actor["yaw"]), math.sin(actor["yaw"])
        start = _in_box(actor, cosine, sine, -x, -y, origin[2] - actor["z"])
        for ray in range(len(distances)):
            dx, dy, dz = directions[0, ray], directions[1, ray], directions[2, ray]
            if dx * x + dy * y + dz * z > cone:
                entry = _entry(hulls, actor["kind"], start, _in_box(actor, cosine, sine, dx, dy, dz))
                if entry < distances[ray]:
                    distances[ray], struck[ray] = entry, row


@njit(error_model="numpy")
def _in_box(actor: np.void, cosine: float, sine: float, x: float, y: float, z: float) -> Vector:
    """A vector of the map frame along an actor's axes, in shares of its size."""
    forward, left = cosine * x + sine * y, cosine * y - sine * x
    return np.float64(forward) / actor["length"], np.float64(left) / actor["width"], np.float64(z) / actor["height"]


@njit(error_model="numpy")
def _entry(hulls: np.ndarray, kind: int, start: Vector, direction: Vector) -> float:
    """How far along a ray it first enters a block of a hull; infinite if it never does."""
    first = math.inf
    for block in range(hulls.shape[1]):
        enters, leaves = -math.inf, math.inf
        for axis in range(3):
            low = (hulls[kind, block, 0, axis] - start[axis]) / direction[axis]
            high = (hulls[kind, block, 1, axis] - start[axis]) / direction[axis]
            enters, leaves = max(enters, min(low, high)), min(leaves, max(low, high))
        if 0 < enters <= leaves:
            first = min(first, enters)
    return first
