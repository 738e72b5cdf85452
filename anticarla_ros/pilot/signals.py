"""Stopping for lights and stop signs."""

from collections import deque
from collections.abc import Iterator, Sequence

from anticarla_ros.model import LightState
from anticarla_ros.pilot.belief import Belief
from anticarla_ros.pilot.limit import COMFORTABLE_BRAKING, Limit, short_of
from anticarla_ros.pilot.style import Style
from anticarla_ros.roads import RouteStop, Signal

_BRAKING_FOR_YELLOW = 4.0  # m/s²; it drives on if a stop would take more
_SIGN_GAP = 1.0  # m
_AT_THE_SIGN = 3.0  # m
_STANDING = 0.05  # m/s
_LIGHT_RANGE = 80.0  # m


class Signals:
    """The stop lines still ahead. A light that the pilot cannot see does not stop it."""

    def __init__(self, stops: Sequence[RouteStop]) -> None:
        self._lights = deque(stop for stop in stops if stop.kind == "light")
        self._signs = deque(stop for stop in stops if stop.kind == "stop_sign")
        self._is_stopping = False

    def next_light(self, progress: float, speed: float = 0.0) -> Signal | None:
        while self._lights and self._lights[0].s < progress:
            self._lights.popleft()
            self._is_stopping = False
        reach = max(_LIGHT_RANGE, speed**2 / (2 * COMFORTABLE_BRAKING))
        return self._lights[0].signal if self._lights and self._lights[0].s - progress < reach else None

    def limits(self, belief: Belief, style: Style) -> Iterator[Limit]:
        speed = belief.ego.speed
        if self._lights:
            to_line = self._lights[0].s - belief.nose
            can_stop = self._is_stopping or Limit(to_line).braking_needed(speed) < _BRAKING_FOR_YELLOW
            self._is_stopping = belief.light is LightState.RED or (belief.light is LightState.YELLOW and can_stop)
            if self._is_stopping:
                yield short_of(to_line, style.traffic_light_stop_dist, speed)
        if self._signs:
            to_line = self._signs[0].s - belief.nose
            yield Limit(to_line - _SIGN_GAP)
            if (to_line < _AT_THE_SIGN and speed < _STANDING) or self._signs[0].s < belief.progress:
                self._signs.popleft()
