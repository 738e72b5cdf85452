from contextlib import closing

import numpy as np
import pytest
import shapely

from anticarla_ros.model import ActorKind, Agent, Control, EgoStart, LightState, Traffic
from anticarla_ros.roads import Course, find_town, load_map
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.simulators.embedded.boxes import Boxes, centres, gaps, velocities

STOP = Control(brake=1.0)
BUSY = Traffic(vehicles=30, pedestrians=10)


@pytest.fixture
def simulator():
    with closing(EmbeddedSimulator(Agent())) as made:
        yield made


class Recording:
    """Forty seconds of traffic around an ego that stands, as arrays of frames x actors."""

    def __init__(self, road_map, scene, frames):
        self.road_map, self.scene, self.frames = road_map, scene, frames
        self.actors = np.array([frame.actors for frame in frames])
        self.lights = np.array([frame.lights for frame in frames])
        self.cars, self.walkers = self.actors[:, : BUSY.vehicles], self.actors[:, BUSY.vehicles :]

    def passages(self, signals):
        """The signal, the frame and the car, each time that a bumper passes a stop line."""
        noses = centres(self.cars) + np.exp(1j * self.cars["yaw"]) * self.cars["length"] / 2
        for signal in signals:
            for line in signal.stop_lines:
                local = (noses - complex(line.x, line.y)) * np.exp(-1j * line.yaw)
                passes = (local.real[:-1] < 0) & (local.real[1:] >= 0) & (abs(local[1:]) < 1.2)
                yield from ((signal, step + 1, car) for step, car in np.argwhere(passes))


def on_town(name):
    """Converting and driving one of CARLA's towns is a soak."""
    return pytest.param(name, marks=pytest.mark.slow)


@pytest.fixture(scope="module", params=["midtown", *(on_town(town) for town in ("Town03", "Town05", "Town07"))])
def recording(request, scene_on, drive, midtown):
    road_map = midtown
    if request.param != "midtown":
        road_map = load_map(find_town(f"{request.param}.xodr", request.getfixturevalue("shared") / "data" / "maps"))
    scene = scene_on(2, road_map, traffic=BUSY)
    with closing(EmbeddedSimulator(Agent())) as simulator:
        return Recording(road_map, scene, drive(simulator, scene, 40, STOP))


def test_traffic_starts_near_the_route_but_not_near_the_ego_and_stays_alive(recording):
    first, ego = recording.actors[0], recording.frames[0].ego
    route = shapely.LineString(Course(recording.scene.route).xy)
    town = shapely.points(np.concatenate([lane.centre[::20] for lane in recording.road_map.lanes]))
    starts = shapely.points(first["x"], first["y"])
    assert recording.actors.shape == (801, 40)
    assert shapely.distance(starts, route).mean() < 0.75 * shapely.distance(town, route).mean()
    assert abs(centres(first) - complex(ego.x, ego.y)).min() > 5
    assert (abs(velocities(recording.actors[400:])).max(axis=0) > 0.5).mean() > 0.75


def test_velocities_are_the_motion(recording):
    motion = np.diff(centres(recording.actors), axis=0) * 20
    assert abs(motion - velocities(recording.actors[1:])).max() < 0.01


def test_nothing_jumps(recording):
    assert abs(np.diff(velocities(recording.cars), axis=0)).max() * 20 < 11.0
    assert abs(np.diff(np.unwrap(recording.cars["yaw"], axis=0), axis=0)).max() * 20 < 1.3
    assert abs(velocities(recording.walkers)).max() < 2.01


def test_cars_touch_nobody(recording):
    cars, others = recording.cars[::4, :, None], recording.actors[::4, None, :]
    room = gaps(Boxes.of_actors(cars), Boxes.of_actors(others))
    assert room[cars["id"] != others["id"]].min() > 0
    assert not any(frame.collisions for frame in recording.frames)


def test_cars_keep_to_their_lanes_or_are_between_two_of_their_direction(recording):
    places = [
        recording.road_map.locate(*(float(car[name]) for name in ("x", "y", "z", "yaw")))
        for car in recording.cars[::40].flat
    ]
    off_centre = [at for at in places if abs(at.offset) >= 0.7]
    assert len(off_centre) < 0.03 * len(places)
    assert all((at.lane.left if at.offset > 0 else at.lane.right) is not None for at in off_centre)


@pytest.mark.parametrize("recording", ["midtown", on_town("Town07")], indirect=True)
def test_cars_obey_the_lights_that_frames_report(recording):
    seen = [recording.lights[step, light.index] for light, step, _ in recording.passages(recording.road_map.lights)]
    assert LightState.GREEN in seen
    assert LightState.RED not in seen


