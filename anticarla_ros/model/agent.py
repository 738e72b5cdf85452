"""The stack under test and its car, as an agent file resolves to."""

from dataclasses import dataclass, field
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
    """A `launch` entry has become its `ros2 launch` command."""
    folder: str = "."
    """The agent file's folder, in which the commands run."""
    environment: dict[str, str] = field(default_factory=dict)
    restart: bool = True
    """Whether it is started anew for each test."""
    command_type: CommandType = "carla"
    topics: dict[str, str] = field(default_factory=dict)
    """From the bridge's name of a topic to the stack's."""
    frames: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Recording:
    tests: Literal["none", "failed", "all"] = "failed"
    sensors: tuple[str, ...] = ()
    frequency: float = 5.0
    quota: int = 2 * 10**9
    """Bytes for the whole campaign."""


@dataclass(frozen=True)
class Agent:
    role_name: str = "ego_vehicle"
    vehicle: str = "vehicle.lincoln.mkz_2020"
    stack: BuiltinStack | OutsideStack = BuiltinStack()
    sensors: tuple[Sensor, ...] = ()
    pacing: Pacing = Pacing()
    record: Recording = Recording()
    body: Body = Body()
    """What the embedded simulator drives. On CARLA the blueprint `vehicle` decides, but for `origin`."""
