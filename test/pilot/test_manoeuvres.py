"""Passing, giving way, motorway speeds, other bodies, and parameters. All on ground truth unless a test says so."""

from pathlib import Path

import numpy as np
import pytest

from anticarla_ros.model import Body, EnvironmentFailure, Mission, Status
from anticarla_ros.pilot import parameter_problem
from anticarla_ros.pilot.style import Style
from anticarla_ros.roads import find_town, generate_route, load_map, stops_on

TRUCK = Body(length=7, width=2.3, height=2.9, wheelbase=4.3, max_steer=0.61, mass=6500, origin=-2.15)
STRAIGHT = 'town: "motorway"  length: 600 m'


def is_clean(outcome):
    return (outcome.result.status, outcome.result.infractions) == (Status.PASSED, ())


@pytest.fixture
def two_way_road(tmp_path):
    """A straight road of 500 m along x, with one lane each way. The ego's is at y = -1.75."""

    def write(line="broken"):
        lane = '<lane id="{}" type="driving"><width sOffset="0" a="3.5" b="0" c="0" d="0"/></lane>'
        (tmp_path / "road.xodr").write_text(f"""<OpenDRIVE><header revMajor="1" revMinor="4">
            <userData code="anticarla:route:1" value="road=1 lane=-1 s=20"/></header>
            <road id="1" length="500" junction="-1">
            <planView><geometry s="0" x="0" y="0" hdg="0" length="500"><line/></geometry></planView>
            <lanes><laneSection s="0"><left>{lane.format(1)}</left>
            <center><lane id="0" type="none"><roadMark sOffset="0" type="{line}"/></lane></center>
            <right>{lane.format(-1)}</right></laneSection></lanes></road></OpenDRIVE>""")
        return 'town: "road.xodr"  length: 130 m'

    return write


@pytest.mark.parametrize(
    ("actor", "body"),
    [("model: car", Body()), ("model: car", TRUCK), ("model: barrier", Body()), ("model: bicycle  speed: 4", Body())],
    ids=["car", "as a truck", "barrier", "cyclist"],
)
def test_it_passes_by_the_oncoming_lane_and_comes_back(truth, two_way_road, actor, body):
    outcome = truth(f"actor it {{ {actor}  at: 45 m }}", track=two_way_road(), seconds=30, body=body)
    assert (is_clean(outcome), outcome.result.ending) == (True, "completed")
    assert outcome.trace.track["y"].max() > -0.1
    assert outcome.trace.track["y"][-1] == pytest.approx(-1.75, abs=0.3)


def test_it_waits_for_oncoming_traffic_before_it_passes(truth, two_way_road):
    scene = "actor it { model: barrier  at: 45 m } actor other { model: car  at: 125 m  lane: 1  speed: 10 }"
    outcome = truth(scene, track=two_way_road(), seconds=30)
    track = outcome.trace.track
    assert (is_clean(outcome), outcome.result.ending) == (True, "completed")
    # The other car is level with the waiting pilot after 8.5 s.
    assert np.argmax(track["y"] > -1.2) / len(track) * outcome.result.simulated_seconds > 8.5


def test_it_follows_a_cyclist_along_a_solid_line(truth, two_way_road):
    outcome = truth("actor it { model: bicycle  at: 30 m  speed: 4 }", track=two_way_road("solid"), seconds=10)
    assert is_clean(outcome)
    assert outcome.trace.track["y"].max() < -1.5


def test_it_changes_lane_on_a_motorway_only_into_a_gap(truth):
    stands = "actor it { model: truck  at: 200 m }"
    beside = "actor beside { model: car  at: 0 m  lane: 1  speed: 100 km/h }"
    free, taken = (truth(scene, track=STRAIGHT, speed=100, seconds=7) for scene in (stands, stands + beside))
    assert is_clean(free)
    assert is_clean(taken)
    assert free.trace.track["y"][-1] - free.trace.track["y"][0] == pytest.approx(3.75, abs=0.3)
    assert taken.trace.track["y"][-1] - taken.trace.track["y"][0] == pytest.approx(-3.75, abs=0.3)


