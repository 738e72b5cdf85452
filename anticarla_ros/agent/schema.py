"""The keys of an agent file, and of the bridge's objects file."""

import re
import shlex
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from anticarla_ros.files import Schema
from anticarla_ros.model import CommandType, Pacing, Perception, Recording

MAX_SENSORS = 64
BYTES_PER_GB = 10**9
_INTERPRETERS = {(name,) for name in ("python", "python3", "ros2", "sh", "bash")}
_NAME = "[A-Za-z_][A-Za-z0-9_]*"


def _ros_name(name: str) -> str:
    if not re.fullmatch(_NAME, name):
        raise ValueError(f"'{name}' cannot be part of a ROS topic; use letters, digits and '_', and no digit first")
    return name


def _topic(name: str) -> str:
    if not re.fullmatch(f"/?{_NAME}(/{_NAME})*", name):
        raise ValueError(f"'{name}' is not a ROS topic; use letters, digits, '_' and '/', as in /planner/command")
    return name


def _word(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


RosName = Annotated[str, AfterValidator(_ros_name)]
Topic = Annotated[str, AfterValidator(_topic)]
Word = Annotated[str, BeforeValidator(_word)]
Command = Annotated[
    tuple[Word, ...],
    BeforeValidator(lambda line: shlex.split(line) if isinstance(line, str) else line),
    Field(min_length=1),
]
Positive = Annotated[float, Field(gt=0)]


class LaunchSection(Schema):
    package: str | None = None
    file: str
    arguments: dict[str, Word] = Field(default_factory=dict)


class StackSection(Schema):
    builtin: Literal["pilot"] | None = None
    launch: LaunchSection | None = None
    commands: Annotated[tuple[Command, ...], Field(min_length=1)] | None = None
    external: bool = False
    perception: Perception = "sensors"
    restart: bool = True
    environment: dict[str, Word] = Field(default_factory=dict)
    command_type: CommandType = "carla"
    topics: dict[Topic, Topic] = Field(default_factory=dict)
    frames: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _starts_one_way(self) -> "StackSection":
        ways = [way for way in ("builtin", "launch", "commands", "external") if getattr(self, way)]
        if len(ways) != 1:
            found = " and ".join(ways) or "none"
            raise ValueError(f"'stack' needs exactly one of builtin, launch, commands and external, but has {found}")
        outside_keys = self.model_fields_set & {"restart", "environment", "command_type", "topics", "frames"}
        if self.builtin and outside_keys:
            raise ValueError(f"'{min(outside_keys)}' does not apply to the builtin pilot; remove it")
        if (first := (self.commands or [()])[0]) in _INTERPRETERS:
            raise ValueError(f"'{first[0]}' alone is no command; each is a list of its own, as in [[{first[0]}, ...]]")
        return self


class PacingSection(Schema):
    start_timeout: Positive = Pacing.start_timeout
    deadline: Positive = Pacing.deadline
    hang_timeout: Positive = Pacing.hang_timeout
    pace: Positive = Pacing.pace
    wait_for: tuple[Topic, ...] = ()


class RecordSection(Schema):
    tests: Literal["none", "failed", "all"] = Recording.tests
    sensors: tuple[str, ...] = ()
    frequency: Positive = Recording.frequency
    quota_gb: Positive = Recording.quota / BYTES_PER_GB


class SpawnPoint(Schema):
    """Metres and degrees, in the ROS convention."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    roll: float = 0.0
    pitch: float = 0.0
    yaw: float = 0.0


class ObjectEntry(Schema):
    """A vehicle or a sensor. Any further key is a blueprint attribute."""

    model_config = ConfigDict(extra="allow")

    type: str
    id: RosName
    spawn_point: SpawnPoint = SpawnPoint()
    sensors: Annotated[tuple["ObjectEntry", ...], Field(max_length=MAX_SENSORS)] = ()
    attached_objects: tuple["ObjectEntry", ...] = ()


class ObjectsFile(Schema):
    objects: tuple[ObjectEntry, ...]


class AgentFile(Schema):
    role_name: RosName | None = None
    vehicle: str | None = None
    stack: StackSection = StackSection(builtin="pilot")
    pacing: PacingSection = PacingSection()
    sensors: Annotated[tuple[ObjectEntry, ...], Field(max_length=MAX_SENSORS)] | None = None
    objects: str | None = None
    record: RecordSection = RecordSection()


AGENT_KEYS = frozenset(AgentFile.model_fields)
"""What tells an agent file from other YAML."""
