"""Who had to give way, on either side of the road."""

from pathlib import Path

import numpy as np
import pytest
from mirrored_maps import mirrored

from anticarla_ros.model import ACTOR, RATE, ActorKind, Collision, Ego, Frame, Scene
from anticarla_ros.roads import Course, find_town, generate_route, load_map, movements_on
from anticarla_ros.scoring import Scorer

TURN = """scene turn {{
    track {{ town: "{}"  route: 4  length: 140 m  duration: 16 s  target_speed: 25 km/h }}
    event go {{ light: green }}
    actor it {{ model: car  approach: opposite }}
    event arrive {{ actor: it  speed: 40 km/h  meet: 50 % }}
}}"""
SPEED = 5.0


def test_a_mirrored_map_gives_the_same_verdict(run, tmp_path):
    (tmp_path / "left.xodr").write_text(mirrored(find_town("midtown", Path()).opendrive))
    right, left = (run(TURN.format(town), "passive") for town in ("midtown", tmp_path / "left.xodr"))
    assert "turning across oncoming traffic" in right.worst_failure.detail
    assert [(found.kind, found.time, found.detail) for found in left.infractions] == [
        (found.kind, found.time, found.detail) for found in right.infractions
    ]


def crash_at(town, route, way, conflict):
    """The ego and a car on the other way reach the conflict together. The car's track is 3 s long."""
    road_map, course = load_map(town), Course(route)
    theirs = road_map.movements[conflict.other]
    lanes = [road_map.lanes[index] for index in (theirs.entry, *theirs.lanes)]
    points = np.vstack([lane.centre[:-1, :2] for lane in lanes]) @ (1, 1j)
    along = np.r_[0, np.cumsum(abs(np.diff(points)))] - lanes[0].length - conflict.other_s
    scorer = Scorer(Scene("test", 1, town, route, SPEED, 9))
    for step in range(3 * RATE + 1):
        left = SPEED * (step / RATE - 3)
        pose = course.pose_at(way.start + conflict.s + left - 1)
        here, behind = np.interp([left - 1, left - 1.1], along, points)
        velocity = (here - behind) / 0.1 * SPEED
        car = 1000, 0, here.real, here.imag, pose.z, np.angle(velocity), velocity.real, velocity.imag, 4.6, 1.85, 1.5
        ego, lights = Ego(pose.x, pose.y, pose.z, pose.yaw, speed=SPEED), np.full(len(road_map.lights), 2, np.uint8)
        hits = (Collision(1000, ActorKind.VEHICLE),) if step == 3 * RATE else ()
        found = scorer.observe(Frame(step, ego, np.array([car], ACTOR), lights, hits))
    return found[-1]


@pytest.mark.parametrize("gives_way", [True, False])
def test_the_maps_priorities_decide_who_had_to_give_way(shared, gives_way):
    town = find_town(str(shared / "cases/maps/roundabout-gridlock/map.xodr"), Path())
    routes = (generate_route(load_map(town), number, 120) for number in range(1, 9))
    route, way, conflict = next(
        (route, way, conflict)
        for route in routes
        for way in movements_on(load_map(town), route)
        for conflict in way.movement.conflicts
        if conflict.gives_way == gives_way and way.start > 15
    )
    assert ("did not have the right of way" in crash_at(town, route, way, conflict).detail) == gives_way
