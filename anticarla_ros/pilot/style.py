"""The pilot's speeds and clearances, and the driving rules that change them."""

import logging
import math
from dataclasses import dataclass, replace
from typing import Any

from anticarla_ros.rules import KMH_PER_MPS, MEASURED_VARIABLES, Activity, RuleSet

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Style:
    """Metres, and metres a second. Each field has the name of the rule setting that changes it."""

    cruise_speed: float
    max_plan_speed: float = math.inf
    expect_speed: float = math.inf
    follow_dist: float = 3.0
    """The least gap to a vehicle that drives ahead."""
    dynamic_obstacle_stop_dist: float = 3.0
    """The gap to anything else in the way."""
    yield_dist: float = 2.0
    """The gap to where something is about to cross."""
    traffic_light_stop_dist: float = 1.0
    lat_buffer_dist: float = 0.3
    motion: str = "launch"

    @property
    def top_speed(self) -> float:
        return 0.0 if self.motion == "stop" else min(self.cruise_speed, self.max_plan_speed, self.expect_speed)

    def under(self, activity: Activity) -> "Style":
        changes: dict[str, Any] = {name: value for name, value in activity.settings.items() if name in _OBEYED}
        return replace(self, **changes | {name: changes[name] / KMH_PER_MPS for name in changes.keys() & _SPEEDS})


_OBEYED = frozenset(Style.__dataclass_fields__)
_SPEEDS = frozenset({"cruise_speed", "max_plan_speed", "expect_speed"})

VARIABLES = MEASURED_VARIABLES - {"weather.raining"}
"""What the pilot can tell from its own perception."""


def warn_of_ignored_rules(rule_set: RuleSet) -> None:
    for rule in rule_set.rules:
        where = f'{rule.file}:{rule.line}: rule "{rule.name}"'
        if unknown := sorted(rule.variables - VARIABLES):
            _log.warning("%s is ignored by the pilot, which cannot perceive %s", where, ", ".join(unknown))
        elif unknown := sorted(rule.settings - _OBEYED):
            _log.warning("%s sets %s, which the pilot cannot obey", where, ", ".join(unknown))
