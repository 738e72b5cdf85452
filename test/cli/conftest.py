import io
import json
import subprocess
import sys
from contextlib import closing

import pytest
from typer.testing import CliRunner

from anticarla_ros.campaign import Store
from anticarla_ros.cli.app import app
from anticarla_ros.findings.exports import FORMATS

COMMAND = [sys.executable, "-m", "anticarla_ros.cli"]


class Anticarla:
    """The real command, in a process of its own."""

    def __init__(self, folder):
        self._folder = folder
        self._started = []
        self.log = folder / "stderr.log"

    def __call__(self, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, cwd=self._folder, stdout=stdout, stderr=stderr, text=True, check=False)

    def here(self, *arguments):
        """The same in this process, which saves the seconds that a start takes. Errors are raised."""
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self._folder)
            result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        return subprocess.CompletedProcess(arguments, result.exit_code, result.stdout, result.stderr)

    def start(self, *arguments):
        command = [*COMMAND, *map(str, arguments)]
        with self.log.open("a") as log:
            streams = {"stdout": subprocess.DEVNULL, "stderr": log}
            self._started.append(subprocess.Popen(command, cwd=self._folder, start_new_session=True, **streams))
        return self._started[-1]

    def close(self):
        for process in self._started:
            process.kill()
            process.wait()

    def rows(self, campaign):
        """Without the one figure that differs from run to run."""
        with Store.open(self._folder / campaign) as store:
            FORMATS["json"](store, text := io.StringIO())
        return [row | {"wall_seconds": 0} for row in json.loads(text.getvalue())]


@pytest.fixture
def anticarla(tmp_path):
    with closing(Anticarla(tmp_path)) as command:
        yield command


@pytest.fixture
def short_run(short_files):
    """The arguments of a small in-process campaign."""
    return ("run", short_files[0], "--agent", short_files[1], "--in-process")
