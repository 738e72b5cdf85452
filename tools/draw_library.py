"""Draws each scenario of the library from above, for docs/library.md: `.venv/bin/python tools/draw_library.py`."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import LineCollection, PolyCollection

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.campaign.library import library_folder
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import RATE, Job, Setup
from anticarla_ros.roads import MarkingType, load_map, stops_on
from anticarla_ros.sampling import make_sampler
from anticarla_ros.sdl import load_scenario
from anticarla_ros.stacks.passive import Passive

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
PICTURES = {
    "library_vehicles": ("following", "cut_in", "lane_changes", "motorway", "oncoming", "reversing"),
    "library_town": ("junctions", "pedestrians", "cyclists", "crowds"),
    "library_conditions": ("obstacles", "drive_on", "weather", "faults"),
}
COLUMNS, ASPECT = 4, 2.2
BEFORE, TRAIL = 1.2, 3.0  # s before the first infraction, and s of each line ahead
EGO, OTHER, ROAD, PAVEMENT = "#1565c0", "#e65100", "#cfd2d6", "#e9e6dd"


def draw(axes: Any, file: Path, runner: LocalRunner) -> None:
    """The first Halton draw, shortly before the passive ego's first infraction. The ego set off to the right."""
    scenario = load_scenario(file)
    scene = scenario.scene(make_sampler("halton", scenario.space).ask().values, seed=1)
    outcome = runner.run(Job(1, scene))
    track, motion, found = outcome.trace.track, outcome.trace.motion, outcome.result.infractions
    last = min(round(found[0].time * RATE), len(track) - 1) if found else len(track) * 2 // 3
    now = max(last - round(BEFORE * RATE), 0)
    turn = np.exp(-1j * track["yaw"][0])

    def seen(x: Any, y: Any) -> Any:
        points = (x + 1j * y) * turn
        return np.stack([points.real, points.imag], axis=-1)

    def draw_actor(rows: Any, length: float, width: float, colour: str) -> None:
        at, least = rows[0], 0.9  # m, so that a child stays visible
        corners = np.array([1, -1, -1, 1]) * max(length, least) + 1j * np.array([1, 1, -1, -1]) * max(width, least)
        box = at["x"] + 1j * at["y"] + corners / 2 * np.exp(1j * at["yaw"])
        axes.fill(*seen(box.real, box.imag).T, color=colour, linewidth=0, zorder=4)
        axes.plot(*seen(rows["x"], rows["y"])[: round(TRAIL * RATE)].T, color=colour, linewidth=1, zorder=3)

    road_map = load_map(scene.town)
    for colour, lanes in ((PAVEMENT, {"sidewalk"}), (ROAD, {"driving", "shoulder", "parking"})):
        outlines = (np.vstack([it.edge(1), it.edge(-1)[::-1]]) for it in road_map.lanes if it.kind in lanes)
        axes.add_collection(PolyCollection([seen(*it.T[:2]) for it in outlines], color=colour))
    lines = (it.points for it in road_map.markings if not it.in_junction and it.marking.type is not MarkingType.CURB)
    axes.add_collection(LineCollection([seen(*it.T[:2]) for it in lines], color="white", linewidth=0.6))
    for stop in stops_on(road_map, scene.route):
        for line in stop.signal.stop_lines:
            ends = line.x + 1j * line.y + np.array([-0.5j, 0.5j]) * line.width * np.exp(1j * line.yaw)
            axes.plot(*seen(ends.real, ends.imag).T, color="black", linewidth=1.2)
    draw_actor(track[now:], 4.9, 1.85, EGO)
    for actor in np.unique(motion["id"]):
        if len(rows := motion[(motion["id"] == actor) & (motion["step"] >= now)]):
            draw_actor(rows, rows["length"][0], rows["width"][0], OTHER)
    start, end = seen(track["x"], track["y"])[[now, last]]
    (x, y), reach = (start + 3 * end) / 4, max(24.0, 1.15 * math.dist(start, end))
    axes.set(xlim=(x - reach, x + reach), ylim=(y - reach / ASPECT, y + reach / ASPECT), aspect="equal")
    axes.set_title(f"{file.parent.name}/{file.stem}", fontsize=9, pad=2)


def main() -> None:
    agent = replace(load_agent(default_agent_file()), sensors=())
    runner = LocalRunner(Setup(agent), Passive(agent))
    for name, families in PICTURES.items():
        files = [file for family in families for file in sorted((library_folder() / family).glob("*.sdl"))]
        rows = math.ceil(len(files) / COLUMNS)
        figure, tiles = plt.subplots(rows, COLUMNS, figsize=(11, 1.48 * rows))
        figure.subplots_adjust(0.005, 0.005, 0.995, 1 - 0.15 / rows, 0.03, 0.2)
        for tile in tiles.flat:
            tile.set_axis_off()
        for tile, file in zip(tiles.flat, files, strict=False):
            draw(tile, file, runner)
        figure.savefig(IMAGES / f"{name}.webp", dpi=100, pil_kwargs={"quality": 85})
    runner.close()


if __name__ == "__main__":
    main()
