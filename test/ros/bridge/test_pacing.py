import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from anticarla_ros.campaign.attempts import settle
from anticarla_ros.model import STEP_NANOSECONDS, EventKind, Status
from anticarla_ros.ros.bridge.pacing import TopicMonitor

NOW = 100 * 10**9


@pytest.mark.parametrize(
    ("stamp", "is_stamped", "answers", "nearly_answers"),
    [
        (NOW, True, True, True),
        (NOW - 1, True, True, True),
        (NOW - STEP_NANOSECONDS, True, False, True),
        (NOW - 2 * STEP_NANOSECONDS, True, False, False),
        (0, False, True, True),
        (1_800_000_000 * 10**9, False, True, True),
    ],
    ids=["exact", "truncated", "a step behind", "stale", "none", "wall clock"],
)
def test_a_stamp_decides_whether_a_message_answers_the_step(stamp, is_stamped, answers, nearly_answers):
    monitor = TopicMonitor("/topic")
    monitor.expect(NOW)
    assert not monitor.has_nearly_answered
    monitor.hear(stamp)
    assert (monitor.is_stamped, monitor.has_answered, monitor.has_nearly_answered) == (
        is_stamped,
        answers,
        nearly_answers,
    )


@pytest.mark.parametrize(
    ("answers", "misses"),
    [
        ("xxxxxxxx", "        "),
        (".x.x.x.x.x", "! !       "),
        ("xx.xx.xx.xx.", "  !  !      "),
        ("xxx..xxx.x", "   !!   ! "),
        (".x.x.x...x", "! !    !! "),
    ],
    ids=["every step", "every second", "two in three", "accidents", "late even for its rhythm"],
)
def test_only_a_gap_that_is_longer_than_usual_misses_a_deadline(answers, misses):
    monitor, missed = TopicMonitor("/topic"), ""
    for step, answer in enumerate(answers):
        monitor.expect(NOW + step * STEP_NANOSECONDS)
        if answer == "x":
            monitor.hear()
        missed += "!" if monitor.conclude() else " "
    assert missed == misses


def step_with(monitor, step, *stamps):
    """Publishes a step, and hears commands that are stamped with these steps."""
    monitor.expect(NOW + step * STEP_NANOSECONDS)
    for stamp in stamps:
        monitor.hear(NOW + stamp * STEP_NANOSECONDS)


def test_a_stamp_of_the_step_before_is_doubted_until_no_newer_one_has_followed():
    monitor = TopicMonitor("/topic")
    step_with(monitor, 1, 0, 1)
    monitor.conclude()
    step_with(monitor, 2, 1)
    assert monitor.may_be_behind
    assert not monitor.conclude()
    step_with(monitor, 3, 2)
    assert not monitor.may_be_behind
    monitor.reset()
    assert monitor.may_be_behind


def test_a_late_answer_to_a_step_that_did_not_wait_shifts_the_rhythm():
    monitor = TopicMonitor("/topic")
    monitor.assume_gap(2)
    step_with(monitor, 1)
    assert not monitor.is_due
    monitor.conclude()
    step_with(monitor, 2, 1)
    assert not monitor.conclude()
    step_with(monitor, 3, 2)
    assert monitor.is_due
    assert monitor.may_be_behind


@pytest.fixture
def cpu_load():
    """Keeps a core busy for the rest of the test, from when it is called."""
    burners = []
    yield lambda: burners.append(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
    for burner in burners:
        burner.kill()
        burner.wait()


@pytest.mark.slow
def test_lock_step_gives_the_same_drive_under_cpu_load(plug_in, job_of, cpu_load):
    bench, job = plug_in("--offset 0.5 --work 0.02", stack={"restart": False}), job_of(2)
    idle = bench.run(job)
    cpu_load()
    cpu_load()
    loaded = bench.run(job)
    assert idle.trace.track["speed"][-1] > 5
    assert np.array_equal(idle.trace.track, loaded.trace.track)
    assert loaded.result.missed_deadlines == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "pacing"),
    [("", {}), ("--stamp none", {"wait_for": ["/follower/plan"]}), ("--stamp none", {"pace": 4})],
    ids=["stamps", "awaited topic", "real time"],
)
def test_a_stack_that_is_slower_than_real_time_drives_as_a_quick_one(plug_in, job_of, options, pacing):
    """It is still answering the held scene when the test could begin."""
    job = job_of(1, "ego { initial_speed: 5 m/s }")
    slow = plug_in(f"--offset 0.5 --work 0.08 --warm-up 0.6 {options}", pacing=pacing).run(job)
    quick = plug_in("--offset 0.5 --role other", role_name="other").run(job)
    assert np.array_equal(slow.trace.track, quick.trace.track)
    assert slow.result.missed_deadlines == 0


