from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from anticarla_ros.model import ACTOR, ActorKind, Ego, Frame, LightState, Scene, Weather
from anticarla_ros.roads import find_town, generate_route, load_map
from anticarla_ros.simulators.embedded.sensors import SensorRig


class Field:
    """Level land far from the roads, where nothing stands but what a test puts there. The ego faces along x."""

    X, Y = 1200.0, 900.0

    def __init__(self, road_map):
        self.road_map = road_map
        self.scene = Scene("field", 1, road_map.town, generate_route(road_map, 1, 100), 10.0, 10.0)

    def box(self, ahead, left=0.0, size=(1.0, 1.0, 1.0), *, z=0.0, yaw=0.0, kind=ActorKind.STATIC, vx=0.0):
        """`ahead` and `left` place its centre."""
        return (100, kind, self.X + ahead, self.Y + left, z, yaw, vx, 0.0, *size)

    def frame(self, boxes=(), step=0, light=LightState.RED, **ego):
        lights = np.full(len(self.road_map.lights), light, np.uint8)
        return Frame(step, Ego(**{"x": self.X, "y": self.Y, **ego}), np.array(list(boxes), ACTOR), lights)

    def rig(self, sensors, **scene):
        rig = SensorRig(sensors)
        rig.reset(replace(self.scene, **scene), self.road_map)
        return rig

    def read(self, sensor, boxes=(), weather=None, **frame):
        return self.rig([sensor], weather=weather or Weather()).read(self.frame(boxes, **frame), [sensor.id])[sensor.id]


@pytest.fixture(scope="session")
def field():
    return Field(load_map(find_town("midtown", Path())))
