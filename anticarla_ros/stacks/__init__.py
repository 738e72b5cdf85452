"""The stacks that are Python objects: the pilot, the passive ego, a user's class, and a Leaderboard agent."""

from anticarla_ros.model import Agent, RuleSources, Stack
from anticarla_ros.model.agent import LeaderboardStack, PassiveStack, PythonStack
from anticarla_ros.stacks.hosted import HostedStack
from anticarla_ros.stacks.leaderboard import leaderboard_stack
from anticarla_ros.stacks.passive import Passive
from anticarla_ros.stacks.python import python_stack

__all__ = ["make_stack", "take_log"]


def make_stack(agent: Agent, rules: RuleSources | None = None) -> Stack:
    """The agent's stack. An outside stack has no Python object, and the pilot stands in for it."""
    if isinstance(agent.stack, PassiveStack):
        return Passive(agent)
    if isinstance(agent.stack, PythonStack):
        return python_stack(agent, agent.stack)
    if isinstance(agent.stack, LeaderboardStack):
        return leaderboard_stack(agent, agent.stack)
    from anticarla_ros.pilot import Pilot

    return Pilot(agent, rules)


def take_log(stack: Stack) -> str:
    """What a user's code has printed since the last call, and its tracebacks. It is the test's `stack.log`."""
    return stack.log.take() if isinstance(stack, HostedStack) else ""
