"""The colour of a light, from the pixels where the mission, or else the map, says that its lamps are."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import RATE, Ego, LightState, Sensor
from anticarla_ros.model.observation import LightBox
from anticarla_ros.pilot.perception.rig import Placement
from anticarla_ros.roads import LAMP_RADIUS, Signal, lamp_position

_LAMP_COLOURS = {
    LightState.RED: (0.0, -1.0, 1.0),
    LightState.YELLOW: (-1.0, 0.5, 0.5),
    LightState.GREEN: (0.0, 1.0, -1.0),
}
"""Weights of blue, green and red that give grey 0, and a lit lamp about 200."""
_LIT = 70.0
_LAMP_PLACES = {LightState.RED: 1 / 3, LightState.YELLOW: 0.0, LightState.GREEN: -1 / 3}
"""From the middle of a housing upwards, as shares of its length."""
_LAMP_SIZE = 1 / 8  # the radius, as a share of that length
_MEMORY = {LightState.RED: 4 * RATE, LightState.YELLOW: 4 * RATE, LightState.GREEN: RATE}
"""Steps for which a colour is believed after it was last seen."""


class LightReader:
    def __init__(self, camera: Sensor, boxes: Sequence[LightBox] = ()) -> None:
        self._boxes = boxes
        self._placement = Placement(camera.mount)
        self._focal_length = camera.number("image_size_x") / (2 * math.tan(math.radians(camera.number("fov")) / 2))
        self._view: tuple[NDArray[Any], Ego, int] | None = None
        self._last_seen: dict[int, tuple[LightState, int]] = {}

    def add(self, image: NDArray[Any], ego: Ego, step: int) -> None:
        self._view = image, ego, step

    def read(self, signal: Signal) -> LightState:
        if self._view is None:
            return LightState.UNKNOWN
        image, ego, step = self._view
        origin, axes = self._placement.in_map(ego)
        scores = {
            state: max(self._glow(image, (at - origin) @ axes, size, colour) for at, size in self._lamps(signal, state))
            for state, colour in _LAMP_COLOURS.items()
        }
        brightest = max(scores, key=scores.__getitem__)
        if scores[brightest] > _LIT:
            self._last_seen[signal.index] = brightest, step
        state, when = self._last_seen.get(signal.index, (LightState.UNKNOWN, step))
        return state if step - when <= _MEMORY.get(state, 0) else LightState.UNKNOWN

    def _lamps(self, signal: Signal, state: LightState) -> Iterator[tuple[NDArray[Any], float]]:
        """Where a light may show this state, and the radius of the lamp."""
        boxes = [box for box in self._boxes if box.light == signal.index]
        if not boxes:
            yield np.array(lamp_position(signal, state)), LAMP_RADIUS
        across = np.array([-math.sin(signal.stop_lines[0].yaw), math.cos(signal.stop_lines[0].yaw), 0.0])
        for box in boxes:
            middle = np.array([box.x, box.y, box.z])
            if box.height >= box.width:
                yield middle + (0.0, 0.0, _LAMP_PLACES[state] * box.height), _LAMP_SIZE * box.height  # noqa: RUF005
            else:
                # Countries differ in which end of a horizontal head is red.
                for side in (-1, 1):
                    yield middle + side * _LAMP_PLACES[state] * box.width * across, _LAMP_SIZE * box.width

    def _glow(self, image: NDArray[Any], lamp: NDArray[Any], radius: float, colour: tuple[float, ...]) -> float:
        """How much of that colour is around a point in the camera's frame."""
        forward, left, up = lamp.tolist()
        if forward <= radius:
            return 0.0
        scale = self._focal_length / forward
        row, column = image.shape[0] / 2 - scale * up, image.shape[1] / 2 - scale * left
        reach = scale * radius / 2
        rows, columns = (slice(max(math.floor(at - reach), 0), max(math.ceil(at + reach), 0)) for at in (row, column))
        patch = image[rows, columns, :3]
        return float((patch @ colour).mean()) if patch.size else 0.0
