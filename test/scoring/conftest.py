"""Synthetic frames: an ego and other actors that follow a script along a route, with no physics."""

import math
from bisect import bisect
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from shapely import affinity, box

from anticarla_ros.agent import load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import (
    ACTOR,
    RATE,
    STEP,
    ActorKind,
    Body,
    Collision,
    Ego,
    Frame,
    Job,
    LightState,
    Scene,
    Scoring,
    Setup,
)
from anticarla_ros.roads import Course, find_town, generate_route, load_map, stops_on
from anticarla_ros.scoring import Scorer
from anticarla_ros.sdl import load_scenario

SIZES = {ActorKind.VEHICLE: (4.6, 1.85, 1.5), ActorKind.PEDESTRIAN: (0.5, 0.5, 1.8), ActorKind.STATIC: (1, 1, 1)}
ROADS = {
    "avenue": lambda kind, turn, lane: (kind, turn) == ("light", "STRAIGHT") and lane.left is not None,
    "street": lambda kind, turn, lane: (kind, turn) == ("light", "STRAIGHT") and lane.left is lane.right is None,
    "left turn": lambda kind, turn, lane: (kind, turn) == ("light", "LEFT"),
    "stop sign": lambda kind, turn, lane: kind == "stop_sign",
}
"""Each has its first stop line 70 m along. A street's centre line is solid, and an avenue has a lane to the left."""
LINE = 70
STACKS = {"pilot": "pilot, perception: ground_truth", "passive": "passive"}


@cache
def midtown_route(road):
    town = find_town("midtown", Path())
    road_map = load_map(town)
    for number in range(1, 200):
        route = generate_route(road_map, number, 250)
        stop = next(iter(stops_on(road_map, route)), None)
        if stop is None or not LINE <= stop.s < LINE + 50:
            continue
        waypoints = route.waypoints[round(stop.s) - LINE :]
        lane = road_map.locate(waypoints[0].x, waypoints[0].y, waypoints[0].z).lane
        is_solid = road != "street" or lane.left_marking.type.name.startswith("SOLID")
        if is_solid and ROADS[road](stop.kind, waypoints[LINE + 8].manoeuvre.name, lane):
            return town, replace(route, waypoints=waypoints)
    raise LookupError(road)


def scene_on(road="avenue", duration=15.0, profile="leaderboard-2.1", hazards=(), **settings):
    town, route = midtown_route(road)
    return Scene("test", 1, town, route, 40 / 3.6, duration, scoring=Scoring(profile, settings), hazards=hazards)


def over_time(script, time):
    """A script is a number, or (time, value) pairs with straight lines between them."""
    if not isinstance(script, list):
        return script
    index = min(max(bisect(script, (time,)), 1), len(script) - 1)
    (start, first), (end, last) = script[index - 1 : index + 1]
    return float(first + (last - first) * min(max((time - start) / (end - start), 0), 1))


def state(course, s, offset, time):
    """The pose of a body that follows scripts of distance and offset, and its velocity."""
    here, there = (course.pose_at(over_time(s, t), over_time(offset, t)) for t in (time, time + STEP))
    return here, (there.x - here.x) * RATE, (there.y - here.y) * RATE


def actor_row(course, time, s, offset=0.0, kind=ActorKind.VEHICLE, id=1000, z=0.0, size=None):  # noqa: A002
    pose, vx, vy = state(course, s, offset, time)
    yaw = math.atan2(vy, vx) if math.hypot(vx, vy) > 0.01 else pose.yaw
    return id, kind, pose.x, pose.y, pose.z + z, yaw, vx, vy, *(size or SIZES[kind])


def outline(x, y, yaw, length, width):
    upright = box(x - length / 2, y - width / 2, x + length / 2, y + width / 2)
    return affinity.rotate(upright, yaw, use_radians=True)


def touches(ego, row):
    if math.hypot(row["x"] - ego.x, row["y"] - ego.y) > 12 or abs(row["z"] - ego.z) > 2:
        return False
    other = outline(*row[["x", "y", "yaw", "length", "width"]].tolist())
    return outline(ego.x, ego.y, ego.yaw, ego.body.length, ego.body.width).intersects(other)


def frames_of(scene, s, offset=0.0, actors=(), red=(0, 0), yellow=0, events=None, body=None, **fields):
    """Every light is red for the span `red`, after `yellow` seconds. `events` are by step, and `fields` a frame's."""
    road_map, course, ego = load_map(scene.town), Course(scene.route), None
    for step in range(round(scene.duration * RATE) + 1):
        time, before = step / RATE, ego
        pose, vx, vy = state(course, s, offset, time)
        speed = math.hypot(vx, vy)
        yaw = math.atan2(vy, vx) if speed > 0.01 else pose.yaw
        acceleration = (speed - before.speed) * RATE if before else 0.0
        ego = Ego(pose.x, pose.y, pose.z, yaw, speed=speed, acceleration=acceleration, body=body or Body())
        rows = np.array([actor_row(course, time, **actor) for actor in actors], ACTOR)
        light = LightState.RED if red[0] <= time < red[1] else LightState.GREEN
        light = LightState.YELLOW if red[0] - yellow <= time < red[0] else light
        hits = tuple(Collision(int(row["id"]), ActorKind(row["kind"])) for row in rows if touches(ego, row))
        yield Frame(
            step,
            ego,
            rows[rows["id"] > 0],
            np.full(len(road_map.lights), light, np.uint8),
            hits,
            road_map.crossed_markings(before, ego) if before else (),
            (events or {}).get(step, ()),
            **fields,
        )


def score(scene, **script):
    scorer = Scorer(scene)
    for frame in frames_of(scene, **script):
        scorer.observe(frame)
        if scorer.ended:
            break
    return scorer.result()


@pytest.fixture(name="scene_on", scope="session")
def scene_on_fixture():
    return scene_on


@pytest.fixture(name="frames_of", scope="session")
def frames_of_fixture():
    return frames_of


@pytest.fixture(name="score", scope="session")
def score_fixture():
    return score


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Drives SDL text or a file on the embedded simulator. `values` are by name, with `__` for the dot."""
    folder, runners = tmp_path_factory.mktemp("scenes"), {}

    @cache
    def scenario_of(source):
        if isinstance(source, str):
            (folder / "scene.sdl").write_text(source)
        return load_scenario(source if isinstance(source, Path) else folder / "scene.sdl")

    def run(source, stack="pilot", seed=1, **values):
        if stack not in runners:
            (folder / "agent.yaml").write_text(f"stack: {{builtin: {STACKS[stack]}}}\nsensors: []\n")
            runners[stack] = LocalRunner(Setup(load_agent(folder / "agent.yaml")))
        scene = scenario_of(source).scene({name.replace("__", "."): value for name, value in values.items()}, seed)
        return runners[stack].run(Job(1, scene)).result

    yield run
    for runner in runners.values():
        runner.close()
