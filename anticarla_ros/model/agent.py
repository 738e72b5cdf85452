"""The stack under test and its car, as an agent file resolves to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import PurePath
from typing import Literal

from anticarla_ros.model.frame import Body
from anticarla_ros.model.sensor import Sensor

Perception = Literal["sensors", "ground_truth"]
CommandType = Literal["carla", "ackermann", "ackermann_stamped", "twist", "twist_stamped"]
COMMAND_TOPICS: dict[CommandType, str] = {
    "carla": "vehicle_control_cmd",
    "ackermann": "ackermann_cmd",
    "ackermann_stamped": "ackermann_cmd",
    "twist": "twist",
    "twist_stamped": "twist",
}


@dataclass(frozen=True)
class BuiltinStack:
    """The reference pilot."""

    perception: Perception = "sensors"


@dataclass(frozen=True)
class PassiveStack:
    """Moves the ego along its route at a steady speed, and reacts to nothing."""

    kind: Literal["passive"] = "passive"
    """Tells it from the other stacks in a stored plan."""


@dataclass(frozen=True)
class PythonStack:
    """A user's class with `reset(mission)` and `act(observation)`."""

    target: str
    """`module:Class`."""
    folder: str = "."
    """The agent file's folder, in which the module is looked for first."""


@dataclass(frozen=True)
class LeaderboardStack:
    """A sensor agent of the CARLA Leaderboard. Paths are relative to `folder`, the agent file's."""

    agent: str
    config: str = ""
    folder: str = "."
    paths: tuple[str, ...] = ()
    """More folders to import from, such as the Leaderboard's and ScenarioRunner's."""
    version: Literal["1.0", "2.0"] | None = None
    """None until the agent's class has been looked at."""


@dataclass(frozen=True)
class Pacing:
    """How long a step waits for a stack on the ROS graph. Times are wall-clock seconds."""

    start_timeout: float = 30.0
    """Until the first command of a test."""
    deadline: float = 1.0
    """For each step's command, and for each topic of `wait_for`."""
    hang_timeout: float = 15.0
    """Silence for this long means that the stack hangs."""
    pace: float = 1.0
    """The most simulated seconds in a real one, for a stack that is not in lock step."""
    wait_for: tuple[str, ...] = ()


@dataclass(frozen=True)
class OutsideStack:
    """A user's stack. It is external, and so neither started nor stopped, when it has no commands."""

    commands: tuple[tuple[str, ...], ...] = ()
    """A `launch` entry has become its `ros2 launch` command. Each test fills in `${stack.NAME}`."""
    folder: str = "."
    """The agent file's folder, in which the commands run."""
    environment: dict[str, str] = field(default_factory=dict)
    restart: bool = True
    """Whether it is started anew for each test."""
    command_type: CommandType = "carla"
    topics: dict[str, str] = field(default_factory=dict)
    """From the bridge's name of a topic to the stack's."""
    frames: dict[str, str] = field(default_factory=dict)
    preload: bool | None = None
    """Whether the next test's stack loads during a test. None is yes for a small and plain one in lock step."""

    @property
    def launched(self) -> bool:
        """Whether `ros2 launch` starts it, by `launch` or by a command. Launch keeps running when a node dies."""
        return any(map(is_launch, self.commands))


def is_launch(command: Sequence[str]) -> bool:
    return any(PurePath(word).name == "ros2" and verb == "launch" for word, verb in pairwise(command))


AnyStack = BuiltinStack | OutsideStack | PassiveStack | PythonStack | LeaderboardStack


@dataclass(frozen=True)
class Recording:
    tests: Literal["none", "failed", "all"] = "failed"
    sensors: tuple[str, ...] = ()
    frequency: float = 5.0
    quota: int = 2 * 10**9
    """Bytes for the whole campaign."""
    whole_trace: bool = False
    """For a drive that is to be watched: its trace keeps the surroundings and the camera from start to end."""
    topics: tuple[str, ...] = ()
    """Patterns of further topics. `model.topics.topic_pattern` reads one."""
    markers: bool = False


@dataclass(frozen=True)
class Agent:
    role_name: str = "ego_vehicle"
    vehicle: str = "vehicle.lincoln.mkz_2020"
    stack: AnyStack = BuiltinStack()
    sensors: tuple[Sensor, ...] = ()
    pacing: Pacing = Pacing()
    record: Recording = Recording()
    body: Body = Body()
    """What the embedded simulator drives. On CARLA the blueprint `vehicle` decides, but for `origin`."""
