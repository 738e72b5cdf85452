"""The agent file: the stack under test, its sensors, and what to record."""

from anticarla_ros.agent.agent_file import default_agent_file, load_agent

__all__ = ["default_agent_file", "load_agent"]