@pytest.mark.parametrize("recording", ["midtown", on_town("Town07")], indirect=True)
def test_cars_halt_at_stop_signs_and_then_go_on(recording):
    passages = list(recording.passages(recording.road_map.stop_signs))
    assert len(passages) > 3
    for _, step, car in passages:
        before = recording.cars[:step, car]
        at_the_line = abs(centres(before) - centres(before[-1])) < 2.5
        assert abs(velocities(before))[at_the_line].min() < 0.15


@pytest.mark.parametrize("recording", ["midtown"], indirect=True)
def test_pedestrians_are_on_the_road_only_at_crosswalks(recording):
    road_map = recording.road_map
    walkers = [(float(walker["x"]), float(walker["y"])) for walker in recording.walkers[::20].flat]
    on_road = [point for point in walkers if abs((at := road_map.locate(*point, 0.0)).offset) < at.width / 2]
    crosswalks = shapely.MultiPolygon([shapely.Polygon(corners[:, :2]) for corners in road_map.crosswalks])
    assert on_road
    assert shapely.distance(shapely.points(on_road), crosswalks).max() < 0.5


def test_no_car_passes_lights_that_are_held_red(simulator, scene_on, midtown):
    scene = scene_on(traffic=BUSY)
    frames = [simulator.reset(scene)]
    for light in midtown.lights:
        simulator.hold_light(light.index, LightState.RED)
    frames += [simulator.step(STOP) for _ in range(500)]
    assert not list(Recording(midtown, scene, frames).passages(midtown.lights))


def test_one_car_fewer_leaves_the_others_where_they_were(simulator, scene_on):
    fewer, more = (simulator.reset(scene_on(traffic=Traffic(cars, 10))).actors for cars in (19, 20))
    assert fewer.tobytes() == np.delete(more, 19).tobytes()


def test_a_fast_ego_starts_with_room_to_stop(simulator, scene_on, drive):
    scene = scene_on(traffic=Traffic(150, 0), ego=EgoStart(initial_speed=15.0))
    assert not any(frame.collisions for frame in drive(simulator, scene, 4, Control(brake=0.4)))


@pytest.mark.parametrize("kind", [ActorKind.VEHICLE, ActorKind.PEDESTRIAN])
def test_cars_queue_behind_a_scripted_actor(simulator, scene_on, kind):
    scene = scene_on(traffic=Traffic(30, 0))
    course, first = Course(scene.route), simulator.reset(scene)
    on_route = [course.project(float(car["x"]), float(car["y"]), 0.0) for car in first.actors]
    rearmost = min(s for s, offset in on_route if abs(offset) < 0.5 and s > 0)
    for car, (s, offset) in zip(first.actors, on_route, strict=True):
        if abs(offset) < 0.5 and s > rearmost:
            simulator.remove(int(car["id"]))
    simulator.place(100, kind, course.pose_at(rearmost + 20.0), 0.0)
    actors = np.array([simulator.step(STOP).actors for _ in range(300)])
    room = gaps(Boxes.of_actors(actors[:, :1]), Boxes.of_actors(actors[:, 1:]))
    assert room.min() > 0.3
    assert room[-1].min() < 3.5


@pytest.mark.parametrize(("route", "depth"), [(2, 4.0), (3, 1.0), (4, 9.0), (4, 14.0)])
def test_nobody_runs_into_an_ego_that_stands_in_a_junction(simulator, scene_on, drive, midtown, route, depth):
    course = Course(scene_on(route).route)
    entry = next(s for s in course.s if midtown.locate(*course.xy[course.s == s][0], 0.0).lane.junction is not None)
    scene = scene_on(route, traffic=Traffic(40, 40), ego=EgoStart(start_offset=entry + depth))
    frames = drive(simulator, scene, 30, STOP)
    assert not any(frame.collisions for frame in frames)
    assert min(gaps(Boxes.of_ego(frame.ego), Boxes.of_actors(frame.actors)).min() for frame in frames[::10]) < 4.0


def test_a_car_that_follows_the_ego_survives_its_emergency_stop(simulator, scene_on, drive, follower):
    scene = scene_on(traffic=Traffic(150, 0), ego=EgoStart(start_offset=30.0))
    first, course = simulator.reset(scene), Course(scene.route)
    places = {int(car["id"]): course.project(float(car["x"]), float(car["y"]), 0.0) for car in first.actors}
    _, behind = max((s, car) for car, (s, offset) in places.items() if abs(offset) < 0.5 and s < 30)
    for car in places.keys() - {behind}:
        simulator.remove(car)
    agent, frames = follower(scene, speed=7.0, until=55.0), [first]
    for _ in range(240):
        frames.append(simulator.step(agent(frames[-1])))
    room = [gaps(Boxes.of_ego(frame.ego), Boxes.of_actors(frame.actors))[0] for frame in frames[1:]]
    assert 1.0 < min(room) < 3.5
