"""Finds a town by its name or path."""

import os
from pathlib import Path

from anticarla_ros.files import read_text
from anticarla_ros.model import Town, suggest
from anticarla_ros.roads.edits import near_origin
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.road_map import load_map

MAX_MAP_BYTES = 32 * 10**6
_BUNDLED = Path(__file__).parent / "towns"
# Where packaged and source-built CARLA releases keep OpenDRIVE files; large maps have a folder each.
_CARLA_PATTERNS = [
    f"{project}/Content/Carla/Maps/{folder}OpenDrive/*.xodr" for project in ("*", "Unreal/*") for folder in ("", "*/")
]
_LAYERED = "_opt"  # Town01_Opt is Town01 with scenery that can be switched off; their roads are the same.


def find_town(name: str, base: Path) -> Town:
    """A bundled town, a CARLA town, or an .xodr file relative to the folder `base`.

    Raises `MapError` for a map that cannot be driven. A map that lies far from the origin is moved: see `near_origin`.
    """
    path = town_path(name, base)
    town = Town.from_opendrive(path.stem, near_origin(read_text(path, max_bytes=MAX_MAP_BYTES)))
    try:
        load_map(town)
    except MapError as error:
        raise MapError(str(error), error.line, str(path)) from None
    return town


def town_path(name: str, base: Path) -> Path:
    """The file that `find_town` reads."""
    spelt = Path(name.strip().replace("\\", "/"))
    if spelt.suffix.lower() == ".xodr":
        path = base / os.path.expanduser(spelt)  # noqa: PTH111 (Path.expanduser raises on an unknown user)
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            raise MapError(f"there is no map file '{path}'; check the path")
        return path
    known = _known_towns()
    wanted = spelt.name.lower()
    for candidate in (wanted, wanted.removesuffix(_LAYERED), wanted + _LAYERED):
        if candidate in known:
            return known[candidate]
    if wanted.startswith("town"):
        raise MapError(
            f"cannot find the town '{name}'; set CARLA_ROOT to a CARLA installation, or ANTICARLA_MAPS to a folder "
            f"that holds {spelt.name}.xodr (found: {', '.join(path.stem for path in known.values())})"
        )
    raise MapError(f"unknown town '{name}'; {suggest(name, (path.stem for path in known.values()))}")


def _known_towns() -> dict[str, Path]:
    """By lower-case name. Bundled towns come first, then ANTICARLA_MAPS, then CARLA_ROOT."""
    folders = [str(_BUNDLED), *filter(None, os.environ.get("ANTICARLA_MAPS", "").split(os.pathsep))]
    searches = [(Path(folder), "*.xodr") for folder in folders]
    if root := os.environ.get("CARLA_ROOT"):
        searches += [(Path(root), pattern) for pattern in _CARLA_PATTERNS]
    known: dict[str, Path] = {}
    for folder, pattern in searches:
        for path in sorted(folder.glob(pattern)):
            known.setdefault(path.stem.lower(), path)
    return known
