"""Watching rules on the ground truth of one test."""

from collections.abc import Iterable

from anticarla_ros.model import Frame, RuleConflict, Scene
from anticarla_ros.rules.evaluate import Activity, Evaluator
from anticarla_ros.rules.rule import RuleSet
from anticarla_ros.rules.verdict import Conflict
from anticarla_ros.signals import Signals
from anticarla_ros.signals.situation import MEASURED_VARIABLES
from anticarla_ros.signals.situation import weather_situation as weather_situation  # noqa: PLC0414


class RuleMonitor:
    """Says which rules are active in each frame, and keeps the conflicts that are really reached.

    `skipped` holds the rules that test something which is not measured. They are never active.
    """

    def __init__(self, rule_set: RuleSet, conflicts: Iterable[Conflict], scene: Scene) -> None:
        self._evaluator = Evaluator(rule_set, MEASURED_VARIABLES)
        self.skipped = self._evaluator.skipped
        self._signals = Signals(scene)
        self._unreached = {conflict.ids: tuple(rule.name for rule in conflict.rules) for conflict in conflicts}
        self.conflicts: tuple[RuleConflict, ...] = ()
        self._active_ids: set[int] = set()

    def observe(self, frame: Frame) -> Activity:
        """Takes every frame of the test, in order."""
        self._signals.update(frame)
        activity = self._evaluator.step(self._signals.situation)
        active_ids = {rule.id for rule in activity.rules}
        if not active_ids <= self._active_ids:
            reached = [ids for ids in self._unreached if active_ids.issuperset(ids)]
            self.conflicts += tuple(RuleConflict(ids, self._unreached.pop(ids), frame.time) for ids in reached)
        self._active_ids = active_ids
        return activity
