import gc
import math
import tracemalloc
from contextlib import closing
from dataclasses import replace

import numpy as np
import psutil
import pytest

from anticarla_ros.model import (
    ActorKind,
    Agent,
    Control,
    EgoStart,
    EnvironmentFailure,
    Gnss,
    LightState,
    Pose,
    Route,
    Sensor,
    SensorKind,
    Town,
    Traffic,
    Waypoint,
)
from anticarla_ros.roads import Course, load_map
from anticarla_ros.simulators.embedded import EmbeddedSimulator

STOP = Control(brake=1.0)
BUSY = Traffic(vehicles=30, pedestrians=10)
RAMP = """<OpenDRIVE><header revMajor="1" revMinor="4"/><road id="1" length="300" junction="-1">
<planView><geometry s="0" x="0" y="0" hdg="0" length="300"><line/></geometry></planView>
<elevationProfile><elevation s="0" a="0" b="0.1" c="0" d="0"/></elevationProfile>
<lanes><laneSection s="0"><center><lane id="0" type="none"/></center>
<right><lane id="-1" type="driving"><width sOffset="0" a="4" b="0" c="0" d="0"/></lane></right>
</laneSection></lanes></road></OpenDRIVE>"""


@pytest.fixture
def simulator():
    with closing(EmbeddedSimulator(Agent())) as made:
        yield made


@pytest.fixture
def ramp(scene_on):
    """One lane that climbs by a tenth and then ends."""
    route = Route("up", tuple(Waypoint(float(x), -2.0, x / 10, 0.0) for x in range(10, 200)))
    return replace(scene_on(), town=Town.from_opendrive("ramp", RAMP), route=route)


def bits(frames):
    return [(frame.ego, frame.actors.tobytes(), frame.lights.tobytes(), frame.collisions) for frame in frames]


@pytest.mark.parametrize("route", [2, 3, 4])
def test_the_bridges_pid_gains_keep_the_lane_and_the_speed(simulator, scene_on, drive, follower, route):
    scene = scene_on(route)
    agent = follower(scene, speed=6.0)
    frames = drive(simulator, scene, 30, agent)
    assert agent.s > 160
    assert max(map(abs, agent.offsets)) < 1.0
    assert [frame.ego.speed for frame in frames[100:]] == pytest.approx([6.0] * 501, abs=0.6)


def test_the_ego_climbs_with_its_nose_up(simulator, ramp, drive):
    ego = drive(simulator, ramp, 4, Control(throttle=0.8))[-1].ego
    assert ego.x > 20
    assert (ego.z, ego.pitch) == pytest.approx((ego.x / 10, -math.atan(0.1)), abs=0.01)


@pytest.mark.parametrize(
    ("ahead", "left", "up", "turn", "is_hit"),
    [
        (4.7, 0.0, 0.0, 0.0, True),
        (4.8, 0.0, 0.0, 0.0, False),
        (0.0, 1.8, 0.0, 0.0, True),
        (0.0, 1.9, 0.0, 0.0, False),
        (0.0, 3.2, 0.0, math.pi / 2, True),
        (3.2, 1.7, 0.0, -math.pi / 4, False),
        (0.0, 0.0, 1.4, 0.0, True),
        (0.0, 0.0, 6.0, 0.0, False),
        (0.0, 0.0, -6.0, 0.0, False),
    ],
)
def test_boxes_collide_only_where_they_overlap(simulator, scene_on, ahead, left, up, turn, is_hit):
    ego = simulator.reset(scene_on()).ego
    place = complex(ego.x, ego.y) + complex(ahead, left) * np.exp(1j * ego.yaw)
    simulator.place(100, ActorKind.VEHICLE, Pose(place.real, place.imag, ego.z + up, ego.yaw + turn), 0.0)
    assert bool(simulator.step(STOP).collisions) == is_hit


@pytest.mark.parametrize(("kind", "is_shoved"), [(ActorKind.VEHICLE, True), (ActorKind.PEDESTRIAN, False)])
def test_a_car_shoves_the_standing_ego_and_a_runner_does_not(simulator, scene_on, kind, is_shoved):
    scene = scene_on()
    course, start, frames = Course(scene.route), simulator.reset(scene).ego, []
    for step in range(30):
        pose = course.pose_at(0.0, 4.0 - step / 4)
        simulator.place(100, kind, Pose(pose.x, pose.y, pose.z, pose.yaw - np.pi / 2), 5.0)
        frames.append(simulator.step(STOP))
    assert any(frame.collisions for frame in frames)
    assert (np.hypot(frames[-1].ego.x - start.x, frames[-1].ego.y - start.y) > 0.05) == is_shoved


@pytest.mark.parametrize("kind", ActorKind)
def test_an_impact_shows_its_speed_and_stops_the_ego(simulator, scene_on, kind):
    scene = scene_on(ego=EgoStart(initial_speed=14.0))
    course = Course(scene.route)
    simulator.reset(scene)
    simulator.place(100, kind, course.pose_at(15.0), 0.0)
    frames = [simulator.step(Control(throttle=1.0)) for _ in range(60)]
    first, last = next(frame for frame in frames if frame.collisions), frames[-1]
    assert first.ego.speed > 14.0
    (hit,) = first.collisions
    assert hit.impulse_x * math.cos(first.ego.yaw) + hit.impulse_y * math.sin(first.ego.yaw) < -1000
    assert last.collisions
    assert course.project(last.ego.x, last.ego.y, 15.0)[0] < 12.5


