"""Puts the report in a campaign's folder."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from anticarla_ros.campaign import DamagedStore, Store, resume_command
from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.roads import written_atomically

FILE_NAME = "report.html"

_log = logging.getLogger(__name__)


def write_report(folder: str | Path) -> Path:
    """Writes `report.html` from the store alone, and gives its path. The campaign may still be running."""
    from anticarla_ros.findings.report.page import render

    with Store.open(folder) as store:
        page, path = render(store), store.folder / FILE_NAME
    try:
        with written_atomically(path) as scratch:
            scratch.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise EnvironmentFailure(
            f"cannot write {path} ({error.strerror}); mend that, or copy the campaign to a folder that you can write to"
        ) from error
    return path


@contextmanager
def reporting(store: Store) -> Iterator[None]:
    """Writes the report once a campaign ends, or breaks off with tests done. After Ctrl-C it says how to go on."""
    try:
        yield
    except DamagedStore:
        raise
    except KeyboardInterrupt:
        if store.is_in_place:
            try:
                _announce(store.folder)
            finally:
                if not store.plan.origin:
                    sys.stderr.write(f"Finished tests are kept. Go on with: {resume_command(store.folder)}\n")
        raise
    except Exception:
        if store.is_in_place and store.counts():
            _announce(store.folder)
        raise
    store.check_in_place()
    _announce(store.folder)


def _announce(folder: Path) -> None:
    try:
        path = write_report(folder)
    except DamagedStore:
        raise
    except Exception as error:  # noqa: BLE001 - A fault of the report must not change how its campaign ends.
        _log.warning("the tests are kept, but `anticarla report` has to be run again: %s", error)
    else:
        sys.stdout.write(f"report: {path}\n")
        sys.stdout.flush()
