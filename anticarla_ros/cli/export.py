"""`anticarla export`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, echo

from anticarla_ros.campaign import Store
from anticarla_ros.cli import options
from anticarla_ros.findings.exports import FORMATS, write_traces
from anticarla_ros.model import InputError, Place


def export(
    folder: options.Folder,
    *,
    form: Annotated[
        Literal["csv", "json", "junit", "leaderboard", "traces", "xosc"], Option("--format", case_sensitive=False)
    ] = "csv",
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: standard output.")] = None,
    test: Annotated[int | None, Option(metavar="N", min=1, max=2**31, help="The test, for traces and xosc.")] = None,
) -> None:
    """Write a campaign's results for another program. It works while the campaign runs."""
    if form == "xosc":
        _export_scenario(folder, test, out)
        return
    if test is not None and form != "traces":
        fix = "remove it, or add --format traces or --format xosc"
        raise InputError(Place("--test"), f"the format {form} holds every test; {fix}")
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


def _export_scenario(folder: Path, test: int | None, out: Path | None) -> None:
    from anticarla_ros.findings.exports.xosc import write_xosc

    if out is None or out.suffix.lower() != ".xosc":
        raise InputError(Place("--out"), "OpenSCENARIO is a file with its map beside it; add --out NAME.xosc")
    with Store.open(folder) as store:
        if test is None and len(store.statuses()) != 1:
            raise InputError(Place("--test"), "an OpenSCENARIO file holds one test; add --test N")
        try:
            notes = write_xosc(store, test or next(iter(store.statuses())), out)
        except OSError as error:
            raise InputError(Place("--out"), f"cannot write {out} ({error.strerror}); name another file") from error
    echo(f"Wrote {out}, and its map beside it." + " The file does not carry:" * bool(notes))
    for note in notes:
        echo(f"  {note}")