def test_a_building_stops_the_ego(simulator, scene_on, drive, midtown):
    building = midtown.scenery[(midtown.scenery["length"] * midtown.scenery["width"]).argmax()]
    x, y, yaw = (float(building[name]) for name in ("x", "y", "yaw"))
    gaps = np.arange(building["length"] / 2 + 3, 0.0, -1.0).tolist()
    route = Route("wall", tuple(Waypoint(x - gap * math.cos(yaw), y - gap * math.sin(yaw), 0.0, yaw) for gap in gaps))
    last = drive(simulator, replace(scene_on(), route=route), 3, Control(throttle=1.0))[-1]
    assert [(hit.actor, hit.kind) for hit in last.collisions] == [(0, ActorKind.STATIC)]
    assert math.dist((last.ego.x, last.ego.y), (x, y)) > building["length"] / 2 + 2.3


def test_lights_take_turns_and_pass_through_yellow(simulator, scene_on, drive, midtown):
    states = np.array([frame.lights for frame in drive(simulator, scene_on(), 45, STOP)])
    changes = {(int(a), int(b)) for a, b in zip(states[:-1].flat, states[1:].flat, strict=True) if a != b}
    red, yellow, green = LightState.RED, LightState.YELLOW, LightState.GREEN
    assert changes == {(red, green), (green, yellow), (yellow, red)}
    assert (states == green).any(axis=0).all()
    for one in midtown.lights:
        rivals = [
            other.index for other in midtown.lights if other.junction == one.junction and other.group != one.group
        ]
        assert (states[states[:, one.index] != red][:, rivals] == red).all()


def test_a_scene_gives_the_same_bits_whatever_ran_before(simulator, scene_on, drive, follower, ramp):
    scene = scene_on(3, traffic=BUSY)
    first = bits(drive(simulator, scene, 8, follower(scene, 8.0)))
    drive(simulator, replace(ramp, seed=2, traffic=Traffic(5, 5)), 3, Control(throttle=1.0))
    with closing(EmbeddedSimulator(Agent())) as other:
        assert bits(drive(other, scene, 8, follower(scene, 8.0))) == first
        assert bits([other.reset(replace(scene, seed=2))]) != first[:1]


def test_a_simulator_that_lost_sumo_says_so_and_leaves_the_other_alone(simulator, scene_on):
    scene = scene_on(traffic=Traffic(2, 0))
    with closing(EmbeddedSimulator(Agent())) as earlier:
        earlier.reset(scene)
        simulator.reset(scene)
        with pytest.raises(EnvironmentFailure, match="another simulator"):
            earlier.step(STOP)
    assert len(simulator.step(STOP).actors) == 2


def test_stepping_without_a_scene_is_refused(simulator):
    with pytest.raises(EnvironmentFailure, match="reset it first"):
        simulator.step(STOP)


def test_resets_print_nothing_and_leak_neither_files_nor_objects(simulator, ramp, drive, capfd):
    def measure(resets):
        for seed in range(resets):
            drive(simulator, replace(ramp, seed=seed, traffic=Traffic(5, 0)), 0.2, STOP)
        gc.collect()
        return psutil.Process().num_fds(), tracemalloc.get_traced_memory()[0]

    measure(1)
    tracemalloc.start()
    (files, memory), (files_later, memory_later) = measure(3), measure(20)
    tracemalloc.stop()
    assert files_later <= files
    assert memory_later - memory < 100_000
    assert capfd.readouterr() == ("", "")


def test_a_town_too_small_for_its_traffic_takes_what_fits_and_lets_it_out(simulator, ramp, drive):
    frames = drive(simulator, replace(ramp, traffic=Traffic(200, 20)), 15, STOP)
    assert 25 < len(frames[0].actors) < 33
    assert len(frames[-1].actors) < len(frames[0].actors)
    assert frames[-1].actors["z"] == pytest.approx(frames[-1].actors["x"] / 10, abs=0.1)


def test_a_town_is_converted_once_and_again_if_the_cache_is_emptied(simulator, ramp, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTICARLA_CACHE", str(tmp_path))
    scene = replace(ramp, town=Town.from_opendrive("again", RAMP + "\n"), traffic=Traffic(1, 0))
    simulator.reset(scene)
    (converted,) = tmp_path.rglob("*.xml")
    written = converted.stat().st_mtime_ns
    load_map.cache_clear()
    simulator.reset(scene)
    assert converted.stat().st_mtime_ns == written
    converted.unlink()
    assert len(simulator.reset(scene).actors) == 1


def test_a_sensor_reads_the_latest_frame_of_the_latest_scene(scene_on, drive, midtown):
    with closing(EmbeddedSimulator(Agent(sensors=(Sensor("gnss", SensorKind.GNSS),)))) as simulator:
        for route in (1, 2):
            ego = drive(simulator, scene_on(route), 1, Control(throttle=1.0))[-1].ego
            fix = simulator.sense({"gnss"})["gnss"]
            assert isinstance(fix, Gnss)
            assert midtown.from_geo(fix.latitude, fix.longitude, 0.0)[:2] == pytest.approx((ego.x, ego.y), abs=0.05)
