"""Keeps the survey of each map in the cache, and finds out in a child process whether CARLA's parser can take it."""

import os
import pickle
import signal
import subprocess
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numpy as np

from anticarla_ros.model import EnvironmentFailure, Town
from anticarla_ros.roads.cache import cache_folder, written_atomically
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.survey import Survey

_T = TypeVar("_T")
_TIMEOUT = 300  # s
_CRASHES = (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS, -signal.SIGFPE, -signal.SIGILL)
_REFUSED = 3
_PARSE = f"""
import sys, carla
try:
    carla.Map("trial", sys.stdin.buffer.read().decode())
except (RuntimeError, ValueError, IndexError) as error:
    print(error, file=sys.stderr)
    sys.exit({_REFUSED})
"""


def vetted_survey(town: Town) -> Survey:
    """The survey of a town, from the cache if it is there. Raises `MapError` for a map that cannot be driven."""
    return _cached(town, "survey", lambda: _survey(town))


def vet_for_carla(town: Town) -> None:
    """Once this returns, `carla.Map` is safe on the town. It crashes its process on some maps."""
    if problem := _cached(town, "carla", lambda: _try_carla(town)):
        raise MapError(problem)


def _survey(town: Town) -> Survey:
    from anticarla_ros.roads.surveyor import survey_map  # Most processes find the survey in the cache.

    return survey_map(town.opendrive)


def _cached(town: Town, name: str, make: Callable[[], _T]) -> _T:
    """A file starts with a checksum. One that is damaged is made again."""
    path = cache_folder(town) / f"{name}-{_format_version()}.pickle"
    with suppress(OSError):
        stored = path.read_bytes()
        if len(stored) > 4 and stored[:4] == _checksum(stored[4:]):
            return cast("_T", pickle.loads(stored[4:]))  # noqa: S301 (only we write it, in the user's own cache)
    value = make()
    packed = pickle.dumps(value)
    # On a full disk the map still loads, only more slowly.
    with suppress(OSError), written_atomically(path) as scratch:
        scratch.write_bytes(_checksum(packed) + packed)
    return value


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "big")


@cache
def _format_version() -> str:
    """Changes with this package's code and with NumPy, so that a stale survey is never read."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return f"{zlib.crc32(sources + np.__version__.encode()):08x}"


def _try_carla(town: Town) -> str:
    """Why CARLA cannot read the town, or nothing."""
    try:
        child = subprocess.run(
            [sys.executable, "-c", _PARSE],
            # Away from the user's folder, whose files could shadow modules, and with the modules that we have.
            cwd=cache_folder(town),
            input=town.opendrive.encode(),
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            capture_output=True,
            timeout=_TIMEOUT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"CARLA's OpenDRIVE parser takes over {_TIMEOUT} s to read the map"
    cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {child.returncode}"
    if child.returncode in _CRASHES:
        return "the map crashes CARLA's OpenDRIVE parser"
    if child.returncode == _REFUSED:
        return f"CARLA's OpenDRIVE parser cannot read the map ({cause})"
    if child.returncode:
        raise EnvironmentFailure(f"the process that tries CARLA's parser on the map {town.name} failed: {cause}")
    return ""
