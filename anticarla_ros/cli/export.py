"""`anticarla export`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from anticarla_ros.campaign import Store
from anticarla_ros.cli import options
from anticarla_ros.findings.exports import FORMATS
from anticarla_ros.model import InputError, Place


def export(
    folder: options.Folder,
    *,
    form: Annotated[Literal["csv", "json", "junit", "leaderboard"], Option("--format", case_sensitive=False)] = "csv",
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: standard output.")] = None,
) -> None:
    """Write a campaign's results for another program. It works while the campaign runs."""
    with Store.open(folder) as store:
        if out is None:
            FORMATS[form](store, sys.stdout)
            return
        if out.resolve() == store.path.resolve():
            raise InputError(Place("--out"), f"{out} is the campaign itself; name another file")
        try:
            with out.open("w", encoding="utf-8", newline="") as file:
                FORMATS[form](store, file)
        except OSError as error:
            raise InputError(Place("--out"), f"cannot write {out} ({error.strerror}); name another file") from error
