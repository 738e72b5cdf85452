"""The maps, routes, models and stories that a scene file names: from the user's disk at first, then from the store."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from anticarla_ros import roads
from anticarla_ros.catalogue import Catalogue, load_catalogue
from anticarla_ros.files import read_text
from anticarla_ros.model import InputError, Place, Town
from anticarla_ros.openscenario import Files, StoryFile

MAX_ROUTES_BYTES = 64 * 10**6
CHOSEN_EGO = "ego:"
"""In `files`: the name that `--ego` gave."""


@dataclass(frozen=True)
class Attachments:
    """`files` keeps whatever was read from `folder`. With no folder, it is all that there is."""

    folder: Path | None
    files: dict[str, bytes] = field(default_factory=dict)

    def town(self, reference: str, named_at: Place) -> Town:
        """Raises `MapError` for a map that is missing or cannot be driven."""
        key = f"town:{reference}"
        if key not in self.files:
            town = roads.find_town(reference, self._folder_for(reference, named_at))
            self.files[key], self.files[f"name of {key}"] = town.packed, town.name.encode()
        return Town(self.files[f"name of {key}"].decode(), self.files[key])

    def routes(self, reference: str, named_at: Place) -> str:
        key = f"routes:{reference}"
        if key not in self.files:
            path = self._folder_for(reference, named_at) / _path(reference)
            self.files[key] = read_text(path, named_at=named_at, max_bytes=MAX_ROUTES_BYTES).encode()
        return self.files[key].decode()

    def models(self, reference: str, named_at: Place) -> Catalogue:
        """The bundled models, and those of this file."""
        key = f"models:{reference}"
        if key not in self.files:
            path = self._folder_for(reference, named_at) / _path(reference)
            self.files[key] = read_text(path, named_at=named_at).encode()
        return load_catalogue(self.files[key].decode(), self.shown(reference))

    def story(self, reference: str, ego: str, named_at: Place) -> StoryFile:
        files = Files(self.folder, self.files, PurePath(named_at.file).parent)
        return StoryFile(files, _path(reference), named_at, self.files.get(CHOSEN_EGO, b"").decode() or ego)

    def shown(self, reference: str) -> str:
        """How a message names the file."""
        return str(self.folder / _path(reference)) if self.folder else reference

    def _folder_for(self, reference: str, named_at: Place) -> Path:
        if self.folder is None:
            raise InputError(named_at, f"the stored scenario does not hold '{reference}'; run the scene file itself")
        return self.folder


def _path(reference: str) -> str:
    return os.path.expanduser(reference.replace("\\", "/"))  # noqa: PTH111 - Path.expanduser raises on an unknown user
