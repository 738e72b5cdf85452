"""Draws a map from above, with routes."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Route
from anticarla_ros.roads.course import Course
from anticarla_ros.roads.lanes import Floats, Lane, MarkingType
from anticarla_ros.roads.road_map import RoadMap

_Colour = tuple[int, int, int]  # blue, green, red

_SIZE, _LEAST_SIZE, _MARGIN, _LEGEND = 1800, 900, 40, 44  # pixels
_MAX_SCALE = 12.0  # pixels a metre
_SUBPIXEL_BITS = 4
_ARROW_SPACING = 60  # pixels
_PAPER, _INK, _ROAD, _JUNCTION, _OTHER = (
    (250, 250, 250),
    (30, 30, 30),
    (110, 110, 110),
    (150, 140, 130),
    (215, 215, 215),
)
_WHITE, _LIGHT, _STOP, _YIELD, _DEAD_END = (255, 255, 255), (60, 180, 40), (40, 40, 220), (0, 200, 255), (200, 0, 200)
_ROUTES = [(230, 130, 0), (0, 120, 255), (180, 190, 0), (190, 90, 240), (140, 40, 70), (30, 70, 130)]


def draw_map(road_map: RoadMap, routes: Sequence[Route]) -> bytes:
    """A PNG file."""
    canvas = _Canvas(np.vstack([lane.edge(side) for lane in road_map.lanes for side in (-1, 1)]))
    _draw_roads(canvas, road_map)
    for route, colour in zip(routes, _ROUTES * len(routes), strict=False):
        canvas.line(Course(route).xy, colour, 3)
    for signals, colour in ((road_map.lights, _LIGHT), (road_map.stop_signs, _STOP), (road_map.yield_signs, _YIELD)):
        for stop in (stop for signal in signals for stop in signal.stop_lines):
            canvas.dot((stop.x, stop.y), colour, 4)
    for lane in (lane for lane in road_map.lanes if lane.kind == "driving" and not lane.successors):
        canvas.dot(lane.centre[-1], _DEAD_END, 3)
    for route, colour in zip(routes, _ROUTES * len(routes), strict=False):
        canvas.dot((route.waypoints[0].x, route.waypoints[0].y), colour, 11, route.name)
    keys = {"light": _LIGHT, "stop sign": _STOP, "yield sign": _YIELD, "dead end": _DEAD_END, "route start": _ROUTES[0]}
    canvas.legend(keys)
    return cv2.imencode(".png", canvas.image)[1].tobytes()


def _draw_roads(canvas: "_Canvas", road_map: RoadMap) -> None:
    for lane in sorted(road_map.lanes, key=lambda lane: (lane.kind == "driving", lane.junction is None)):
        colour = _OTHER if lane.kind != "driving" else _ROAD if lane.junction is None else _JUNCTION
        canvas.fill(np.vstack([lane.edge(1), lane.edge(-1)[::-1]]), colour)
    for line in road_map.markings:
        if not line.in_junction and line.marking.type is not MarkingType.CURB and canvas.scale > 1.0:
            canvas.line(line.points, _OTHER, 1)
    for corners in road_map.crosswalks:
        canvas.line(np.vstack([corners, corners[:1]]), _WHITE, 1)
    for lane in (lane for lane in road_map.lanes if lane.kind == "driving"):
        canvas.arrows(lane)


class _Canvas:
    """An image in the map's coordinates, with y upwards."""

    def __init__(self, points: Floats) -> None:
        low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
        self.scale = min((_SIZE - 2 * _MARGIN) / float((high - low).max()), _MAX_SCALE)
        width, height = np.ceil((high - low) * self.scale).astype(int) + 2 * _MARGIN
        self.image = np.full((height + _LEGEND, max(width, _LEAST_SIZE), 3), _PAPER, np.uint8)
        self._corner = (low[0], high[1])

    def fill(self, points: Floats, colour: _Colour) -> None:
        cv2.fillPoly(self.image, [self._pixels(points)], colour, cv2.LINE_AA, _SUBPIXEL_BITS)

    def line(self, points: Floats, colour: _Colour, width: int) -> None:
        cv2.polylines(self.image, [self._pixels(points)], False, colour, width, cv2.LINE_AA, _SUBPIXEL_BITS)

    def dot(self, point: Sequence[float], colour: _Colour, radius: int, label: str = "") -> None:
        x, y = (self._pixels(np.array([point]))[0] >> _SUBPIXEL_BITS).tolist()
        cv2.circle(self.image, (x, y), radius, colour, cv2.FILLED, cv2.LINE_AA)
        self._text(label, x - 5 * len(label), y + 5, _WHITE)

    def arrows(self, lane: Lane) -> None:
        step = _ARROW_SPACING / self.scale
        for at in lane.s.searchsorted(np.arange(step / 2, lane.length, step)) if lane.junction is None else ():
            size = min(lane.widths[at] / 2, 6 / self.scale)
            tips = size * np.exp(1j * (lane.yaws[at] + np.array([2.5, 0.0, -2.5]))) * (1, 0.3, 1)
            self.line(lane.centre[at, :2] + np.column_stack([tips.real, tips.imag]), _WHITE, 1)

    def legend(self, keys: dict[str, _Colour]) -> None:
        x, y = _MARGIN, len(self.image) - _LEGEND // 2
        for label, colour in keys.items():
            cv2.circle(self.image, (x, y), 6, colour, cv2.FILLED, cv2.LINE_AA)
            self._text(label, x + 12, y + 5, _INK)
            x += 115
        metres = 10 ** math.floor(math.log10(200 / self.scale))
        cv2.line(self.image, (x + 10, y), (x + 10 + round(metres * self.scale), y), _INK, 2)
        self._text(f"{metres:g} m", x + 18 + round(metres * self.scale), y + 5, _INK)

    def _text(self, text: str, x: int, y: int, colour: _Colour) -> None:
        cv2.putText(self.image, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 1, cv2.LINE_AA)

    def _pixels(self, points: Floats) -> NDArray[np.int32]:
        pixels = (points[:, :2] - self._corner) * (self.scale, -self.scale) + _MARGIN
        return np.asarray(np.clip(pixels, -10 * _SIZE, 10 * _SIZE) * 2**_SUBPIXEL_BITS, np.int32)
