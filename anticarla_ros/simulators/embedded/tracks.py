"""Turns the distance that each car has driven into a smooth pose on the road map's own lanes.

SUMO's poses jump where its lanes meet. These tables also tell where a car will be, and how fast it may take a bend.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .boxes import Boxes, Complexes, Floats
from .trips import Trip

SPACING = 0.5  # m between rows
BRAKING = 3.0  # m/s², for what a driver sees coming

_SHORTEST_SIGHT = 90.0  # m
_SIGHT_TIME = 1.5  # s, on top of the braking distance
_REFILL = 230.0  # m that a car drives on one table
_MARGIN = 48  # rows at either end that smoothing and the axles use up
_AXLES = (0.2, 0.8)  # shares of a vehicle's length behind its bumper; these two points keep to the lane
_SHAPE_SMOOTHING = np.hanning(9) / np.hanning(9).sum()
_PACE_SMOOTHING = np.hanning(41) / np.hanning(41).sum()
_CORNERING = 2.5  # m/s²


class Tracks:
    """For each car, a table over the next stretch of its trip, which is refilled as the car moves on."""

    def __init__(self, trips: Sequence[Trip]) -> None:
        self._trips = trips
        fastest = max((trip.top_speed for trip in trips), default=0.0)
        self.sight = max(_SHORTEST_SIGHT, fastest * (_SIGHT_TIME + fastest / (2 * BRAKING)))
        """Every table reaches at least this far ahead of its car."""
        self.half_lengths = np.array([trip.model.length / 2 for trip in trips])
        self.half_widths = np.array([trip.model.width / 2 for trip in trips])
        self._rows = math.ceil((self.sight + _REFILL + 2) / SPACING)
        self._first_rows = np.arange(len(trips)) * self._rows
        self._origins = np.full(len(trips), -np.inf)
        self._centres, self._headings = np.zeros((2, len(trips) * self._rows), np.complex128)
        self._heights, self._speeds = np.zeros((2, len(trips) * self._rows))

    def poses(self, distances: Floats) -> tuple[Complexes, Floats, Complexes]:
        """Centres, heights and headings at distances along the trips: frames x cars. Cars never go back."""
        for car in (distances[-1] - self._origins > _REFILL).nonzero()[0]:
            self.fill(car, distances[0, car])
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
        steps = np.maximum(
            first // stride * stride + np.arange(0, int(min(reach, self.sight) / SPACING), stride), first
        )
        rows = self._first_rows[cars, None] + steps
        size = self.half_lengths[cars, None], self.half_widths[cars, None]
        return origins + steps * SPACING, Boxes(self._centres[rows], self._headings[rows], *size, self._heights[rows])

    def _look_up(self, distances: Floats, *tables: NDArray[Any]) -> Any:
        shares, steps = np.modf((distances - self._origins) / SPACING)
        rows = self._first_rows + steps.astype(np.intp)
        rest, next_rows = 1 - shares, rows + 1
        return [table.take(rows) * rest + table.take(next_rows) * shares for table in tables]

    def fill(self, car: int, distance: float) -> None:
        """Makes the table of a car from that distance on. Call it when the car's trip has changed."""
        trip, origin = self._trips[car], math.floor(distance)
        bumper, heights, limits = _sample(trip, origin + np.arange(-_MARGIN, self._rows + _MARGIN) * SPACING)
        bumper = _smoothed(bumper)

        def behind(values: NDArray[Any], rows: int) -> NDArray[Any]:
            return values[_MARGIN - rows : _MARGIN - rows + self._rows]

        front, rear = (round(share * trip.model.length / SPACING) for share in _AXLES)
        headings = np.exp(1j * np.angle(behind(bumper, front) - behind(bumper, rear)))
        rows = slice(car * self._rows, (car + 1) * self._rows)
        self._origins[car] = origin
        self._centres[rows] = behind(bumper, front) - headings * (trip.model.length / 2 - front * SPACING)
        self._headings[rows] = headings
        self._heights[rows] = (behind(heights, front) + behind(heights, rear)) / 2
        self._speeds[rows] = _speed_profile(headings, np.minimum(behind(limits, 0) * trip.pace, trip.top_speed))


def _sample(trip: Trip, distances: Floats) -> tuple[Complexes, Floats, Floats]:
    """Points, heights and speed limits along a trip. Before its start and after its end it goes straight on."""
    first, last = (trip.leg_at(distance) for distance in distances[[0, -1]].tolist())
    legs = trip.legs[first : last + 1]
    known = np.concatenate([start + leg.distances for leg, start in zip(legs, trip.starts[first:], strict=False)])
    x, y, z = np.concatenate([leg.points for leg in legs]).T
    limits = np.concatenate([leg.speed_limits for leg in legs])
    line = x + 1j * y
    inward, outward = np.exp(1j * np.angle([line[1] - line[0], line[-1] - line[-2]]))
    points = np.interp(distances, known, line)
    points += inward * np.minimum(distances - known[0], 0.0) + outward * np.maximum(distances - known[-1], 0.0)
    return points, np.interp(distances, known, z), np.interp(distances, known, limits)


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
