"""The keys of an agent file, and of the bridge's objects file."""

import re
import shlex
from itertools import chain
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from anticarla_ros.catalogue import MAX_SIZE, MIN_SIZE
from anticarla_ros.files import Schema
from anticarla_ros.model import CommandType, Pacing, Perception, Recording, suggest
from anticarla_ros.model.parameters import REFERENCE
from anticarla_ros.model.topics import topic_pattern

MAX_SENSORS = 64
BYTES_PER_GB = 10**9
AS_TYPED = tuple(("stack", key) for key in ("commands", "environment", "launch", "leaderboard"))
"""The parts of the file that a stack gets letter for letter."""
_WAYS = ("builtin", "launch", "commands", "external", "python", "leaderboard")
_ORIGINS = ("center", "centre", "rear_axle", "front_axle")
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


def _pattern(pattern: str) -> str:
    try:
        topic_pattern(pattern)
    except re.error as error:
        raise ValueError(f"'{pattern}' is not a pattern of topics ({error}); write as in /planning/*") from error
    return pattern


def _listed(value: Any) -> Any:
    return re.split(r",?\s+|,(?=/)", value.strip()) if isinstance(value, str) else value


def _word(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


def _argument(value: Any) -> str:
    """An argument or a variable. `AS_TYPED` has kept it as text, unless it is empty or has brackets."""
    if isinstance(value, list | dict):
        raise ValueError('this must be one word; put quotes round brackets and braces, as in "[1, 2]"')
    text = "" if value is None else str(_word(value))
    if "\0" in text:
        raise ValueError("a program cannot be given the character \\0; remove it")
    if re.search(r"\$[{(]?\s*stack\.", REFERENCE.sub("", text), re.IGNORECASE):
        raise ValueError(f"'{text}' does not name a parameter rightly; write it as in ${{stack.follow_dist}}")
    return text


def _variable(name: str) -> str:
    if not re.fullmatch(r"[^=\0]+", name):
        raise ValueError(f"'{name}' cannot be a name; write `NAME: value`")
    return name


def _split(line: Any) -> Any:
    try:
        return shlex.split(line) if isinstance(line, str) else line
    except ValueError as error:
        raise ValueError("this command has an open quote, or ends in a backslash; close or remove it") from error


def _target(target: str) -> str:
    module, _, name = (part.strip() for part in target.partition(":"))
    module = module.removesuffix(".py").removeprefix("./").replace("/", ".")
    if not all(part.isidentifier() for part in f"{module}.{name}".split(".")):
        raise ValueError(f"'{target}' is not of the form module:Class; for policy.py, write as in \"policy:Policy\"")
    return f"{module}:{name}"


def _origin(value: Any) -> Any:
    if isinstance(value, str) and not re.match(r"[-+.\d]", value):
        if (word := value.lower()) not in _ORIGINS:
            raise ValueError(f"'origin' cannot be '{value}'; {suggest(value, _ORIGINS)}")
        return word
    try:
        return float(value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"'origin' is '{value}'; write rear_axle, or plain metres with a decimal point") from error


def _degrees(angle: float) -> float:
    if not 5 <= angle <= 85:
        raise ValueError(f"'max_steer' is {angle:g}, but it is the front wheels' angle in degrees; give 5 to 85")
    return angle


def _shorthand(key: str) -> BeforeValidator:
    """Lets one word stand for a section that has only that key."""
    return BeforeValidator(lambda section: {key: section} if isinstance(section, str) else section)


RosName = Annotated[str, AfterValidator(_ros_name)]
Topic = Annotated[str, AfterValidator(_topic)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(_pattern)]
Word = Annotated[str, BeforeValidator(_word)]
Argument = Annotated[str, BeforeValidator(_argument)]
Variables = dict[Annotated[str, AfterValidator(_variable)], Argument]
Command = Annotated[tuple[Argument, ...], BeforeValidator(_split), Field(min_length=1)]
Size = Annotated[float, Field(ge=MIN_SIZE, le=MAX_SIZE)]
Positive = Annotated[float, Field(gt=0)]


class LaunchSection(Schema):
    package: str | None = None
    file: str
    arguments: Variables = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_values(self) -> "LaunchSection":
        if empty := [name for name, value in self.arguments.items() if not value]:
            raise ValueError(f"`ros2 launch` takes no empty argument; give '{empty[0]}' a value, or remove it")
        return self


class LeaderboardSection(Schema):
    agent: str
    config: Argument = ""
    paths: tuple[str, ...] = ()
    version: Literal["1.0", "2.0", "2.1"] | None = None

    @model_validator(mode="after")
    def _is_fixed(self) -> "LeaderboardSection":
        if REFERENCE.search(self.config):
            raise ValueError("a Leaderboard agent takes no ${stack.NAME}, as its configuration also sets its sensors")
        return self


class StackSection(Schema):
    builtin: Literal["pilot", "passive"] | None = None
    python: Annotated[str, AfterValidator(_target)] | None = None
    leaderboard: Annotated[LeaderboardSection | None, _shorthand("agent")] = None
    launch: LaunchSection | None = None
    commands: Annotated[tuple[Command, ...], Field(min_length=1)] | None = None
    external: bool = False
    perception: Perception = "sensors"
    restart: bool = True
    preload: bool | None = None
    environment: Variables = Field(default_factory=dict)
    command_type: CommandType = "carla"
    topics: dict[Topic, Topic] = Field(default_factory=dict)
    frames: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _starts_one_way(self) -> "StackSection":
        ways = [way for way in _WAYS if getattr(self, way)]
        if len(ways) != 1:
            found = " and ".join(ways) or "none"
            raise ValueError(f"'stack' needs exactly one of {', '.join(_WAYS)}, but has {found}")
        outside_keys = self.model_fields_set & {"restart", "preload", "environment", "command_type", "topics", "frames"}
        if (self.builtin or self.python or self.leaderboard) and outside_keys:
            raise ValueError(f"'{min(outside_keys)}' does not apply to a {ways[0]} stack; remove it")
        if (self.python or self.leaderboard) and "perception" in self.model_fields_set:
            raise ValueError("'perception' applies only to the builtin pilot; remove it")
        arguments = self.launch.arguments.values() if self.launch else ()
        words = [*chain.from_iterable(self.commands or ()), *arguments, *self.environment.values()]
        if (self.external or not self.restart) and any(map(REFERENCE.search, words)):
            raise ValueError("${stack.NAME} needs a stack that starts anew in each test; remove restart or external")
        if self.preload and (self.external or not self.restart or any(map(REFERENCE.search, words))):
            raise ValueError("'preload' needs a stack that starts anew in each test, with no ${stack.NAME}; remove it")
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
    topics: Annotated[tuple[Pattern, ...], BeforeValidator(_listed)] = ()
    markers: bool = Recording.markers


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


class VehicleSection(Schema):
    """Metres, degrees and kilograms."""

    model: str | None = None
    """A model of the catalogue, or CARLA's blueprint."""
    length: Size | None = None
    width: Size | None = None
    height: Size | None = None
    wheelbase: Size | None = None
    max_steer: Annotated[float, AfterValidator(_degrees)] | None = None
    mass: Annotated[float, Field(ge=10, le=200_000)] | None = None
    origin: Annotated[float | str, BeforeValidator(_origin)] = 0.0


class AgentFile(Schema):
    role_name: RosName | None = None
    vehicle: Annotated[VehicleSection | None, _shorthand("model")] = None
    stack: StackSection = StackSection(builtin="pilot")
    pacing: PacingSection = PacingSection()
    sensors: Annotated[tuple[ObjectEntry, ...], Field(max_length=MAX_SENSORS)] | None = None
    objects: str | None = None
    record: RecordSection = RecordSection()


AGENT_KEYS = frozenset(AgentFile.model_fields)
"""What tells an agent file from other YAML."""
