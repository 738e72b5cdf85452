import math
from pathlib import Path

import numpy as np
import pytest

from anticarla_ros.model import ACTOR, Ego, Frame, Mount, Sensor, SensorKind
from anticarla_ros.roads import find_town, load_map
from anticarla_ros.simulators.embedded.sensors import SensorRig
from anticarla_ros.simulators.embedded.sensors.surfaces import Label

DOWN = Mount(x=3, z=3, pitch=math.pi / 2)
ONE_PIXEL = {"image_size_x": 1, "image_size_y": 1, "fov": 1}
PROBES = [
    Sensor("depth", SensorKind.DEPTH, DOWN, 0, ONE_PIXEL),
    Sensor("class", SensorKind.SEMANTIC, DOWN, 0, ONE_PIXEL),
]


def probe(field, road_map, points):
    """For each point, the height of the surface over it, and that surface's class."""
    rig = SensorRig(PROBES)
    rig.reset(field.scene, road_map)
    lights = np.zeros(len(road_map.lights), np.uint8)
    frames = [Frame(0, Ego(x - DOWN.x, y, z), np.zeros(0, ACTOR), lights) for x, y, z in points]
    readings = [rig.read(frame, ["depth", "class"]) for frame in frames]
    heights = np.array([DOWN.z - reading["depth"].item() for reading in readings])
    return heights, {Label(tuple(reading["class"][0, 0, 2::-1])) for reading in readings}


def middles(road_map, kind):
    return [lane.centre[len(lane.centre) // 2] for lane in road_map.lanes if lane.kind == kind and lane.length > 3]


@pytest.mark.parametrize(
    ("kind", "height", "labels"), [("driving", 0, {Label.ROAD, Label.ROAD_LINE}), ("sidewalk", 0.12, {Label.SIDEWALK})]
)
def test_lanes_lie_where_the_map_has_them(field, kind, height, labels):
    heights, found = probe(field, field.road_map, middles(field.road_map, kind))
    assert heights == pytest.approx(height, abs=0.03)
    assert found <= labels


def test_no_land_covers_the_roads_of_a_hilly_town(field, shared):
    road_map = load_map(find_town(str(shared / "data/maps/Town07.xodr"), Path()))
    points = np.concatenate([lane.centre[2::10] for lane in road_map.lanes if lane.kind == "driving"])
    heights, found = probe(field, road_map, points)
    assert np.ptp(points[:, 2]) > 3
    # Where lanes overlap in a junction, the map itself gives them different heights.
    assert np.quantile(np.abs(heights), 0.98) < 0.06
    assert Label.TERRAIN not in found


def test_stop_lines_are_painted(field):
    signals = (*field.road_map.lights, *field.road_map.stop_signs)
    lines = [line for signal in signals for line in signal.stop_lines]
    points = [(line.x + 0.2 * math.cos(line.yaw), line.y + 0.2 * math.sin(line.yaw), line.z) for line in lines]
    assert probe(field, field.road_map, points)[1] == {Label.ROAD_LINE}


def test_a_stop_sign_faces_its_stop_line(field):
    head = field.road_map.stop_signs[0].head
    camera = Sensor("class", SensorKind.SEMANTIC, Mount(z=head.z), 0, ONE_PIXEL)
    ego = {"x": head.x + 8 * math.cos(head.yaw), "y": head.y + 8 * math.sin(head.yaw), "yaw": head.yaw + math.pi}
    assert tuple(field.read(camera, **ego)[0, 0, 2::-1]) == Label.TRAFFIC_SIGN.value
