"""The cycle of the traffic lights. Frames and SUMO both take their states from here."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import RATE, LightState
from anticarla_ros.roads import Signal

from .beat import FRAMES_IN_A_BEAT
from .draws import Subject, stream

# Short phases, so that a scene of half a minute sees its lights change.
_GREEN_IN_A_CYCLE = 14  # s, shared among a junction's groups
_SHORTEST_GREEN = 5  # s
_YELLOW = 3  # s
_ALL_RED = 1  # s
_BEATS_IN_A_SECOND = RATE // FRAMES_IN_A_BEAT


class Lights:
    """At each junction the groups take turns, from a seeded point of the cycle. Lights change between SUMO's steps."""

    def __init__(self, signals: Sequence[Signal], seed: int) -> None:
        junctions: dict[tuple[int | None, int], list[Signal]] = defaultdict(list)
        for signal in signals:
            # A light between junctions takes turns with no other.
            junctions[signal.junction, signal.group if signal.junction is None else 0].append(signal)
        self._green, self._cycle, self._offset = np.zeros((3, len(signals)), np.int64)
        self._beat: int | None = None
        self._cycled = np.zeros(len(signals), np.uint8)
        random = stream(seed, Subject.LIGHTS, 0)
        for members in junctions.values():
            groups = sorted({signal.group for signal in members})
            turns = max(len(groups), 2)
            green = max(_GREEN_IN_A_CYCLE // turns, _SHORTEST_GREEN) * _BEATS_IN_A_SECOND
            turn = green + (_YELLOW + _ALL_RED) * _BEATS_IN_A_SECOND
            offset = random.integers(turns * turn)
            for signal in members:
                self._green[signal.index], self._cycle[signal.index] = green, turns * turn
                self._offset[signal.index] = offset - groups.index(signal.group) * turn
        self._held: dict[int, LightState] = {}

    def hold(self, light: int, state: LightState | None) -> None:
        if state is None:
            self._held.pop(light, None)
        else:
            self._held[light] = state

    def states(self, step: int) -> NDArray[np.uint8]:
        beat = -(-step // FRAMES_IN_A_BEAT)
        if beat != self._beat:
            self._beat = beat
            past_green = (self._offset + beat) % self._cycle - self._green
            self._cycled[:] = LightState.RED.value
            self._cycled[past_green < _YELLOW * _BEATS_IN_A_SECOND] = LightState.YELLOW.value
            self._cycled[past_green < 0] = LightState.GREEN.value
        states = self._cycled.copy()
        for light, state in self._held.items():
            states[light] = state
        return states
