"""A rough cut of a scene file into tokens, to refuse oversized input before parsing and to explain a failed parse."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from anticarla_ros.model import InputError, Place

MAX_TOKENS = 20_000
MAX_NESTING = 12

_TOKEN = re.compile(
    r"""
      (?P<comment> (//|\#).* | /\*[\s\S]*?(\*/|\Z) )
    | "(\\.|[^"\\\n])*"?
    | '(\\.|[^'\\\n])*'?
    | [\w\u0300-\u036f]+
    | \S
    """,
    re.VERBOSE,
)


class Token(NamedTuple):
    """`start` counts characters from the top of the file."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokens_of(text: str) -> Iterator[Token]:
    """Strings, words and single signs, without the comments."""
    return (Token(match[0], match.start()) for match in _TOKEN.finditer(text) if not match["comment"])


def without_comments(text: str) -> str:
    return _TOKEN.sub(lambda match: " " if match["comment"] else match[0], text)


def place_at(file: str, text: str, position: int) -> Place:
    return Place(file, text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position))


def check_size(file: str, text: str) -> None:
    """The parser recurses on parentheses and is slow on long input, so both are bounded first."""
    depth = 0
    for count, token in enumerate(tokens_of(text), start=1):
        depth = 0 if token.text in "{}" else depth + (token.text == "(") - (token.text == ")" and depth > 0)
        if depth > MAX_NESTING:
            message = f"parentheses are nested deeper than the limit of {MAX_NESTING}; split the condition"
            raise InputError(place_at(file, text, token.start), message)
        if count > MAX_TOKENS:
            message = f"the file has more than the limit of {MAX_TOKENS:,} words and signs; split it into several"
            raise InputError(place_at(file, text, token.start), message)
