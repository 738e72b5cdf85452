"""Random neighbourhood search, from the ANTI-CARLA paper."""

from collections import deque

import numpy as np
from pydantic import Field

from anticarla_ros.sampling.axes import Box, Floats
from anticarla_ros.sampling.base import BaseSampler, ObservedTrial, Search
from anticarla_ros.sampling.domain import NoSceneError
from anticarla_ros.sampling.options import Options

# The kd-tree measures in steps. A neighbour on the very edge counts, whatever the rounding.
_ONE_STEP = 1 + 1e-6


class RnsOptions(Options):
    """`radius` stands in for a missing `max_change`, as a share of the range."""

    neighbours: int = Field(7, ge=1)
    radius: float = Field(0.1, gt=0, le=1)


class RnsSampler(BaseSampler[RnsOptions]):
    """Draws at random until a test fails, then round that anchor until its neighbourhood is saturated."""

    schema = RnsOptions

    def __init__(self, search: Search, options: RnsOptions) -> None:
        super().__init__(search, options)
        self._anchors: deque[Floats] = deque()
        self._tested: list[Floats] = []
        self._local_trials: set[int] = set()
        self._local_tests = 0

    def suggest(self, window: Box) -> Floats:
        if self.previous is not None:
            self._tested.append(self.previous)
        while self._anchors and self._is_saturated(self._anchors[0]):
            self._anchors.popleft()
            self._local_tests = 0
        if not self._anchors:
            return self.jump(self.domain.draw(self.rng, self.axes.whole)[0], window)
        self._local_trials.add(self.asked + 1)
        self._local_tests += 1
        try:
            return self.domain.draw(self.rng, self._neighbourhood(self._anchors[0]).within(window))[0]
        except NoSceneError:
            return self.domain.mend(self.rng, self._anchors[0], window)

    def learn(self, number: int, observed: ObservedTrial) -> None:
        # Were a failing neighbour to become an anchor, the search would never leave a wide region.
        if observed.margin < 0 and number not in self._local_trials:
            self._anchors.append(observed.row)

    def _neighbourhood(self, anchor: Floats) -> Box:
        box = self.axes.reach(anchor, self.options.radius)
        kept = self.axes.categorical & ~self.axes.limited
        return Box(np.where(kept, anchor, box.low), np.where(kept, anchor, box.high))

    def _is_saturated(self, anchor: Floats) -> bool:
        from scipy.spatial import KDTree

        # Under `gradual` or `in_order`, tests meant for the neighbourhood may never arrive in it.
        if self._local_tests >= self.options.neighbours:
            return True
        box = self._neighbourhood(anchor)
        steps = np.maximum(np.maximum(box.high - anchor, anchor - box.low), 1e-9 * self.axes.widths)
        tree = KDTree((np.array(self._tested) - anchor) / steps)
        inside = tree.query_ball_point(np.zeros_like(anchor), _ONE_STEP, p=np.inf, return_length=True)
        return bool(inside > self.options.neighbours)
