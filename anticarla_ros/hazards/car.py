"""A scripted car that runs along a path."""

import math
from dataclasses import dataclass, replace

from anticarla_ros.hazards.stage import Script, Stage
from anticarla_ros.model import RATE, STEP, ActorKind
from anticarla_ros.roads import Course

CAR_LENGTH = 4.6  # m
RUN_UP_TIME = 3.0  # s for which a car is in sight before it is set off
_ACCELERATION = 3.0  # m/s2
_CLEAR_AROUND = 5.0  # m before and behind
_CLEAR_AHEAD = 1.0  # s
_CATCH_UP = 1.25  # times its own speed
_CRAWL = 0.5  # m/s
_OUT_OF_PLAY = 50.0  # m ahead of the ego
_LEAVING_TIME = 10  # s


@dataclass
class Car:
    """Its rear bumper is at `rear` along the path, and `offset` to its left. Traffic in its way is removed."""

    stage: Stage
    actor: int
    path: Course
    rear: float
    speed: float
    offset: float = 0.0

    @property
    def gap(self) -> float:
        """From the ego's front bumper, for a car whose path is the route."""
        return self.rear - self.stage.front

    def drive(self, speed: float, rate: float = _ACCELERATION, offset: float | None = None) -> None:
        """Moves on for one step, changing its speed towards `speed` at `rate`."""
        self.speed += min(max(speed - self.speed, -rate * STEP), rate * STEP)
        sideways = 0.0 if offset is None else offset - self.offset
        self.rear += self.speed * STEP
        self.offset += sideways
        pose = self.path.pose_at(self.rear + CAR_LENGTH / 2, self.offset)
        pose = replace(pose, yaw=pose.yaw + math.atan2(sideways, self.speed * STEP))
        self.stage.simulator.place(self.actor, ActorKind.VEHICLE, pose, math.hypot(self.speed, sideways / STEP))
        ahead = CAR_LENGTH + _CLEAR_AROUND + self.speed * _CLEAR_AHEAD
        self.stage.clear(self.path, self.rear - _CLEAR_AROUND, self.rear + ahead, self.offset)

    def run_up(self, mark: float, trigger: float, at: float) -> Script:
        """Appears in time to bring its rear to `mark`, at its speed, just as the ego's front reaches `trigger`.

        It starts no further back than it is now, and slows down if the ego does. `at` is where the two will meet.
        """
        stage, speed = self.stage, self.speed
        while speed * self._time_to(trigger) > mark - self.rear:
            stage.prepare(trigger, at)
            yield None
        self.rear = mark - speed * self._time_to(trigger)
        while stage.front < trigger:
            self.drive(min(max(mark - self.rear, 0.0) / self._time_to(trigger), _CATCH_UP * speed), 2 * _ACCELERATION)
            stage.prepare(trigger, at)
            yield None

    def cruise(self, speed: float, seconds: float) -> Script:
        for _ in range(round(seconds * RATE)):
            self.drive(speed)
            yield None

    def leave(self) -> Script:
        """Pulls away along the route, so that the ego can finish it."""
        speed = max(self.speed, _CATCH_UP * self.stage.lawful_speed)
        for _ in range(_LEAVING_TIME * RATE):
            if abs(self.gap) > _OUT_OF_PLAY:
                return
            self.drive(speed)
            yield None

    def _time_to(self, trigger: float) -> float:
        return max(trigger - self.stage.front, 0.0) / max(self.stage.frame.ego.speed, _CRAWL)
