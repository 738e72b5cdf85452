"""Puts the report in a campaign's folder."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from anticarla_ros.campaign import Store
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
    """Writes the report once a campaign ends, or breaks off with tests done. Ctrl-C does not wait for one."""
    try:
        yield
    except Exception:
        if store.counts():
            _announce(store.folder)
        raise
    _announce(store.folder)


def _announce(folder: Path) -> None:
    try:
        path = write_report(folder)
    except Exception as error:  # noqa: BLE001 - Nothing about a report may change how its campaign ends.
        _log.warning("the tests are kept, but `anticarla report` has to be run again: %s", error)
    else:
        sys.stdout.write(f"report: {path}\n")
        sys.stdout.flush()
