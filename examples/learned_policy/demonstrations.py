"""Drives training scenes, and notes for each image what the ground-truth pilot would do."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from policy import CAMERA, SPEED_GAIN, STEPS_PER_DECISION, Policy, StateTracker, acceleration_of, pedals

from anticarla_ros.driving.observe import mission_of, observe
from anticarla_ros.model import Agent, BuiltinStack, Control, Ego, Frame, LightState, Mount, Scene, Sensor, SensorKind
from anticarla_ros.pilot import Pilot
from anticarla_ros.pilot.control import Controller
from anticarla_ros.pilot.path import Path
from anticarla_ros.pilot.planner import Plan
from anticarla_ros.roads import Course, load_map, stops_on
from anticarla_ros.sampling import make_sampler
from anticarla_ros.sdl import Scenario
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.simulators.embedded.sensors import SensorRig

_TEACHER = Agent(stack=BuiltinStack("ground_truth"))
_LENS = {"image_size_x": CAMERA["width"], "image_size_y": CAMERA["height"], "fov": CAMERA["fov"]}
_CAMERA = Sensor("camera", SensorKind.RGB, Mount(x=CAMERA["x"], z=CAMERA["z"]), attributes=_LENS)
_SHIFT, _TURN = 0.45, math.radians(5)  # standard deviations of the camera's pose
_LOST = 3.0  # m from the route
_SIGHT = 35.0  # m
_HALF_LANE = 1.8  # m
_FIRM_STOP = -2.0  # m/s; a target speed below 0 holds the brake
_KEPT_WHEN_STANDING = 0.4


class Example(NamedTuple):
    image: NDArray[np.uint8]
    state: NDArray[np.float32]
    action: tuple[float, float]
    """The pilot's steering, and the target speed that gives its acceleration."""
    hints: tuple[float, ...]
    """Facts of the scene that the network also learns to tell, so that it needs fewer examples."""


def collect(scenario: Scenario, drives: int, seed: int, student: Policy | None) -> dict[str, NDArray[Any]]:
    """An array for each field of `Example`. The student drives, if there is one, and otherwise the pilot."""
    sampler, random = make_sampler("halton", scenario.space, seed), np.random.default_rng(seed)
    examples: list[Example] = []
    with closing(EmbeddedSimulator(_TEACHER)) as simulator:
        for scene_seed in random.integers(2**31, size=drives).tolist():
            examples += _drive(simulator, scenario.scene(sampler.ask().values, scene_seed), student, random)
    return {name: np.array(column) for name, column in zip(Example._fields, zip(*examples, strict=True), strict=True)}


def _drive(
    simulator: EmbeddedSimulator, scene: Scene, student: Policy | None, random: np.random.Generator
) -> Iterator[Example]:
    frame = simulator.reset(scene)
    mission, road_map = mission_of(scene, frame), load_map(scene.town)
    course, stops = Course(mission.route), stops_on(road_map, mission.route)
    pilot, steering = Pilot(_TEACHER).driver(mission), Controller(course)
    waypoints = mission.route.waypoints
    tracker = StateTracker([(point.x, point.y) for point in waypoints], [point.manoeuvre for point in waypoints])
    camera = SensorRig([_CAMERA])
    camera.reset(scene, road_map)
    progress = 0.0
    for step in count():
        ego = frame.ego
        progress, offset = course.project(ego.x, ego.y, progress)
        if frame.time >= scene.duration or progress > course.length - 1 or abs(offset) > _LOST or frame.collisions:
            return
        control, state = pilot.drive(observe(frame, {})), tracker.update((ego.x, ego.y), ego.speed)
        if step % STEPS_PER_DECISION == 0:
            is_kept = ego.speed > 0.1 or random.random() < _KEPT_WHEN_STANDING
            # The pilot never leaves the middle of its lane, so a displaced camera has to show the way back.
            view = ego if student else _displaced(ego, random)
            if student or is_kept:
                image = camera.read(replace(frame, ego=view), [_CAMERA.id])[_CAMERA.id]
            if is_kept:
                steer = steering.follow(Plan(Path(), 0.0), progress, view).steer
                speed = max(ego.speed + acceleration_of(control.throttle, control.brake) / SPEED_GAIN, _FIRM_STOP)
                yield Example(image[:, :, :3], state, (steer, speed), _hints(frame, stops, progress))
            if student:
                own_steer, own_speed = student.decide(image, state)
        if student:
            throttle, brake = pedals(own_speed, ego.speed)
            control = Control(throttle, own_steer, brake)
        frame = simulator.step(control)


def _displaced(ego: Ego, random: np.random.Generator) -> Ego:
    left, turn = random.normal(0, (_SHIFT, _TURN)).tolist()
    return replace(ego, x=ego.x - left * math.sin(ego.yaw), y=ego.y + left * math.cos(ego.yaw), yaw=ego.yaw + turn)


def _hints(frame: Frame, stops: Any, progress: float) -> tuple[float, ...]:
    """Whether the light ahead says stop or go, and how near its line and the next road user are, from 0 to 1."""
    ego, actors = frame.ego, frame.actors
    stop = next((stop for stop in stops if 0 < stop.s - progress < _SIGHT), None)
    light = frame.lights[stop.signal.index] if stop and stop.kind == "light" else LightState.OFF
    places = (actors["x"] - ego.x + 1j * (actors["y"] - ego.y)) * np.exp(-1j * ego.yaw)
    gap = places.real[(places.real > 0) & (abs(places.imag) < _HALF_LANE)].min(initial=_SIGHT)
    to_line = stop.s - progress if stop else _SIGHT
    says_stop = light in {LightState.RED, LightState.YELLOW}
    return says_stop, light == LightState.GREEN, (1 - to_line / _SIGHT) ** 2, (1 - gap / _SIGHT) ** 2
