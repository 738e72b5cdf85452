"""The stacks that are Python objects: the pilot, the passive ego, a user's class, and a Leaderboard agent."""

from anticarla_ros.model import Agent, RuleSources, Stack
from anticarla_ros.model.agent import PassiveStack
from anticarla_ros.stacks.log import Log
from anticarla_ros.stacks.passive import Passive

__all__ = ["Passive", "make_stack", "take_log"]


def make_stack(agent: Agent, rules: RuleSources | None = None) -> Stack:
    """The agent's stack. An outside stack has no Python object, and the pilot stands in for it."""
    if isinstance(agent.stack, PassiveStack):
        return Passive(agent)
    from anticarla_ros.pilot import Pilot

    return Pilot(agent, rules)


def take_log(stack: Stack) -> str:
    """What a user's code has printed since the last call, and its tracebacks. It is the test's `stack.log`."""
    log = getattr(stack, "log", None)
    return log.take() if isinstance(log, Log) else ""
