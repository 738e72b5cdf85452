"""One of the original's files, and the notes on what became of its keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import ConfigDict

from anticarla_ros.files import Document, Schema
from anticarla_ros.model import InputError, suggest


class Section(Schema):
    """The original has no schema and passes over unknown keys, so they are named in a note and not refused."""

    model_config = ConfigDict(extra="allow")


@dataclass(frozen=True)
class Source:
    document: Document
    _notes: list[tuple[int, str]] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        """In the order of the file's lines."""
        return [text for _, text in sorted(self._notes)]

    def note(self, *path: str, says: str) -> None:
        place = self.document.place(*path)
        self._notes.append((place.line or 0, f"{place}: {'.'.join(path)} {says}"))

    def drop(self, *path: str, because: str) -> None:
        self.note(*path, says=f"is not carried over: {because}")

    def drop_given(self, section: Section, reasons: Mapping[str, str]) -> None:
        """Names those of these top-level fields that the file has."""
        for name in section.model_fields_set & reasons.keys():
            self.drop(_key(section, name), because=reasons[name])

    def drop_unknown(self, section: Section, *path: str) -> None:
        """Names each key, in this section and those inside it, that the original does not define."""
        keys = {name: _key(section, name) for name in type(section).model_fields}
        for key in section.model_extra or ():
            self.drop(*path, key, because=f"it is unknown; {suggest(key, keys.values())}")
        for name, key in keys.items():
            if isinstance(inner := getattr(section, name), Section):
                self.drop_unknown(inner, *path, key)

    def error(self, *path: str, says: str) -> InputError:
        return InputError(self.document.place(*path), says)


def switch(value: Any) -> Any:
    """The original reads YAML 1.1, in which these words are booleans."""
    words = {"yes": True, "on": True, "true": True, "no": False, "off": False, "false": False}
    return words.get(value.lower(), value) if isinstance(value, str) else value


def _key(section: Section, name: str) -> str:
    return type(section).model_fields[name].alias or name
