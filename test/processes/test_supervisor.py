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

STUBBORN_FAMILY = ["sh", "-c", "trap '' INT; sleep 300 & echo $!; wait"]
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


@pytest.mark.parametrize("when", ["later", "while it starts them"])
def test_children_and_scratch_files_go_when_their_owner_is_killed(eventually, when):
    with subprocess.Popen([sys.executable, "-c", OWNER, when], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        scratch = Path(owner.stdout.readline().decode().strip())
        grandchild = int(owner.stdout.readline())
        assert scratch.is_dir()
        os.kill(owner.pid, signal.SIGKILL)
    eventually(lambda: is_gone(grandchild) and not scratch.exists())
