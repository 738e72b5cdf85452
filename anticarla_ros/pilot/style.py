"""The pilot's speeds and clearances, and the parameters and driving rules that change them."""

import math
from dataclasses import dataclass, replace
from typing import Any

from anticarla_ros.model import Agent, BuiltinStack, EnvironmentFailure, Mission, Value, suggest
from anticarla_ros.rules import KMH_PER_MPS, MEASURED_VARIABLES, Activity, Rule


@dataclass(frozen=True)
class Style:
    """Metres, and metres a second. Each field has the name of the parameter or rule setting that changes it."""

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
    obey_limits: bool = False
    """Whether it keeps to the map's limit also where the scene asks for more."""
    slow_for_sight: bool = False
    """Whether it drives only as fast as lets it stop within the range of its lidar."""

    @classmethod
    def of(cls, mission: Mission) -> "Style":
        """With the scene's `stack { ... }`, in which speeds are in km/h."""
        changes: dict[str, Any] = {"cruise_speed": mission.target_speed}
        for written, value in mission.parameters.items():
            if problem := parameter_problem(written, value):
                raise EnvironmentFailure(problem)
            name = written.lower()
            changes[name] = _SWITCH[str(value).lower()] if name in _SWITCHES else float(value)
            if name in _SPEEDS:
                changes[name] /= KMH_PER_MPS
        return cls(**changes)

    @property
    def top_speed(self) -> float:
        return 0.0 if self.motion == "stop" else min(self.cruise_speed, self.max_plan_speed, self.expect_speed)

    def under(self, activity: Activity) -> "Style":
        changes: dict[str, Any] = {name: value for name, value in activity.settings.items() if name in _OBEYED}
        return replace(self, **changes | {name: changes[name] / KMH_PER_MPS for name in changes.keys() & _SPEEDS})


_SWITCHES = frozenset({"obey_limits", "slow_for_sight"})
_SWITCH = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
_OBEYED = frozenset(Style.__dataclass_fields__) - _SWITCHES
_SPEEDS = frozenset({"cruise_speed", "max_plan_speed", "expect_speed"})
_UNITS = {name: "km/h" if name in _SPEEDS else "m" for name in _OBEYED - {"motion"}} | dict.fromkeys(_SWITCHES, "")


def parameter_problem(name: str, value: Value | None = None, unit: str = "") -> str:
    """Why the pilot cannot take `stack.NAME` with that value, or in that unit, and the fix. Empty if it can."""
    known = name.lower()
    if known not in _UNITS:
        return f"the pilot has no parameter stack.{name}; {suggest(name, sorted(_UNITS))}"
    if unit not in {"", _UNITS[known]}:
        return f"the pilot does not take stack.{name} in {unit}; write it in {_UNITS[known] or 'no unit'}"
    if value is not None and known in _SWITCHES and str(value).lower() not in _SWITCH:
        return f"stack.{name} cannot be {value}; write true or false"
    if value is not None and known not in _SWITCHES and (isinstance(value, str) or not value >= 0):
        return f"stack.{name} cannot be {value}; write a number from 0 up, in {_UNITS[known]}"
    return ""


def perceived_variables(agent: Agent) -> frozenset[str]:
    """Only its lidar tells the pilot how far it can see."""
    on_sensors = agent.stack != BuiltinStack("ground_truth")
    return MEASURED_VARIABLES if on_sensors else MEASURED_VARIABLES - {"visibility", "weather.foggy"}


def unheeded(rule: Rule, agent: Agent) -> str:
    """Why the pilot will not do all that a rule says, or nothing."""
    if unknown := sorted(rule.variables - perceived_variables(agent)):
        return f"cannot perceive {', '.join(unknown)}, and ignores this rule"
    if unknown := sorted(rule.settings - _OBEYED):
        return f"cannot obey {', '.join(unknown)}"
    return ""
