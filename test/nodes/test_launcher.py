"""`anticarla run` on the graph loses nothing and leaves nothing, whatever happens to its processes."""

import os
import signal

import psutil
import pytest

from anticarla_ros.campaign import (
    Controls,
    Observer,
    RunOptions,
    Services,
    Store,
    conduct,
    create_campaign,
)
from anticarla_ros.model import Status
from anticarla_ros.ros.domain import holder, user_domain

ENDLESS = 1000
"""A budget that no test here uses up, so that a campaign never ends before the test has done with it."""
MISHAPS = [
    ("sampler", signal.SIGKILL),
    ("scenario_generator", signal.SIGKILL),
    ("scorer", signal.SIGKILL),
    ("simulator", signal.SIGKILL),
    ("pilot", signal.SIGKILL),
    ("sampler", signal.SIGSTOP),
    ("scorer", signal.SIGSTOP),
]


@pytest.fixture
def endless(start, short_files, tmp_path):
    scene, agent = short_files
    return start("run", scene, "--agent", agent, "--tests", ENDLESS, "--out", tmp_path / "graph")


@pytest.fixture
def rows_in_process(short_files, rows, tmp_path):
    """The first rows of the endless campaign, with no ROS."""

    def run(count):
        controls = Controls()

        class Stopper(Observer):
            def finished(self, record):
                if record.test == count:
                    controls.stopped.set()

        options = RunOptions(*short_files, tests=ENDLESS, out=tmp_path / "local", in_process=True)
        with create_campaign(options) as store:
            conduct(store, Services(), observers=[Stopper()], controls=controls)
        return rows(options.out)

    return run


def await_rows(run, rows, folder, more):
    goal = len(rows(folder)) + more
    run.until(lambda: len(rows(folder)) >= goal)


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_killing_or_freezing_each_node_in_turn_changes_no_row(endless, rows, rows_in_process, tmp_path):
    folder = tmp_path / "graph"
    await_rows(endless, rows, folder, 1)
    for node, number in MISHAPS:
        os.kill(endless.until(lambda node=node: holder(node, user_domain())), number)
        await_rows(endless, rows, folder, 2)
    shared_memory = endless.shared_memory()
    endless.ctrl_c()

    assert endless.wait() == 130
    assert "Traceback" not in endless.output
    assert f"anticarla resume {folder}" in endless.output
    assert (folder / "report.html").exists()
    assert endless.processes() == []
    assert shared_memory
    assert not any(path.exists() for path in shared_memory)
    assert list(endless.scratch.iterdir()) == []
    found = rows(folder)
    assert {record.result.status for record in found} == {Status.PASSED, Status.FAILED}
    assert found == rows_in_process(len(found))
    with Store.open(folder) as store:
        assert store.incidents()


@pytest.mark.slow
def test_a_killed_run_leaves_nothing_behind_and_resumes(endless, start, rows, rows_in_process, eventually, tmp_path):
    folder = tmp_path / "graph"
    await_rows(endless, rows, folder, 2)
    shared_memory = endless.shared_memory()
    endless.process.kill()
    eventually(lambda: not endless.processes())
    assert not any(path.exists() for path in shared_memory)
    assert list(endless.scratch.iterdir()) == []

    resumed = start("resume", folder)
    await_rows(resumed, rows, folder, 2)
    os.kill(holder("campaign", user_domain()), signal.SIGKILL)
    assert resumed.wait() == 3
    assert "anticarla resume" in resumed.output
    eventually(lambda: not resumed.processes())
    assert rows(folder) == rows_in_process(len(rows(folder)))


@pytest.mark.slow
@pytest.mark.parametrize("owner", ["launcher", "campaign", "simulator"])
def test_a_dead_clean_up_process_is_one_message_and_status_3(endless, rows, eventually, tmp_path, owner):
    await_rows(endless, rows, tmp_path / "graph", 1)
    parent = psutil.Process(holder(owner, user_domain()) or endless.process.pid)
    [reaper] = [child for child in parent.children() if "anticarla_ros.processes.reaper" in child.cmdline()]
    reaper.kill()
    assert endless.wait() == 3
    assert endless.output.count("clean-up process was ended by signal 9") == 1
    assert "Traceback" not in endless.output
    eventually(lambda: not endless.processes())


def test_bad_input_is_one_message_and_status_2(start, tmp_path):
    scene = tmp_path / "no: 'é' #1.sdl"
    scene.write_text("scene typo {\n  wether { }\n}\n")
    run = start("run", scene.name)
    assert run.wait() == 2
    (message,) = run.output.splitlines()
    assert message.startswith(f"{scene.name}:2:3: ")
    assert run.processes() == []
