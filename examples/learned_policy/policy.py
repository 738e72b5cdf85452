"""The network's inputs and outputs, the same in training and in a test. It needs only NumPy and OpenCV."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

CAMERA = {"x": 1.3, "z": 1.6, "width": 128, "height": 48, "fov": 80}
STEP = 0.05  # s
STEPS_PER_DECISION = 2
SPEED_GAIN = 1.5  # m/s² for each m/s that the car is below the network's target speed
MOST_ACCELERATION, MOST_BRAKING = 2.5, 8.0  # m/s²
SPEED_SCALE = 10.0  # m/s
STATE_SIZE = 8

_FOLLOW_LANE, _MANOEUVRES = 4, range(1, 7)  # the Leaderboard's road options
_NOTICE = 20  # waypoints, which are a metre apart
_STANDING = 0.05  # m/s
_STOP_MEMORY = 4.0  # m
_COASTING, _FULL_THROTTLE, _FULL_BRAKE = 0.4, 4.5, 10.0  # m/s²


class StateTracker:
    """What the network gets beside the image: the speed, how lately the car stood, and the next manoeuvre.

    The second tells whether the car has already stopped at a stop sign, which one image cannot show.
    """

    def __init__(self, waypoints: ArrayLike, manoeuvres: Sequence[int]) -> None:
        self._waypoints, self._manoeuvres = np.asarray(waypoints), manoeuvres
        self._nearest = 0
        self._metres_since_stop = math.inf

    def update(self, position: ArrayLike, speed: float) -> NDArray[np.float32]:
        """To be called in each step. The position, in metres, only selects the manoeuvre."""
        ahead = self._waypoints[self._nearest : self._nearest + _NOTICE]
        self._nearest += int(np.argmin(((ahead - position) ** 2).sum(axis=1)))
        coming = self._manoeuvres[self._nearest : self._nearest + _NOTICE]
        manoeuvre = next((option for option in coming if option != _FOLLOW_LANE), _FOLLOW_LANE)
        self._metres_since_stop = 0.0 if speed < _STANDING else self._metres_since_stop + speed * STEP
        stood = math.exp(-self._metres_since_stop / _STOP_MEMORY)
        return np.array([speed / SPEED_SCALE, stood, *(manoeuvre == option for option in _MANOEUVRES)], np.float32)


class Policy:
    """A trained network, run by OpenCV."""

    def __init__(self, weights: Path) -> None:
        # The network is so small that more threads only cost time.
        cv2.setNumThreads(1)
        self._network = cv2.dnn.readNetFromONNX(np.fromfile(weights, np.uint8))

    def decide(self, image: NDArray[np.uint8], state: NDArray[np.float32]) -> tuple[float, float]:
        """The steering and the target speed, from a BGRA image."""
        self._network.setInput(np.ascontiguousarray(standardised(image[None, :, :, :3])), "image")
        self._network.setInput(state[None], "state")
        steer, target_speed = self._network.forward()[0, :2].tolist()
        return min(max(steer, -1.0), 1.0), target_speed


def standardised(images: NDArray[np.uint8]) -> NDArray[Any]:
    """Gives each image a mean of 0 and a deviation of 1, and puts its colours before its rows."""
    pixels = images.astype(np.float32)
    pixels -= pixels.mean(axis=(1, 2, 3), keepdims=True)
    pixels /= np.sqrt(np.square(pixels).mean(axis=(1, 2, 3), keepdims=True)) + 1
    return pixels.transpose(0, 3, 1, 2)


def pedals(target_speed: float, speed: float) -> tuple[float, float]:
    """The throttle and the brake."""
    push = min(max(SPEED_GAIN * (target_speed - speed), -MOST_BRAKING), MOST_ACCELERATION) + _COASTING
    return max(push, 0.0) / _FULL_THROTTLE, max(-push, 0.0) / _FULL_BRAKE


def acceleration_of(throttle: float, brake: float) -> float:
    return throttle * _FULL_THROTTLE - brake * _FULL_BRAKE - _COASTING
