"""Turns the distance that each car has driven into a smooth pose on the road map's own lanes.

SUMO's poses jump where its lanes meet. These tables also tell where a car will be, and how fast it may take a bend.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ActorKind

from .boxes import SIZES, Boxes, Complexes, Floats
from .trips import TOP_SPEED, Trip

SPACING = 0.5  # m between rows
SIGHT = 90.0  # m; every table reaches at least this far ahead of its car
BRAKING = 3.0  # m/s², for what a driver sees coming

_ROWS = 640
_MARGIN = 36  # rows at either end that smoothing and the axles use up
_FRONT_AXLE, _REAR_AXLE = 2, 7  # rows behind the front bumper
_SHAPE_SMOOTHING = np.hanning(9) / np.hanning(9).sum()
_PACE_SMOOTHING = np.hanning(41) / np.hanning(41).sum()
_CORNERING = 2.5  # m/s²


class Tracks:
    """For each car, a table over the next stretch of its trip, which is refilled as the car moves on."""

    def __init__(self, trips: Sequence[Trip]) -> None:
        self._trips = trips
        self._first_rows = np.arange(len(trips)) * _ROWS
        self._origins = np.full(len(trips), -np.inf)
        self._centres, self._headings = np.zeros((2, len(trips) * _ROWS), np.complex128)
        self._heights, self._speeds = np.zeros((2, len(trips) * _ROWS))

    def poses(self, distances: Floats) -> tuple[Complexes, Floats, Complexes]:
        """Centres, heights and headings at distances along the trips: frames x cars. Cars never go back."""
        for car in (distances[-1] - self._origins > _ROWS * SPACING - SIGHT - 1).nonzero()[0]:
            self._fill(car, math.floor(distances[0, car]))
        return tuple(self._look_up(distances, self._centres, self._heights, self._headings))

    def free_speeds(self, distances: Floats) -> Floats:
        """How fast each car would go there if it were alone."""
        return self._look_up(distances, self._speeds)[0]

    def ahead(self, cars: NDArray[np.intp], distances: Floats, reach: float, stride: int) -> tuple[Floats, Boxes]:
        """Distances and boxes of some cars, from where they are up to `reach` further on: cars x samples.

        After the first, the samples are every `stride`th row, so that they stay put while a car comes nearer.
        """
        origins = self._origins[cars, None]
        first = ((distances[cars, None] - origins) / SPACING).astype(np.intp)
        steps = np.maximum(first // stride * stride + np.arange(0, int(min(reach, SIGHT) / SPACING), stride), first)
        rows = self._first_rows[cars, None] + steps
        boxes = Boxes.of_kind(ActorKind.VEHICLE, self._centres[rows], self._headings[rows], self._heights[rows])
        return origins + steps * SPACING, boxes

    def _look_up(self, distances: Floats, *tables: NDArray[Any]) -> Any:
        shares, steps = np.modf((distances - self._origins) / SPACING)
        rows = self._first_rows + steps.astype(np.intp)
        return [table[rows] * (1 - shares) + table[rows + 1] * shares for table in tables]

    def _fill(self, car: int, origin: float) -> None:
        trip = self._trips[car]
        bumper, heights, limits = _sample(trip, origin + np.arange(-_MARGIN, _ROWS + _MARGIN) * SPACING)
        bumper = _smoothed(bumper)

        def behind(values: NDArray[Any], rows: int) -> NDArray[Any]:
            return values[_MARGIN - rows : _MARGIN - rows + _ROWS]

        front, rear = behind(bumper, _FRONT_AXLE), behind(bumper, _REAR_AXLE)
        headings = np.exp(1j * np.angle(front - rear))
        to_centre = SIZES[ActorKind.VEHICLE][0] / 2 - _FRONT_AXLE * SPACING
        rows = slice(car * _ROWS, (car + 1) * _ROWS)
        self._origins[car] = origin
        self._centres[rows] = front - headings * to_centre
        self._headings[rows] = headings
        self._heights[rows] = (behind(heights, _FRONT_AXLE) + behind(heights, _REAR_AXLE)) / 2
        self._speeds[rows] = _speed_profile(headings, np.minimum(behind(limits, 0), TOP_SPEED) * trip.pace)


def _sample(trip: Trip, distances: Floats) -> tuple[Complexes, Floats, Floats]:
    """Points, heights and speed limits along a trip."""
    first, last = np.clip(trip.starts.searchsorted(distances[[0, -1]]) - 1, 0, len(trip.legs) - 1)
    legs = trip.legs[first : last + 1]
    known = np.concatenate([start + leg.distances for leg, start in zip(legs, trip.starts[first:], strict=False)])
    x, y, z = np.concatenate([leg.points for leg in legs]).T
    limits = np.concatenate([leg.speed_limits for leg in legs])
    return np.interp(distances, known, x + 1j * y), np.interp(distances, known, z), np.interp(distances, known, limits)


def _smoothed(points: Complexes) -> Complexes:
    """Evens out kinks, and the changes of pace that come from SUMO giving all lanes of a street one length."""
    along = np.abs(np.diff(points, prepend=points[0])).cumsum()
    paced = np.interp(np.convolve(along, _PACE_SMOOTHING, mode="same"), along, points)
    return np.convolve(paced, _SHAPE_SMOOTHING, mode="same").astype(np.complex128)


def _speed_profile(headings: Complexes, limits: Floats) -> Floats:
    """The limits, lowered in bends, and before whatever is slower so that there is room to brake."""
    curvatures = np.abs(np.gradient(headings)) / SPACING
    squares = np.minimum(limits**2, _CORNERING / np.maximum(curvatures, 1e-6))
    shed = 2 * BRAKING * SPACING * np.arange(len(limits))
    return np.sqrt(np.minimum.accumulate((squares + shed)[::-1])[::-1] - shed)
