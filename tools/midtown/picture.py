"""Draws a town from above, with its first routes."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from anticarla_ros.roads import Course, MarkingType, RoadMap, generate_route

_ROUTE_COLOURS = {1: "#0072b2", 2: "#cc79a7", 3: "#56b4e9", 4: "#e69f00"}
_ROUTE_LENGTH = 200.0  # m
_LANE_COLOURS = {"sidewalk": "#c9c9c9", "shoulder": "#777777", "driving": "#555555"}


def draw(road_map: RoadMap, path: Path) -> None:
    figure = Figure(figsize=(10, 9.6), layout="constrained")
    axes = figure.add_subplot(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    _draw_ground(axes, road_map)
    for signals, style, label in ((road_map.lights, "go", "light"), (road_map.stop_signs, "r8", "stop sign")):
        spots = np.array([(signal.stop_lines[0].x, signal.stop_lines[0].y) for signal in signals])
        axes.plot(*spots.T, style, markersize=4.5, label=label, zorder=4)
    for number, colour in _ROUTE_COLOURS.items():
        xy = Course(generate_route(road_map, number, _ROUTE_LENGTH)).xy
        axes.plot(*xy.T, "o-", markevery=[0], color=colour, linewidth=2.5, label=f"route {number} (from the dot)")
    figure.legend(loc="outside upper center", ncols=6, frameon=False, fontsize=8)
    figure.savefig(path, dpi=110)


def _draw_ground(axes: Axes, road_map: RoadMap) -> None:
    for kind, colour in _LANE_COLOURS.items():
        outlines = [
            np.vstack([lane.edge(1), lane.edge(-1)[::-1]])[:, :2] for lane in road_map.lanes if lane.kind == kind
        ]
        axes.add_collection(PolyCollection(outlines, color=colour, linewidth=0.2))
    axes.add_collection(PolyCollection([corners[:, :2] for corners in road_map.crosswalks], color="white", alpha=0.7))
    boxes = road_map.scenery
    corners = np.outer(boxes["length"], [1, 1, -1, -1]) / 2 + 1j * np.outer(boxes["width"], [1, -1, -1, 1]) / 2
    corners = corners * np.exp(1j * boxes["yaw"])[:, None] + (boxes["x"] + 1j * boxes["y"])[:, None]
    axes.add_collection(PolyCollection(np.stack([corners.real, corners.imag], axis=-1), color="#e6dccb"))
    for line in road_map.markings:
        if line.marking.type is not MarkingType.CURB:
            style = "--" if line.marking.type is MarkingType.BROKEN else "-"
            axes.plot(*line.points[:, :2].T, style, color=line.marking.colour, linewidth=0.5)
