"""All that is concluded from ground truth: the score, and the rules that were active."""

from anticarla_ros.model import Frame, Infraction, Result, RuleSources, Scene
from anticarla_ros.scoring import Scorer


class Judge:
    """Judges one test from its frames alone, so that its result repeats exactly."""

    def __init__(self, scene: Scene, rules: RuleSources) -> None:
        self.scorer = Scorer(scene)

    def observe(self, frame: Frame) -> tuple[Infraction, ...]:
        """Gives the infractions that are new in this frame."""
        return self.scorer.observe(frame)

    @property
    def ended(self) -> bool:
        return self.scorer.ended

    def result(self) -> Result:
        return self.scorer.result()
