"""Kinds of hazard, fault, criterion or sampler by name: ours, and those that other packages add."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from anticarla_ros.model.errors import EnvironmentFailure

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """Another package adds a kind with an entry point in the group `anticarla.GROUP`, which names an `expected`."""

    def __init__(self, group: str, expected: type, builtin: Mapping[str, T]) -> None:
        self._group = f"anticarla.{group}"
        self._expected = expected
        self._loaded = dict(builtin)
        self._builtin = tuple(builtin)

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            self._loaded[name] = self._load(self._added[name])
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter((*self._builtin, *self._added))

    def __len__(self) -> int:
        return len(self._builtin) + len(self._added)

    @cached_property
    def _added(self) -> dict[str, EntryPoint]:
        """Sorted, because the order of installed packages must not change a result."""
        added: dict[str, EntryPoint] = {}
        for point in sorted(entry_points(group=self._group), key=lambda point: point.name):
            if point.name in self._builtin or added.setdefault(point.name, point).value != point.value:
                raise EnvironmentFailure(f"{self._describe(point)} takes a name that is in use; rename it")
        return added

    def _load(self, point: EntryPoint) -> T:
        try:
            kind = point.load()
        except Exception as error:
            raise EnvironmentFailure(f"{self._describe(point)} cannot be loaded: {error!r}") from error
        if not isinstance(kind, self._expected):
            raise EnvironmentFailure(f"{self._describe(point)} must name a {self._expected.__name__}")
        return kind  # type: ignore[return-value]

    def _describe(self, point: EntryPoint) -> str:
        return f"the entry point `{point.name} = {point.value}` in {self._group}"
