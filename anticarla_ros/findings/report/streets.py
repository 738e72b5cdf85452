"""Towns and routes from above, as SVG path data in metres. Both Plotly and a canvas draw that."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from anticarla_ros.model import Route, Town
from anticarla_ros.roads import Lane, MarkingType, RoadMap, Signal, load_map

Points = NDArray[np.float64]

AREAS = ("pavements", "roads", "crosswalks", "scenery")
_TOLERANCE = 0.08  # m
_ROAD_KINDS = {"driving", "parking", "shoulder", "bidirectional"}
_BROKEN = {MarkingType.BROKEN, MarkingType.BROKEN_BROKEN, MarkingType.BOTTS_DOTS}
_SOLID = {MarkingType.SOLID, MarkingType.SOLID_SOLID, MarkingType.SOLID_BROKEN, MarkingType.BROKEN_SOLID}


class Atlas:
    """The towns of a page. Each is drawn once, however many views show it."""

    def __init__(self) -> None:
        self._positions: dict[Town, int] = {}

    def position_of(self, town: Town) -> int:
        return self._positions.setdefault(town, len(self._positions))

    def drawings(self) -> list[dict[str, Any]]:
        return [_drawing(load_map(town)) for town in self._positions]


def route_path(route: Route) -> str:
    return _path([np.array([(waypoint.x, waypoint.y) for waypoint in route.waypoints])])


def boxes(x: Any, y: Any, yaw: Any, length: Any, width: Any) -> NDArray[np.object_]:
    """A shapely rectangle about each centre. Each argument is an array, or one number for all."""
    corners = np.array([1, -1, -1, 1]) * np.c_[length] + 1j * np.array([1, 1, -1, -1]) * np.c_[width]
    placed = np.c_[x + 1j * y] + corners / 2 * np.exp(1j * np.c_[yaw])
    return shapely.polygons(np.stack([placed.real, placed.imag], axis=-1))


def layers_of(road_map: RoadMap) -> dict[str, list[Points]]:
    """The outlines of each of `AREAS`, and then the lines of each kind."""
    lines = [line for line in road_map.markings if not line.in_junction]
    scenery = boxes(*(road_map.scenery[name] for name in ("x", "y", "yaw", "length", "width")))
    return {
        "pavements": [_outline(lane) for lane in road_map.lanes if lane.kind == "sidewalk"],
        "roads": [_outline(lane) for lane in road_map.lanes if lane.kind in _ROAD_KINDS],
        "crosswalks": list(road_map.crosswalks),
        "scenery": list(map(shapely.get_coordinates, scenery)),
        "solid": [line.points for line in lines if line.marking.type in _SOLID],
        "broken": [line.points for line in lines if line.marking.type in _BROKEN],
        "stops": stop_lines(road_map.stop_signs),
    }


def _drawing(road_map: RoadMap) -> dict[str, Any]:
    layers = {name: _path(lines, closed=name in AREAS) for name, lines in layers_of(road_map).items()}
    return {**layers, "lights": [_path(stop_lines([light])) for light in road_map.lights]}


def _outline(lane: Lane) -> NDArray[np.float64]:
    return np.vstack([lane.edge(1), lane.edge(-1)[::-1]])


def stop_lines(signals: Sequence[Signal]) -> list[Points]:
    lines = (line for signal in signals for line in signal.stop_lines)
    return [
        [line.x, line.y] + np.outer([-0.5, 0.5], [-np.sin(line.yaw), np.cos(line.yaw)]) * line.width for line in lines
    ]


def _path(lines: Iterable[NDArray[np.float64]], *, closed: bool = False) -> str:
    simple = (shapely.simplify(shapely.linestrings(line[:, :2]), _TOLERANCE, preserve_topology=False) for line in lines)
    return "".join(
        "M" + "L".join(f"{x:.2f},{y:.2f}" for x, y in shapely.get_coordinates(line).tolist()) + ("Z" if closed else "")
        for line in simple
    )
