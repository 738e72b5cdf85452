"""How bad a failure is."""

import re
from typing import NamedTuple

from anticarla_ros.model import Infraction, Result
from anticarla_ros.scoring import INFRACTION_KINDS

_PERSON, _VEHICLE, _THING = 3, 2, 1
_BY_CLASS = {"motorbike": _PERSON, "animal": _THING}
_BY_KIND = {"collisions_pedestrian": _PERSON, "collisions_vehicle": _VEHICLE}


class Harm(NamedTuple):
    """The larger is the worse."""

    victim: int
    """A person with no car around them, then a vehicle, then an animal or an object. 0 for no collision."""
    impact_speed: int
    """In km/h, as it is shown."""
    weight: float
    """The usual weight of its kind, where it is no collision."""


def harm_of(failure: Result | Infraction) -> Harm:
    """Of an infraction, or of a failed test's worst one."""
    found = failure.worst_failure if isinstance(failure, Result) else failure
    if not found.is_collision:
        return Harm(0, 0, INFRACTION_KINDS[found.kind].weight if found.kind in INFRACTION_KINDS else 0.0)
    victim = _BY_CLASS.get(found.other_class) or _BY_KIND.get(found.kind, _THING)
    return Harm(victim, round(_speed(found) * 3.6), 0.0)


def _speed(hit: Infraction) -> float:
    """A row of format 1 has only the ego's own speed, in its text."""
    if hit.impact_speed is not None:
        return hit.impact_speed
    return float(told[1]) if (told := re.match(r"at (\d+\.\d+) m/s", hit.detail)) else 0.0
