"""The folder of converted maps, which processes share."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from anticarla_ros.model import EnvironmentFailure, Town


def cache_folder(town: Town) -> Path:
    """An existing folder for the converted forms of one map. It is safe to delete."""
    root = os.environ.get("ANTICARLA_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "anticarla"
    folder = Path(root).expanduser() / "maps" / town.digest[:20]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise EnvironmentFailure(
            f"cannot create {folder} ({error.strerror}); set ANTICARLA_CACHE to a folder that you can write to"
        ) from error
    return folder


@contextmanager
def written_atomically(path: Path) -> Iterator[Path]:
    """Gives a scratch path that becomes `path` at the end, so that no other process sees half a file."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        scratch = Path(folder) / path.name
        yield scratch
        scratch.replace(path)
