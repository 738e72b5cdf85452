"""`anticarla check`."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from anticarla_ros import roads
from anticarla_ros.agent import AGENT_KEYS
from anticarla_ros.campaign import ExitStatus, read_agent, read_campaign
from anticarla_ros.campaign.budget import MAX_LISTED
from anticarla_ros.campaign.library import find_scenarios, locate
from anticarla_ros.cli import options
from anticarla_ros.files import read_yaml
from anticarla_ros.model import Choice, InputError, Integer, Place, Route, Scene, Value
from anticarla_ros.model.parameters import check_parameters
from anticarla_ros.model.wording import counted
from anticarla_ros.openscenario import is_openscenario, kind_of_file
from anticarla_ros.roads.summary import what_was_left_out, what_was_read
from anticarla_ros.sampling import load_sampler
from anticarla_ros.sdl import Scenario, check_requirements, is_requirements_file, load_scenario

_YAML = {".yaml", ".yml"}
_CHECKED_ELSEWHERE = {
    ".rules": "this is a rule file; use `anticarla rules check`",
    ".xml": "a routes file is checked with the scene that names it in track.routes; give that scene",
}
_DRAWN_LENGTHS = (200.0, 100.0, 50.0, 20.0)  # m; the first that the map has room for


def check(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Scene, agent, sampler and map files, and folders of scenes.")
    ],
    draw: Annotated[Path | None, Option(metavar="FILE.png", help="Draw the one map or scene, with routes.")] = None,
    routes: Annotated[int, Option(metavar="N", min=0, max=100, help="Draw up to N routes.")] = 4,
    ego: options.Ego = None,
) -> None:
    """Validate files without running, and list what is read from a map and what is left out.

    Agents, samplers and requirements are also checked against the scenes that are given.
    """
    checker = _Checker(routes if draw else 0, ego)
    verdicts = [checker.report(path) for path in sorted(find_scenarios(map(locate, files)), key=_needs_scenes)]
    if draw and all(verdicts):
        checker.draw(draw)
    raise Exit(ExitStatus.DONE if all(verdicts) else ExitStatus.BAD_INPUT)


def _needs_scenes(path: Path) -> bool:
    return path.suffix.lower() in {*_YAML, ".csv"} or _holds_requirements(path)


def _holds_requirements(path: Path) -> bool:
    with suppress(InputError):  # Checking the file reports it.
        return path.suffix.lower() == ".sdl" and is_requirements_file(path)
    return False


class _Checker:
    """Is given the scenes first."""

    def __init__(self, routes: int, ego: str | None) -> None:
        self._ego = ego
        self._scenarios: dict[Path, Scenario] = {}
        self._maps: list[roads.RoadMap] = []
        self._routes = routes

    def draw(self, target: Path) -> None:
        from anticarla_ros.roads.picture import draw_map

        if target.suffix.lower() != ".png" or len(self._maps) + len(self._scenarios) != 1:
            raise InputError(Place(str(target)), "--draw needs a name that ends in .png, and one map or one scene")
        if self._maps:
            picture = draw_map(self._maps[0], _first_routes(self._maps[0], self._routes))
        else:
            scenes = _scenes_by_track(next(iter(self._scenarios.values())), self._routes)
            routes = dict.fromkeys(scene.route for scene in scenes if scene.town == scenes[0].town)
            picture = draw_map(roads.load_map(scenes[0].town), list(routes))
        try:
            target.write_bytes(picture)
        except OSError as error:
            raise InputError(
                Place(str(target)), f"cannot write the picture ({error.strerror}); check the path"
            ) from None
        echo(f"{target}: drawn")

    def report(self, path: Path) -> bool:
        try:
            echo(f"{path}: {self._check(path)}")
        except InputError as error:
            echo(error, err=True)
            return False
        return True

    def _check(self, path: Path) -> str:
        suffix = path.suffix.lower()
        if suffix in _CHECKED_ELSEWHERE:
            raise InputError(Place(str(path)), _CHECKED_ELSEWHERE[suffix])
        if suffix == ".csv":
            return self._sampler(path)
        if suffix == ".xodr":
            return self._map(path)
        if is_openscenario(path) and kind_of_file(path) == "catalog":
            return "ok, a catalog; its entries are checked with the scenarios that use them"
        if suffix not in _YAML:
            return self._requirements(path) if _needs_scenes(path) else self._scene(path)
        sections = read_yaml(path).data
        if isinstance(sections, dict) and AGENT_KEYS.intersection(str(key).lower() for key in sections):
            return self._agent(path)
        return self._sampler(path)

    def _map(self, path: Path) -> str:
        try:
            road_map = roads.load_map(roads.find_town(path.name, path.parent))
        except roads.MapError as error:
            raise InputError(Place(str(path), error.line or 1), str(error)) from error
        self._maps.append(road_map)
        warnings = sum(not omission.minor for omission in road_map.omissions)
        lines = [f"ok, a map with {counted(warnings, 'warning')}", *(f"  {line}" for line in what_was_read(road_map))]
        on_carla = [f"{path}:{line.partition('.xodr:')[2]}" for line in roads.carla_warnings(road_map.town)]
        return "\n".join([*lines, *what_was_left_out(road_map, str(path)), *on_carla])

    def _requirements(self, path: Path) -> str:
        for scene in self._scenarios:
            load_scenario(scene, requirements=[path], ego=self._ego)
        if self._scenarios:
            return "ok, requirements that suit the scenes"
        return f"ok, {check_requirements(path)} requirements"

    def _scene(self, path: Path) -> str:
        self._scenarios[path] = scenario = load_scenario(path, ego=self._ego)
        space = scenario.space
        if (listed := scenario.listed()) is not None:
            count = sum(1 for _ in islice(listed, MAX_LISTED + 1))
            scenes = (
                "1 scene" if count == 1 else f"{'more than ' * (count > MAX_LISTED)}{min(count, MAX_LISTED):,} scenes"
            )
            return f"ok, OpenSCENARIO with {len(space.parameters)} varied parameters and {scenes}"
        return f"ok, a scene with {len(space.parameters)} parameters and {len(space.requirements)} require lines"

    def _agent(self, path: Path) -> str:
        agent = read_agent(path, "embedded")
        for scenario in self._scenarios.values():
            check_parameters(agent, scenario.property_names, str(path))
            scenario.check_sensors(agent.sensors)
        return f"ok, an agent with {len(agent.sensors)} sensors"

    def _sampler(self, path: Path) -> str:
        checked = [load_sampler(str(path), scenario.space, read_campaign) for scenario in self._scenarios.values()]
        settings = checked[0] if checked else load_sampler(str(path), None, read_campaign)
        return f"ok, {counted(settings.tests, 'test')} by the {settings.name} sampler"


def _first_routes(road_map: roads.RoadMap, count: int) -> list[Route]:
    for length in _DRAWN_LENGTHS:
        with suppress(roads.MapError):
            return [roads.generate_route(road_map, number, length) for number in range(1, count + 1)]
    return []


def _scenes_by_track(scenario: Scenario, count: int) -> list[Scene]:
    """A scene for each of the first combinations of the track's choices."""
    options: dict[str, Sequence[Value]] = {}
    for parameter in scenario.space.parameters:
        match parameter.distribution:
            case Choice(values):
                options[parameter.name] = values
            case Integer(low, high):
                options[parameter.name] = range(low, high + 1)[: count + 1]
            case continuous:
                options[parameter.name] = [(continuous.low + continuous.high) / 2]
    varied = (values if name.startswith("track.") else values[:1] for name, values in options.items())
    return [scenario.scene(dict(zip(options, each, strict=True)), 0) for each in islice(product(*varied), count or 1)]
