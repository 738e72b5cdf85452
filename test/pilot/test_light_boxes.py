"""On CARLA the lamps are not where the map's signals put them, and the mission says where they are."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from anticarla_ros.model import Ego, LightState, Mount, SensorKind
from anticarla_ros.model.observation import LightBox
from anticarla_ros.pilot.perception.lights import LightReader
from anticarla_ros.roads import find_town, load_map

BGR = {LightState.RED: (30, 30, 255), LightState.GREEN: (30, 255, 30)}


@pytest.mark.parametrize(
    ("size", "left", "up", "state"),
    [
        ((0.45, 1.2), 0, 0.4, LightState.RED),
        ((0.45, 1.2), 0, -0.4, LightState.GREEN),
        ((1.2, 0.45), 0.4, 0, LightState.RED),
    ],
    ids=["top", "bottom", "horizontal"],
)
def test_it_reads_the_lamp_in_a_box_of_the_mission(default_agent, size, left, up, state):
    camera = next(sensor for sensor in default_agent.sensors if sensor.kind is SensorKind.RGB)
    camera = replace(camera, mount=Mount())
    light = next(each for each in load_map(find_town("midtown", Path())).lights if abs(each.stop_lines[0].yaw) < 0.01)
    ego = Ego(light.stop_lines[0].x, light.stop_lines[0].y)
    width, height = (int(camera.number(f"image_size_{axis}")) for axis in "xy")
    scale = width / (2 * np.tan(np.radians(camera.number("fov")) / 2)) / 15
    row, column = round(height / 2 - scale * (2 + up)), round(width / 2 - scale * (3 + left))
    image = np.full((height, width, 4), 90, np.uint8)
    image[row - 2 : row + 2, column - 2 : column + 2, :3] = BGR[state]
    seen = []
    for boxes in ([LightBox(light.index, ego.x + 15, ego.y + 3, 2, *size)], []):
        reader = LightReader(camera, boxes)
        reader.add(image, ego, 0)
        seen.append(reader.read(light))
    assert seen == [state, LightState.UNKNOWN]
