"""Starting, stopping and hearing a stack that imports nothing of anticarla."""

import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from anticarla_ros.campaign.attempts import settle
from anticarla_ros.model import Status
from anticarla_ros.roads import Course

ROLLING = "ego { initial_speed: 8 m/s }"


def routes_in(log):
    """(process id, frame, stamp in seconds) of each route that the stack got."""
    found = re.findall(r"process (\d+) has a route in (\S+) at (\d+) s", log)
    return [(int(pid), frame, int(seconds)) for pid, frame, seconds in found]


def is_running(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def test_a_stack_is_started_anew_for_each_test_and_ends_with_its_children(plug_in, job_of):
    bench = plug_in("--child --role hero", role_name="hero")
    results = [bench.run(job_of(2, test=test)).result for test in (1, 2)]
    assert [result.status for result in results] == [Status.PASSED] * 2
    stacks = [routes_in(bench.log(test))[0][0] for test in (1, 2)]
    children = [int(re.search(r"child (\d+)", bench.log(test))[1]) for test in (1, 2)]
    assert len({*stacks, *children}) == 4
    assert not any(map(is_running, stacks + children))


def test_a_stack_that_keeps_running_gets_each_route_on_a_clock_that_moves_forward(plug_in, job_of):
    bench = plug_in(stack={"restart": False})
    results = [bench.run(job_of(3, route=test, test=test)).result for test in (1, 2)]
    assert all(result.status is Status.PASSED and result.route_completion > 5 for result in results)
    [(first, _, earlier)], [(second, _, later)] = (routes_in(bench.log(test)) for test in (1, 2))
    assert first == second
    assert later >= earlier + 3


def test_an_external_stack_is_driven_and_left_running(bench_for, agent_with, follower, job_of):
    bench = bench_for(agent_with(stack={"external": True}, pacing={"start_timeout": 120}))
    with subprocess.Popen(follower(), stdout=subprocess.DEVNULL) as stack:
        try:
            assert bench.run(job_of(3)).result.route_completion > 5
            assert stack.poll() is None
        finally:
            stack.kill()


def test_the_scene_is_held_for_a_slow_stack_which_gets_its_route_without_a_latched_qos(plug_in, job_of):
    bench = plug_in("--start-up 1.5 --route-qos plain --odometry-qos sensor")
    job = job_of(1, ROLLING)
    result = bench.run(job).result
    start = job.scene.route.waypoints[0]
    assert (bench.frames[0].ego.x, bench.frames[0].ego.y) == pytest.approx((start.x, start.y), abs=0.01)
    assert (result.status, result.simulated_seconds, result.missed_deadlines) == (Status.PASSED, 1.0, 0)


@pytest.mark.parametrize(
    ("options", "stack", "pacing"),
    [
        ("", {}, {}),
        (
            "--type ackermann_stamped --command /carla/ego_vehicle/ackermann_cmd",
            {"command_type": "ackermann_stamped"},
            {},
        ),
        (
            "--type twist --stamp none --command /cmd_vel --odometry /odom",
            {"command_type": "twist", "topics": {"twist": "/cmd_vel", "odometry": "/odom"}, "frames": {"map": "world"}},
            {"wait_for": ["/cmd_vel"]},
        ),
    ],
    ids=["carla", "ackermann", "remapped twist"],
)
def test_each_type_of_command_steers_to_the_left_and_holds_its_speed(plug_in, job_of, options, stack, pacing):
    bench = plug_in(f"--offset 0.6 {options}", stack=stack, pacing=pacing)
    job = job_of(5)
    assert bench.run(job).result.status is Status.PASSED
    ego = bench.frames[-1].ego
    _, offset = Course(job.scene.route).project(ego.x, ego.y, 0.0)
    assert (offset, ego.speed) == pytest.approx((0.6, 8.0), abs=0.2)
    assert routes_in(bench.log())[0][1] == stack.get("frames", {}).get("map", "map")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mishap", "pacing", "words"),
    [
        ("die", {}, "exited with status 1: lost my marbles"),
        ("hang", {"deadline": 1, "hang_timeout": 2.5}, "sent nothing on /carla/ego_vehicle/vehicle_control_cmd"),
    ],
)
def test_a_stack_that_dies_or_hangs_twice_has_crashed(plug_in, job_of, monkeypatch, mishap, pacing, words):
    # A hang misses deadlines, so its scene is driven twice more, where it would take four times as long to show.
    monkeypatch.setattr("anticarla_ros.campaign.attempts.SLOWDOWN", 1.0)
    bench = plug_in(f"--mishap {mishap}", stack={"restart": False}, pacing=pacing)
    result = settle(bench, job_of(5, ROLLING)).result
    assert (result.status, result.mode) == (Status.FAILED, "stack_crash")
    assert words in result.first_failure.detail


def test_the_listing_in_the_manual_drives_a_campaign_from_the_command_line(start, rows, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs" / "stack.md").read_text()
    for name, language in (("my_stack.py", "python"), ("agent.yaml", "yaml")):
        (tmp_path / name).write_text(re.search(f"```{language}\n(.*?)```", manual, re.DOTALL)[1])
    (tmp_path / "scene.sdl").write_text("scene s { track { route: 1  length: 50 m  target_speed: 30 km/h } }")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    run = start("run", "scene.sdl", "--agent", "agent.yaml", "--sampler", "random", "--tests", "1", "--out", "out")
    assert run.wait() == 0, run.output
    [row] = rows(tmp_path / "out")
    assert (row.result.status, row.result.ending) == (Status.PASSED, "completed")
    assert (tmp_path / "out" / "logs" / "0001" / "stack.log").exists()
