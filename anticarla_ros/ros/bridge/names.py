"""The bridge's names for topics and frames, as an agent file remaps them."""

from anticarla_ros.model import COMMAND_TOPICS, Agent, OutsideStack


class Names:
    def __init__(self, agent: Agent) -> None:
        stack = agent.stack if isinstance(agent.stack, OutsideStack) else OutsideStack()
        self.role = agent.role_name
        self.renamed_topics = stack.topics
        self._renamed_frames = stack.frames
        self.map_frame = self.frame("map")
        self.ego_frame = self.frame(self.role)
        # The usual command topic can be remapped whatever the type of the command.
        usual = self.renamed_topics.get(self._absolute(COMMAND_TOPICS["carla"]))
        self.command_topic = usual or self.topic(COMMAND_TOPICS[stack.command_type])

    def topic(self, name: str) -> str:
        """A name without a leading slash is one of the ego's."""
        absolute = self._absolute(name)
        return self.renamed_topics.get(absolute, absolute)

    def frame(self, name: str) -> str:
        return self._renamed_frames.get(name, name)

    def sensor_frame(self, sensor_id: str) -> str:
        return self.frame(f"{self.role}/{sensor_id}")

    def _absolute(self, name: str) -> str:
        return name if name.startswith("/") else f"/carla/{self.role}/{name}"
