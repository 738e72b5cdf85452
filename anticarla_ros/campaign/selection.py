"""Reads the scenarios of a campaign, and leaves out those that do not fit its agent or its map."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from anticarla_ros import roads
from anticarla_ros.campaign.file_kinds import read_scenario
from anticarla_ros.campaign.library import distinct_names, find_scenarios, locate
from anticarla_ros.campaign.plan import RunOptions
from anticarla_ros.campaign.suite import pack_sources, suite_space
from anticarla_ros.files import data_path
from anticarla_ros.model import Agent, BuiltinStack, InputError, Place, Sources, Space, Town
from anticarla_ros.model.parameters import check_parameters
from anticarla_ros.sampling import make_sampler
from anticarla_ros.sdl import Scenario, restore_scenario
from anticarla_ros.sdl.properties import BUNDLED_TOWNS

TOO_FAST = 1.5
"""A scenario does not fit a map where it starts the ego at this multiple of the speed limit."""
_MOTORWAY_SPEED, _HARDEST_CORNERING = 80 / 3.6, 8.0  # m/s and m/s²
_BEND = 80.0  # m over which curvature is measured, so that a lane change is no bend
_SCENES_TRIED = 4
_LONGEST_NAME = 3  # paths

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selection:
    """What a command's paths come to. One file is a scenario by itself, and anything else is a suite."""

    name: str
    scenarios: dict[str, Scenario]
    left_out: dict[str, str]
    """The reason, by the scenario's name."""
    is_suite: bool

    @property
    def space(self) -> Space:
        spaces = {name: scenario.space for name, scenario in self.scenarios.items()}
        return suite_space(spaces) if self.is_suite else spaces[self.name]

    @property
    def sources(self) -> Sources:
        sources = {name: scenario.sources for name, scenario in self.scenarios.items()}
        return pack_sources(self.name, sources) if self.is_suite else sources[self.name]


def select_scenarios(options: RunOptions, agent: Agent | None = None, agent_file: str = "") -> Selection:
    """A mistake in any file is an error. So is a scenario that does not fit, unless a suite has others that do."""
    paths = options.paths or (data_path("sdl/scenes/demo.sdl"),)
    located = [locate(path) for path in paths]
    files = find_scenarios(located)
    is_suite = len(paths) > 1 or located[0].is_dir()
    town = read_town(options.town) if options.town else None
    loaded = {file: _read(file, options, is_suite=is_suite) for file in files}
    if options.ego and not any(scenario.has_story_file for scenario in loaded.values()):
        raise InputError(Place("--ego"), "this names an entity of an OpenSCENARIO file, and there is none; remove it")
    names = distinct_names({file: scenario.name for file, scenario in loaded.items()})
    fitting, unfit = {}, {}
    for file, scenario in loaded.items():
        try:
            if agent:
                check_agent(scenario, agent, agent_file)
            fitting[names[file]] = on_town(scenario, town) if town else scenario
        except InputError as error:  # noqa: PERF203
            unfit[names[file]] = error
    if not fitting:
        name, first = next(iter(unfit.items()))
        raise InputError(first.place, f"no scenario can run. In {name}, {first.message}") if is_suite else first
    for name, problem in unfit.items():
        _log.warning("%s is left out: %s", name, problem)
    left_out = {name: problem.message for name, problem in unfit.items()}
    return Selection(_name_of(paths, located) if is_suite else names[files[0]], fitting, left_out, is_suite)


def check_agent(scenario: Scenario, agent: Agent, agent_file: str) -> None:
    """Raises `InputError` where the scenario needs a sensor or a parameter that the agent lacks, or the reverse."""
    scenario.check_sensors(agent.sensors)
    check_parameters(agent, scenario.property_names, agent_file)
    if isinstance(agent.stack, BuiltinStack):
        for name in (name for name in scenario.property_names if name.startswith("stack.")):
            from anticarla_ros.pilot import parameter_problem

            if problem := parameter_problem(name.removeprefix("stack."), unit=scenario.unit(name)):
                raise InputError(Place(scenario.sources.main), problem)


def read_town(file: Path) -> Town:
    """A map file, or the name of a bundled or CARLA town."""
    try:
        town = roads.find_town(str(file), Path())
    except roads.MapError as error:
        raise InputError(Place(error.file, error.line or 1) if error.file else Place("--town"), str(error)) from error
    # A minimised scene must not name the bundled map instead.
    is_namesake = file.suffix and town.name.lower() in BUNDLED_TOWNS
    return replace(town, name=f"own_{town.name}") if is_namesake else town


def on_town(scenario: Scenario, town: Town) -> Scenario:
    """The scenario with this map in place of its own. Raises `InputError` if the map has no route for it."""
    sources = scenario.sources
    if scenario.has_story_file or any(key.startswith("routes:") for key in sources.files):
        raise InputError(Place(sources.main), "its routes are places on its own map; run it without --town")
    files = dict(sources.files)
    for key in (key for key in sources.files if key.startswith("town:")):
        files[key], files[f"name of {key}"] = town.packed, town.name.encode()
    moved = restore_scenario(replace(sources, files=files))
    moved.check()
    _check_speed(moved)
    return moved


def _check_speed(scenario: Scenario) -> None:
    """A route by content says nothing of speed, so a motorway scenario may find one in a town, or in a tight bend."""
    sampler = make_sampler("halton", scenario.space)
    for _ in range(_SCENES_TRIED):
        scene = scenario.scene(sampler.ask().values, seed=0)
        course = roads.Course(scene.route)
        start = course.pose_at(scene.ego.start_offset)
        lane = roads.load_map(scene.town).locate(start.x, start.y, start.z, start.yaw).lane
        speed, limit = scene.ego.initial_speed, lane.speed_limit
        curvature = float(abs(np.interp(course.s + _BEND, course.s, course.yaw) - course.yaw).max()) / _BEND
        if speed > TOO_FAST * limit:
            fault = f"allows {limit * 3.6:.0f}"
        elif speed > _MOTORWAY_SPEED and speed**2 * curvature > _HARDEST_CORNERING:
            fault = f"has a bend with a radius of {1 / curvature:.0f} m"
        else:
            continue
        problem = f"it starts the ego at {speed * 3.6:.0f} km/h, and its route on {scene.town.name} {fault}"
        raise InputError(Place(scenario.sources.main), f"{problem}; run it without --town")


def _read(file: Path, options: RunOptions, *, is_suite: bool) -> Scenario:
    try:
        return read_scenario(file, options.requirements, options.ego)
    except InputError as error:
        if is_suite and error.place.file != str(file) and str(file) not in error.message:
            raise InputError(error.place, f"{error.message} (for the scenario {file})") from error
        raise


def _name_of(paths: Sequence[Path], located: Sequence[Path]) -> str:
    names = [path.resolve().stem if path == at else str(path) for path, at in zip(paths, located, strict=True)]
    return " + ".join(names) if len(names) <= _LONGEST_NAME else f"{names[0]} and {len(names) - 1} more"
