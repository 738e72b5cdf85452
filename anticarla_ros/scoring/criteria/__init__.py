"""The criteria. A new one is a file here and a line in `_BUILTIN`, or an entry point in `anticarla.criteria`."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.model.registry import Registry
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.criteria.blocked import Blocked, Gridlock
from anticarla_ros.scoring.criteria.collisions import COLLISION_KINDS, Collisions
from anticarla_ros.scoring.criteria.completion import Completion
from anticarla_ros.scoring.criteria.deviation import Deviation
from anticarla_ros.scoring.criteria.outside_lanes import OutsideLanes
from anticarla_ros.scoring.criteria.phantom_braking import PhantomBraking
from anticarla_ros.scoring.criteria.red_light import RedLight
from anticarla_ros.scoring.criteria.requirements import Requirements
from anticarla_ros.scoring.criteria.solid_line import SolidLine
from anticarla_ros.scoring.criteria.speeding import Speeding
from anticarla_ros.scoring.criteria.stop_sign import StopSign
from anticarla_ros.scoring.criteria.timeout import RouteTimeout
from anticarla_ros.scoring.criteria.timidity import Timidity

T = TypeVar("T")

# In the order in which they see a frame. Collisions depends on the three before it, and the last two on Gridlock.
_BUILTIN: dict[str, type[Criterion]] = {
    "red_light": RedLight,
    "stop_sign": StopSign,
    "phantom_braking": PhantomBraking,
    "collisions": Collisions,
    "outside_lanes": OutsideLanes,
    "solid_line": SolidLine,
    "speeding": Speeding,
    "timidity": Timidity,
    "deviation": Deviation,
    "blocked": Blocked,
    "timeout": RouteTimeout,
    "gridlock": Gridlock,
    "completion": Completion,
    "requirements": Requirements,
}
CRITERIA = tuple(_BUILTIN.values())
ALL_CRITERIA: Mapping[str, type[Criterion]] = Registry("criteria", type, _BUILTIN)
"""Ours, and those that other packages add."""


def gather(part_of: Callable[[type[Criterion]], Mapping[str, T]], others: Mapping[str, T]) -> dict[str, T]:
    """Joins what each criterion declares, and refuses a name that is declared twice."""
    rows: dict[str, T] = {}
    for name, criterion in ALL_CRITERIA.items():
        if Criterion not in criterion.__mro__:
            raise EnvironmentFailure(f"the entry point `{name}` in anticarla.criteria must name a Criterion subclass")
        part = part_of(criterion)
        if taken := sorted(part.keys() & {*rows, *others}):
            raise EnvironmentFailure(f"the criterion `{name}` declares `{taken[0]}`, which is in use; rename it")
        rows.update(part)
    return {**rows, **others}


__all__ = ["ALL_CRITERIA", "COLLISION_KINDS", "CRITERIA", "Criterion", "OutsideLanes"]