def test_lock_step_is_not_bound_to_the_pace(plug_in, job_of):
    result = plug_in(pacing={"pace": 0.1}).run(job_of(4)).result
    assert result.wall_seconds < result.simulated_seconds / 0.1 / 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    ["--stamp lagging", "--stamp clock --timer 0.05", "--every 2"],
    ids=["stamps lag a step", "timer on simulated time", "10 Hz"],
)
def test_the_habits_of_stamping_stacks_miss_no_deadline(plug_in, job_of, options):
    result = plug_in(options, pacing={"deadline": 1.5}).run(job_of(1.5)).result
    assert (result.status, result.missed_deadlines) == (Status.PASSED, 0)
    assert result.route_completion > 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "pace"),
    [("--stamp none", 1), ("--stamp clock --wall-clock --timer 0.05", 2)],
    ids=["no stamps", "wall-clock timer and stamps"],
)
def test_a_stack_without_usable_stamps_runs_no_faster_than_its_pace(plug_in, job_of, options, pace):
    result = plug_in(options, pacing={"pace": pace}).run(job_of(2)).result
    assert result.wall_seconds > 0.95 * result.simulated_seconds / pace
    assert (result.status, result.missed_deadlines) == (Status.PASSED, 0)


@pytest.mark.slow
def test_real_time_waits_for_a_stack_that_a_busy_machine_holds_up(plug_in, job_of, cpu_load):
    cpu_load()
    cpu_load()
    bench = plug_in("--stamp none --work 0.06 --offset 0.5")
    assert bench.run(job_of(1.5, "ego { initial_speed: 8 m/s }")).result.missed_deadlines == 0
    steering = [frame.ego.control.steer for frame in bench.frames]
    assert len(set(steering)) > 0.9 * len(steering)


def test_each_step_waits_for_the_listed_topics_and_says_so(plug_in, job_of):
    bench = plug_in("--stamp none --work 0.01", pacing={"wait_for": ["/follower/plan"], "pace": 0.1})
    awaited = set()
    bench.host.node.create_timer(0.002, lambda: awaited.add(bench.host.waiting_for))
    result = bench.run(job_of(3)).result
    assert "/carla/ego_vehicle/vehicle_control_cmd, /follower/plan" in awaited
    assert (result.status, result.missed_deadlines) == (Status.PASSED, 0)
    assert result.wall_seconds < result.simulated_seconds / 0.1 / 2


@pytest.mark.slow
def test_missed_deadlines_are_counted_and_a_slowdown_stretches_them(plug_in, job_of):
    bench, job = plug_in("--work 0.1", pacing={"deadline": 0.02, "pace": 10}), job_of(1)
    assert bench.run(job).result.missed_deadlines >= 10
    late = {event.name for frame in bench.frames for event in frame.events if event.kind is EventKind.DEADLINE_MISSED}
    assert late == {"/carla/ego_vehicle/vehicle_control_cmd"}
    assert bench.run(replace(job_of(0.5), slowdown=200.0)).result.missed_deadlines == 0


@pytest.mark.slow
def test_a_failure_that_hurry_caused_is_an_error(plug_in, job_of, monkeypatch):
    """The car starts towards the kerb. Only a stack that keeps up turns it back."""
    monkeypatch.setattr("anticarla_ros.campaign.attempts.SLOWDOWN", 1000.0)
    bench = plug_in("--stall 3", pacing={"deadline": 0.005, "pace": 50})
    result = settle(bench, job_of(3, "ego { initial_speed: 8 m/s  lateral_offset: -0.7 m }")).result
    assert result.status is Status.ERROR
    assert "raise pacing.deadline" in result.error
