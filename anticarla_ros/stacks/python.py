"""`python: "module:Class"`: a user's class with `reset(mission)` and `act(observation) -> Control`."""

import inspect
from functools import partial
from pathlib import Path
from typing import Any

from anticarla_ros.model import Agent, Control, Mission, Observation, suggest
from anticarla_ros.model.agent import PythonStack
from anticarla_ros.stacks.hosted import HostedStack
from anticarla_ros.stacks.user_code import Misuse, UserCode

_METHODS = {"reset": "mission", "act": "observation"}


def python_stack(agent: Agent, stack: PythonStack) -> HostedStack:
    return HostedStack(agent, stack.target, [Path(stack.folder)], partial(_Policy, stack))


def check_python(agent: Agent, stack: PythonStack) -> None:
    """Imports the class, and builds no instance of it. It raises `EnvironmentFailure`."""
    python_stack(agent, stack).inspect(partial(_Policy, stack))


class _Policy:
    """One instance drives every test, so that it loads its weights once. A crash costs it a new one."""

    def __init__(self, stack: PythonStack, code: UserCode) -> None:
        module, _, name = stack.target.partition(":")
        found: Any = code.import_module(module)
        for part in name.split("."):
            if not hasattr(found, part):
                classes = [key for key, value in vars(found).items() if hasattr(value, "act")]
                fix = suggest(part, classes) if classes else "add a class with reset(mission) and act(observation)"
                raise Misuse(f"names nothing in the module {module}; {fix}")
            found = getattr(found, part)
        self._build = found
        self._instance: Any = None
        if inspect.isclass(found):
            _check_methods(found)

    def set_up(self, mission: Mission) -> None:  # noqa: ARG002
        if self._instance is None:
            instance = self._build()
            _check_methods(instance)
            for method in _METHODS:
                _check_arguments(instance, method)
            self._instance = instance

    def reset(self, mission: Mission, first: Observation) -> None:  # noqa: ARG002
        self._instance.reset(mission)

    def act(self, observation: Observation) -> Control:
        control = self._instance.act(observation)
        if not isinstance(control, Control):
            raise Misuse(f"returned {control!r:.60} from act(), and not an anticarla_ros.model.Control")
        return control

    def finish(self, *, has_crashed: bool) -> None:
        if has_crashed:
            self._instance = None


def _check_methods(policy: object) -> None:
    for method, argument in _METHODS.items():
        if not callable(getattr(policy, method, None)):
            raise Misuse(f"lacks a method; add `def {method}(self, {argument})`")


def _check_arguments(policy: object, method: str) -> None:
    try:
        inspect.signature(getattr(policy, method)).bind(None)
    except TypeError as error:
        raise Misuse(f"has the wrong arguments; write `def {method}(self, {_METHODS[method]})`") from error
