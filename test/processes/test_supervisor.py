import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.processes.supervisor import Supervisor

STUBBORN_FAMILY = ["sh", "-c", "trap '' INT; setsid sleep 300 & echo $!; wait"]
OWNER = f"""
import subprocess, sys
from anticarla_ros.processes.supervisor import Supervisor
supervisor = Supervisor()
print(supervisor.scratch, flush=True)
if sys.argv[1] == "while it starts them":
    popen = subprocess.Popen
    subprocess.Popen = lambda *arguments, **options: (popen(*arguments, **options), sys.stdin.read())
supervisor.start("family", {STUBBORN_FAMILY})
sys.stdin.read()
"""


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def supervisor():
    with closing(Supervisor()) as opened:
        yield opened


def test_stopping_a_child_ends_what_it_started_even_if_both_ignore_ctrl_c(supervisor, eventually, tmp_path):
    log = tmp_path / "log"
    child = supervisor.start("family", STUBBORN_FAMILY, log=log)
    grandchild = int(eventually(log.read_text))
    supervisor.stop(child, grace=0.2)
    assert is_gone(grandchild)
    assert "signal 9" in child.ending()


def test_an_ending_quotes_the_last_line_of_the_log(supervisor, eventually, tmp_path):
    child = supervisor.start("planner", ["sh", "-c", "echo one; echo 'no map' >&2; echo; exit 4"], log=tmp_path / "log")
    assert eventually(child.ending) == "planner exited with status 4: no map"


def test_a_missing_program_is_named(supervisor):
    with pytest.raises(EnvironmentFailure, match=r"cannot start planner.*no-such-program"):
        supervisor.start("planner", ["no-such-program"])


@pytest.mark.slow
@pytest.mark.parametrize("when", ["later", "while it starts them"])
def test_children_and_scratch_files_go_when_their_owner_is_killed(eventually, when):
    with subprocess.Popen([sys.executable, "-c", OWNER, when], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        scratch = Path(owner.stdout.readline().decode().strip())
        grandchild = int(owner.stdout.readline())
        assert scratch.is_dir()
        os.kill(owner.pid, signal.SIGKILL)
    eventually(lambda: is_gone(grandchild) and not scratch.exists())


@pytest.mark.parametrize(
    "script",
    [
        "setsid sleep 300 & echo $!; wait",
        "(setsid sleep 300 & echo $!); sleep 300",
        "setsid env -i sleep 300 & echo $!; wait",
    ],
    ids=["setsid", "daemon", "no environment"],
)
def test_a_descendant_in_a_session_of_its_own_ends_too(supervisor, eventually, tmp_path, script):
    child = supervisor.start("family", ["sh", "-c", script], log=tmp_path / "log")
    descendant = int(eventually((tmp_path / "log").read_text))
    eventually(lambda: psutil.Process(descendant).name() == "sleep")
    supervisor.stop(child, grace=0.1)
    assert is_gone(descendant)


COUNTER = """
import signal, sys, time
heard = []
signal.signal(signal.SIGINT, lambda *_: heard.append(time.monotonic()))
print("ready", flush=True)
while not heard or time.monotonic() < heard[0] + 0.6:
    time.sleep(0.01)
print("interrupts:", len(heard))
"""
FORWARDER = """
import signal, subprocess, sys, time
node = subprocess.Popen(sys.argv[2:])
signal.signal(signal.SIGINT, lambda *_: (time.sleep(0.1), node.send_signal(signal.SIGINT)))
print("ready", flush=True)
node.wait()
"""
"""Passes SIGINT on, as `ros2 launch` does when it has no terminal."""


@pytest.mark.parametrize("parent", ["none", "shell", "launch", "launch in a script"])
def test_a_node_gets_one_sigint(supervisor, eventually, tmp_path, parent):
    (tmp_path / "ros2").write_text(FORWARDER)
    node, log = [sys.executable, "-S", "-c", COUNTER], tmp_path / "log"
    shell, launch = ["sh", "-c", '"$@"; true', "sh"], [sys.executable, "-S", str(tmp_path / "ros2"), "launch"]
    before = {"none": [], "shell": shell, "launch": launch, "launch in a script": shell + launch}[parent]
    child = supervisor.start("stack", before + node, log=log)
    eventually(lambda: log.read_text().count("ready") == 1 + ("launch" in parent))
    supervisor.stop(child, grace=60)
    assert "interrupts: 1" in log.read_text()


def test_without_its_reaper_a_supervisor_says_so_and_still_clears_up(supervisor, eventually):
    child = supervisor.start("stack", ["sleep", "300"])
    reaper = eventually(lambda: [p for p in psutil.Process().children() if str(supervisor.scratch) in p.cmdline()])[0]
    reaper.kill()
    eventually(lambda: is_gone(reaper.pid))
    with pytest.raises(EnvironmentFailure, match="clean-up process was ended by signal 9"):
        supervisor.check()
    supervisor.close()
    assert child.ending()
    assert not supervisor.scratch.exists()
