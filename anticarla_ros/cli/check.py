"""`anticarla check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, echo

from anticarla_ros.agent import AGENT_KEYS, load_agent
from anticarla_ros.campaign import ExitStatus, read_campaign
from anticarla_ros.files import read_yaml
from anticarla_ros.model import Agent, InputError, Place
from anticarla_ros.sampling import load_sampler
from anticarla_ros.sdl import Scenario, load_scenario

_YAML = {".yaml", ".yml"}
_CHECKED_ELSEWHERE = {
    ".rules": "this is a rule file; use `anticarla rules check`",
    ".xml": "a routes file is checked with the scene that names it in track.routes; give that scene",
    ".xodr": "a map is checked with the scene that names it in track.town; give that scene",
}


def check(files: Annotated[list[Path], Argument(metavar="FILE...", help="Scene, agent and sampler files.")]) -> None:
    """Validate files without running. Agents and samplers are also checked against the scenes that are given."""
    checker = _Checker()
    verdicts = [
        checker.report(path) for path in sorted(files, key=lambda path: path.suffix.lower() in {*_YAML, ".csv"})
    ]
    raise Exit(ExitStatus.DONE if all(verdicts) else ExitStatus.BAD_INPUT)


class _Checker:
    """Is given the scenes first."""

    def __init__(self) -> None:
        self._scenarios: list[Scenario] = []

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
        if suffix not in _YAML:
            return self._scene(load_scenario(path))
        sections = read_yaml(path).data
        if isinstance(sections, dict) and AGENT_KEYS.intersection(str(key).lower() for key in sections):
            return self._agent(load_agent(path))
        return self._sampler(path)

    def _scene(self, scenario: Scenario) -> str:
        self._scenarios.append(scenario)
        space = scenario.space
        return f"ok, a scene with {len(space.parameters)} parameters and {len(space.requirements)} require lines"

    def _agent(self, agent: Agent) -> str:
        for scenario in self._scenarios:
            scenario.check_sensors(agent.sensors)
        return f"ok, an agent with {len(agent.sensors)} sensors"

    def _sampler(self, path: Path) -> str:
        checked = [load_sampler(str(path), scenario.space, read_campaign) for scenario in self._scenarios]
        settings = checked[0] if checked else load_sampler(str(path), None, read_campaign)
        return f"ok, {settings.tests} tests by the {settings.name} sampler"
