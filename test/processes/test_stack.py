import re
import sys
from contextlib import closing

import pytest

from anticarla_ros.processes.log import KEPT_AT_EACH_END, CappedLog
from anticarla_ros.processes.stack import LaunchMonitor, Processes
from anticarla_ros.processes.supervisor import Supervisor

DIED = "[ERROR] [perception-1]: process has died [pid 41, exit code 1, cmd '/ws/lib/perception --ros-args'].\n"


@pytest.fixture(scope="module")
def supervisor():
    with closing(Supervisor()) as opened:
        yield opened


@pytest.fixture
def started(supervisor, tmp_path):
    """Starts a shell script, in which $1 is launch's line about a death."""

    def start(script):
        processes = Processes(supervisor, {"the stack": ["sh", "-c", script, "sh", DIED]}, str(tmp_path))
        processes.start()
        return processes

    return start


@pytest.mark.parametrize(
    ("output", "words"),
    [
        (DIED, "node perception-1 exited with status 1"),
        (f"1735.2 {DIED}[INFO] [perception-1]: process started with pid [52]\n", "node perception-1 exited"),
        (
            DIED.replace("perception-1", "component_container-2").replace("code 1", "code -11"),
            "container-2 was ended by signal 11",
        ),
        (
            "[ERROR] [launch_ros.actions.load_composable_nodes]: Failed to load node 'lidar' of type 'L'\n",
            "'lidar' of type 'L'",
        ),
        ("[ERROR] [planner-3]: exception occurred while executing process:\n", "planner-3 could not be started"),
        ("[INFO] [map_loader-4]: process has finished cleanly [pid 7]\n", None),
        (DIED.replace("perception-1", "rviz2-5"), None),
        ("[planner-3] [ERROR] [17.5] [planner]: the other process has died\n", None),
    ],
    ids=["node", "respawned", "container", "component", "not started", "ends by design", "RViz", "a node's own words"],
)
@pytest.mark.parametrize("size", [1, 1000])
def test_what_launch_says_is_read_in_pieces_of_any_size(output, words, size):
    monitor = LaunchMonitor()
    for start in range(0, len(output), size):
        monitor.read(output.encode()[start : start + size])
    assert words in monitor.failure[1] if words else monitor.failure is None


def test_a_launched_node_that_dies_fails_the_stack_until_that_is_restarted(started, eventually):
    processes = started('[ -e ran ] || { touch ran; echo "[perception-1] KeyError: 24"; echo "$1"; }; sleep 300')
    assert eventually(processes.failure) == "the stack's node perception-1 exited with status 1: KeyError: 24"
    processes.start()
    assert processes.failure() is None


def test_launchs_own_log_is_read_where_a_script_hides_its_output(started, eventually, tmp_path):
    processes = started('exec 3>launch.log >/dev/null; until [ -e die ]; do sleep 0.02; done; echo "$1" >&3; sleep 300')
    eventually((tmp_path / "launch.log").exists)
    processes.follow_launch_logs()
    assert processes.failure() is None
    (tmp_path / "die").touch()
    assert "perception-1" in eventually(processes.failure)


def test_a_flood_of_output_keeps_both_ends_and_hides_no_death(started, eventually, tmp_path):
    processes = started('echo first; yes | head -c 9000000; echo "$1"; yes | head -c 9000000; echo last')
    eventually(processes.ending)
    assert "perception-1" in processes.failure()
    processes.hand_over_logs(tmp_path, even_empty=False)
    text = (tmp_path / "stack.log").read_text()
    gap = re.search(r"\n\[anticarla left out ([\d,]+) bytes\]\n", text)
    assert (text[:6], text[-5:], len(text) - len(gap[0])) == ("first\n", "last\n", 2 * KEPT_AT_EACH_END)
    assert int(gap[1].replace(",", "")) + 2 * KEPT_AT_EACH_END == 18_000_000 + len(f"first\n{DIED}\nlast\n")


def test_a_heading_comes_before_the_next_whole_line_and_only_if_there_is_one():
    with closing(CappedLog(lambda _: None)) as log, log.open() as output:
        for heading, text in (("at 1", b""), ("at 2", b"one\ntw"), ("at 3", b"o\nthree\n"), ("at 4", b"\n")):
            log.head(heading)
            output.write(text)
            output.flush()
        assert log.take() == b"at 2\none\ntwo\nat 3\nthree\n\n"


def test_a_stack_has_not_ended_while_something_that_it_started_runs(started, eventually, tmp_path):
    processes = started("setsid sh -c 'until [ -e end ]; do sleep 0.02; done' &")
    eventually(processes.children[0].ending)
    assert processes.ending() is None
    (tmp_path / "end").touch()
    assert eventually(processes.ending) == "the stack exited with status 0"


def test_a_running_stack_is_stopped_only_for_other_arguments(supervisor):
    def commands(gap):
        return {"the stack": [sys.executable, "-S", "-c", "import time; time.sleep(300)", gap]}

    processes = Processes(supervisor, commands("1.5"), environment={})
    processes.start()
    processes.configure(commands("1.5"), {})
    assert processes.children
    processes.configure(commands("2.5"), {})
    assert not processes.children
