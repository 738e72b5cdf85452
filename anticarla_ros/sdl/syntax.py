"""From the text of a scene file to a tree of the grammar's nodes."""

import re
from functools import cache
from typing import Any

import textx

from anticarla_ros.files import data_path
from anticarla_ros.model import InputError, Place
from anticarla_ros.sdl.syntax_errors import explain
from anticarla_ros.sdl.tokens import Token, check_size, place_at, tokens_of, without_comments

Node = Any
"""An object that textX made for a rule of sdl/scene.tx."""

_SPACES = " \t\r\n\f\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
# Any other backslash stands for itself.
_ESCAPE = re.compile(r"""\\(?:(["'\\])|u((?![dD][89a-fA-F])[0-9a-fA-F]{4}))""")


def parse(file: str, text: str) -> Node:
    """The file's one `Scene` node."""
    root = _parse_file(file, text)
    if root.items:
        fix = "put them inside `scene NAME { ... }`, or give this file to a campaign with --requirements"
        raise mistake(root.items[0], f"the file holds requirements and no scene; {fix}")
    if len(root.scenes) > 1:
        raise mistake(root.scenes[1], "a file holds one scene; move this one to a file of its own")
    return root.scenes[0]


def parse_requirements(file: str, text: str) -> list[Node]:
    """The `expect` entities of a file that has nothing else. A `scene { ... }` around them is allowed."""
    form = "a file of requirements holds only `expect NAME { that: ... }` entities"
    first = next(tokens_of(text), Token("", 0))
    if first.text.lower() not in {"expect", "scene"}:
        raise InputError(place_at(file, text, first.start), f"{form}; begin with one, and put '//' before any remark")
    root = _parse_file(file, text)
    items = [*root.items, *(item for scene in root.scenes for item in scene.items)]
    for item in items:
        if rule_of(item) != "Entity" or item.kind.lower() != "expect":
            raise mistake(item, f"{form}; move this to the scene")
    if not items:
        raise mistake(root.scenes[0], f"{form}; add one")
    return items


def _parse_file(file: str, text: str) -> Node:
    check_size(file, text)
    try:
        root = _grammar().model_from_str(text)
    except textx.TextXSyntaxError as error:
        expected = {rule.rule_name or str(rule) for rule in error.expected_rules or ()}
        raise explain(file, text, Place(file, error.line, error.col), expected) from error
    root.file, root.text = file, text
    return root


@cache
def _grammar() -> Any:
    return textx.metamodel_from_file(str(data_path("sdl/scene.tx")), ignore_case=True, autokwd=True, ws=_SPACES)


def rule_of(node: Node) -> str:
    return type(node).__name__


def place_of(node: Node) -> Place:
    location = textx.get_location(node)
    return Place(textx.get_model(node).file, location["line"], location["col"])


def source_of(node: Node) -> str:
    """The node as the user typed it, on one line."""
    typed = textx.get_model(node).text[node._tx_position : node._tx_position_end]  # noqa: SLF001 - documented by textX
    return " ".join(without_comments(typed).split())


def references_in(node: Node) -> list[str]:
    """Each `entity.property` in the node, in lower case."""
    return [f"{each.entity}.{each.name}".casefold() for each in textx.get_children_of_type("Reference", node)]


def mistake(node: Node, message: str) -> InputError:
    return InputError(place_of(node), message)


def text_of(node: Node) -> str:
    """What a bare word or a quoted string says."""
    return node.word or _ESCAPE.sub(lambda escape: escape[1] or chr(int(escape[2], 16)), node.quoted[1:-1])


def quote(text: str) -> str:
    """The quoted string that says this text."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda control: f"\\u{ord(control[0]):04x}", escaped) + '"'
