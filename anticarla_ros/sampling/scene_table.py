"""Listed scenes in a CSV file: a header of parameter names, then one scene a row."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from anticarla_ros.files import read_text
from anticarla_ros.model import Choice, InputError, Integer, Parameter, Place, Space
from anticarla_ros.sampling.options import OptionError, find_parameter

_DELIMITERS = ",;\t"
_SEP_LINE = re.compile(r'\s*"?sep=([,;|\t])"?[,; \t]*\r?\n', re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
_NOTES = re.compile("note|comment|remark|descr", re.IGNORECASE)

_Row = tuple[Place, list[str]]


@dataclass(frozen=True)
class SceneTable:
    """Cells as they were typed, by parameter name, and where each row stands."""

    scenes: list[dict[str, str]]
    places: list[Place]


def read_scene_table(path: Path, space: Space | None, named_at: Place | None = None) -> SceneTable:
    """A column with no dot in its name, such as `note` or `status`, is the user's own and is passed over."""
    text, delimiter = _with_delimiter(read_text(path, named_at=named_at))
    rows = list(_rows(text, delimiter, str(path)))
    if len(rows) < 2:
        raise InputError(Place(str(path), 1), "there are no scenes; write parameter names, then one scene a row")
    (header_place, titles), *body = rows
    header = _trimmed(titles)
    if space is None:
        columns = {title: index for index, title in enumerate(header)}
    else:
        columns = _columns(header, header_place, space, [cells for _, cells in body])
    for place, cells in body:
        if any(cells[len(header) :]):
            fix = "if a number has a decimal comma, use a decimal point"
            count = len(_trimmed(cells))
            raise InputError(place, f"this row has {count} cells, but the header has {len(header)}; {fix}")
    table = SceneTable(
        [{name: _cell(cells, index) for name, index in columns.items()} for _, cells in body],
        [place for place, _ in body],
    )
    if space is not None:
        numbers = [parameter for parameter in space.parameters if _is_number(parameter)]
        if delimiter == ",":
            _refuse_split_numbers(titles, body, columns, numbers)
        _read_decimal_commas(table, [parameter.name for parameter in numbers])
    return table


def _with_delimiter(text: str) -> tuple[str, str]:
    """A first line such as `sep=;` names the delimiter for Excel. It becomes blank, so lines keep their numbers."""
    if named := _SEP_LINE.match(text):
        return "\n" * named[0].count("\n") + text[named.end() :], named[1]
    return text, max(_DELIMITERS, key=text.lstrip().partition("\n")[0].count)


def _rows(text: str, delimiter: str, file: str) -> Iterator[_Row]:
    """Those that are not empty."""
    # Only a strict reader notices a quote that is never closed, but it takes no blank after a closing one.
    tidy = re.sub(f'" +(?={re.escape(delimiter)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(tidy), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield Place(file, line), cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(Place(file, line), f"this is not valid CSV ({error}); check the quotes") from error


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(index for index, cell in enumerate(cells) if cell) + 1]


def _cell(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


def _is_number(parameter: Parameter) -> bool:
    distribution = parameter.distribution
    return not (isinstance(distribution, Choice) and any(isinstance(option, str) for option in distribution.options))


def _read_decimal_commas(table: SceneTable, names: list[str]) -> None:
    """`1,250` could be a thousand and more. It is read only where another number shows that the comma is decimal."""
    cells = [scene[name] for scene in table.scenes for name in names]
    if not any(_DECIMAL_COMMA.fullmatch(cell) and not _THOUSANDS.fullmatch(cell) for cell in cells):
        return
    has_points = any("." in cell and not _THOUSANDS.fullmatch(cell) for cell in cells)
    for scene, place in zip(table.scenes, table.places, strict=True):
        for name in names:
            if _THOUSANDS.fullmatch(cell := scene[name]) and (has_points or "." in cell):
                fix = "use one decimal mark in the whole file, and no separator of thousands"
                raise InputError(place, f"'{name}' is '{cell}', which is ambiguous beside decimal commas; {fix}")
            if _DECIMAL_COMMA.fullmatch(cell):
                scene[name] = cell.replace(",", ".")


def _refuse_split_numbers(
    titles: list[str], body: list[_Row], columns: dict[str, int], numbers: list[Parameter]
) -> None:
    """Between commas, `30,5` is two cells. The row's last value then moves into a column that is passed over."""
    spare = [index for index in range(len(titles)) if index not in columns.values() and index - 1 in columns.values()]
    notes = [
        index
        for index in spare
        if _NOTES.search(titles[index]) or not all(_NUMBER.fullmatch(_cell(cells, index)) for _, cells in body)
    ]
    real = [columns[parameter.name] for parameter in numbers if _can_be_fractional(parameter)]
    for place, cells in body:
        moved = [
            index for index in (spare if len(cells) > len(titles) else notes) if _NUMBER.fullmatch(_cell(cells, index))
        ]
        for index in (index for index in real if index < max(moved, default=0)):
            if _DECIMAL_COMMA.fullmatch(pair := f"{cells[index]},{cells[index + 1]}"):
                fix = f"write {pair.replace(',', '.')} for one, or {cells[index]}.0,{cells[index + 1]} for two"
                raise InputError(place, f"'{pair}' could be one number with a decimal comma, or two cells; {fix}")


def _can_be_fractional(parameter: Parameter) -> bool:
    distribution = parameter.distribution
    if isinstance(distribution, Choice):
        return not all(float(option).is_integer() for option in distribution.options)
    return not isinstance(distribution, Integer)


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
