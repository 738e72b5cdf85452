"""The CARLA Leaderboard's scoring rules, one profile for each of its versions."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Literal

from anticarla_ros.files import Schema, data_path, read_yaml
from anticarla_ros.model import InputError, Place, suggest

PROFILES = ("leaderboard-1.0", "leaderboard-2.0", "leaderboard-2.1")


class Timeout(Schema):
    """The time for a route: `seconds`, plus `per_metre` of its length, plus what the ego earns on the way."""

    seconds: float
    per_metre: float = 0.0
    earned: float = 0.0
    """As a multiple of the time that the completed part takes at the speed limit."""


class Profile(Schema):
    """A file of `config/scoring/`."""

    formula: Literal["product", "sum"]
    infractions: dict[str, float]
    """For each kind, its factor in the product or its weight in the sum."""
    lane_margin: float
    """How many metres beyond a lane's edge the ego's centre is still inside it."""
    stop_line_reach: float
    """How far a stop line runs to each side of its lane's centre, in lane widths."""
    collision_speed: float
    """Below this speed of the ego, in m/s, a collision costs no driving score."""
    timeout: Timeout

    def penalty(self, counts: Mapping[str, float], off_lane_share: float = 0.0) -> float:
        """The factor, from 0 to 1, that turns route completion into the driving score.

        Kinds that this version of the Leaderboard does not penalise cost nothing.
        """
        priced = [(price, counts.get(kind, 0)) for kind, price in self.infractions.items()]
        if self.formula == "product":
            return (1 - off_lane_share) * math.prod(factor**count for factor, count in priced)
        return (1 - off_lane_share) / (1 + sum(weight * count for weight, count in priced))


@cache
def load_profile(name: str) -> Profile:
    if name not in PROFILES:
        raise InputError(Place("scoring.profile"), f"unknown profile '{name}'; {suggest(name, PROFILES)}")
    return read_yaml(data_path(f"config/scoring/{name}.yaml")).check(Profile)
