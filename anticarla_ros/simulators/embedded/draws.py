"""Seeded randomness, with a stream for each thing, so that adding a car leaves all that was drawn before it alone."""

from enum import IntEnum
from itertools import pairwise

import numpy as np
import shapely

from anticarla_ros.roads import Course

from .boxes import Floats

_SPREAD = 45.0  # m; the odds of a place fall by a factor of e over this distance from the route
_FARTHEST = 2000.0  # m; keeps the odds of the far side of a large map above zero


class Subject(IntEnum):
    LIGHTS = 0
    CAR = 1
    WALKER = 2
    CYCLIST = 3
    MODEL = 4


def stream(seed: int, subject: Subject, number: int) -> np.random.Generator:
    return np.random.default_rng([seed % 2**64, subject, number])


def odds_near(course: Course, points: Floats) -> Floats:
    """For each of N x 2 points, a weight that draws traffic to the ego's route."""
    places, distances = points[:, 0] + 1j * points[:, 1], np.full(len(points), _FARTHEST)
    corners = shapely.get_coordinates(shapely.linestrings(course.xy).simplify(1.0)) @ (1, 1j)
    for start, end in pairwise(corners.tolist()):
        shares = np.clip(((places - start) / (end - start or 1.0)).real, 0.0, 1.0)
        distances = np.minimum(distances, np.abs(places - start - shares * (end - start)))
    return np.exp(-distances / _SPREAD)


def pick(random: np.random.Generator, odds: Floats) -> int:
    """An index, drawn by weight. One weight at least is above zero."""
    totals = odds.cumsum()
    return int(totals.searchsorted(random.random() * totals[-1], side="right"))
