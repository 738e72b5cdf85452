import math
from dataclasses import replace

import pytest

from anticarla_ros.model import ActorKind, EgoStart, Event, EventKind, Fault, FaultReport, Hazard, HazardReport, Status
from anticarla_ros.roads import Course
from anticarla_ros.scoring import Scorer, with_stack_crash

CRUISE = [(0, 0), (40, 400)]
RUNS_A_RED = {"s": CRUISE, "red": (0, 9)}


def test_reaching_the_goal_ends_the_test_with_full_marks(scene_on, score):
    scene = scene_on(duration=40)
    short = replace(scene, route=replace(scene.route, waypoints=scene.route.waypoints[:61]))
    result = score(short, s=CRUISE)
    assert (result.ending, result.route_completion, result.driving_score) == ("completed", 100, 100)
    assert result.simulated_seconds == pytest.approx(5.7, abs=0.1)


def test_running_out_of_time_is_no_infraction_and_completion_counts_from_the_start(scene_on, score):
    scene = replace(scene_on(duration=4), ego=EgoStart(start_offset=20))
    result = score(scene, s=[(0, 20), (10, 120)])
    assert (result.ending, result.status, result.simulated_seconds) == ("duration", Status.PASSED, 4)
    assert result.route_completion == pytest.approx(100 * 40 / (Course(scene.route).length - 20))


def test_late_and_repeated_frames_change_nothing(scene_on, frames_of, score):
    scorer = Scorer(scene_on(duration=6))
    for frame in frames_of(scene_on(duration=10), **RUNS_A_RED):
        scorer.observe(frame)
        scorer.observe(frame)
    assert scorer.result() == score(scene_on(duration=6), **RUNS_A_RED)


def test_an_infraction_is_given_as_it_happens(scene_on, frames_of):
    scene = scene_on()
    scorer = Scorer(scene)
    frame, (found,) = next((frame, new) for frame in frames_of(scene, **RUNS_A_RED) if (new := scorer.observe(frame)))
    assert (found.time, found.x, found.y) == (frame.time, frame.ego.x, frame.ego.y)
    assert (scorer.test_score, scorer.ended, scorer.result().ending) == (0.4, False, "")


def test_no_frame_is_an_error(scene_on):
    assert Scorer(scene_on()).result().status is Status.ERROR


@pytest.mark.parametrize(
    ("settings", "test_score", "penalty"),
    [
        ({}, 0.4, 1 / 1.4),
        ({"red_light": 3}, 3, 1 / 1.4),
        ({"red_light": 0}, 0, 1),
        ({"profile": "leaderboard-2.0"}, 0.4, 0.7),
    ],
)
def test_weights_set_the_test_score_and_the_profile_the_driving_score(scene_on, score, settings, test_score, penalty):
    result = score(scene_on(**settings), **RUNS_A_RED)
    assert result.test_score == test_score
    assert result.driving_score == pytest.approx(result.route_completion * penalty)


def test_the_share_driven_off_the_road_lowers_the_driving_score(scene_on, score):
    result = score(scene_on(duration=6), s=CRUISE, offset=[(2, 0), (2.1, -3), (4, -3), (4.1, 0)])
    assert result.off_lane_share == pytest.approx(1 / 3, abs=0.02)
    assert result.driving_score == pytest.approx(result.route_completion * (1 - result.off_lane_share))


def test_events_become_reports(scene_on, score):
    hazards = tuple(Hazard(name, "cut_in", 50, 10, 5) for name in ("fired", "unfit", "waiting"))
    faults = tuple(Fault(name, "blur", ("camera",), 0, 1, 1) for name in ("early", "late"))
    late = Event(EventKind.DEADLINE_MISSED, "control")
    events = {
        0: (Event(EventKind.HAZARD_UNFIT, "unfit", detail="no lane"), Event(EventKind.FAULT_FIRED, "early"), late),
        9: (Event(EventKind.HAZARD_FIRED, "fired", 100, "from the left"), late),
    }
    result = score(replace(scene_on(duration=1, hazards=hazards), faults=faults), s=CRUISE, events=events)
    assert result.hazards == (
        HazardReport("fired", "cut_in", fired=True, detail="from the left"),
        HazardReport("unfit", "cut_in", unfit="no lane"),
        HazardReport("waiting", "cut_in"),
    )
    assert result.faults == (FaultReport("early", "blur", fired=True), FaultReport("late", "blur"))
    assert [report.time for report in (*result.hazards, *result.faults)] == [0.45, None, None, 0.0, None]
    assert result.missed_deadlines == 2


