"""Looks at a Python stack or a Leaderboard agent, so that a broken one is reported before any test."""

import logging
from dataclasses import replace
from pathlib import Path

from anticarla_ros.agent.schema import AgentFile, LeaderboardSection
from anticarla_ros.agent.sensors import SensorList, read_sensors
from anticarla_ros.files import Document, read_text
from anticarla_ros.model import Agent, EnvironmentFailure, InputError, Pacing
from anticarla_ros.model.agent import LeaderboardStack, PythonStack

_log = logging.getLogger(__name__)


def read_python(target: str, document: Document, folder: Path, pacing: Pacing) -> PythonStack:
    from anticarla_ros.stacks.python import check_python

    stack = PythonStack(target, str(folder))
    try:
        check_python(Agent(pacing=pacing), stack)
    except EnvironmentFailure as failure:
        fix = f"; put that module in {folder}, or install it" if "No module named" in str(failure) else ""
        raise InputError(document.place("stack", "python"), f"{failure}{fix}") from failure
    return stack


def read_leaderboard(
    section: LeaderboardSection, document: Document, folder: Path, pacing: Pacing
) -> tuple[LeaderboardStack, SensorList]:
    from anticarla_ros.stacks.leaderboard import read_rig

    place = document.place("stack", "leaderboard", "agent")
    for key in {"sensors", "objects"} & {str(key).lower() for key, value in document.data.items() if value}:
        raise InputError(document.place(key), f"a Leaderboard agent's own sensors() gives its rig; remove '{key}'")
    read_text(folder / section.agent, named_at=place)
    for index, path in enumerate(section.paths):
        if not (folder / path).is_dir():
            place = document.place("stack", "leaderboard", "paths", index)
            raise InputError(place, f"there is no folder '{folder / path}'; check the path")
    version = "2.0" if section.version == "2.1" else section.version
    stack = LeaderboardStack(section.agent, section.config, str(folder), section.paths, version)
    try:
        rig = read_rig(Agent(pacing=pacing), stack)
        listed = Document(section.agent, {"sensors": rig.entries})
        found = read_sensors(listed.check(AgentFile).sensors or (), listed, "sensors")
    except EnvironmentFailure as failure:
        fix = "; install it, or add its folder to 'paths'" if "No module named" in str(failure) else ""
        raise InputError(place, f"{failure}{fix}") from failure
    except InputError as error:
        raise InputError(place, f"in the agent's sensors(), {error.message}") from error
    if rig.is_guessed:
        _log.warning("%s: the agent is run as by Leaderboard 2.0; set 'version' to 1.0, 2.0 or 2.1 to be sure", place)
    return replace(stack, version=rig.version), found
