"""The campaign node's ROS parameters, as the options of a run."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from anticarla_ros.campaign import RunOptions, Store
from anticarla_ros.model import InputError, Place
from anticarla_ros.ros.endpoints import show_parameters
from anticarla_ros.ros.process_list import OPTIONS


@dataclass(frozen=True)
class Parameters(RunOptions):
    resume: Path | None = None
    force: bool = False


def read_parameters(node: Node) -> Parameters:
    given = {}
    for name, hint in get_type_hints(Parameters).items():
        descriptor = ParameterDescriptor(description=OPTIONS[name], dynamic_typing=True)
        value = node.declare_parameter(name, "", descriptor).value
        if value != "":
            given[name] = _checked(name, hint, value)
    return Parameters(**given)


def show_effective_parameters(node: Node, asked: Parameters, store: Store) -> None:
    """The values that the campaign runs with, after defaults, the sampler file and the store of a resumed one."""
    plan, setup = store.plan, store.plan.setup
    rules = plan.unresolved_rules or setup.rules
    effective = {
        "scene": asked.scene or plan.scenario.main,
        "agent": plan.agent_file,
        "sampler": plan.sampler.name,
        "tests": plan.sampler.tests,
        "seed": plan.sampler.seed,
        "out": store.folder.resolve(),
        "rules": tuple(file.name for file in rules.files if not file.repair),
        "repairs": tuple(file.name for file in rules.files if file.repair),
        "vocabulary": tuple(file.name for file in rules.vocabularies),
        "simulator": setup.simulator,
        "carla": tuple(f"{server.host}:{server.port}" for server in setup.servers),
        "carla_restart": shlex.join(setup.servers[0].restart_command) if setup.servers else "",
        "carla_wet_grip": any(server.wet_grip for server in setup.servers),
        "in_process": setup.in_process,
        "workers": asked.workers or plan.workers or (None if asked.cluster else 1),
        "guard": setup.guard,
        "label": plan.label,
    }
    show_parameters(node, vars(asked) | effective, OPTIONS)


def _checked(name: str, hint: Any, value: Any) -> Any:
    if get_origin(hint) is tuple and isinstance(value, str):
        value = [item.strip() for item in value.split(",")]
    try:
        checked = TypeAdapter(hint).validate_python(value)
    except ValidationError as error:
        raise InputError(Place(f"{name}:={value}"), error.errors()[0]["msg"].lower()) from error
    # A shell leaves the ~ in scene:=~/a.sdl as it is.
    if isinstance(checked, tuple):
        return tuple(map(_expanded, checked))
    return _expanded(checked)


def _expanded(value: Any) -> Any:
    return value.expanduser() if isinstance(value, Path) else value
