import json
import subprocess
import sys
from contextlib import closing

import pytest

COMMAND = [sys.executable, "-m", "anticarla_ros.cli"]


class Anticarla:
    """The real command, in a process of its own."""

    def __init__(self, folder):
        self._folder = folder
        self._started = []

    def __call__(self, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, cwd=self._folder, stdout=stdout, stderr=stderr, text=True, check=False)

    def start(self, *arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [*COMMAND, *map(str, arguments)]
        self._started.append(subprocess.Popen(command, cwd=self._folder, start_new_session=True, **quiet))
        return self._started[-1]

    def close(self):
        for process in self._started:
            process.kill()
            process.wait()

    def rows(self, campaign):
        """Without the one figure that differs from run to run."""
        return [row | {"wall_seconds": 0} for row in json.loads(self("export", campaign, "--format", "json").stdout)]


@pytest.fixture
def anticarla(tmp_path):
    with closing(Anticarla(tmp_path)) as command:
        yield command


@pytest.fixture
def short_run(short_files):
    """The arguments of a small in-process campaign."""
    return ("run", short_files[0], "--agent", short_files[1], "--in-process")
