"""YAML files checked against a schema, with errors that name the line."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError
from ruamel.yaml import YAML, events
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from anticarla_ros.files.text import read_text
from anticarla_ros.model import InputError, Place, suggest

MAX_DEPTH = 32
MAX_VALUES = 200_000
"""With every alias written out."""

KeyPath = Sequence[str | int]
_Checked = TypeVar("_Checked", bound=BaseModel)
_WITH_UNIT = re.compile(r"-?[\d.]+ *[A-Za-z°%][A-Za-z/]*")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")


class Schema(BaseModel):
    """A section of a user's file: keys and listed words may be in any letter case; an unknown one is an error."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, section: Any) -> Any:
        if not isinstance(section, dict):
            return {} if section is None else section
        known = {(field.alias or name).lower(): field.alias or name for name, field in cls.model_fields.items()}
        spelt: dict[Any, Any] = {}
        for key, value in section.items():
            name = known.get(str(key).lower(), key)
            if name in spelt:
                raise _key_error(key, f"'{name}' is given twice; keep one")
            if name not in known.values() and cls.model_config.get("extra") != "allow":
                raise _key_error(key, f"unknown key '{key}'; {suggest(str(key), known.values())}")
            is_word = name in cls.model_fields and _lists_words(cls.model_fields[name].annotation)
            spelt[name] = value.lower() if is_word and isinstance(value, str) else value
        return spelt


def _lists_words(annotation: object) -> bool:
    return any(get_origin(option) is Literal for option in (annotation, *get_args(annotation)))


def _key_error(key: object, message: str) -> PydanticCustomError:
    return PydanticCustomError("key", "{message}", {"key": key, "message": message})


@dataclass(frozen=True)
class Document:
    """A parsed YAML or JSON file that remembers where each value stands."""

    name: str
    data: Any

    def place(self, *path: str | int) -> Place:
        """Where the value at that path of keys and indices stands, or else the nearest section round it."""
        node, line, column = self.data, 0, 0
        for step in path:
            if isinstance(node, CommentedMap):
                key = step if step in node else next((key for key in node if str(key).lower() == step), None)
                if key is not None:
                    line, column = (node.lc.data or {}).get(key, (line, column))[:2]
                    node = node[key]
            elif isinstance(node, CommentedSeq) and isinstance(step, int) and step < len(node):
                line, column = node.lc.item(step)
                node = node[step]
        return Place(self.name, line + 1, column + 1)

    def check(self, schema: type[_Checked], *path: str | int, section: Any = ...) -> _Checked:
        """Validates the whole file, or a `section` of it that stands at `path`."""
        try:
            return schema.model_validate(self.data if section is ... else section)
        except ValidationError as error:
            problem = error.errors()[0]
            keys = (*path, *problem["loc"])
            if problem["type"] == "key":
                raise InputError(self.place(*keys, problem["ctx"]["key"]), problem["msg"]) from error
            raise InputError(self.place(*keys), _explain(problem, keys)) from error


def _explain(problem: ErrorDetails, keys: KeyPath) -> str:
    name = next((f"'{key}'" for key in reversed(keys) if isinstance(key, str)), "the file")
    given = problem["input"]
    if problem["type"] == "missing":
        return f"{name} is missing; add it"
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if problem["type"] in {"model_type", "dict_type"}:
        return f"{name} must hold `key: value` lines; put a '#' before any title or remark"
    if problem["type"] == "literal_error":
        words = re.findall(r"'([^']*)'", problem["ctx"]["expected"])
        return f"{name} cannot be '{given}'; {suggest(str(given), words)}"
    return f"{name} {_misfit(problem)}"


def _misfit(problem: ErrorDetails) -> str:
    given = problem["input"]
    if isinstance(given, str) and _DECIMAL_COMMA.fullmatch(given):
        return f"is '{given}', and a comma in a number is ambiguous; use a decimal point and no separators"
    if isinstance(given, str) and problem["type"] in {"tuple_type", "list_type"}:
        return f"must be a list; put it in brackets, as in [{given:.60}]"
    if problem["type"] in {"float_parsing", "int_parsing"} and _WITH_UNIT.fullmatch(given):
        return f"is '{given}', but it takes no unit; write a plain number, in the unit that the manual gives"
    shown = "empty" if given is None else f"{given!s:.60}"
    return f"is {shown}, but {problem['msg'].replace('Input', 'it', 1)}"


