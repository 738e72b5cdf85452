"""`anticarla library`."""

from itertools import groupby, takewhile
from pathlib import Path
from typing import Annotated

from typer import Argument, echo

from anticarla_ros.campaign.library import LIBRARY, find_scenarios, library_folder, locate_in_library
from anticarla_ros.files import read_text


def library(family: Annotated[Path | None, Argument(metavar="[FAMILY]", help="Default: every family.")] = None) -> None:
    """List the shipped scenarios, each with the first sentence of its comment."""
    asked = family if family and family.parts[:1] == (LIBRARY,) else Path(LIBRARY, family or "")
    files = find_scenarios([locate_in_library(asked)])
    width = max(len(file.stem) for file in files)
    for folder, members in groupby(files, lambda file: file.parent):
        echo(Path(LIBRARY, folder.relative_to(library_folder())))
        for file in members:
            echo(f"  {file.stem:<{width}}  {_first_sentence(file)}".rstrip())
    echo(f"\nScenarios: {len(files)}, in {library_folder()}\nRun them with `anticarla run {asked} --agent FILE`.")


def _first_sentence(file: Path) -> str:
    comment = takewhile(lambda line: line.startswith("//"), read_text(file).lstrip().splitlines())
    sentence, stop, _ = " ".join(line.lstrip("/").strip() for line in comment).partition(". ")
    return sentence + stop.strip()
