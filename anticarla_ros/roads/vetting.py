"""Has a child process survey each new map, because `carla.Map` crashes its process on some broken ones."""

import os
import pickle
import signal
import subprocess
import sys
import zlib
from functools import cache
from pathlib import Path

import numpy as np

from anticarla_ros.model import EnvironmentFailure, Town
from anticarla_ros.roads.cache import cache_folder
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.survey import Survey

_TIMEOUT = 300  # s
_CRASHES = (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS, -signal.SIGFPE, -signal.SIGILL)


def vetted_survey(town: Town) -> Survey:
    """The survey of a town, from the cache if it is there. Once this returns, `carla.Map` is safe on the town."""
    path = cache_folder(town) / f"survey-{_format_version()}.pickle"
    if not path.exists():
        _run_surveyor(town, path)
    verdict = pickle.loads(path.read_bytes())  # noqa: S301 (only the surveyor writes it, in the user's own cache)
    if isinstance(verdict, MapError):
        raise verdict
    return verdict


@cache
def _format_version() -> str:
    """Changes with this package's code and with NumPy, so that a stale survey is never read."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return f"{zlib.crc32(sources + np.__version__.encode()):08x}"


def _run_surveyor(town: Town, path: Path) -> None:
    try:
        child = subprocess.run(
            [sys.executable, "-m", f"{__package__}.surveyor", path.name],
            # Away from the user's folder, whose files could shadow modules, and with the modules that we have.
            cwd=path.parent,
            input=town.opendrive.encode(),
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            capture_output=True,
            timeout=_TIMEOUT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise MapError(f"the map took over {_TIMEOUT} s to read, which is the limit; cut out a part of it") from None
    if child.returncode in _CRASHES:
        raise MapError(
            "the map crashes CARLA's OpenDRIVE parser; check its geometry, lanes and links, or export it again"
        )
    if child.returncode:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {child.returncode}"
        raise EnvironmentFailure(f"the process that reads the map {town.name} failed: {cause}")
