"""Whether the ego keeps to the rules that are active."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from anticarla_ros.model import RATE, STEP, Frame, Scene
from anticarla_ros.model.result import RuleReport
from anticarla_ros.rules.constraint import spell
from anticarla_ros.rules.evaluate import Activity
from anticarla_ros.rules.limits import Limit, LimitFinder, Settings, speed_cap
from anticarla_ros.signals.situation import KMH_PER_MPS

_ABOVE = 1.03, 2 / KMH_PER_MPS  # as a factor, and at least in m/s; a speed controller overshoots by about this much
_SLOWING = 1.5  # m/s² at which the ego must lose speed once a lower cap or a gap applies
_GRACE_STEPS = RATE
_TOO_NEAR = 1.5  # m inside a distance
_EASY_BRAKING = 3.0  # m/s²
_CLOSING = 0.3  # m/s


class Compliance:
    """Follows one test. A rule is broken once the ego has had the time to keep to it, and has not."""

    def __init__(self, scene: Scene) -> None:
        self._finder = LimitFinder(scene)
        self._reports: dict[int, RuleReport] = {}
        self._active_steps: Counter[int] = Counter()
        self._allowed = math.inf
        self._steps_over = 0
        self._had_room: set[tuple[str, tuple[str, float]]] = set()
        self._steps_inside: Counter[tuple[str, tuple[str, float]]] = Counter()

    @property
    def reports(self) -> tuple[RuleReport, ...]:
        """Of each rule that has been active, in id order."""
        steps = sorted(self._active_steps.items())
        return tuple(replace(self._reports[rule], active_seconds=count / RATE) for rule, count in steps)

    def observe(self, frame: Frame, activity: Activity) -> list[RuleReport]:
        """Takes every frame, in order, and gives the rules that are first broken in it."""
        for rule in activity.rules:
            self._active_steps[rule.id] += 1
            if rule.id not in self._reports:
                self._reports[rule.id] = RuleReport(rule.id, rule.name, 0.0)
        settings, broken = activity.settings, []
        for setting, how in (*self._too_fast(frame, settings), *self._too_near(frame, settings)):
            for rule in activity.rules:
                if (setting, "==", settings[setting]) in rule.effects and not self._reports[rule.id].broken:
                    self._reports[rule.id] = replace(self._reports[rule.id], broken=how, time=frame.time)
                    broken.append(self._reports[rule.id])
        return broken

    def _too_fast(self, frame: Frame, settings: Settings) -> Iterator[tuple[str, str]]:
        speed, (cap, setting), (factor, least) = abs(frame.ego.speed), speed_cap(settings), _ABOVE
        self._allowed = max(cap * factor, cap + least, min(self._allowed - _SLOWING * STEP, speed + least))
        self._steps_over = self._steps_over + 1 if speed > self._allowed else 0
        if self._steps_over >= _GRACE_STEPS:
            asked = f"{setting} is {spell(settings[setting])} km/h" if setting != "motion" else "it was to stop"
            yield setting, f"drove at {speed * KMH_PER_MPS:.0f} km/h where {asked}"

    def _too_near(self, frame: Frame, settings: Settings) -> Iterator[tuple[str, str]]:
        ego = frame.ego
        limits = {(one.setting, one.subject): one for one in self._finder.limits(frame, settings) if one.is_certain}
        self._had_room &= limits.keys()
        inside, self._steps_inside = self._steps_inside, Counter()
        for key, limit in limits.items():
            if limit.room > 0 and limit.braking_needed(ego.speed) < _EASY_BRAKING:
                self._had_room.add(key)
            if limit.room < -_TOO_NEAR and ego.speed > max(limit.speed - _CLOSING, _CLOSING):
                # Something that came into its way too near is no fault, as long as the ego then drops back.
                self._steps_inside[key] = inside[key] + (ego.acceleration > -_SLOWING)
                if key in self._had_room or self._steps_inside[key] >= 2 * _GRACE_STEPS:
                    yield limit.setting, _describe(limit, settings, ego.speed)


def _describe(limit: Limit, settings: Settings, speed: float) -> str:
    pace = f"{speed * KMH_PER_MPS:.0f} km/h"
    if not limit.setting.endswith("_dist"):
        return f"drove on at {pace} where {limit.setting} has it wait"
    return (
        f"came too near to {limit.subject[0]}, at {pace}, where {limit.setting} is {spell(settings[limit.setting])} m"
    )
