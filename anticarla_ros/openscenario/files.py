"""The files that a scenario needs: from the user's disk at first, and from the store afterwards."""

import posixpath
from collections.abc import Iterator
from pathlib import Path, PurePath
from xml.etree.ElementTree import Element

from anticarla_ros import roads
from anticarla_ros.files import read_text
from anticarla_ros.model import InputError, Place, Town
from anticarla_ros.openscenario.nodes import Node, Reading
from anticarla_ros.roads.xml_tree import line_of, parse_xml

MAX_BYTES = 16 * 10**6
MAX_NESTING = 60
MAX_CATALOG_FILES = 200
"""In one folder."""

_TEXT, _MAP, _MAP_NAME = "xosc:", "xosc map:", "name of xosc map:"
_KINDS = {"Storyboard": "scenario", "ParameterValueDistribution": "variation", "Catalog": "catalog"}


def is_openscenario(path: str | PurePath) -> bool:
    return PurePath(path).suffix.lower() == ".xosc"


def kind_of_file(path: str | Path) -> str:
    """`scenario`, `variation` or `catalog`. Raises `InputError`."""
    return kind_of(_parsed(read_text(Path(path), max_bytes=MAX_BYTES), str(path)))


def kind_of(root: Element) -> str:
    return next((_KINDS[child.tag] for child in root if child.tag in _KINDS), "scenario")


def beside(key: str, reference: str) -> str:
    """The key of a file that the file `key` names."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(key), reference.strip().replace("\\", "/")))


class Files:
    """A key is a path from `folder`. `kept` gains whatever is read. With no folder, it is all that there is."""

    def __init__(self, folder: Path | None, kept: dict[str, bytes], shown_from: PurePath) -> None:
        self._folder, self._kept, self._shown_from = folder, kept, shown_from
        self._roots: dict[str, Element] = {}
        self._listings: dict[str, list[str]] = {}
        self._towns: dict[str, Town] = {}

    def shown(self, key: str) -> str:
        """How a message names the file."""
        return posixpath.normpath((self._shown_from / key).as_posix())

    def root(self, key: str, named_at: Place | None, reading: Reading) -> Node:
        if key not in self._roots:
            if _TEXT + key not in self._kept:
                path = self._on_disk(key, named_at)
                self._kept[_TEXT + key] = read_text(path, named_at=named_at, max_bytes=MAX_BYTES).encode()
            self._roots[key] = _parsed(self._kept[_TEXT + key].decode(), self.shown(key))
        return Node(self._roots[key], self.shown(key), {}, reading)

    def in_folder(self, key: str, named_at: Place) -> list[str]:
        """The keys of the folder's .xosc files."""
        if key not in self._listings:
            if self._folder is None:
                kept = (name.removeprefix(_TEXT) for name in self._kept if name.startswith(_TEXT))
                found = [name for name in kept if (posixpath.dirname(name) or ".") == key]
            else:
                names = (path.name for path in (self._folder / key).glob("[!.]*") if is_openscenario(path))
                found = [posixpath.normpath(f"{key}/{name}") for name in names]
            if len(found) > MAX_CATALOG_FILES:
                message = f"this folder has more than the limit of {MAX_CATALOG_FILES} files; give catalogs their own"
                raise InputError(named_at, message)
            self._listings[key] = sorted(found)
        return list(self._listings[key])

    def catalog(self, key: str, named_at: Place) -> Node | None:
        """None for a file of another kind, such as a scenario that lies beside the catalogs. That is not kept."""
        is_new = key not in self._roots and _TEXT + key not in self._kept
        catalog = self.root(key, named_at, Reading()).find("Catalog")
        if catalog is None and is_new:
            del self._kept[_TEXT + key], self._roots[key]
            self._listings[posixpath.dirname(key) or "."].remove(key)
        return catalog

    def town(self, scenario: str, reference: str, named_at: Place) -> Town:
        """A map file, which is a test track, or a town by its name. A file with the town's name comes first."""
        is_name = not reference.lower().endswith(".xodr")
        key = beside(scenario, f"{reference}.xodr" if is_name else reference)
        if _MAP + key not in self._kept:
            path = self._on_disk(key, named_at)
            try:
                by_name = is_name and not path.is_file()
                town = roads.find_town(reference if by_name else path.name, path.parent)
            except roads.MapError as error:
                if error.file is None:
                    raise InputError(named_at, str(error)) from error
                raise InputError(Place(error.file, error.line or 1), f"{error} (named at {named_at})") from error
            town = town if is_name else roads.without_defaults(town)
            self._kept[_MAP + key], self._kept[_MAP_NAME + key] = town.packed, town.name.encode()
        return self._towns.setdefault(key, Town(self._kept[_MAP_NAME + key].decode(), self._kept[_MAP + key]))

    def copies(self) -> Iterator[tuple[str, bytes]]:
        """The key and the content of each file that has been kept."""
        for name, content in self._kept.items():
            if name.startswith(_TEXT):
                yield name.removeprefix(_TEXT), content
            elif name.startswith(_MAP):
                yield name.removeprefix(_MAP), Town("", content).opendrive.encode()

    def _on_disk(self, key: str, named_at: Place | None) -> Path:
        if self._folder is None:
            message = f"the stored scenario does not hold '{key}'; run the scenario's file itself"
            raise InputError(named_at or Place(key), message)
        return self._folder / key


def _parsed(text: str, file: str) -> Element:
    try:
        root = parse_xml(text, "OpenSCENARIO")
    except roads.MapError as error:
        raise InputError(Place(file, error.line or 1), str(error)) from None
    level = [root]
    for _ in range(MAX_NESTING):
        level = [child for element in level for child in element]
    if level:
        message = f"elements are nested deeper than the limit of {MAX_NESTING}; flatten them"
        raise InputError(Place(file, line_of(level[0])), message)
    return root