def test_a_stack_crash_adds_to_what_went_before(scene_on, score):
    scene = scene_on(duration=9)
    result = with_stack_crash(score(scene, **RUNS_A_RED), scene, 1, 2, "it hung")
    assert [(found.kind, found.time) for found in result.infractions][1:] == [("stack_crash", 9)]
    assert (result.test_score, result.margin, result.mode, result.ending) == (1.4, -1.4, "red_light", "stack_crash")


@pytest.mark.parametrize(("weight", "status"), [(1, Status.FAILED), (0, Status.ERROR)])
def test_a_drive_that_the_stack_cut_short_never_passes(scene_on, score, weight, status):
    scene = scene_on(duration=1, stack_crash=weight)
    assert with_stack_crash(score(scene, s=CRUISE), scene, 0, 0, "it died").status is status


def test_a_test_is_named_by_its_worst_infraction_and_mode_stays_the_first(scene_on, score):
    result = score(scene_on(duration=11), **RUNS_A_RED, actors=[{"kind": ActorKind.PEDESTRIAN, "s": 100}])
    assert (result.mode, result.worst_mode) == ("red_light", "collisions_pedestrian")
    assert with_stack_crash(result, scene_on(stack_crash=2), 0, 0, "it hung").worst_mode == "stack_crash"


STORY = """scene story {{
    track {{ route: 5  length: 100 m  duration: 4 s  target_speed: 36 km/h }}
    ego {{ initial_speed: 36 km/h }}
    {}
}}"""


def test_a_story_reports_its_events_and_can_end_the_test(run):
    result = run(STORY.format("event never { when: time > 9 s  light: red } event done { delay: 2 s  end: true }"))
    assert (result.ending, result.simulated_seconds, result.is_short_of_goal) == ("story", 2, False)
    assert [(event.name, event.time) for event in result.events] == [("never", None), ("done", 2)]
    assert result.never_met == ("never",)


def test_a_scene_that_could_not_be_built_is_no_pass(run):
    result = run(STORY.format("actor lost { model: car  at: 30 m  lane: 5 }"))
    assert (result.status, result.set_apart, result.margin) == (Status.ERROR, True, None)
    assert result.actors[0].unfit in result.error


def test_a_broken_requirement_is_an_infraction_with_its_own_name_weight_time_and_place(run):
    lines = "expect near { that: always (ego.progress < 14.9 m)  weight: 0.5 }"
    lines += "expect free { that: always (time < 1 s)  weight: 0 }"
    result = run(STORY.format(lines + "expect idle { that: always (time > 9 s implies ego.speed < 1 m/s) }"), "passive")
    (found,) = result.infractions
    assert (result.worst_mode, result.test_score, found.time) == ("requirement:near", 0.5, 1.5)
    early = run(STORY.format("expect near { that: always (ego.progress < 4.9 m) }"), "passive").infractions[0]
    assert math.dist((found.x, found.y), (early.x, early.y)) == pytest.approx(10, abs=0.01)
    assert "ego.progress was 15.00 m" in found.detail
    assert [report.verdict for report in result.expectations] == ["violated", "violated", "vacuous"]


def test_the_margin_falls_as_a_requirement_gets_tighter(run):
    lines = (f"expect slow {{ that: always (ego.speed < {limit} m/s) }}" for limit in (30, 13, 10.5))
    loose, tight, tightest = (run(STORY.format(line), "passive").margin for line in lines)
    assert loose > tight > tightest > 0


@pytest.mark.parametrize(
    ("blocker", "red", "ending"),
    [(1000, (0, 0), "gridlock"), (100, (0, 0), "duration"), (1000, (0, 99), "duration")],
    ids=["by traffic", "by a scripted car", "in the queue of a red light"],
)
def test_only_a_test_in_which_traffic_held_the_ego_for_good_is_set_apart(scene_on, score, blocker, red, ending):
    result = score(scene_on(duration=50), s=0, actors=[{"id": blocker, "s": 8}], red=red)
    assert (result.ending, result.set_apart) == (ending, ending == "gridlock")
    assert result.status is (Status.ERROR if result.set_apart else Status.PASSED)


def test_steps_with_an_invalid_command_are_counted(scene_on, score):
    events = {step: (Event(EventKind.INVALID_COMMAND, "control"),) for step in (3, 4)}
    assert score(scene_on(duration=1), s=CRUISE, events=events).invalid_commands == 2
