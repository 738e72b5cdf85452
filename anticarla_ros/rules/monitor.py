"""Watching rules on the ground truth of one test."""

from collections.abc import Iterable

from anticarla_ros.model import Frame, LightState, RuleConflict, Scene, Weather, visibility
from anticarla_ros.roads import load_map
from anticarla_ros.rules.constraint import Situation
from anticarla_ros.rules.evaluate import Activity, Evaluator
from anticarla_ros.rules.rule import RuleSet
from anticarla_ros.rules.situation import MEASURED_VARIABLES, SituationBuilder
from anticarla_ros.rules.verdict import Conflict


def weather_situation(weather: Weather) -> Situation:
    """The variables that hold for a whole scene."""
    return {"visibility": visibility(weather), "weather.raining": weather.precipitation > 0.0}


class RuleMonitor:
    """Says which rules are active in each frame, and keeps the conflicts that are really reached.

    `skipped` holds the rules that test something which is not measured. They are never active.
    """

    def __init__(self, rule_set: RuleSet, conflicts: Iterable[Conflict], scene: Scene) -> None:
        self._evaluator = Evaluator(rule_set, MEASURED_VARIABLES)
        self.skipped = self._evaluator.skipped
        self._builder = SituationBuilder(load_map(scene.town), scene.route)
        self._weather = weather_situation(scene.weather)
        self._progress = scene.ego.start_offset
        self._unreached = {conflict.ids: tuple(rule.name for rule in conflict.rules) for conflict in conflicts}
        self.conflicts: tuple[RuleConflict, ...] = ()
        self._active_ids: set[int] = set()

    def observe(self, frame: Frame) -> Activity:
        """Takes every frame of the test, in order."""
        self._progress, _ = self._builder.course.project(frame.ego.x, frame.ego.y, self._progress)
        signal = self._builder.next_light(self._progress)
        light = LightState(int(frame.lights[signal.index])) if signal else LightState.UNKNOWN
        situation = self._builder.build(self._progress, frame.ego, frame.actors, light, self._weather)
        activity = self._evaluator.step(situation)
        active_ids = {rule.id for rule in activity.rules}
        if not active_ids <= self._active_ids:
            reached = [ids for ids in self._unreached if active_ids.issuperset(ids)]
            self.conflicts += tuple(RuleConflict(ids, self._unreached.pop(ids), frame.time) for ids in reached)
        self._active_ids = active_ids
        return activity
