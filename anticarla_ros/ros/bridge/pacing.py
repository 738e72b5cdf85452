"""Which steps wait for a topic of an outside stack, and what counts as its answer."""

from collections import deque

from anticarla_ros.model import RATE, STEP_NANOSECONDS

_TOLERANCE = 10**6  # ns; a stamp that went through a float of seconds is a little off
_STALE = 30 * 10**9  # ns
_REMEMBERED_GAPS = 8


class Beat:
    """The rhythm of one topic.

    Many stacks answer only every second step or so. Steps between their usual answers do not wait for a deadline.
    """

    def __init__(self, topic: str) -> None:
        self.topic = topic
        self.messages = 0
        self.silence = 0.0
        """Seconds that were spent waiting since its latest message."""
        self.is_stamped = False
        """Whether its latest message had a stamp of the simulated clock."""
        self._gaps: deque[int] = deque(maxlen=_REMEMBERED_GAPS)
        self._unanswered = 0
        self._now = self._stamp = 0
        self._is_fresh = self._stamps_lag = self._skipped_a_step = False

    def reset(self) -> None:
        """For a new test. The rhythm is kept."""
        self.messages, self.silence, self._unanswered = 0, 0.0, 0
        self._stamps_lag = self._skipped_a_step = False

    def expect(self, stamp: int) -> None:
        """The step with this stamp has been published."""
        self._now, self._is_fresh = stamp, False

    def hear(self, stamp: int = 0) -> None:
        self.messages += 1
        self.silence = 0.0
        self.is_stamped = stamp > 0 and abs(stamp - self._now) < _STALE
        self._stamp, self._is_fresh = stamp, True

    @property
    def has_answered(self) -> bool:
        return self._is_fresh and (not self.is_stamped or self._stamp >= self._now - _TOLERANCE)

    @property
    def has_nearly_answered(self) -> bool:
        """A node that stamps from its own clock may not have seen this step's `/clock` yet."""
        return self._is_fresh and (not self.is_stamped or self._stamp >= self._now - STEP_NANOSECONDS - _TOLERANCE)

    @property
    def may_be_behind(self) -> bool:
        """A slow node's answer to the step before looks like a lagging stamp. Only waiting for another tells."""
        return self.has_nearly_answered and not self.has_answered and not self._stamps_lag

    @property
    def is_due(self) -> bool:
        """Whether it has been quiet for as long as it usually is. One long gap alone is an accident."""
        usual = sorted(self._gaps)[-2] if len(self._gaps) > 1 else 1
        return self._unanswered + 1 >= usual

    def assume_gap(self, steps: int) -> None:
        self._gaps.extend([steps] * _REMEMBERED_GAPS)

    def conclude(self) -> bool:
        """Ends the step, and says whether its deadline was missed."""
        if not self.has_nearly_answered:
            self._skipped_a_step = not self.is_due
            self._unanswered += 1
            return not self._skipped_a_step
        if self.may_be_behind and self._skipped_a_step:
            # It answered a step that did not wait for it, so its rhythm is a step earlier than was thought.
            self._unanswered = 1
        else:
            self._stamps_lag |= self.may_be_behind
            self._gaps.append(min(self._unanswered + 1, RATE))
            self._unanswered = 0
        self._skipped_a_step = False
        return False