def read_yaml(path: Path, *, named_at: Place | None = None, as_typed: Collection[KeyPath] = ()) -> Document:
    return parse_yaml(read_text(path, named_at=named_at), str(path), as_typed=as_typed)


def parse_yaml(text: str, name: str, *, as_typed: Collection[KeyPath] = ()) -> Document:
    """Everything under a path of `as_typed` stays text, so that `010` does not become 10, nor `1.10` 1.1."""
    # YAML forbids tabs in most places where editors put them. A tab that is meant can be written "\t".
    spaced = text.expandtabs(4).replace("\N{NO-BREAK SPACE}", " ")
    try:
        _check_size(spaced, name)
        yaml = YAML()
        root = yaml.compose(spaced)
        _keep_text(root, as_typed)
        data = root and yaml.constructor.construct_document(root)
    except DuplicateKeyError as error:
        key = str(error.problem).split('"')[1]
        raise InputError(_marked(name, error), f"'{key}' is given twice; keep one") from error
    except MarkedYAMLError as error:
        fix = "check the indentation and quotes here, and put a '#' before any title or remark"
        if "${" in "".join(spaced.splitlines()[(_marked(name, error).line or 1) - 1 :][:1]):
            fix = 'inside brackets or braces, put quotes round a word with ${...}, as in "${stack.gap}"'
        elif "\n\t" in text and "\n " in text:
            fix = "the file indents with both tabs and spaces, so use spaces alone"
        raise InputError(_marked(name, error), f"this is not valid YAML ({error.problem}); {fix}") from error
    except (YAMLError, ValueError, TypeError) as error:
        raise InputError(Place(name, 1), f"this is not valid YAML ({str(error).splitlines()[0]})") from error
    if data is None:
        raise InputError(Place(name, 1), "the file is empty; fill it in, or leave it out to get the defaults")
    document = Document(name, data)
    _check_commas(document, data)
    return document


def _keep_text(node: Node | None, paths: Collection[KeyPath]) -> None:
    """Tags the scalars under those paths as text. So too any date or `=`, for which no file has a use."""
    is_inside = any(not path for path in paths)
    if isinstance(node, ScalarNode):
        kind = str(node.tag).rpartition(":")[2]
        if kind in {"timestamp", "value"} or (is_inside and node.value and kind in {"int", "float", "bool", "null"}):
            node.tag = "tag:yaml.org,2002:str"
    elif isinstance(node, SequenceNode):
        for item in node.value:
            _keep_text(item, paths)
    elif isinstance(node, MappingNode):
        for key, value in node.value:
            below = [path[1:] for path in paths if not path or path[0] == str(key.value).lower()]
            _keep_text(value, paths if key.value == "<<" else below)
            if is_inside and value.value:
                _keep_text(key, paths)


def _check_commas(document: Document, node: object, *path: str | int) -> None:
    """In braces, `{x: 1,5}` reads as `x: 1` and a key `5` with no value."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        if isinstance(node, dict) and isinstance(key, int) and value is None:
            message = f"a stray '{key}' looks like the end of a number with a decimal comma; use a decimal point"
            raise InputError(document.place(*path, key), message)
        _check_commas(document, value, *path, key)


def _marked(name: str, error: MarkedYAMLError) -> Place:
    mark = error.problem_mark or error.context_mark
    return Place(name, mark.line + 1, mark.column + 1) if mark else Place(name, 1)


def _check_size(text: str, name: str) -> None:
    """Refuses deep nesting and alias bombs from the parser's events, before anything is built."""
    values = 0
    open_sections: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    for event in YAML().parse(text):
        if isinstance(event, events.CollectionEndEvent):
            anchor, values_before = open_sections.pop()
            anchored[anchor] = values - values_before
        elif isinstance(event, events.AliasEvent):
            is_recursive = any(anchor == event.anchor for anchor, _ in open_sections)
            values += MAX_VALUES if is_recursive else anchored.get(event.anchor, 1)
        elif isinstance(event, events.NodeEvent):
            if isinstance(event, events.CollectionStartEvent):
                open_sections.append((event.anchor, values))
            values += 1
        if len(open_sections) > MAX_DEPTH:
            raise InputError(Place(name, event.start_mark.line + 1), f"nested deeper than the limit of {MAX_DEPTH}")
        if values > MAX_VALUES:
            message = f"with its aliases written out, the file has more than the limit of {MAX_VALUES:,} values"
            raise InputError(Place(name, event.start_mark.line + 1), message)
