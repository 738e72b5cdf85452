"""A scripted actor in motion."""

import cmath
import math
from typing import TYPE_CHECKING

from anticarla_ros.model import STEP, ActorKind, ActorModel, Pose
from anticarla_ros.model.story import Shape
from anticarla_ros.roads import Course
from anticarla_ros.story.transition import Transition

if TYPE_CHECKING:
    from anticarla_ros.story.roadway import Roadway

_MOST_SIDEWAYS = 0.5  # of the square of its speed; a slower actor gets the rest of a lane change for free
_SHARPEST_TURN = math.radians(45)
_NEGLIGIBLE = 1e-6  # m


class Mover:
    """Its reference point is `s` along its path and `offset` to the left of it. It heads `heading` to the path's left.

    It keeps its speed, heading and offset until it is told otherwise. A new change ends the one before it.
    """

    def __init__(
        self,
        actor: int,
        model: ActorModel,
        path: Course,
        s: float,
        offset: float = 0.0,
        heading: float = 0.0,
        speed: float = 0.0,
    ) -> None:
        self.actor = actor
        self.model = model
        self.path = path
        self.s = s
        self.offset = offset
        self.heading = heading
        self.lane_centre = offset
        """The offset of the middle of its lane."""
        self.lane_heading = 0.0
        """The heading of its lane's traffic."""
        self.left = 1.0
        """The sign of an offset that the scene calls to the left."""
        self.centre = 0j
        """From its reference point to the middle of its box, in its own frame."""
        self.keeps_heading = True
        self.roadway: Roadway | None = None
        """The lanes that its path runs along, if it is to go on along the road at the path's end."""
        self.route: tuple[str, ...] = ()
        """The roads that it takes at junctions."""
        self.yaw: float | None = None
        """The way that it faces, if that is not its heading. A move replaces it by `next_yaw`."""
        self.next_yaw: float | None = None
        self.travelled = 0.0
        self._speed = Transition(speed, speed)
        self._shift: Transition | None = None
        self._swerve = 0.0
        self._sideways_speed = 0.0

    @property
    def speed(self) -> float:
        return self._speed.value

    @property
    def ground_speed(self) -> float:
        """Its speed along `pose.yaw`. It is above `speed` only while a slow actor moves sideways."""
        return math.copysign(max(abs(self.speed), abs(self._sideways_speed)), self.speed)

    @property
    def rear(self) -> float:
        """Along its path, for an actor that faces along it."""
        return self.s - self.model.length / 2

    @property
    def is_shifting(self) -> bool:
        return self._shift is not None

    @property
    def is_changing_speed(self) -> bool:
        return not self._speed.done

    @property
    def facing(self) -> float:
        """1 if it heads along its path, and -1 if against it."""
        return math.copysign(1.0, math.cos(self.heading))

    @property
    def reference(self) -> Pose:
        pose = self.path.pose_at(self.s, self.offset)
        yaw = pose.yaw + self.heading + self._swerve if self.yaw is None else self.yaw
        return Pose(pose.x, pose.y, pose.z, math.remainder(yaw, math.tau))

    @property
    def pose(self) -> Pose:
        """Of the middle of its box."""
        pose = self.reference
        if not self.centre:
            return pose
        shift = self.centre * cmath.rect(1.0, pose.yaw)
        return Pose(pose.x + shift.real, pose.y + shift.imag, pose.z, pose.yaw)

    def change_speed(self, speed: float, rate: float | None = None, wait: float = 0.0) -> None:
        """At `rate` in m/s², or else at once. It begins `wait` seconds from now."""
        duration = abs(speed - self.speed) / rate if rate else 0.0
        self._speed = Transition(self.speed, speed, duration, elapsed=-wait)

    def shape_speed(self, speed: float, over: float, shape: Shape) -> None:
        self._speed = Transition(self.speed, speed, over, shape)

    def aim_speed(self, speed: float) -> None:
        """Gives the change of speed that is under way another end."""
        self._speed.end = speed

    def shift(self, offset: float, over: float, shape: Shape = "sinusoidal") -> None:
        """Moves sideways to `offset`. Its speed is along its own way, so it gets less far along the path."""
        self._shift = Transition(self.offset, offset, over, shape)

    def stop_shifting(self) -> None:
        self._shift, self._swerve, self._sideways_speed = None, 0.0, 0.0

    def move(self) -> None:
        """Moves on by one step."""
        way, sideways, was_shifting = self._speed.advance(), 0.0, self.is_shifting
        self.travelled += abs(way)
        if way or was_shifting or self.next_yaw is not None:
            self.yaw, self.next_yaw = self.next_yaw, None
        if self._shift is not None:
            sideways = self._shift.value - self.offset
            if self._shift.duration:
                self._shift.advance()
                sideways = self._shift.value - self.offset
                way = math.copysign(math.sqrt(way**2 - min(sideways**2, _MOST_SIDEWAYS * way**2)), way)
            if self._shift.done:
                self._shift = None
        self._swerve = self._swerve_for(way, sideways) if self._shift else 0.0
        self._sideways_speed = sideways / STEP if self._swerve else 0.0
        self.s += self._along_path(way * math.cos(self.heading))
        self.offset += sideways if was_shifting else way * math.sin(self.heading)

    def _swerve_for(self, way: float, sideways: float) -> float:
        to_its_left = sideways * math.cos(self.heading)
        angle = math.atan2(to_its_left, abs(way)) * (-1.0 if way < 0.0 else 1.0)
        if self.model.actor_class.kind is ActorKind.PEDESTRIAN:
            return angle
        return min(max(angle, -_SHARPEST_TURN), _SHARPEST_TURN) if abs(way) > _NEGLIGIBLE * STEP else 0.0

    def _along_path(self, way: float) -> float:
        """Beside a bend, the way is longer or shorter than the path."""
        if abs(way) < _NEGLIGIBLE or abs(self.offset) < _NEGLIGIBLE:
            return way
        turn = math.remainder(self.path.pose_at(self.s + way).yaw - self.path.pose_at(self.s).yaw, math.tau)
        return way / max(1.0 - self.offset * turn / way, 0.25)
