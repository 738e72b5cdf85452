"""What a campaign is asked to do, and what that comes to once its files are read."""

import os
import shlex
import textwrap
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, with_config

from anticarla_ros.campaign.suite import unpack_sources
from anticarla_ros.model import OutsideStack, RuleSources, SamplerSettings, Setup, Sources
from anticarla_ros.model.agent import AnyStack, BuiltinStack, LeaderboardStack, PassiveStack, PythonStack

_LONGEST_COMMANDS = 120  # characters


@dataclass(frozen=True)
class RunOptions:
    """The options of `anticarla run`, which are also the launch file's arguments. None means the default."""

    scene: Path | tuple[Path, ...] | None = None
    """Scenario files, folders of them, `library` or `library/FAMILY`."""
    agent: Path | None = None
    sampler: str | None = None
    tests: int | None = None
    seed: int | None = None
    out: Path | None = None
    rules: tuple[Path, ...] = ()
    repairs: tuple[Path, ...] = ()
    vocabulary: tuple[Path, ...] = ()
    policy: str | None = None
    allow_conflicts: bool = False
    simulator: Literal["embedded", "carla"] = "embedded"
    carla: tuple[str, ...] = ()
    """A `host:port` for each worker."""
    carla_restart: str = ""
    carla_wet_grip: bool = False
    in_process: bool = False
    workers: int | None = None
    cluster: str | None = None
    fail_on_findings: bool = False
    label: str = ""
    requirements: tuple[Path, ...] = ()
    town: Path | None = None
    """A map for every scenario, in place of its own."""
    ego: str | None = None
    """The entity of an OpenSCENARIO file that the stack drives."""
    estimate: bool = False
    """Draws the tests so that they give the probability of failure."""
    guard: bool = False
    """Enforces the rules on the stack's commands."""

    @property
    def paths(self) -> tuple[Path, ...]:
        """Those of `scene`. A launch argument separates them by commas."""
        if self.scene is None or isinstance(self.scene, tuple):
            return self.scene or ()
        if os.path.lexists(self.scene):
            return (Path(self.scene),)
        return tuple(Path(os.path.expanduser(part.strip())) for part in str(self.scene).split(",") if part.strip())  # noqa: PTH111


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass(frozen=True)
class Plan:
    """All that is needed to run a campaign, with none of the user's files."""

    name: str
    scenario: Sources
    sampler: SamplerSettings
    setup: Setup
    agent_file: str
    """Where the agent was read from, so that a change to it can be noticed."""
    workers: int | None = None
    """None is one, or all that a cluster has."""
    unresolved_rules: RuleSources | None = None
    """The rules as they were written, where the set-up has what a policy made of them."""
    label: str = ""
    """The user's name for the build under test."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The scenarios of a suite that did not fit the agent or the map, each with the reason."""
    origin: str = ""
    """The command that drove given scenes into this folder, such as `regress runs/demo`. Empty for a search."""

    @property
    def is_suite(self) -> bool:
        return bool(self.scenario.members)

    @property
    def sources_by_name(self) -> dict[str, Sources]:
        """Of each scenario, be it one of a suite or the only one."""
        return unpack_sources(self.scenario) or {self.name: self.scenario}

    @property
    def under_test(self) -> str:
        """The stack and its label, as in `the stack of my.yaml (python3 drive.py), labelled v2`."""
        words = _describe(self.setup.agent.stack, Path(self.agent_file).name)
        words += ", under the guard" * self.setup.guard
        return f"{words}, labelled {self.label}" if self.label else words

    def with_agent_at(self, file: Path) -> "Plan":
        """A user's stack is found in its agent file's folder."""
        agent = self.setup.agent
        if not isinstance(agent.stack, BuiltinStack | PassiveStack):
            agent = replace(agent, stack=replace(agent.stack, folder=str(file.parent)))
        return replace(self, agent_file=str(file), setup=replace(self.setup, agent=agent))


def _describe(stack: AnyStack, file: str) -> str:
    match stack:
        case BuiltinStack():
            return f"the builtin pilot on {stack.perception.replace('_', ' ')}"
        case PassiveStack():
            return "the builtin passive stack"
        case PythonStack():
            return f"the Python stack of {file} ({stack.target})"
        case LeaderboardStack():
            return f"the Leaderboard agent of {file} ({stack.agent})"
        case OutsideStack():
            commands = textwrap.shorten("; ".join(map(shlex.join, stack.commands)), _LONGEST_COMMANDS)
            return f"the ROS stack of {file} ({commands or 'external'})"
