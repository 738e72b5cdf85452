"""The pilot's speeds and clearances, and the driving rules that change them."""

import math
from dataclasses import dataclass, replace
from typing import Any

from anticarla_ros.model import Agent, BuiltinStack
from anticarla_ros.rules import KMH_PER_MPS, MEASURED_VARIABLES, Activity, Rule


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


def perceived_variables(agent: Agent) -> frozenset[str]:
    """The pilot cannot tell whether it rains, and only its lidar tells it how far it can see."""
    on_sensors = agent.stack != BuiltinStack("ground_truth")
    return MEASURED_VARIABLES - ({"weather.raining"} if on_sensors else {"weather.raining", "visibility"})


def unheeded(rule: Rule, agent: Agent) -> str:
    """Why the pilot will not do all that a rule says, or nothing."""
    if unknown := sorted(rule.variables - perceived_variables(agent)):
        return f"cannot perceive {', '.join(unknown)}, and ignores this rule"
    if unknown := sorted(rule.settings - _OBEYED):
        return f"cannot obey {', '.join(unknown)}"
    return ""
