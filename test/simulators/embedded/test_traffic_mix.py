"""Heavy vehicles, cyclists, parked vehicles, lane changes, and maps other than a town's grid."""

import subprocess
import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from mirrored_maps import mirrored

from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import ActorClass, Agent, Body, BuiltinStack, Control, EgoStart, Job, Setup, Town, Traffic
from anticarla_ros.roads import find_town, generate_route, load_map
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.simulators.embedded.boxes import Boxes, centres, gaps, velocities
from anticarla_ros.simulators.embedded.network import load_network

STOP = Control(brake=1.0)
MIXED = Traffic(vehicles=20, pedestrians=10, cyclists=6, parked=25, heavy=0.4)


@pytest.fixture(scope="module")
def motorway():
    return load_map(find_town("motorway", Path()))


@pytest.fixture(scope="module")
def record(drive):
    def frames_of(scene, seconds, body=None):
        with closing(EmbeddedSimulator(Agent(body=body or Body()))) as simulator:
            return drive(simulator, scene, seconds, STOP)

    return frames_of


@pytest.fixture(scope="module")
def mixed(record, scene_on):
    return record(scene_on(2, traffic=MIXED), 25, Body(length=12, width=2.5, wheelbase=6))


def least_gap(frames):
    """Between a vehicle and anybody else."""
    least = np.inf
    for actors in (frame.actors for frame in frames[::5]):
        room = gaps(Boxes.of_actors(actors[:, None]), Boxes.of_actors(actors))
        least = min(least, room[(actors["kind"][:, None] == 0) & ~np.eye(len(actors), dtype=bool)].min())
    return least


def place_of(road_map, actor):
    return road_map.locate(*(float(actor[name]) for name in ("x", "y", "z", "yaw")))


def test_a_scene_has_the_counts_classes_and_sizes_that_it_asks_for(mixed):
    actors, classes = mixed[0].actors, mixed[0].classes
    driving = Counter(classes.get(actor, ActorClass.CAR) for actor in actors["id"].tolist() if actor < 70_000)
    assert (len(actors), driving[ActorClass.CAR], driving[ActorClass.BICYCLE]) == (61, 12, 6)
    lengths = {classes[int(actor["id"])]: float(actor["length"]) for actor in actors if actor["id"] in classes}
    assert (lengths[ActorClass.TRUCK], lengths[ActorClass.BICYCLE]) == (8, 1.75)


def test_mixed_traffic_touches_nobody_nor_a_bus_as_the_ego(mixed):
    assert least_gap(mixed) > 0
    assert not any(frame.collisions for frame in mixed)


def test_cyclists_ride_near_the_kerb_and_parked_vehicles_stand_beside_the_lane(mixed, midtown):
    actors = np.array([frame.actors for frame in mixed])
    cyclists, parked = (actors[:, actors[0]["id"] // 10_000 == tens] for tens in (5, 7))
    assert 4 <= abs(velocities(cyclists)).max() < 7
    assert [place_of(midtown, each).offset for each in cyclists[0]] == pytest.approx([-1.05] * 6, abs=0.1)
    assert (parked == parked[0]).all()
    assert all(-place_of(midtown, each).offset - each["width"] / 2 > 1.75 for each in parked[0])


def test_motorway_traffic_is_fast_and_changes_lane_smoothly_round_an_ego_that_stands(record, scene_on, motorway):
    frames = record(scene_on(1, motorway, traffic=Traffic(40, heavy=0.3), ego=EgoStart(start_offset=150)), 25)
    stayed = np.isin(frames[0].actors["id"], frames[-1].actors["id"])
    cars = np.array([frame.actors[np.isin(frame.actors["id"], frames[-1].actors["id"])] for frame in frames])
    speeds, is_truck = abs(velocities(cars)), cars[0]["length"] == 8
    assert np.median(abs(velocities(frames[0].actors))) > 18
    assert speeds[:, is_truck].max() < 25.2
    assert 33 < speeds.max() < 36.4
    lanes = [[place_of(motorway, car).lane.lane_id for car in row] for row in cars[[0, -1]]]
    assert 3 <= np.count_nonzero(np.subtract(*lanes)) < stayed.sum()
    sideways = (np.diff(velocities(cars), axis=0) * np.exp(-1j * cars["yaw"][1:])).imag * 20
    assert abs(sideways).max() < 4
    assert least_gap(frames) > 0.2
    assert not any(frame.collisions for frame in frames)


def test_a_mirrored_town_has_the_mirrored_traffic(record, scene_on, midtown):
    left_hand = load_map(Town.from_opendrive("mirrored", mirrored(midtown.town.opendrive)))
    right, left = (record(scene_on(2, each, traffic=MIXED), 15)[-1].actors for each in (midtown, left_hand))
    assert abs(centres(right) - centres(left).conjugate()).max() < 0.1


@pytest.mark.parametrize(
    ("case", "route"), [("roundabout-gridlock", 2), ("roundabout-gridlock", 3), ("road-linked-to-itself", 1)]
)
def test_the_pilot_gets_round_a_ring_in_traffic(shared, scene_on, case, route):
    road_map = load_map(find_town("map.xodr", shared / "cases/maps" / case))
    scene = scene_on(route=1, traffic=Traffic(15), duration=90)
    scene = replace(scene, town=road_map.town, route=generate_route(road_map, route, 120))
    with closing(LocalRunner(Setup(Agent(stack=BuiltinStack("ground_truth"))))) as runner:
        result = runner.run(Job(1, scene)).result
    assert (result.ending, result.infractions) == ("completed", ())
    assert load_network(road_map).driving.lanes


@pytest.mark.parametrize("damage", [lambda text: text[: len(text) // 2], lambda text: text.replace(b"36.11", b"16.11")])
def test_a_damaged_network_in_the_cache_is_rebuilt(motorway, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("ANTICARLA_CACHE", str(tmp_path))
    road_map = load_map(Town.from_opendrive(tmp_path.name, f"{motorway.town.opendrive}<!-- {tmp_path.name} -->"))
    file = load_network(road_map).file
    sound = file.read_bytes()
    file.write_bytes(damage(sound))
    assert file.read_bytes() != sound
    assert load_network(road_map).file.read_bytes() == sound


def test_the_bundled_motorway_is_what_its_script_writes(motorway):
    script = "from tools.motorway import opendrive; print(opendrive(), end='')"
    root = Path(__file__).resolve().parents[3]
    written = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True, check=True)
    assert written.stdout == motorway.town.opendrive
    assert len({(round(at.y, 2), round(at.yaw, 4)) for at in generate_route(motorway, 1, 600).waypoints}) == 1
