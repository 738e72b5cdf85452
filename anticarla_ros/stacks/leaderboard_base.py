"""The names that every Leaderboard agent imports, for a machine that has no Leaderboard or CARLA checkout."""

import sys
from collections.abc import Sequence
from enum import Enum, IntEnum
from importlib.machinery import PathFinder
from importlib.util import find_spec
from typing import Any

from anticarla_ros.stacks.user_code import Supplied

Plan = Sequence[tuple[Any, "RoadOption"]]


class Track(Enum):
    SENSORS = "SENSORS"
    MAP = "MAP"
    SENSORS_QUALIFIER = "SENSORS_QUALIFIER"
    MAP_QUALIFIER = "MAP_QUALIFIER"


class RoadOption(IntEnum):
    VOID = -1
    LEFT = 1
    RIGHT = 2
    STRAIGHT = 3
    LANEFOLLOW = 4
    CHANGELANELEFT = 5
    CHANGELANERIGHT = 6


class AutonomousAgent:
    """With one argument, the configuration, it behaves as version 1.0 does. With more, as version 2 does."""

    def __init__(self, *arguments: Any, **named: Any) -> None:
        given = (*arguments, *named.values())
        self.track = Track.SENSORS
        self._global_plan: Plan | None = None
        self._global_plan_world_coord: Plan | None = None
        self.__spacing = 50.0 if len(given) == 1 else 200.0
        if len(given) == 1:
            self.setup(given[0])

    def setup(self, path_to_conf_file: str) -> None:
        """An agent overrides this to load its model."""

    def sensors(self) -> list[dict[str, Any]]:
        return []

    def destroy(self) -> None:
        """An agent overrides this to free its model."""

    def set_global_plan(self, global_plan_gps: Plan, global_plan_world_coord: Plan) -> None:
        kept = downsample_route(global_plan_world_coord, self.__spacing)
        self._global_plan = [global_plan_gps[index] for index in kept]
        self._global_plan_world_coord = [global_plan_world_coord[index] for index in kept]


def downsample_route(route: Plan, sample_factor: float) -> list[int]:
    """The indices of the ends, of lane changes, of each new manoeuvre, and of a point every `sample_factor` metres."""
    changes = {RoadOption.CHANGELANELEFT.value, RoadOption.CHANGELANERIGHT.value}
    kept, metres = [0], 0.0
    for index in range(1, len(route)):
        (before, earlier), (here, option) = route[index - 1], route[index]
        is_new = option.value in changes or (option != earlier and earlier.value not in changes)
        if is_new or metres > sample_factor or index == len(route) - 1:
            kept.append(index)
            metres = 0.0
        else:
            metres += here.location.distance(before.location)
    return kept


_MODULES: dict[str, dict[str, Any]] = {
    "agents.navigation.local_planner": {"RoadOption": RoadOption},
    "leaderboard.autoagents.autonomous_agent": {"AutonomousAgent": AutonomousAgent, "Track": Track},
    "leaderboard.utils.route_manipulation": {"downsample_route": downsample_route},
}


def supply_what_is_missing() -> None:
    """An installed package of the same name always wins."""
    missing = {top for top, inner in (("agents", "navigation"), ("leaderboard", "autoagents")) if _lacks(top, inner)}
    for name, contents in _MODULES.items():
        parts = name.split(".")
        if parts[0] in missing:
            for depth in range(1, len(parts) + 1):
                package = ".".join(parts[:depth])
                if package not in sys.modules:
                    supplied = Supplied(package)
                    supplied.__path__ = _folders(package) if depth == 1 else []
                    sys.modules[package] = supplied
                module = sys.modules[package]
                if depth > 1:
                    setattr(sys.modules[package.rpartition(".")[0]], parts[depth - 1], module)
            vars(module).update(contents)


def _lacks(top: str, inner: str) -> bool:
    """A folder of the user's may have the same name, and not be that package."""
    return top not in sys.modules and PathFinder.find_spec(inner, _folders(top)) is None


def _folders(top: str) -> list[str]:
    spec = find_spec(top)
    return list(spec.submodule_search_locations or ()) if spec else []
