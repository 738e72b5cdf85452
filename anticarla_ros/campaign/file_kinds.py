"""Reads a scene or an agent, and says where a file of another kind belongs."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from anticarla_ros.agent import AGENT_KEYS, load_agent
from anticarla_ros.files import read_text, read_yaml
from anticarla_ros.model import Agent, InputError, Place
from anticarla_ros.sdl import Scenario, load_scenario

_KEYS_OF_THE_ORIGINAL = {"scenario description", "controller", "data recorder", "samplers"}
_OPTIONS_BY_SUFFIX = {".csv": "--sampler", ".rules": "--rules"}


def read_scenario(path: Path, requirements: Sequence[Path] = (), ego: str | None = None) -> Scenario:
    """As `load_scenario`, but it says where a file of another kind belongs."""
    if path.suffix.lower() in {".yaml", ".yml"} and path.is_file():
        keys = top_keys(path)
        _refuse_original(path, keys)
        if keys:
            _refuse_as_scene(path, "--agent" if keys & AGENT_KEYS else "--sampler")
    if option := _OPTIONS_BY_SUFFIX.get(path.suffix.lower()):
        _refuse_as_scene(path, option)
    return load_scenario(path, requirements, ego)


def read_agent(path: Path, simulator: str) -> Agent:
    """As `load_agent`, but it knows a file of the original ANTI-CARLA."""
    try:
        return load_agent(path, simulator)
    except InputError:
        _refuse_original(path, top_keys(path))
        raise


def top_keys(path: Path) -> set[str]:
    try:
        sections = read_yaml(path).data
    except InputError:
        # The original's own files repeat keys, which its reader allows.
        return {key.lower() for key in re.findall(r"(?m)^(\w[\w ]*):", read_text(path))}
    return {str(key).lower() for key in sections} if isinstance(sections, dict) else set()


def _refuse_original(path: Path, keys: set[str]) -> None:
    if keys & _KEYS_OF_THE_ORIGINAL:
        fix = "convert its three files with `anticarla import SCENE_YML AGENT_YML SAMPLER_YML --out DIR`"
        raise InputError(Place(str(path), 1), f"this is a file of the original ANTI-CARLA; {fix}")


def _refuse_as_scene(path: Path, option: str) -> NoReturn:
    fix = f"give it as `{option} {shlex.quote(str(path))}`"
    raise InputError(Place(str(path), 1), f"this is not a scene, which is an .sdl or .xosc file; {fix}")
