"""Campaigns in process that are killed, or that lose a worker."""

import os
import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from anticarla_ros.campaign import Store


def count_done(folder):
    if not (folder / "campaign.sqlite").exists():
        return 0
    with Store.open(folder) as store:
        return store.counts().total()


def wait_for_tests(process, folder, count):
    while count_done(folder) < count:
        assert process.poll() is None or count_done(folder) >= count
        time.sleep(0.02)


def survivors(processes):
    _, alive = psutil.wait_procs(processes, timeout=20)
    return [process.cmdline() for process in alive if process.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.slow
@pytest.mark.parametrize("sampler", ["halton", "niche"])
def test_a_campaign_killed_at_random_moments_resumes_to_the_same_rows(anticarla, short_run, tmp_path, sampler):
    campaign = (*short_run, "--sampler", sampler, "--tests", 36, "--out")
    anticarla(*campaign, "whole")
    moments = random.Random(sampler)
    for attempt, after in enumerate((moments.randint(1, 12), moments.randint(21, 26))):
        process = anticarla.start(*(("resume", "killed") if attempt else (*campaign, "killed")))
        wait_for_tests(process, tmp_path / "killed", after)
        time.sleep(moments.uniform(0, 0.05))
        process.kill()
        assert process.wait() == -signal.SIGKILL
    assert anticarla("resume", "killed").returncode == 0
    assert anticarla.rows("killed") == anticarla.rows("whole")


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_an_interrupted_campaign_keeps_its_tests_and_leaves_no_worker(anticarla, short_run, tmp_path, how):
    process = anticarla.start(*short_run, "--tests", 5000, "--workers", 2, "--out", "a")
    wait_for_tests(process, tmp_path / "a", 3)
    children = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    assert process.wait(timeout=60) == (130 if how == signal.SIGINT else -how)
    assert len(children) >= 2
    assert not survivors(children)
    assert {row["status"] for row in anticarla.rows("a")[:3]} <= {"passed", "failed"}


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_ctrl_c_writes_the_report_and_a_resume_command_to_paste(anticarla, short_run, tmp_path, workers):
    process = anticarla.start(*short_run, "--tests", 5000, "--workers", workers, "--out", "my run")
    wait_for_tests(process, tmp_path / "my run", 1)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(timeout=120) == 130
    assert "anticarla resume 'my run'" in anticarla.log.read_text()
    assert "Traceback" not in anticarla.log.read_text()
    assert (tmp_path / "my run/report.html").exists()


def test_ctrl_c_is_not_lost_in_a_destructor():
    program = """if True:
        import signal, sys, time
        from anticarla_ros.campaign.exits import run_to_exit

        class Interrupted:
            def __del__(self):
                signal.raise_signal(signal.SIGINT)

        def command():
            Interrupted()
            time.sleep(20)
            return 0

        sys.exit(run_to_exit(command))
    """
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr) == (130, "interrupted\n")


def test_a_deleted_folder_ends_the_campaign_with_one_message(anticarla, short_run, tmp_path):
    process = anticarla.start(*short_run, "--tests", 5000, "--out", "a")
    wait_for_tests(process, tmp_path / "a", 1)
    (tmp_path / "a").rename(tmp_path / "gone")
    assert process.wait(timeout=120) == 3
    (said,) = (line for line in anticarla.log.read_text().splitlines()[1:] if not line.startswith("test "))
    assert "was deleted or moved while the campaign ran" in said


@pytest.fixture
def cluster(tmp_path):
    """A real `dask scheduler` and two `dask worker` processes on loopback: (address, processes), the scheduler last."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as running:

        def dask(*arguments):
            loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
            command = [sys.executable, "-m", "dask", *arguments, *loopback]
            process = running.enter_context(subprocess.Popen(command, cwd="/", stderr=subprocess.DEVNULL))
            running.callback(process.kill)
            return process

        scheduler = dask("scheduler", "--port", str(port))
        workers = [dask("worker", address, "--no-nanny", "--local-directory", str(tmp_path)) for _ in range(2)]
        yield address, [*workers, scheduler]


@pytest.mark.slow
def test_a_real_cluster_that_loses_a_worker_gives_the_rows_of_a_local_one(anticarla, short_run, tmp_path, cluster):
    address, workers = cluster
    campaign = (*short_run, "--sampler", "rns", "--tests", 40, "--workers", 2, "--out")
    local = anticarla(*campaign, "local")
    assert local.returncode == 0
    assert "warning" not in local.stderr
    process = anticarla.start(*campaign, "remote", "--cluster", address)
    wait_for_tests(process, tmp_path / "remote", 15)
    workers[0].kill()
    assert process.wait(timeout=120) == 0
    assert anticarla.rows("remote") == anticarla.rows("local")


@pytest.mark.slow
def test_a_lost_scheduler_is_one_message(anticarla, short_run, tmp_path, cluster):
    address, processes = cluster
    process = anticarla.start(*short_run, "--sampler", "random", "--tests", 5000, "--out", "a", "--cluster", address)
    wait_for_tests(process, tmp_path / "a", 1)
    processes[-1].kill()
    assert process.wait(timeout=200) == 3
    assert "lost the Dask scheduler" in anticarla.log.read_text().splitlines()[-1]
    assert "Traceback" not in anticarla.log.read_text()
