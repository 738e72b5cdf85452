"""All that is concluded from ground truth: the score, and the rules that were active."""

from dataclasses import replace
from functools import lru_cache

from anticarla_ros.model import Frame, Infraction, Result, RuleConflict, RuleSources, Scene
from anticarla_ros.rules import Activity, RuleMonitor, Verdict, load_rules, verify
from anticarla_ros.rules.compliance import Compliance
from anticarla_ros.scoring import Scorer


class Judge:
    """Judges one test from its frames alone, so that its result repeats exactly."""

    def __init__(self, scene: Scene, rules: RuleSources) -> None:
        self.scorer = Scorer(scene)
        self.activity = Activity()
        """The rules that are active in the latest frame."""
        verdict = _verdict(rules) if rules.files else None
        self._monitor = RuleMonitor(verdict.rule_set, verdict.conflicts, scene) if verdict else None
        self._compliance = Compliance(scene) if verdict else None

    def observe(self, frame: Frame) -> tuple[Infraction, ...]:
        """Gives the infractions that are new in this frame."""
        if self._monitor and self._compliance and not self.ended:
            self.activity = self._monitor.observe(frame)
            if self.activity.settings.get("motion") == "stop":
                self.scorer.note_order_to_stop(frame.time)
            for rule in self._compliance.observe(frame, self.activity):
                self.scorer.note_broken_rule(rule.name, rule.broken)
        return self.scorer.observe(frame)

    @property
    def ended(self) -> bool:
        return self.scorer.ended

    @property
    def rule_conflicts(self) -> tuple[RuleConflict, ...]:
        return self._monitor.conflicts if self._monitor else ()

    def result(self) -> Result:
        rules = self._compliance.reports if self._compliance else ()
        return replace(self.scorer.result(), rule_conflicts=self.rule_conflicts, rules=rules)


@lru_cache(maxsize=2)
def _verdict(rules: RuleSources) -> Verdict:
    return verify(load_rules(rules))