@pytest.mark.parametrize(
    "scene",
    [
        "actor it { model: car  at: 45 m  speed: 33 } event e { delay: 2 s  actor: it  speed: 0  acceleration: 9 }",
        "actor it { model: van  at: 60 m  lane: 1  speed: 22 } event e { actor: it  lane_change: right  over: 3 s }",
    ],
    ids=["emergency stop ahead", "cut-in"],
)
def test_it_copes_at_motorway_speed(truth, scene):
    outcome = truth(scene, track=STRAIGHT, speed=120, seconds=8)
    assert is_clean(outcome)
    assert outcome.trace.track["speed"].min() < 24


def test_on_sensors_it_does_not_take_a_fast_leader_for_one_that_stands(drive):
    outcome = drive("actor it { model: car  at: 45 m  speed: 27 }", track=STRAIGHT, speed=100, seconds=2)
    assert is_clean(outcome)
    assert outcome.result.max_deceleration < 3


@pytest.mark.parametrize("model", ["motorbike", "bus"])
def test_it_gives_way_to_oncoming_traffic_when_it_turns_left(truth, model):
    scene = f"""actor it {{ model: {model}  approach: opposite  turn: straight }}
        event green {{ light: green }} event arrive {{ actor: it  speed: 45 km/h  meet: 50 % }}"""
    outcome = truth(scene, route=4, seconds=16, speed=30)
    assert is_clean(outcome)
    assert outcome.trace.track["speed"].min() < 2 < outcome.trace.track["speed"][-1]


@pytest.mark.parametrize("perception", ["ground_truth", "sensors"])
def test_a_truck_whose_frame_is_at_its_rear_axle_stops_before_the_line(drive, perception):
    scene = "event red { light: red }"
    car, truck = (drive(scene, perception=perception, start=45, speed=25, body=body) for body in (Body(), TRUCK))
    noses = car.trace.track["y"][-1] + Body().length / 2, truck.trace.track["y"][-1] + TRUCK.length / 2
    assert noses[0] == pytest.approx(noses[1], abs=0.3)


def test_a_parameter_sets_its_distance_to_a_leader(truth):
    def driven(metres):
        scene = f"stack {{ follow_dist: {metres} m }} actor it {{ model: truck  at: 25 m  speed: 3 }}"
        return truth(scene, track=STRAIGHT, speed=20, seconds=12).trace.track["x"][-1]

    assert driven(2) - driven(8) == pytest.approx(6, abs=0.3)


def test_it_can_be_told_to_keep_to_the_limit(truth):
    speeds = truth("stack { obey_limits: true }", route=5, speed=70, seconds=4).trace.track["speed"]
    assert 25 < speeds[-1] * 3.6 < 51


def test_it_can_be_told_to_slow_for_its_sight(drive):
    scene = "weather { fog_density: 97 } hazard parked { kind: stopped_vehicle  at: 45 m }"
    assert is_clean(drive(scene + " stack { slow_for_sight: true }", speed=50))


def test_it_drives_more_slowly_once_it_has_felt_poor_grip(truth):
    scene = """weather { wetness: 100  precipitation_deposits: 100  precipitation: 100 }
        actor it { model: car  at: 22 m } event gone { when: time > 1 s  actor: it  remove: true }"""
    speeds = truth(scene, track=STRAIGHT, speed=60, seconds=6).trace.track["speed"]
    assert speeds[-1] * 3.6 == pytest.approx(60 * np.sqrt(4.3 / 8), abs=3)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("folow_dist", 3, "did you mean 'follow_dist'"),
        ("follow_dist", -1, "from 0 up"),
        ("obey_limits", "x", "true or"),
    ],
)
def test_a_parameter_that_it_cannot_use_is_an_error(short_scene, name, value, words):
    with pytest.raises(EnvironmentFailure, match=words):
        Style.of(Mission(short_scene.town, short_scene.route, 10.0, parameters={name: value}))


def test_a_parameter_in_another_unit_is_named():
    assert "write it in km/h" in parameter_problem("cruise_speed", unit="m/s")
    assert not parameter_problem("cruise_speed", unit="km/h")


def test_it_does_not_pass_the_queue_of_a_light_just_beyond_its_goal(truth):
    road_map = load_map(find_town("midtown", Path()))
    line = stops_on(road_map, generate_route(road_map, 1, 200))[0].s
    track = f'town: "midtown"  length: {line - 5:.0f} m'
    outcome = truth(f"actor last {{ model: car  at: {line - 12:.0f} m }}", track=track, seconds=16, speed=30)
    assert is_clean(outcome)
    assert outcome.trace.track["speed"][-80:].max() < 0.1
    assert outcome.result.ending != "completed"
