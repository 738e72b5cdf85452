"""The campaign node's ROS parameters, as the options of a run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from anticarla_ros.campaign import RunOptions
from anticarla_ros.model import InputError, Place
from anticarla_ros.ros.process_list import OPTIONS


@dataclass(frozen=True)
class Parameters(RunOptions):
    resume: Path | None = None
    force: bool = False


def read_parameters(node: Node) -> Parameters:
    given = {}
    for name, hint in get_type_hints(Parameters).items():
        descriptor = ParameterDescriptor(description=OPTIONS[name], read_only=True, dynamic_typing=True)
        value = node.declare_parameter(name, "", descriptor).value
        if value != "":
            given[name] = _checked(name, hint, value)
    return Parameters(**given)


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
