"""From the text of a scene file to a tree of the grammar's nodes."""

import re
from functools import cache
from typing import Any

import textx

from anticarla_ros.files import data_path
from anticarla_ros.model import InputError, Place
from anticarla_ros.sdl.syntax_errors import explain
from anticarla_ros.sdl.tokens import check_size

Node = Any
"""An object that textX made for a rule of sdl/scene.tx."""

_SPACES = " \t\r\n\f\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
# Any other backslash stands for itself.
_ESCAPE = re.compile(r"""\\(?:(["'\\])|u((?![dD][89a-fA-F])[0-9a-fA-F]{4}))""")


def parse(file: str, text: str) -> Node:
    """The file's one `Scene` node."""
    check_size(file, text)
    try:
        root = _grammar().model_from_str(text)
    except textx.TextXSyntaxError as error:
        expected = {rule.rule_name or str(rule) for rule in error.expected_rules or ()}
        raise explain(file, text, Place(file, error.line, error.col), expected) from error
    root.file, root.text = file, text
    if len(root.scenes) > 1:
        raise mistake(root.scenes[1], "a file holds one scene; move this one to a file of its own")
    return root.scenes[0]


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
    return " ".join(typed.split())


def mistake(node: Node, message: str) -> InputError:
    return InputError(place_of(node), message)


def text_of(node: Node) -> str:
    """What a bare word or a quoted string says."""
    return node.word or _ESCAPE.sub(lambda escape: escape[1] or chr(int(escape[2], 16)), node.quoted[1:-1])


def quote(text: str) -> str:
    """The quoted string that says this text."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda control: f"\\u{ord(control[0]):04x}", escaped) + '"'
