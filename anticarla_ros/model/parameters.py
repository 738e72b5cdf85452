"""`${stack.NAME}` in an agent file: the values of a scene's `stack { ... }`."""

import logging
import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from anticarla_ros.model.agent import Agent, LeaderboardStack, OutsideStack
from anticarla_ros.model.errors import EnvironmentFailure, InputError, Place, suggest
from anticarla_ros.model.expression import Value

REFERENCE = re.compile(r"\$\{\s*stack\.(\w+)\s*\}", re.IGNORECASE)

_log = logging.getLogger(__name__)


def fill(text: str, parameters: Mapping[str, Value]) -> str:
    """The text with a value in place of each `${stack.NAME}`."""
    values = {name.lower(): value for name, value in parameters.items()}

    def written(reference: re.Match[str]) -> str:
        if (value := values.get(reference[1].lower())) is None:
            raise EnvironmentFailure(f"the agent file uses {reference[0]}, but the scene's `stack {{ ... }}` lacks it")
        # ROS reads `1e-05` as text and `5` as a whole number, so a float always gets a point and no exponent.
        return np.format_float_positional(value, trim="0") if isinstance(value, float) else str(value)

    return REFERENCE.sub(written, text)


def with_parameters(stack: OutsideStack, parameters: Mapping[str, Value]) -> OutsideStack:
    """The stack as one test starts it. `parameters` are the mission's."""
    commands = tuple(tuple(fill(word, parameters) for word in command) for command in stack.commands)
    environment = {name: fill(value, parameters) for name, value in stack.environment.items()}
    return replace(stack, commands=commands, environment=environment)


def check_parameters(agent: Agent, declared: Collection[str], agent_file: str) -> None:
    """Refuses a `${stack.NAME}` that the scenario does not declare, and warns of a parameter that reaches no stack.

    `declared` may be all the scenario's property names. Those that begin with `stack.` count.
    """
    stack = agent.stack
    if isinstance(stack, OutsideStack):
        texts = [*(word for command in stack.commands for word in command), *stack.environment.values()]
    elif isinstance(stack, LeaderboardStack):
        texts = []
    else:
        return
    used = {name.lower() for text in texts for name in REFERENCE.findall(text)}
    names = {name.lower().removeprefix("stack.") for name in declared if name.startswith("stack.")}
    for name in sorted(used - names):
        fix = f"add `stack {{ {name} = ... }}` to it" + (f", or {suggest(name, names)}" if names else "")
        raise InputError(Place(agent_file), f"${{stack.{name}}} is not declared in the scenario; {fix}")
    for name in sorted(names - used):
        _log.warning(
            "%s: stack.%s has no effect, as this file does not give ${stack.%s} to the stack", agent_file, name, name
        )
