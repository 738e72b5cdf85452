import subprocess
from contextlib import suppress

import psutil
import pytest

from anticarla_ros.processes.watchdog import IDLE, POLL, Watchdog

BUSY = "while :; do :; done"


@pytest.fixture
def watch(eventually):
    """The watchdog of a shell command, once all of its processes have that state."""
    started = []

    def build(command, states):
        started.append(subprocess.Popen(["sh", "-c", command]))
        watchdog = Watchdog(started[0].pid)
        eventually(lambda: [each.status() for each in (watchdog.process, *watchdog.process.children())] == states)
        return watchdog

    yield build
    with started[0], suppress(psutil.NoSuchProcess):
        for child in psutil.Process(started[0].pid).children():
            child.kill()
        started[0].kill()


def seconds_to_hang(watchdog, **options):
    return next(polls * POLL for polls in range(10_000) if watchdog.hangs(2 * IDLE, **options))


@pytest.mark.parametrize(
    ("command", "states", "may_sleep", "seconds"),
    [
        ("exec sleep 600", ["sleeping"], False, IDLE),
        ("exec sleep 600", ["sleeping"], True, 2 * IDLE),
        (BUSY, ["running"], False, 2 * IDLE),
        (f"({BUSY}) & wait", ["sleeping", "running"], False, 2 * IDLE),
    ],
)
def test_a_silent_process_gets_the_whole_patience_only_if_it_works(watch, command, states, may_sleep, seconds):
    watchdog = watch(command, states)
    assert seconds_to_hang(watchdog, may_sleep=may_sleep) == pytest.approx(seconds, abs=1.5)
    watchdog.heard()
    assert not watchdog.hangs(2 * IDLE, may_sleep=may_sleep)
