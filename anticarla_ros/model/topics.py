"""The bridge's names for topics and frames, as an agent file remaps them."""

import fnmatch
import re

from anticarla_ros.model.agent import COMMAND_TOPICS, Agent, OutsideStack
from anticarla_ros.model.sensor import CAMERAS, Sensor


def absolute(topic: str, role_name: str) -> str:
    """A topic without a leading slash is one of the ego's."""
    return topic if topic.startswith("/") else f"/carla/{role_name}/{topic}"


def topic_pattern(text: str) -> re.Pattern[str]:
    """A pattern as in a shell, or a regular expression if it has a sign that only those have. Raises `re.error`."""
    return re.compile(text if re.search(r"[.^$+|(){}\\]", text) else fnmatch.translate(text))


def sensor_topics(sensor: Sensor) -> tuple[str, ...]:
    """The bridge's topics for a sensor, under the ego's. The first has the readings."""
    return (f"{sensor.id}/image", f"{sensor.id}/camera_info") if sensor.kind in CAMERAS else (sensor.id,)


class Names:
    def __init__(self, agent: Agent) -> None:
        stack = agent.stack if isinstance(agent.stack, OutsideStack) else OutsideStack()
        self.role = agent.role_name
        self.renamed_topics = stack.topics
        self._renamed_frames = stack.frames
        self.map_frame = self.frame("map")
        self.ego_frame = self.frame(self.role)
        # The usual command topic can be remapped whatever the type of the command.
        usual = self.renamed_topics.get(absolute(COMMAND_TOPICS["carla"], self.role))
        self.command_topic = usual or self.topic(COMMAND_TOPICS[stack.command_type])

    def topic(self, name: str) -> str:
        """A name without a leading slash is one of the ego's."""
        usual = absolute(name, self.role)
        return self.renamed_topics.get(usual, usual)

    def sensor_topic(self, sensor: Sensor) -> str:
        return self.topic(sensor_topics(sensor)[0])

    def frame(self, name: str) -> str:
        return self._renamed_frames.get(name, name)

    def sensor_frame(self, sensor_id: str) -> str:
        return self.frame(f"{self.role}/{sensor_id}")
