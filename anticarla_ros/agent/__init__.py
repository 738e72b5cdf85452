"""The agent file: the stack under test, its sensors, and what to record."""

from anticarla_ros.agent.agent_file import default_agent_file, load_agent
from anticarla_ros.agent.schema import AGENT_KEYS

__all__ = ["AGENT_KEYS", "default_agent_file", "load_agent"]
