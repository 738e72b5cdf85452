"""An element of a file, with the parameters that it sees. All that is read is noted, so that nothing is skipped."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar, overload
from xml.etree.ElementTree import Element

from anticarla_ros.model import InputError, Place, suggest
from anticarla_ros.openscenario.expressions import (
    ExpressionError,
    Scalar,
    as_boolean,
    as_number,
    as_text,
    as_whole,
    evaluate,
    parse,
)
from anticarla_ros.roads.xml_tree import line_of

T = TypeVar("T")

MAX_ELEMENTS = 300_000
"""That are read for one scene. A catalog's entry counts each time that it is used."""
MAX_MAGNITUDE = 1e12

_DESCRIPTIVE = frozenset({"name", "description", "model", "model3d", "mass", "role"})
"""Attributes that say nothing about what happens."""
_SEE_THE_TABLE = "docs/openscenario.md lists what is supported"


@dataclass
class Reading:
    """The elements and attributes that have been read, and the warnings."""

    read: dict[Element, tuple[str, set[str]]] = field(default_factory=dict)
    skipped: set[Element] = field(default_factory=set)
    warnings: dict[str, Place] = field(default_factory=dict)
    count: int = 0

    def refuse_the_rest(self) -> None:
        """Raises `InputError` for the first element or attribute that no reader has asked for."""
        for element, (file, asked) in self.read.items():
            if element in self.skipped:
                continue
            for name in sorted(element.attrib.keys() - asked - _DESCRIPTIVE):
                if not name.startswith("{"):
                    unused = sorted(asked - element.attrib.keys())
                    fix = suggest(name, unused) if unused else f"remove it ({_SEE_THE_TABLE})"
                    message = f"the attribute '{name}' of <{element.tag}> is not supported; {fix}"
                    raise InputError(Place(file, line_of(element)), message)
            for child in element:
                if child not in self.read:
                    is_second = any(other.tag == child.tag and other in self.read for other in element)
                    raise _unsupported(file, child, element.tag, is_second=is_second)


def _unsupported(file: str, element: Element, parent: str, *, is_second: bool = False) -> InputError:
    message = f"<{element.tag}> in <{parent}> is not supported; remove or replace it ({_SEE_THE_TABLE})"
    if is_second:
        message = f"<{parent}> has a second <{element.tag}>; keep one"
    return InputError(Place(file, line_of(element)), message)


@dataclass(frozen=True)
class Node:
    element: Element
    file: str
    parameters: Mapping[str, Scalar]
    reading: Reading
    catalog_depth: int = 0

    def __post_init__(self) -> None:
        self.reading.read.setdefault(self.element, (self.file, set()))
        self.reading.count += 1
        if self.reading.count > MAX_ELEMENTS:
            raise self.mistake(f"the scenario has more than the limit of {MAX_ELEMENTS:,} elements; make it smaller")

    @property
    def tag(self) -> str:
        return self.element.tag

    @property
    def place(self) -> Place:
        return Place(self.file, line_of(self.element))

    def mistake(self, message: str) -> InputError:
        return InputError(self.place, message)

    def unsupported(self, what: str, fix: str = "remove or replace it") -> InputError:
        return self.mistake(f"<{self.tag}> {what} is not supported; {fix} ({_SEE_THE_TABLE})")

    def warn(self, message: str) -> None:
        self.reading.warnings.setdefault(f"<{self.tag}> {message}", self.place)

    def skip(self, *attributes: str) -> None:
        """Those attributes, or with none the whole element, need not be read."""
        if attributes:
            self.reading.read[self.element][1].update(attributes)
        else:
            self.reading.skipped.add(self.element)

    def all(self, *tags: str) -> Iterator["Node"]:
        return (replace(self, element=child) for child in self.element if child.tag in tags)

    def find(self, *tags: str) -> "Node | None":
        return next(self.all(*tags), None)

    def child(self, *tags: str) -> "Node":
        """The child with one of these tags. If there is another one in its place, that is refused."""
        if found := self.find(*tags):
            return found
        if len(self.element) == 1 and self.element[0] not in self.reading.read:
            raise _unsupported(self.file, self.element[0], self.tag)
        raise self.mistake(f"<{self.tag}> has no {' or '.join(f'<{tag}>' for tag in tags[:4])}; add one")

    def has(self, name: str) -> bool:
        self.skip(name)
        return name in self.element.attrib

    def get(self, name: str, convert: Callable[[Scalar], T], default: T | None = None) -> T:
        """With no default, the attribute must be there."""
        if not self.has(name):
            if default is not None:
                return default
            raise self.mistake(f'<{self.tag}> has no {name}; add {name}="..."')
        text = self.element.attrib[name]
        try:
            return convert(evaluate(parse(text), self.parameters))
        except ExpressionError as error:
            raise self.mistake(f'{name}="{text:.80}" in <{self.tag}>: {error}') from None

    def text(self, name: str, default: str | None = None) -> str:
        return self.get(name, as_text, default).strip()

    def whole(self, name: str, default: int | None = None) -> int:
        return self.get(name, as_whole, default)

    def boolean(self, name: str, default: bool | None = None) -> bool:
        return self.get(name, as_boolean, default)

    def number(
        self, name: str, default: float | None = None, low: float = -MAX_MAGNITUDE, high: float = MAX_MAGNITUDE
    ) -> float:
        if not low <= (number := self.get(name, as_number, default)) <= high:
            fix = f"use {low:g} or more" if number < low else f"use {high:g} or less"
            raise self.mistake(f"{name} in <{self.tag}> cannot be {number:g}; {fix}")
        return number

    @overload
    def word(self, name: str, words: Mapping[str, T], default: str | None = None) -> T: ...
    @overload
    def word(self, name: str, words: tuple[str, ...], default: str | None = None) -> str: ...
    def word(self, name: str, words: Collection[str], default: str | None = None) -> object:
        """One of the words, or what it stands for."""
        if (word := self.text(name, default)) not in words:
            raise self.mistake(f'{name}="{word:.40}" in <{self.tag}> is not supported; {suggest(word, words)}')
        return words[word] if isinstance(words, Mapping) else word
