"""Listed scenes in a CSV file: a header of parameter names, then one scene a row."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from anticarla_ros.files import read_text
from anticarla_ros.model import InputError, Place, Space
from anticarla_ros.sampling.options import OptionError, find_parameter

_DELIMITERS = ",;\t"


@dataclass(frozen=True)
class SceneTable:
    """Cells as they were typed, by parameter name, and where each row stands."""

    scenes: list[dict[str, str]]
    places: list[Place]


def read_scene_table(path: Path, space: Space | None, named_at: Place | None = None) -> SceneTable:
    """A column with no dot in its name, such as `note` or `status`, is the user's own and is passed over."""
    rows = list(_rows(read_text(path, named_at=named_at), str(path)))
    if len(rows) < 2:
        raise InputError(Place(str(path), 1), "there are no scenes; write parameter names, then one scene a row")
    (header_place, header), *body = rows
    if space is None:
        columns = {title: index for index, title in enumerate(header)}
    else:
        columns = _columns(header, header_place, space, [cells for _, cells in body])
    for place, cells in body:
        if any(cells[len(header) :]):
            fix = "if a number has a decimal comma, use a decimal point"
            raise InputError(place, f"this row has {len(cells)} cells, but the header has {len(header)}; {fix}")
    return SceneTable(
        [{name: cells[index] if index < len(cells) else "" for name, index in columns.items()} for _, cells in body],
        [place for place, _ in body],
    )


def _rows(text: str, file: str) -> Iterator[tuple[Place, list[str]]]:
    """The rows that are not empty, without the empty cells at their ends."""
    first_line = text.lstrip().partition("\n")[0]
    delimiter = max(_DELIMITERS, key=first_line.count)
    # Only a strict reader notices a quote that is never closed, but it takes no blank after a closing one.
    tidy = re.sub(f'" +(?={delimiter}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(tidy), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Place(file, line), cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(Place(file, line), f"this is not valid CSV ({error}); check the quotes") from error


def _columns(header: list[str], place: Place, space: Space, body: list[list[str]]) -> dict[str, int]:
    names = [parameter.name for parameter in space.parameters]
    if not _names_any(header, names) and any(_names_any(cells, names) for cells in body):
        raise InputError(place, "this line stands above the header; remove any title, so that the names come first")
    columns: dict[str, int] = {}
    for index, title in enumerate(header):
        if "." not in title:
            continue
        try:
            name = find_parameter(space, title).name
        except OptionError as error:
            raise InputError(place, error.message) from error
        if columns.setdefault(name, index) != index:
            raise InputError(place, f"the column '{name}' is given twice; keep one")
    if missing := [name for name in names if name not in columns]:
        raise InputError(place, f"the header has no column '{missing[0]}'; add one for all that the scenario samples")
    return columns


def _names_any(cells: list[str], names: list[str]) -> bool:
    line = " ".join(cells).lower()
    return any(name.lower() in line for name in names)
