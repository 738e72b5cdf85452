"""Stories against arithmetic. The ego is carried along its route at a constant speed."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from anticarla_ros.catalogue import load_catalogue
from anticarla_ros.model import (
    RATE,
    STEP,
    ActorClass,
    Agent,
    Body,
    Compound,
    EgoStart,
    EventKind,
    Hazard,
    LightState,
    Number,
    Operator,
    Scene,
    Signal,
    Story,
    Traffic,
)
from anticarla_ros.model.story import (
    Actor,
    AtJunction,
    ChangeHeading,
    ChangeLane,
    ChangeLateral,
    ChangeSpeed,
    ChangeWeather,
    EndTest,
    HoldLight,
    OnRoute,
    Remove,
    StoryEvent,
)
from anticarla_ros.roads import Course, find_town, generate_route, load_map, stops_on
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.story import Director

MODELS = load_catalogue()
EGO = Body()


def actor(name, model, at, speed=0.0, **place):
    return Actor(name, MODELS[model], OnRoute(at, **place), speed)


def after(seconds):
    return Compound(Operator.AT_LEAST, (Signal("time"), Number(seconds)))


def scene_on(town_name, route, length, speed):
    town = find_town(town_name, Path())
    return Scene("test", 1, town, generate_route(load_map(town), route, length), speed, 20, ego=EgoStart(0, 0, speed))


@pytest.fixture(scope="module")
def motorway():
    return scene_on("motorway", 1, 600, 20.0)


@pytest.fixture(scope="module")
def street():
    return scene_on("midtown", 5, 120, 10.0)


@pytest.fixture(scope="module")
def left_turn():
    return scene_on("midtown", 4, 140, 8.0)


@dataclass
class Run:
    scene: Scene
    frames: list

    def row(self, name, time):
        actors = self.frames[round(time * RATE)].actors
        return next(iter(actors[actors["id"] == self.scene.actor_ids[name]]), None)

    def place(self, name, time):
        """Along the route, and to its left."""
        x, y = self.row(name, time)[["x", "y"]].tolist()
        course = Course(self.scene.route)
        return course.project(x, y, course.s[np.hypot(*(course.xy - (x, y)).T).argmin()])

    def speed(self, name, time):
        return math.hypot(*self.row(name, time)[["vx", "vy"]].tolist())

    def events(self, kind):
        return {
            event.name: (frame.time, event.detail)
            for frame in self.frames
            for event in frame.events
            if event.kind is kind
        }

    @property
    def fired(self):
        return {name: time for name, (time, _) in self.events(EventKind.EVENT_FIRED).items()}

    @property
    def contact(self):
        return next((frame.time for frame in self.frames if frame.collisions), None)

    def from_ego(self, name, time):
        ego, row = self.frames[round(time * RATE)].ego, self.row(name, time)
        return complex(row["x"] - ego.x, row["y"] - ego.y) * np.exp(-1j * ego.yaw)


@pytest.fixture(scope="module")
def play():
    simulator = EmbeddedSimulator(Agent())

    def play(scene, actors=(), events=(), seconds=5.0, speed_at=None, **changes):
        scene = replace(scene, story=Story(tuple(actors), tuple(events)), **changes)
        course, director, s = Course(scene.route), Director(scene, simulator), scene.ego.start_offset
        frames = [director.play(simulator.reset(scene))]
        while frames[-1].time < seconds:
            speed = speed_at(frames[-1].time) if speed_at else scene.ego.initial_speed
            s += speed * STEP
            frames.append(director.play(simulator.carry(course.pose_at(s, scene.ego.lateral_offset), speed)))
        return Run(scene, frames)

    yield play
    simulator.close()


@pytest.mark.parametrize(("model", "speed"), [("truck", 0.0), ("bicycle", 5.0), ("cone", 0.0), ("car", -3.0)])
def test_contact_comes_when_the_gap_is_used_up(play, motorway, model, speed):
    run = play(motorway, [actor("other", model, 60, speed)])
    gap = 60 - (EGO.length + MODELS[model].length) / 2
    assert run.contact == pytest.approx(gap / (20 - speed) + STEP / 2, abs=STEP / 2 + 1e-3)
    assert run.row("other", run.contact + STEP) is None


def test_an_actor_is_in_the_first_frame_with_its_size_and_class(play, motorway):
    run = play(motorway, [actor("bus", "bus", 30, 7.0, lane=1)], seconds=STEP)
    assert run.row("bus", 0)["length"] == pytest.approx(MODELS["bus"].length)
    assert run.frames[0].classes[run.scene.actor_ids["bus"]] is ActorClass.BUS
    assert [run.place("bus", time)[0] for time in (0, STEP)] == pytest.approx([30, 30 + 7 * STEP], abs=0.01)


def test_braking_covers_the_distance_of_a_constant_deceleration(play, motorway):
    brake = StoryEvent("brake", (ChangeSpeed(0.0, 7.0),), "lead", after(1.0))
    run = play(motorway, [actor("lead", "car", 100, 20.0)], [brake])
    assert run.fired == {"brake": 1.0}
    assert run.speed("lead", 2.0) == pytest.approx(13.0, abs=1e-3)
    assert run.place("lead", 5.0)[0] == pytest.approx(100 + 20 + 20**2 / 14, abs=0.01)


@pytest.mark.parametrize("lanes", [1, -1])
def test_a_lane_change_is_half_a_cosine_to_the_next_lane(play, motorway, lanes):
    change = StoryEvent("change", (ChangeLane(lanes, 2.0),), "van", after(1.0))
    run = play(motorway, [actor("van", "van", 40, 20.0)], [change])
    width = load_map(motorway.town).locate(*run.row("van", 0)[["x", "y", "z"]].tolist()).width
    times = np.arange(0, 41, 5) * STEP
    offsets = [run.place("van", 1.0 + time)[1] for time in times]
    assert offsets == pytest.approx(lanes * width * (1 - np.cos(math.pi * times / 2)) / 2, abs=0.02)
    turn = run.row("van", 2.0)["yaw"] - run.row("van", 0)["yaw"]
    assert turn == pytest.approx(lanes * math.asin(width * math.pi / 4 / 20), abs=0.005)
    assert [run.speed("van", 2.0), run.row("van", 4.0)["yaw"]] == pytest.approx(
        [20, run.row("van", 0)["yaw"]], abs=1e-3
    )


def test_a_lateral_move_is_measured_from_the_middle_of_its_lane(play, motorway):
    drift = StoryEvent("drift", (ChangeLateral(-1.0, 1.0),), "car")
    run = play(motorway, [actor("car", "car", 40, 20.0, lane=1, lateral=0.5)], [drift], seconds=2)
    assert run.place("car", 2)[1] - run.place("car", 0)[1] == pytest.approx(-1.5, abs=0.01)


def test_an_actor_in_the_oncoming_lane_faces_its_traffic_and_changes_lane_to_its_own_left(play, street):
    swerve = StoryEvent("swerve", (ChangeLane(1, 1.0),), "car", after(1.0))
    run = play(street, [actor("car", "car", 85, 5.0, lane=1, lateral=0.3)], [swerve], seconds=2.5)
    (start, aside), (later, _) = run.place("car", 0), run.place("car", 1)
    assert (start, later) == pytest.approx((85, 80), abs=0.05)
    assert aside == pytest.approx(3.5 + 0.3, abs=0.3)
    assert run.place("car", 2.5)[1] == pytest.approx(0, abs=0.05)


def test_an_actor_follows_the_road_beyond_the_end_of_the_route(play, motorway):
    run = play(motorway, [actor("car", "car", 590, 35.0)], seconds=7)
    position = load_map(motorway.town).locate(*run.row("car", 7)[["x", "y", "z"]].tolist())
    assert abs(position.offset) < 0.05
    assert abs(run.row("car", 7)["yaw"] - run.row("car", 0)["yaw"]) > 0.02


def test_a_pedestrian_turns_and_walks_straight(play, street):
    turn = StoryEvent("turn", (ChangeHeading(math.pi / 2),), "walker", after(1.0))
    run = play(street, [actor("walker", "adult", 70, 1.5, lateral=-4.0)], [turn], seconds=3)
    assert run.place("walker", 3) == pytest.approx((71.5, -1.0), abs=0.02)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("share", "speed", "rate"), [(0.1, 3.0, None), (0.5, 1.5, None), (0.9, 2.5, 2.0)])
def test_meet_puts_the_actor_at_that_share_of_the_front(play, street, side, share, speed, rate):
    kid = actor("kid", "child", 50, lateral=4.5 * side, heading=-side * math.pi / 2)
    run = play(street, [kid], [StoryEvent("dash", (ChangeSpeed(speed, rate, share),), "kid")], seconds=5)
    exact = (50 - (EGO.length + kid.model.length) / 2) / 10
    assert run.contact == pytest.approx(exact, abs=STEP + 0.015)
    aside = run.from_ego("kid", run.contact).imag + side * speed * (run.contact - exact)
    assert aside == pytest.approx(side * EGO.width * (0.5 - share), abs=0.05)
    assert run.speed("kid", run.fired["dash"]) == 0
    assert run.speed("kid", run.fired["dash"] + 2 * STEP) > 0


def test_meet_waits_for_a_late_ego_and_stops_adapting_once_the_actor_has_set_off(play, street):
    kid = actor("kid", "child", 40, lateral=-4.5, heading=math.pi / 2)
    dash = StoryEvent("dash", (ChangeSpeed(3.0, meet=0.5),), "kid")
    late = play(street, [kid], [dash], seconds=7, speed_at=lambda time: 0.0 if time < 2 else 10.0)
    assert late.contact == pytest.approx(2 + 3.74, abs=0.06)
    braking = play(street, [kid], [dash], seconds=8, speed_at=lambda time: 10.0 if time < 2.6 else 4.0)
    assert braking.fired["dash"] < 2.6
    assert braking.contact is None


@pytest.mark.parametrize(("model", "start"), [("car", 0.0), ("bus", 0.0), ("motorbike", 12.0), ("car", 6.0)])
def test_an_oncoming_vehicle_meets_an_ego_that_turns_left(play, left_turn, model, start):
    oncoming = Actor("oncoming", MODELS[model], AtJunction("opposite"), start)
    run = play(left_turn, [oncoming], [StoryEvent("arrive", (ChangeSpeed(12.0, meet=0.5),), "oncoming")], seconds=16)
    assert run.contact is not None
    assert run.speed("oncoming", run.contact) == pytest.approx(12)
    assert run.from_ego("oncoming", run.contact).real > 0


def test_events_start_on_signals_and_after_each_other_in_any_order(play, motorway):
    soon = Compound(Operator.LESS, (Signal("ttc", ("ego", "lead")), Number(3.0)))
    events = [
        StoryEvent("over", (EndTest(),), after="gone"),
        StoryEvent("gone", (Remove(),), "lead", after="flee", delay=0.5),
        StoryEvent("flee", (ChangeSpeed(30.0),), "lead", soon),
        StoryEvent("ghost", (ChangeSpeed(30.0),), "absent"),
        StoryEvent("orphan", (EndTest(),), after="ghost"),
    ]
    run = play(motorway, [actor("lead", "car", 55, 10.0)], events, seconds=3)
    assert run.fired == pytest.approx({"flee": 2.05, "gone": 2.55, "over": 2.55})
    assert run.events(EventKind.STORY_ENDED) == {"": (2.55, "")}
    assert run.row("lead", 2.6) is None


def test_the_weather_changes_over_its_time_and_the_grip_with_it(play, motorway):
    rain = StoryEvent("rain", (ChangeWeather({"wetness": 100.0}, 2.0),), when=after(1.0))
    frames = play(motorway, events=[rain], seconds=4).frames
    assert frames[RATE].weather is None
    assert [frames[step].weather.wetness for step in (2 * RATE, 3 * RATE, -1)] == pytest.approx([50, 100, 100])
    assert frames[-1].grip < frames[0].grip


@pytest.mark.parametrize("colour", ["red", "yellow", "green"])
def test_a_light_is_held_until_the_ego_has_left_its_junction(play, left_turn, colour):
    stop = stops_on(load_map(left_turn.town), left_turn.route)[0]
    run = play(left_turn, events=[StoryEvent("hold", (HoldLight(colour),))], seconds=60)
    states = [frame.lights[stop.signal.index] for frame in run.frames]
    assert set(states[1 : round(stop.s / 8 * RATE)]) == {LightState[colour.upper()]}
    assert len(set(states)) == 3


def test_the_lights_are_given_back_after_a_collision_with_the_runner(play, left_turn):
    stop = stops_on(load_map(left_turn.town), left_turn.route)[0]
    runs = (
        play(left_turn, seconds=45, hazards=(Hazard("runner", "red_light_runner", stop.s, gap, 8.0),))
        for gap in range(8, 24, 3)
    )
    run = next(run for run in runs if run.contact)
    assert LightState.RED in {frame.lights[stop.signal.index] for frame in run.frames[round(run.contact * RATE) :]}


@pytest.mark.parametrize(
    "speed_at",
    [lambda _: 5.0, lambda time: 0.0 if 3.5 < time < 14 else 10.0, lambda time: 10.0 if time < 3 else 6.0],
    ids=["slow", "waits at a signal", "falls behind"],
)
def test_the_lead_car_never_brakes_beyond_its_place(play, street, speed_at):
    run = play(street, seconds=20, speed_at=speed_at, hazards=(Hazard("lead", "lead_brake", 80, 15, 8.0),))
    time, _ = run.events(EventKind.HAZARD_FIRED)["lead"]
    assert 70 < run.place("lead", time)[0] - 2.3 <= 80.05
    assert run.speed("lead", time) > 4


def test_background_cars_make_room_for_an_actor(play, motorway):
    run = play(motorway, [actor("truck", "truck", 60, 20.0, lane=-1)], seconds=3, traffic=Traffic(60))
    for frame in run.frames[1:]:
        own = run.row("truck", frame.time)
        local = (frame.actors["x"] - own["x"] + 1j * (frame.actors["y"] - own["y"])) * np.exp(-1j * own["yaw"])
        assert ((abs(local.real) < own["length"] / 2 + 2.3) & (abs(local.imag) < 2)).sum() == 1


@pytest.mark.parametrize(
    ("actors", "reason"),
    [
        ([actor("it", "car", 500)], "past the end of the route"),
        ([actor("it", "car", 50, lane=4)], "there is no lane 4 at 50 m"),
        ([actor("it", "car", 3)], "starts inside the ego"),
        ([actor("van", "van", 50), actor("it", "cone", 52)], "starts inside 'van'"),
        ([Actor("it", MODELS["car"], AtJunction("left", at=130))], "no junction from 130 m on"),
        ([Actor("it", MODELS["car"], AtJunction("left"))], "at 95 m has no way from the left that goes straight"),
    ],
)
def test_an_actor_that_does_not_fit_is_reported(play, street, actors, reason):
    run = play(street, actors, seconds=STEP)
    assert list(run.events(EventKind.ACTOR_UNFIT)) == ["it"]
    assert reason in run.events(EventKind.ACTOR_UNFIT)["it"][1]
    assert run.row("it", STEP) is None


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (ChangeLane(1, 2.0), "cannot change lane to its left"),
        (ChangeSpeed(5.0, meet=0.5), "does not cross"),
        (HoldLight("red"), "no traffic light"),
    ],
)
def test_an_event_that_cannot_do_what_it_says_is_reported(play, motorway, action, reason):
    run = play(motorway, [actor("car", "car", 50, 10.0, lane=1)], [StoryEvent("it", (action,), "car")], seconds=STEP)
    assert reason in run.events(EventKind.EVENT_UNFIT)["it"][1]
    assert run.fired == {}
