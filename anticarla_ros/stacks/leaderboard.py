"""`leaderboard:`: a sensor agent of the CARLA Leaderboard, called in the order of its version's evaluator."""

import inspect
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal

from anticarla_ros.model import STEP, Agent, Mission, Observation, Route, Waypoint
from anticarla_ros.model.agent import LeaderboardStack
from anticarla_ros.stacks import leaderboard_base
from anticarla_ros.stacks.hosted import HostedStack
from anticarla_ros.stacks.leaderboard_data import InputData, carla_plan, mercator, rig_entries
from anticarla_ros.stacks.user_code import Misuse, UserCode

_NO_SERVER = ("127.0.0.1", 0, 0)
"""The host, port and debug level for an agent of version 2. Only ROS agents use the first two."""


@dataclass(frozen=True)
class AgentRig:
    """What an agent asks for. The entries have the layout of the bridge's objects file."""

    entries: list[dict[str, Any]]
    version: Literal["1.0", "2.0"]
    is_guessed: bool
    """Whether nothing told the version."""


def leaderboard_stack(agent: Agent, stack: LeaderboardStack) -> HostedStack:
    file = Path(stack.folder, stack.agent)
    folders = [file.parent, *(Path(stack.folder, path) for path in stack.paths)]
    return HostedStack(agent, file.name, folders, partial(_Evaluator, agent, stack), ("objects", "odometry"))


def read_rig(agent: Agent, stack: LeaderboardStack) -> AgentRig:
    """Sets the agent up once, as `sensors()` may need that. It raises `EnvironmentFailure`."""
    return leaderboard_stack(agent, stack).inspect(lambda code: _Evaluator(agent, stack, code).rig())


class _Evaluator:
    """Each test gets a new instance, as each route does on the Leaderboard."""

    def __init__(self, agent: Agent, stack: LeaderboardStack, code: UserCode) -> None:
        self._sensors = agent.sensors
        config = Path(stack.folder, stack.config)
        is_path = stack.config and config.exists()
        self._config = f"{config}{'/' * stack.config.endswith('/')}" if is_path else stack.config
        leaderboard_base.supply_what_is_missing()
        module = code.import_module(Path(stack.folder, stack.agent).stem)
        if not hasattr(module, "get_entry_point"):
            raise Misuse("has no get_entry_point(); add one that returns the name of the agent's class")
        self._class = getattr(module, module.get_entry_point())
        if getattr(self._class, "get_ros_version", lambda: -1)() > 0:
            raise Misuse("is a ROS agent; start its nodes with `launch` or `commands` in the agent file")
        self._arguments = _constructor_arguments(self._class)
        self._told = stack.version or {1: "1.0", 2: "2.0", 3: "2.0"}.get(self._arguments or 0)
        self._version: Literal["1.0", "2.0"] = "1.0" if self._told == "1.0" else "2.0"
        self._instance: Any = None

    def rig(self) -> AgentRig:
        route = Route("straight", tuple(Waypoint(float(x), 0.0, 0.0, 0.0) for x in range(100)))
        self._build(carla_plan(route, partial(mercator, (0.0, 0.0))))
        entries = rig_entries(self._instance.sensors(), self._version)
        # An agent that has driven no step may fail to write its statistics.
        with suppress(Exception):
            self.finish(has_crashed=False)
        return AgentRig(entries, self._version, self._told is None)

    def set_up(self, mission: Mission) -> None:
        # The towns of version 1.0 lie at latitude 0, and its agents turn degrees into metres with that scale.
        self._data = InputData(mission.town, at_equator=self._version == "1.0")
        if clock := _game_time():
            clock.restart()
        self._build(carla_plan(mission.route, partial(mercator, self._data.origin)))
        self._specs: Sequence[Any] = self._instance.sensors()
        ids = [entry["id"] for entry in rig_entries(self._specs, self._version)]
        if ids != [sensor.id for sensor in self._sensors]:
            raise Misuse("asks for other sensors than when the campaign began; name its agent file again, by --agent")

    def reset(self, mission: Mission, first: Observation) -> None:  # noqa: ARG002
        if self._version == "1.0":
            self._instance.set_global_plan(*self._plan)
        self._data.read(self._specs, first)

    def act(self, observation: Observation) -> Any:
        data, frame = self._data.read(self._specs, observation), observation.step + 1
        if clock := _game_time():
            clock.on_carla_tick(SimpleNamespace(frame=frame, delta_seconds=STEP, elapsed_seconds=frame * STEP))
        caller = next((base for base in self._class.__mro__ if "__call__" in vars(base)), None)
        if caller and caller.__name__ != "AutonomousAgent":
            self._instance.sensor_interface = SimpleNamespace(get_data=lambda *_: data)
            control = self._instance()
        else:
            # The base class's __call__ only adds a line of output to each step.
            control = self._instance.run_step(data, frame * STEP)
        if not all(hasattr(control, name) for name in ("throttle", "steer", "brake", "hand_brake", "reverse")):
            raise Misuse(f"returned {control!r:.60} from run_step(), and not a carla.VehicleControl")
        return control

    def finish(self, *, has_crashed: bool) -> None:  # noqa: ARG002
        instance, self._instance = self._instance, None
        if hasattr(instance, "destroy"):
            instance.destroy()

    def _build(self, plan: tuple[list[Any], list[Any]]) -> None:
        """Version 1.0's constructor calls `setup`, and the plan follows. Version 2 gets the plan before `setup`."""
        self._plan = plan
        count = self._arguments
        if count is None:
            count = 1 if self._version == "1.0" else len(_NO_SERVER)
        is_set_up = count == 1
        self._instance = self._class(*((self._config,) if is_set_up else _NO_SERVER[:count]))
        if self._version != "1.0":
            self._instance.set_global_plan(*plan)
        if not is_set_up:
            self._instance.setup(self._config)


def _constructor_arguments(agent_class: type) -> int | None:
    """How many the nearest constructor that names its arguments takes. Our own base class takes either version's."""
    for base in agent_class.__mro__[:-1]:
        if base is leaderboard_base.AutonomousAgent:
            return None
        if constructor := vars(base).get("__init__"):
            kinds = [parameter.kind for parameter in inspect.signature(constructor).parameters.values()]
            if inspect.Parameter.VAR_POSITIONAL not in kinds:
                return min(kinds.count(inspect.Parameter.POSITIONAL_OR_KEYWORD) - 1, 3)
    return 0


def _game_time() -> Any:
    """ScenarioRunner's clock, if the agent has imported it."""
    return getattr(sys.modules.get("srunner.scenariomanager.timer"), "GameTime", None)
