"""The next test's stack loads during a test, and neither notices the other."""

import re
import shlex
import time

import psutil
import pytest

from anticarla_ros.campaign.attempts import settle
from anticarla_ros.model import Status

ROLLING = "ego { initial_speed: 8 m/s }"


def wait_in_step_1(seconds):
    return lambda frame: frame.step == 1 and time.sleep(seconds)


def stacks_left():
    return [child for child in psutil.Process().children() if "outside_stack.py" in " ".join(child.cmdline())]


def loaded_at(log):
    return float(re.search(r"loaded at (\S+)", log)[1])


def test_the_next_stack_waits_off_the_graph_and_then_drives_as_a_new_one_does(plug_in, job_of, eventually):
    bench = plug_in("--notes")
    scratch, seen = bench.host.supervisor.scratch, []

    def look(frame):
        if frame.step == 1:
            eventually(lambda: len(list(scratch.glob("output-*/*.txt"))) == 2)
            time.sleep(1.5)
        seen.append(bench.host.node.get_node_names().count("follower"))

    first = bench.run(job_of(2, ROLLING, test=1), look)
    between = time.time()
    second = bench.run(job_of(2, ROLLING, test=2))
    assert set(seen) == {1}
    assert loaded_at(bench.log(2)) < between
    assert (first.interruption, second.interruption) == ("", "")
    assert second.trace.track.tobytes() == first.trace.track.tobytes()
    for test in (1, 2):
        [process] = re.findall(r"process (\d+) has a route", bench.log(test))
        assert [file.name for file in (bench.folder / f"logs/{test:04d}/files").iterdir()] == [f"{process}.txt"]


def test_the_log_tells_the_tests_time_and_the_clocks(plug_in, job_of):
    bench = plug_in(stack={"preload": False})
    bench.run(job_of(1, ROLLING))
    clock, stamp = re.search(r"\[anticarla\] test 0.05 s, /clock (\S+) s\nset off at (\S+) s", bench.log()).groups()
    assert float(clock) == float(stamp)


@pytest.mark.slow
def test_a_stack_that_is_held_for_long_is_frozen_and_still_drives(plug_in, job_of, monkeypatch):
    monkeypatch.setattr("anticarla_ros.processes.gate.Gate.is_wearing_out", True)
    bench = plug_in()
    outcomes = [bench.run(job_of(1, ROLLING, test=test), wait_in_step_1(2.5)) for test in (1, 2)]
    assert [(outcome.result.status, outcome.interruption) for outcome in outcomes] == [(Status.PASSED, "")] * 2


@pytest.mark.slow
def test_a_stack_that_ends_its_older_copy_is_not_blamed_and_is_no_longer_preloaded(plug_in, job_of, tmp_path):
    bench = plug_in(f"--jealous {tmp_path / 'pid'}")
    interrupted = bench.run(job_of(30, ROLLING), lambda _: time.sleep(0.1))
    assert "while the next test's stack was loading" in interrupted.interruption
    assert not interrupted.stack_crashed
    for test in (1, 2):
        outcome = settle(bench, job_of(1, ROLLING, test=test))
        assert (outcome.result.status, outcome.interruption) == (Status.PASSED, "")
    assert stacks_left() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "preload"),
    [("exec {}", None), ("unset FASTDDS_DEFAULT_PROFILES_FILE FASTRTPS_DEFAULT_PROFILES_FILE; exec {}", True)],
    ids=["a shell script", "the gate would not hold it"],
)
def test_some_stacks_are_never_preloaded(plug_in, job_of, follower, script, preload):
    bench = plug_in(stack={"commands": [["sh", "-c", script.format(shlex.join(follower()))]], "preload": preload})
    assert bench.run(job_of(1, ROLLING)).result.status is Status.PASSED
    assert stacks_left() == []
