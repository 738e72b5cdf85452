"""The scenario files that a command's paths stand for: files, folders, `library` and `library/FAMILY`."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from anticarla_ros.files import data_path
from anticarla_ros.model import InputError, Place, suggest
from anticarla_ros.openscenario import COPY_SUFFIX, is_openscenario, kind_of_file
from anticarla_ros.sdl import is_requirements_file

LIBRARY = "library"
MAX_SCENARIOS = 2000

_log = logging.getLogger(__name__)


def library_folder() -> Path:
    return data_path("sdl/library")


def find_scenarios(paths: Iterable[Path]) -> list[Path]:
    """Of paths from `locate`: in the order given, and by name within a folder. Each file counts once."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = list(_scenarios_in(path)) if path.is_dir() else [path]
        if not files:
            raise InputError(Place(str(path)), "there is no .sdl or .xosc scenario in this folder; name another")
        for file in files:
            found.setdefault(file.resolve(), file)
        if len(found) > MAX_SCENARIOS:
            raise InputError(Place(str(path)), f"more than the limit of {MAX_SCENARIOS} scenarios; name fewer")
    return list(found.values())


def locate(path: Path) -> Path:
    """The path itself, unless it names a part of the shipped library and the user has no such scenarios."""
    if not path.parts or path.parts[0].lower() != LIBRARY:
        return path
    if path.is_dir() and next(_scenarios_in(path), None):
        if not path.resolve().is_relative_to(library_folder()):
            _log.warning("%s is your own folder here. The shipped library is %s", path, library_folder())
        return path
    if path.is_file() and path.suffix:
        return path
    return locate_in_library(path)


def locate_in_library(path: Path) -> Path:
    """`path` begins with `library`."""
    located = library_folder()
    for part in path.parts[1:]:
        known = {each.stem.lower(): each for each in sorted(located.glob("*")) if each.is_dir() or _is_scenario(each)}
        if (name := Path(part).stem.lower()) not in known:
            problem = f"the library has no '{part}' here (`anticarla library` lists it)"
            raise InputError(Place(str(path)), f"{problem}; {suggest(part, known)}")
        located = known[name]
    return located


def distinct_names(names: Mapping[Path, str]) -> dict[Path, str]:
    """Where files have the same scene name, each gets the end of its path too, as in `cut_in (wet/cut_in.sdl)`."""
    counts = Counter(names.values())
    return {
        file: name if counts[name] == 1 else f"{name} ({_ending(file, [f for f in names if names[f] == name])})"
        for file, name in names.items()
    }


def _ending(file: Path, namesakes: list[Path]) -> str:
    parts = [each.resolve().parts for each in namesakes]
    depth = next(n for n in range(1, max(map(len, parts)) + 1) if len({each[-n:] for each in parts}) == len(parts))
    return str(Path(*file.resolve().parts[-depth:]))


def _scenarios_in(folder: Path) -> Iterator[Path]:
    """Hidden files are left out, and so are the folders of campaigns, whose minimised scenes are results."""
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError as error:
        raise InputError(Place(str(folder)), f"cannot read this folder ({error.strerror}); check it") from error
    for entry in entries:
        if not entry.is_dir():
            yield from [entry] if _is_scenario(entry) else []
        elif not _holds_results(entry) and not folder.resolve().is_relative_to(entry.resolve()):
            yield from _scenarios_in(entry)


def _is_scenario(file: Path) -> bool:
    if is_openscenario(file):
        return kind_of_file(file) != "catalog"
    return file.suffix.lower() == ".sdl" and not is_requirements_file(file)


def _holds_results(folder: Path) -> bool:
    """A campaign, or the copy of a story that a minimised scene names."""
    return (folder / "campaign.sqlite").exists() or folder.suffix == COPY_SUFFIX
