"""From ground truth to what the bridge's topics would say of it."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from anticarla_ros.model import Frame, Mission, Observation, Odometry, Reading, Scene, Weather
from anticarla_ros.model.observation import RainReading
from anticarla_ros.roads import Course


def observe(frame: Frame, readings: Mapping[str, Reading], weather: Weather = Weather()) -> Observation:  # noqa: B008
    """`weather` is the scene's."""
    ego = frame.ego
    sin_pitch, cos_pitch = math.sin(ego.pitch / 2), math.cos(ego.pitch / 2)
    sin_yaw, cos_yaw = math.sin(ego.yaw / 2), math.cos(ego.yaw / 2)
    origin = ego.body.origin
    level = origin * math.cos(ego.pitch)
    odometry = Odometry(
        position=(
            ego.x + level * math.cos(ego.yaw),
            ego.y + level * math.sin(ego.yaw),
            ego.z - origin * math.sin(ego.pitch),
        ),
        orientation=(-sin_pitch * sin_yaw, sin_pitch * cos_yaw, cos_pitch * sin_yaw, cos_pitch * cos_yaw),
        velocity=(ego.speed, ego.lateral_speed + origin * ego.yaw_rate, 0.0),
        yaw_rate=ego.yaw_rate,
    )
    speed = float(np.float32(ego.speed))
    rain = RainReading.of(frame.weather or weather)
    return Observation(frame.step, odometry, speed, frame.actors, frame.lights, readings, frame.classes, rain)


def mission_of(scene: Scene, first: Frame) -> Mission:
    """The scene's route, from the last waypoint that the ego has reached at its start."""
    passed = int(np.searchsorted(Course(scene.route).s, scene.ego.start_offset, side="right")) - 1
    route = replace(scene.route, waypoints=scene.route.waypoints[passed:])
    reverses = scene.story.ego is not None and scene.story.ego.reverses
    return Mission(
        scene.town, route, -scene.target_speed if reverses else scene.target_speed, first.ego.body, scene.stack
    )
