"""Runs the tutorial's commands as they are printed, and looks for the output that it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
STEP = re.compile(r"```sh\n(.*?)```(?:\s*```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_the_tutorial_goes_from_a_crash_in_fog_to_a_verified_repair(tmp_path):
    (tmp_path / "sdl").symlink_to(ROOT / "sdl")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    steps = STEP.findall((ROOT / "docs/tutorial.md").read_text())
    assert len(steps) == 7
    for command, shown in steps:
        run = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        output = run.stdout + run.stderr
        assert run.returncode == int("# exits with 1" in command), output
        assert [line for line in shown.splitlines() if line not in output] == [], output
