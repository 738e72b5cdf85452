"""Enforces driving rules on any stack, by lowering its throttle and raising its brake."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from anticarla_ros.model import RATE, STEP, Control, Ego, Frame, Pose, Scene, Setup
from anticarla_ros.model.result import GuardReport
from anticarla_ros.rules import MEASURED_VARIABLES, Evaluator, RuleSet, Situation, load_rules
from anticarla_ros.rules.constraint import spell
from anticarla_ros.rules.limits import Limit, LimitFinder, can_limit, speed_cap

_PAUSE_STEPS = RATE
"""After a pause this long, a change of the command is a new intervention."""
_BRAKING = 3.3  # m/s²: for a cap, and in the envelope of a distance. It is less than a phantom braking.
_SHARE_OF_GRIP = 0.45  # in the envelope, where that is less
_GAIN = 2.0  # 1/s
_ARRIVED = 0.2  # m
_GRAVITY = 9.81  # m/s²
_FULL_THROTTLE, _FULL_BRAKE = 4.5, 10.0  # m/s², of a usual car
_ROLLING, _ENGINE_BRAKE = 0.15, 0.05  # m/s², and m/s² for each m/s
_LEARNING = 2.0  # 1/s, at which it corrects those for the car at hand
_MOST_TRIM = 6.0  # m/s²
_PULLING_AWAY = 2.5  # m/s², of a carried ego that it has held back
_NOTICEABLE = 0.01  # of a pedal's travel, or in m/s
_STORY = "all settings, while the story moves the ego"


@dataclass(frozen=True)
class Guarding:
    """The `steps` in which the guard changed the stack's command. They may go on past the end of the test."""

    steps: tuple[int, ...] = ()
    unenforced: tuple[str, ...] = ()

    def report(self, end: int) -> GuardReport:
        """Of the steps before `end`."""
        steps = [step for step in self.steps if step < end]
        pauses = sum(later - earlier > _PAUSE_STEPS for earlier, later in pairwise(steps))
        return GuardReport(pauses + bool(steps), len(steps) / RATE, self.unenforced)


def unenforced_by_guard(rules: RuleSet) -> tuple[str, ...]:
    """The settings that the rules give, and that braking cannot bring about."""
    effects = (effect for rule in rules.rules for effect in rule.effects if not can_limit(effect.name, effect.value))
    return tuple(sorted({spell(effect.value) if effect.name == "motion" else effect.name for effect in effects}))


class Guard:
    """Guards one test. In each step it `observe`s the frame, and is then given the stack's answer."""

    def __init__(self, rules: RuleSet, scene: Scene) -> None:
        self._evaluator = Evaluator(rules, MEASURED_VARIABLES)
        self._finder = LimitFinder(scene)
        self._unenforced = dict.fromkeys(unenforced_by_guard(rules))
        self._steps: list[int] = []
        self._allowed = math.inf
        """The highest acceleration that the rules leave in this step."""
        self._trim = 0.0

    @property
    def guarding(self) -> Guarding:
        return Guarding(tuple(self._steps), tuple(self._unenforced))

    def observe(self, frame: Frame, situation: Situation) -> None:
        ego = frame.ego
        if self._steps[-1:] == [frame.step - 1] and abs(ego.speed) > _ARRIVED:
            error = self._allowed - ego.acceleration * math.copysign(1.0, ego.speed)
            self._trim = min(max(self._trim + _LEARNING * STEP * error, -_MOST_TRIM), 1.0)
        else:
            self._trim *= 1 - STEP
        settings = self._evaluator.step(situation).settings
        cap, _ = speed_cap(settings)
        self._frame, self._allowed = frame, max(_GAIN * (cap - abs(ego.speed)), -_BRAKING) if cap else -_BRAKING
        limits = self._finder.limits(frame, settings)
        if limits and not (ego.control.reverse and ego.speed <= 0):
            braking = min(_BRAKING, _SHARE_OF_GRIP * _GRAVITY * (frame.grip or 1.0))
            self._allowed = min(self._allowed, *(_envelope(limit, ego.speed, braking) for limit in limits))
        self._allowed = max(self._allowed, -_FULL_BRAKE)

    def control(self, asked: Control) -> Control:
        """The command with no more throttle and no less brake. Steering and gear are the stack's."""
        push = self._allowed + self._trim + _resistance(self._frame.ego)
        most_throttle = max(push / _FULL_THROTTLE, 0.0)
        least_brake = min(max(-push / _FULL_BRAKE, 0.0), 1.0)
        # A NaN acts as 0, and fails each of these comparisons as 0 would.
        throttle, brake = (min(pedal, 1.0) if pedal > 0 else 0.0 for pedal in (asked.throttle, asked.brake))
        if throttle < most_throttle + _NOTICEABLE and brake > least_brake - _NOTICEABLE:
            return asked
        self._steps.append(self._frame.step)
        return replace(asked, throttle=min(throttle, most_throttle), brake=max(brake, least_brake))

    def carried(self, pose: Pose, speed: float) -> tuple[Pose, float]:
        """For a stack with no pedals: holds the ego back on its line, with the brakes that the grip allows."""
        frame, course, progress = self._frame, self._finder.course, self._finder.progress
        acceleration = max(
            min(self._allowed, _PULLING_AWAY if self._steps else math.inf), -_GRAVITY * (frame.grip or 1)
        )
        fastest = max(frame.ego.speed + acceleration * STEP, 0.0)
        if speed > fastest + _NOTICEABLE:
            self._steps.append(frame.step)
        if not self._steps:
            return pose, speed
        speed = min(speed, fastest)
        _, offset = course.project(frame.ego.x, frame.ego.y, progress)
        return course.pose_at(progress + speed * STEP, offset), speed

    def note_story_drives(self) -> None:
        if self._allowed < 0:
            self._unenforced[_STORY] = None


def guard_for(setup: Setup, scene: Scene) -> Guard | None:
    return Guard(_rules_of(setup.rules), scene) if setup.guard else None


_rules_of = lru_cache(maxsize=2)(load_rules)


def _envelope(limit: Limit, speed: float, braking: float) -> float:
    """The acceleration that keeps the ego below the speed from which `braking` still keeps the limit."""
    needed, closing = limit.braking_needed(speed), max(speed - limit.speed, 0.0)
    if limit.room < _ARRIVED:
        # Inside the distance: stand, or drop back behind what moves.
        behind = _GAIN * (limit.speed + limit.room / _GAIN - speed) if limit.speed else -_BRAKING
        return min(max(behind, -_BRAKING), -(closing**2) / (2 * _ARRIVED))
    fastest = math.sqrt(limit.speed**2 + 2 * braking * limit.room)
    if needed > braking:
        return braking * limit.speed / speed - needed
    return _GAIN * (fastest - speed) - braking * closing / fastest


def _resistance(ego: Ego) -> float:
    """What slows the car with no pedal pressed."""
    return _ROLLING + _ENGINE_BRAKE * abs(ego.speed) - _GRAVITY * math.sin(ego.pitch) * math.copysign(1.0, ego.speed)
