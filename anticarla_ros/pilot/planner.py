"""How hard to speed up or brake. The pilot keeps to its route and never overtakes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from anticarla_ros.pilot.belief import Belief
from anticarla_ros.pilot.limit import COMFORTABLE_BRAKING, SPEED_GAIN, Limit
from anticarla_ros.pilot.signals import Signals
from anticarla_ros.pilot.style import Style
from anticarla_ros.pilot.traffic import traffic_limits
from anticarla_ros.roads import Course

_ACCELERATION = 2.5  # m/s²
_CORNERING = 2.5  # m/s²
_SLOWEST_BEND = 3.5  # m/s
_BEND_SMOOTHING = 5  # waypoints
_PREVIEW = 0.7  # s


class Planner:
    def __init__(self, course: Course, signals: Signals) -> None:
        self._course = course
        self._signals = signals
        self._bend_speeds = _bend_speeds(course)

    def acceleration(self, belief: Belief, style: Style) -> float:
        speed = max(belief.ego.speed, 0.0)
        here_and_soon = (belief.progress, belief.progress + speed * _PREVIEW)
        wanted = min(style.top_speed, *np.interp(here_and_soon, self._course.s, self._bend_speeds).tolist())
        limits = [*self._signals.limits(belief, style), *traffic_limits(self._course, belief, style)]
        if wanted == 0:
            limits.append(Limit(speed**2 / (4 * COMFORTABLE_BRAKING)))
        cruising = min(max(SPEED_GAIN * (wanted - speed), -1.5 * COMFORTABLE_BRAKING), _ACCELERATION)
        return min([cruising, *(limit.acceleration(speed) for limit in limits)])


def _bend_speeds(course: Course) -> NDArray[Any]:
    """At each waypoint, the speed from which every later bend can be reached in comfort."""
    curvature = np.abs(uniform_filter1d(course.curvature, _BEND_SMOOTHING))
    squares = np.maximum(_CORNERING / np.maximum(curvature, 1e-4), _SLOWEST_BEND**2)
    braked = 2 * COMFORTABLE_BRAKING * course.s
    return np.sqrt(np.minimum.accumulate((squares + braked)[::-1])[::-1] - braked)
