"""Each signal against arithmetic or against Shapely."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from shapely import affinity, box

from anticarla_ros.catalogue import load_catalogue
from anticarla_ros.model import (
    ACTOR,
    STEP,
    ActorKind,
    Compound,
    Ego,
    Expectation,
    Frame,
    Number,
    Operator,
    Scene,
    Signal,
    Story,
    Temporal,
)
from anticarla_ros.model.story import Actor, OnRoute
from anticarla_ros.roads import Course, find_town, generate_route, load_map
from anticarla_ros.signals import SIGNALS, RequirementMonitor, SignalLog, Signals, label, reading
from anticarla_ros.signals.boxes import Boxes, distance, time_to_collision

MANUAL = Path(__file__).parents[2] / "docs" / "signals.md"
LEAD, OTHER, TRAFFIC = 100, 101, 1000
ENDS = (4.9 + 4.0) / 2


def scene_on(town_name, route, length):
    town, car = find_town(town_name, Path()), load_catalogue()["car"]
    story = Story(tuple(Actor(name, car, OnRoute(0)) for name in ("lead", "other")))
    return Scene("test", 1, town, generate_route(load_map(town), route, length), 10, 10, story=story)


@pytest.fixture(scope="module")
def straight():
    return scene_on("motorway", 1, 500)


def frame_of(scene, s, speed, *actors, step=0, offset=0.0):
    """Each actor is (id, s, offset, speed), and maybe a kind and a height above the road."""
    course, rows = Course(scene.route), []
    for actor, at, aside, own_speed, *rest in actors:
        pose, (kind, z) = course.pose_at(at, aside), rest or (ActorKind.VEHICLE, 0)
        velocity = own_speed * math.cos(pose.yaw), own_speed * math.sin(pose.yaw)
        rows.append((actor, kind, pose.x, pose.y, pose.z + z, pose.yaw, *velocity, 4.0, 2.0, 1.5))
    pose, lights = course.pose_at(s, offset), np.zeros(len(load_map(scene.town).lights), np.uint8)
    return Frame(step, Ego(pose.x, pose.y, pose.z, pose.yaw, speed=speed), np.array(rows, ACTOR), lights)


def read(scene, frames, name, *actors):
    signals = Signals(scene)
    for frame in frames:
        signals.update(frame)
    return signals.value(Signal(name, actors))


def test_distance_and_time_to_collision_agree_with_shapely():
    rng = np.random.default_rng(1)
    first, second = np.zeros((2, 300), ACTOR)
    for rows in (first, second):
        for name, low, high in (
            ("x", -9, 9),
            ("y", -9, 9),
            ("yaw", -4, 4),
            ("vx", -5, 5),
            ("vy", -5, 5),
            ("length", 0.3, 12),
            ("width", 0.3, 3),
        ):
            rows[name] = rng.uniform(low, high, len(rows))

    def apart(pair, time):
        shapes = [
            affinity.translate(
                affinity.rotate(box(-length / 2, -width / 2, length / 2, width / 2), yaw, use_radians=True),
                x + vx * time,
                y + vy * time,
            )
            for _, _, x, y, _, yaw, vx, vy, length, width, _ in (row.tolist() for row in pair)
        ]
        return shapes[0].distance(shapes[1])

    pairs, boxes = list(zip(first, second, strict=True)), (Boxes.of(first), Boxes.of(second))
    assert distance(*boxes) == pytest.approx([apart(pair, 0) for pair in pairs], abs=1e-6)
    times = time_to_collision(*boxes)
    assert 20 < ((times > 0) & np.isfinite(times)).sum() < 200
    for pair, time in zip(pairs, times, strict=True):
        if math.isfinite(time):
            assert apart(pair, time) < 1e-6
        assert time == 0 or all(apart(pair, share * min(time, 8)) > 0 for share in (0.2, 0.5, 0.99))


@pytest.mark.parametrize(
    ("name", "actors", "expected"),
    [
        ("gap", ("ego", "lead"), 40 - ENDS),
        ("distance", ("ego", "lead"), 40 - ENDS),
        ("headway", ("ego", "lead"), (40 - ENDS) / 20),
        ("ttc", ("ego", "lead"), (40 - ENDS) / 5),
        ("ttc", ("ego", "front"), (40 - ENDS) / 5),
        ("ttc", ("ego", "any"), (100 - ENDS) / 20),
        ("gap", ("ego", "front"), 40 - ENDS),
        ("ttc", ("lead", "other"), 56 / 15),
        ("headway", ("lead", "front"), 56 / 15),
        ("headway", ("lead", "ego"), math.inf),
        ("gap", ("lead", "ego"), 40 - ENDS),
        ("distance", ("lead", "any"), math.hypot(26, 1.75)),
        ("distance", ("ego", "any"), math.hypot(10 - ENDS, 3.75 - 1.925)),
        ("distance", ("ego", "pedestrian"), math.hypot(20 - ENDS, 9 - 1.925)),
        ("gap", ("ego", "any"), 10 - ENDS),
        ("gap", ("ego", "absent"), math.inf),
        ("ttc", ("absent", "front"), math.inf),
        ("speed", ("lead",), 15),
        ("speed", ("absent",), math.nan),
        ("progress", ("other",), 200),
        ("progress", ("ego",), 100),
        ("road.speed_limit", (), 130 / 3.6),
    ],
)
def test_a_signal_has_the_value_that_arithmetic_gives(straight, name, actors, expected):
    beside, overhead = (TRAFFIC, 110, 3.75, 20), (TRAFFIC + 1, 108, 0, 0, ActorKind.VEHICLE, 6)
    walker = (TRAFFIC + 2, 80, -9, 0, ActorKind.PEDESTRIAN, 0)
    frame = frame_of(straight, 100, 20, (LEAD, 140, 0, 15), (OTHER, 200, 0, 0), beside, overhead, walker)
    assert read(straight, [frame], name, *actors) == pytest.approx(expected, abs=0.01, nan_ok=True)


def test_what_is_in_front_follows_the_ego_into_another_lane(straight):
    frame = frame_of(straight, 100, 20, (LEAD, 120, 0, 0), (TRAFFIC, 150, 3.75, 0), offset=3.5)
    assert read(straight, [frame], "gap", "ego", "front") == pytest.approx(50 - ENDS, abs=0.01)
    assert read(straight, [frame], "lane_offset", "ego") == pytest.approx(-0.25, abs=0.01)


def test_what_is_in_front_is_found_round_a_corner():
    scene = scene_on("midtown", 4, 140)
    course = Course(scene.route)
    corner = course.s[abs(course.curvature).argmax()]
    frame = frame_of(scene, corner - 25, 5, (TRAFFIC, corner + 25, 0, 0), (TRAFFIC + 1, corner + 15, 3.5, 0))
    assert read(scene, [frame], "gap", "ego", "front") == pytest.approx(50 - ENDS, abs=0.2)
    assert read(scene, [frame], "ttc", "ego", "any") == pytest.approx((50 - ENDS) / 5, abs=0.05)


def test_an_actors_rates_come_from_its_motion(straight):
    frames = [frame_of(straight, 0, 0, (LEAD, 50, 0, speed), step=step) for step, speed in enumerate((10, 9.9, 9.6))]
    assert read(straight, frames[:1], "acceleration", "lead") == 0
    assert read(straight, frames, "acceleration", "lead") == pytest.approx(-6, abs=1e-3)
    assert read(straight, frames, "jerk", "lead") == pytest.approx(-80, abs=1e-2)


def test_a_whole_test_at_once_gives_what_each_frame_gives(straight, monkeypatch):
    monkeypatch.setattr(reading, "_BATCH", 7)
    frames = []
    for step in range(30):
        lead = [(LEAD, 60 + step, 0.1 * step, 20 - 0.01 * step**2)] * (4 < step < 22)
        walker = (TRAFFIC, 90, 3 - 0.1 * step, 0, ActorKind.PEDESTRIAN, 0)
        frames.append(frame_of(straight, 20 * step * STEP, 20, *lead, *[walker] * (step > 2), step=step))
    choices = [[()], [("ego",), ("lead",)], [("ego", "lead"), ("ego", "front"), ("lead", "any"), ("ego", "pedestrian")]]
    wanted = [Signal(name, actors) for name, kind in SIGNALS.items() for actors in choices[kind.actors]]
    log, signals, expected = SignalLog(straight, wanted), Signals(straight), []
    for frame in frames:
        log.observe(frame)
        signals.update(frame)
        expected.append([signals.value(signal) for signal in wanted])
    for signal, column in zip(wanted, np.array(expected).T, strict=True):
        assert log.series(signal) == pytest.approx(column, nan_ok=True), label(signal)


def test_the_margin_falls_as_a_requirement_gets_tight(straight):
    def margin(gap, weight=0.2):
        keeps = Compound(Operator.GREATER, (Signal("gap", ("ego", "front")), Number(5.0)))
        line = Expectation("room", Temporal("always", (keeps,)), weight=weight)
        monitor = RequirementMonitor(replace(straight, expectations=(line,)))
        monitor.observe(frame_of(straight, 0, 10, (TRAFFIC, gap + ENDS, 0, 0)))
        return monitor.margin()

    assert 1 > margin(15) > margin(8) > margin(5.5) > margin(4) == 0
    assert margin(5.5, weight=0) == 1


def test_the_manual_lists_every_signal_with_its_unit_and_scale():
    rows = re.findall(
        r"^\| `(?:ego\.)?([\w.]+)(?:\(a\))?` \| (\S+) \|.*\| ([\d.]+) \|$", MANUAL.read_text(), re.MULTILINE
    )
    assert rows == [(name, kind.unit, f"{kind.scale:g}") for name, kind in SIGNALS.items()]
