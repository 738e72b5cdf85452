"""The seams of the product. Each has an implementation in process and, where it crosses processes, one over ROS."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from anticarla_ros.model.actors import ActorKind, ActorModel
from anticarla_ros.model.air import Weather
from anticarla_ros.model.frame import Control, Event, Frame, LightState
from anticarla_ros.model.observation import Mission, Observation, Reading
from anticarla_ros.model.result import Result
from anticarla_ros.model.route import Pose
from anticarla_ros.model.scene import Scene
from anticarla_ros.model.space import Space, Trial, Values
from anticarla_ros.model.trace import Trace


class Simulator(Protocol):
    """A world with one ego in it, built from an `Agent`. It raises `EnvironmentFailure` when it cannot go on."""

    @property
    def grip(self) -> float:
        """The peak friction coefficient of tyres in the current scene."""

    def reset(self, scene: Scene) -> Frame:
        """Builds the scene, whatever ran before, and gives its step 0. Hazards and faults are not its concern."""

    def hold(self) -> None:
        """Lets the clock run for one step while the scene stays as it is, for a stack that is still starting."""

    def step(self, control: Control) -> Frame: ...

    def sense(self, sensors: Collection[str]) -> Mapping[str, Reading]:
        """Readings, in the latest frame, of those of the sensors that are due. None where the bridge delivers them."""

    def carry(self, pose: Pose, speed: float) -> Frame:
        """A step that puts the middle of the ego at `pose`, with no dynamics. Contacts are reported as in `step`."""

    def place(self, actor: int, kind: ActorKind, pose: Pose, speed: float, model: ActorModel | None = None) -> None:
        """Creates or moves a scripted actor with an id of `HAZARD_IDS`, from the next frame on. Traffic avoids it.

        With no model it is a car or an adult. Its velocity is `speed` along `pose.yaw`, and negative to reverse.
        """

    def set_weather(self, weather: Weather) -> None:
        """From the next frame on, for sensors and for grip."""

    def remove(self, actor: int) -> None:
        """Takes a scripted actor, or one of the traffic, out of the next frame."""

    def hold_light(self, light: int, state: LightState | None) -> None:
        """Keeps a light, by its index in the road map, in one state. None gives it back to its cycle."""

    def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Answer:
    """A stack's command for one step, and the deadlines that it missed."""

    control: Control
    events: tuple[Event, ...] = ()
    ignored: tuple[str, ...] = ()
    """Sensors that the stack does not read, though somebody who watches may. No fault fires on them."""
    carried: tuple[Pose, float] | None = None
    """In place of `control`: the pose and speed for `Simulator.carry`."""


class Stack(Protocol):
    """The driving stack, as the step loop sees it.

    It raises `EnvironmentFailure` when it never drives, and `StackCrash` when it dies or hangs after that.
    """

    def begin(self, mission: Mission, hold: Callable[[], tuple[Observation, Frame]]) -> None:
        """Gets ready. It may call `hold` meanwhile, which runs the clock for a step with the scene held."""

    def reads(self) -> Collection[str]:
        """The ids of the sensors that somebody reads now."""

    def act(self, observation: Observation, truth: Frame) -> Answer:
        """`truth` is for the bridge's status, collision and lane invasion topics; no driving decision uses it."""

    def end(self) -> None:
        """The test is over, for whatever reason."""


class Sampler(Protocol):
    """Suggests values, and learns from how they did. Several trials may be in flight."""

    def ask(self) -> Trial:
        """Raises `Exhausted` when there is nothing left to suggest."""

    def tell(self, trial: Trial, margin: float | None, mode: str = "") -> None:
        """A negative margin is a failure, and None an error. `mode` is the `Result.mode`, where known."""


class Exhausted(Exception):
    """A sampler has suggested every scene that it has."""


class Generator(Protocol):
    """Turns values into scenes."""

    @property
    def space(self) -> Space: ...

    def scene(self, values: Values, seed: int) -> Scene: ...


@dataclass(frozen=True)
class Job:
    """One drive of a scene. The test number keys calls, and names logs and recordings."""

    test: int
    scene: Scene
    slowdown: float = 1.0
    """Stretches the deadlines and the pace by this factor."""
    real_time: bool = False
    """Runs no faster than real time, for somebody who watches."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a drive gave.

    When the stack crashed or the simulator failed in mid-test, `result` scores the frames up to then, and
    `interruption` says what happened. With no frame at all, `result` is an error.
    """

    result: Result
    trace: Trace = field(default_factory=Trace)
    interruption: str = ""
    stack_crashed: bool = False
    files: dict[str, str] = field(default_factory=dict)
    """Logs and recordings: from a path within the campaign's folder to a scratch file, which the caller takes over."""


class Runner(Protocol):
    """Drives and scores scenes, one at a time. It mends itself: a failure is an outcome, not an exception."""

    def run(self, job: Job) -> Outcome: ...

    def close(self) -> None: ...
