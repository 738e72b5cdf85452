"""Keeps the names of released modules importable after they have moved.

`aliases/PACKAGE.py` has a table `MOVED` for the old modules of that package. A row names the module that took the old
one's place, or several if it was split. An optional table `RENAMED` gives the new names of things in moved modules.
A thing that was renamed in a module that stays has its alias there.
"""

import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_ROOT = "anticarla_ros."


def install() -> None:
    """The finder comes first, because Python would take the `__pycache__` of a moved package for that package."""
    sys.meta_path.insert(0, _Finder())


class _Finder(MetaPathFinder):
    def find_spec(self, fullname: str, _path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        if not fullname.startswith(_ROOT) or fullname.startswith(__name__):
            return None
        old = fullname.removeprefix(_ROOT)
        table_name = f"{__name__}.{old.partition('.')[0]}"
        table = import_module(table_name) if find_spec(table_name) else None
        if table is None or old not in table.MOVED:
            return None
        is_package = any(other.startswith(f"{old}.") for other in table.MOVED)
        return ModuleSpec(fullname, _Alias(table.MOVED[old], getattr(table, "RENAMED", {})), is_package=is_package)


class _Alias(Loader):
    def __init__(self, successors: str, renamed: Mapping[str, str]) -> None:
        self._successors = successors.split()
        self._renamed = renamed

    def exec_module(self, module: ModuleType) -> None:
        def look_up(name: str) -> Any:
            for successor in (import_module(_ROOT + new) for new in self._successors):
                for new_name in (name, self._renamed.get(name, name)):
                    if name != "__path__" and hasattr(successor, new_name):
                        return getattr(successor, new_name)
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = look_up
