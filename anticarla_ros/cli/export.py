"""`anticarla export`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from anticarla_ros.campaign import Store
from anticarla_ros.cli import options
from anticarla_ros.findings.exports import FORMATS, write_traces
from anticarla_ros.model import InputError, Place


def export(
    folder: options.Folder,
    *,
    form: Annotated[
        Literal["csv", "json", "junit", "leaderboard", "traces"], Option("--format", case_sensitive=False)
    ] = "csv",
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: standard output.")] = None,
    test: Annotated[int | None, Option(metavar="N", min=1, max=2**31, help="Only this test's traces.")] = None,
) -> None:
    """Write a campaign's results for another program. It works while the campaign runs."""
    if test is not None and form != "traces":
        raise InputError(Place("--test"), f"the format {form} holds every test; remove it, or add --format traces")
    write = FORMATS[form] if test is None else partial(write_traces, test=test)
    with Store.open(folder) as store:
        if out is None:
            write(store, sys.stdout)
            return
        if out.resolve() == store.path.resolve():
            raise InputError(Place("--out"), f"{out} is the campaign itself; name another file")
        if test is not None:
            store.record(test)  # A wrong number must not empty the file.
        try:
            with out.open("w", encoding="utf-8", newline="") as file:
                write(store, file)
        except OSError as error:
            raise InputError(Place("--out"), f"cannot write {out} ({error.strerror}); name another file") from error
