"""The bridge's topics and frames that an agent file can give other names."""

from collections.abc import Callable, Collection, Mapping, Sequence

from anticarla_ros.agent.schema import StackSection
from anticarla_ros.files import Document
from anticarla_ros.model import COMMAND_TOPICS, InputError, Sensor, suggest
from anticarla_ros.model.topics import absolute as absolute  # noqa: PLC0414
from anticarla_ros.model.topics import sensor_topics

_TOPICS = (
    *("odometry", "speedometer", "vehicle_status", "vehicle_info", "objects", "collision", "lane_invasion"),
    *("waypoints", "target_speed", "global_plan", "global_plan_gnss", *COMMAND_TOPICS.values()),
    *("/clock", "/tf", "/carla/status", "/carla/world_info", "/carla/objects"),
    *("/carla/traffic_lights/info", "/carla/traffic_lights/status", "/anticarla/rain"),
)


def check_remapping(stack: StackSection, role_name: str, sensors: Sequence[Sensor], document: Document) -> None:
    """A name that renames nothing would leave the stack deaf, and its standing still would be taken for a finding."""
    topics = [*_TOPICS, f"/carla_waypoint_publisher/{role_name}/get_waypoint"]
    topics += [topic for sensor in sensors for topic in sensor_topics(sensor)]
    mounted = ("collision", "lane_invasion", *(sensor.id for sensor in sensors))
    frames = ["map", role_name, *(f"{role_name}/{name}" for name in mounted)]
    _check("topic", stack.topics, topics, lambda topic: absolute(topic, role_name), document)
    _check("frame", stack.frames, frames, str, document)


def _check(
    kind: str, renamed: Mapping[str, str], known: Collection[str], in_full: Callable[[str], str], document: Document
) -> None:
    ours = set(map(in_full, known))
    owners: dict[str, str] = {}
    for usual, given in renamed.items():
        place = document.place("stack", f"{kind}s", usual)
        if in_full(usual) not in ours:
            fix = f"ours comes first, as in {{{given}: {usual}}}" if in_full(given) in ours else suggest(usual, known)
            raise InputError(place, f"there is no {kind} '{usual}' to rename; {fix}")
        if (owner := owners.setdefault(in_full(given), usual)) != usual:
            raise InputError(place, f"'{owner}' and '{usual}' are both renamed to '{given}'; change one")
