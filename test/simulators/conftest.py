import math
from dataclasses import replace
from pathlib import Path

import pytest

from anticarla_ros.model import Control, Scene
from anticarla_ros.roads import Course, find_town, generate_route, load_map


@pytest.fixture(scope="session")
def midtown():
    return load_map(find_town("midtown", Path()))


@pytest.fixture(scope="session")
def scene_on(midtown):
    """Makes a scene on a generated route. Midtown's route 1 starts on a straight avenue, with a light at 68 m."""

    def make(route=1, road_map=midtown, **changes):
        return replace(Scene("test", 1, road_map.town, generate_route(road_map, route, 200.0), 11.0, 40.0), **changes)

    return make


@pytest.fixture(scope="session")
def drive():
    """Gives the frames of a scene under one control, or under a function from the latest frame to a control."""

    def run(simulator, scene, seconds, control):
        frames = [simulator.reset(scene)]
        for _ in range(round(seconds * 20)):
            frames.append(simulator.step(control(frames[-1]) if callable(control) else control))
        return frames

    return run


@pytest.fixture(scope="session")
def follower():
    return Follower


class Follower:
    """Follows a route with the gains of the bridge's PID agent, blind to all else, and brakes at `until` metres."""

    def __init__(self, scene, speed, until=math.inf):
        self.course, self.speed, self.until = Course(scene.route), speed, until
        self.s, self.offsets = scene.ego.start_offset, []
        self.error = self.integral = 0.0

    def __call__(self, frame):
        ego = frame.ego
        self.s, offset = self.course.project(ego.x, ego.y, self.s)
        self.offsets.append(offset)
        target = self.course.pose_at(self.s + 0.9 * self.speed)
        bearing = math.remainder(math.atan2(target.y - ego.y, target.x - ego.x) - ego.yaw, math.tau)
        if self.s > self.until:
            return Control(brake=1.0, steer=-0.9 * bearing)
        previous, self.error = self.error, (self.speed - ego.speed) * 3.6
        self.integral = min(max(self.integral + self.error, -40.0), 40.0)
        throttle = 0.206 * self.error + 0.0206 * self.integral + 0.515 * (self.error - previous)
        return Control(throttle=min(max(throttle, 0.0), 1.0), steer=-0.9 * bearing)
