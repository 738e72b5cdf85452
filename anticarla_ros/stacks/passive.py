"""`builtin: passive`: shows what a scene does to a stack that never reacts."""

from collections.abc import Callable, Collection

from anticarla_ros.model import STEP, Agent, Answer, Control, Frame, Mission, Observation, SensorKind
from anticarla_ros.roads import Course

_AT_REST = 0.01  # m/s
_PICTURE_STEPS = 8
"""It reads one camera this often, only so that the report has pictures."""


class Passive:
    """Carries the ego along its route at its initial speed, or at the target speed if it starts at rest."""

    def __init__(self, agent: Agent) -> None:
        self._camera = [sensor.id for sensor in agent.sensors if sensor.kind is SensorKind.RGB][:1]
        self._ignored = (*(sensor.id for sensor in agent.sensors), "objects", "odometry")
        self._step = 0

    def begin(self, mission: Mission, hold: Callable[[], tuple[Observation, Frame]]) -> None:  # noqa: ARG002
        self._course = Course(mission.route)
        self._speed = mission.target_speed
        self._step = 0
        self._start: tuple[float, float] | None = None

    def reads(self) -> Collection[str]:
        return () if self._step % _PICTURE_STEPS else self._camera

    def act(self, observation: Observation, truth: Frame) -> Answer:  # noqa: ARG002
        if self._start is None:
            self._start = self._course.project(truth.ego.x, truth.ego.y, 0.0)
            self._speed = truth.ego.speed if truth.ego.speed > _AT_REST else self._speed
        along, aside = self._start
        self._step = truth.step + 1
        pose = self._course.pose_at(along + self._speed * self._step * STEP, aside)
        return Answer(Control(), ignored=self._ignored, carried=(pose, self._speed))

    def end(self) -> None:
        """It holds nothing that needs to be closed."""
