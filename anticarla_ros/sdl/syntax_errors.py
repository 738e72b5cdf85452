"""Saying in plain words why a scene file does not parse."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from anticarla_ros.model import InputError, Place
from anticarla_ros.sdl.tokens import Token, place_at, tokens_of
from anticarla_ros.sdl.units import find_unit

DECIMAL_COMMA = "a comma in a number is ambiguous; use a decimal point, and no separator between thousands"

_SCENE_FORM = "a scene file starts with `scene NAME {`"
_PROPERTY_FORM = "write `name: value`, with any path, or text with spaces, in quotes"
_BOUNDS_FORM = "write the bounds as two times in square brackets, as in `always [0 s, 5 s] (...)`"
_ENTITY_FORMS = {"let": "`let { name: value }`", "expect": "`expect NAME { that: always (...) }`"}
_ITEM_WORDS = {"hazard", "fault", "require"}
_TEMPORAL = {"always", "eventually", "until"}
_HABITS = (
    (r"&", "write 'and'"),
    (r"\|", "write 'or'"),
    (r"!(?!=)", "write 'not'"),
    (r"=>|->", "write 'implies'"),
    (r"=<|≤", "write '<='"),
    (r"≥", "write '>='"),
    (r"<>|≠", "write '!='"),
    (r"\^|\*\*", "there are no powers; multiply instead"),
    (r"[\u2212\u2013\u2014]", "write a plain '-'"),
    (r"[\u2018\u2019\u201c\u201d\u201e«»]", 'write plain quotes (")'),
)
"""Signs from other languages and from word processors, and what to do instead."""


@dataclass(frozen=True)
class _Stop:
    """Where the parser gave up. `found` has no text at the end of the file."""

    text: str
    before: list[Token]
    found: Token
    expected: Collection[str]

    @property
    def previous(self) -> Token:
        return self.before[-1] if self.before else Token("", 0)

    @property
    def starts_line(self) -> bool:
        return "\n" in self.text[self.previous.end : self.found.start] or not self.found.text

    @property
    def line(self) -> list[Token]:
        """The tokens of the previous token's line, up to it."""
        start = self.text.rfind("\n", 0, self.previous.start)
        return [token for token in self.before if token.start > start]

    def unclosed(self, opening: str, closing: str) -> list[Token]:
        still_open: list[Token] = []
        for token in self.before:
            if token.text == opening:
                still_open.append(token)
            elif token.text == closing and still_open:
                still_open.pop()
        return still_open


_Diagnosis = tuple[Token, str] | None


def explain(file: str, text: str, place: Place, expected: Collection[str]) -> InputError:
    """`expected` holds the grammar's terminals that could have stood at `place`."""
    position = sum(len(line) + 1 for line in text.split("\n")[: (place.line or 1) - 1]) + (place.column or 1) - 1
    tokens = list(tokens_of(text))
    before = [token for token in tokens if token.end <= position]
    found = tokens[len(before)] if len(before) < len(tokens) else Token("", len(text))
    if before and before[0].text.lower() == "expect":
        # A file of requirements reads like the inside of a scene.
        before.insert(0, Token("{", -2))
    stop = _Stop(text, before, found, expected)
    checks = (
        *(_unclosed_text, _broken_bounds, _foreign_sign, _outside_scene),
        *(_unclosed_bracket, _broken_sum, _broken_condition, _broken_entity),
    )
    token, message = next(filter(None, (check(stop) for check in checks)), None) or _broken_property(stop)
    return InputError(place_at(file, text, token.start), message)


def _shown(token: Token) -> str:
    return repr(token.text[:40]) if token.text else "the end of the file"


def _unclosed_text(stop: _Stop) -> _Diagnosis:
    text = stop.found.text
    if text[:1] in {'"', "'"} and (len(text) == 1 or text[-1] != text[0]):
        return stop.found, f"this text is never closed; end it with {text[0]} on the same line"
    if not text and (
        comment := re.search(r"^[^\n#/]*(/\*)(?![\s\S]*\*/)", stop.text[stop.previous.end :], re.MULTILINE)
    ):
        return Token("/*", stop.previous.end + comment.start(1)), "this comment is never closed; end it with '*/'"
    return None


def _broken_bounds(stop: _Stop) -> _Diagnosis:
    opened = stop.unclosed("[", "]")
    for word, bracket in pairwise(stop.before):
        has_round_bounds = bracket.text == "(" and re.match(r"\(\s*[\d.]+\s*\w*\s*,", stop.text[bracket.start :])
        if word.text.lower() in _TEMPORAL and (bracket in opened or has_round_bounds):
            return bracket, _BOUNDS_FORM
    return None


def _foreign_sign(stop: _Stop) -> _Diagnosis:
    for token in (stop.found, stop.previous):
        if token.text == "," and re.match(r"\d,\d", stop.text[max(token.start - 1, 0) :]):
            return token, DECIMAL_COMMA
        for sign, fix in _HABITS:
            if typed := re.match(sign, stop.text[token.start :]):
                return token, f"'{typed[0]}' means nothing here; {fix}"
    if stop.found.text == ";" and stop.unclosed("(", ")"):
        return stop.found, "';' does not separate values; use commas between them, and a decimal point in numbers"
    return None


def _outside_scene(stop: _Stop) -> _Diagnosis:
    if not stop.before:
        if not stop.found.text:
            return stop.previous, f"the file holds no scene; {_SCENE_FORM}"
        return stop.found, f"found {_shown(stop.found)}, but {_SCENE_FORM}; put '//' before any title or remark"
    if stop.unclosed("{", "}"):
        return None
    if stop.previous.text == "}":
        return stop.found, f"{_shown(stop.found)} stands after the scene's last '}}'; move it inside, or remove it"
    return stop.previous, f"{_SCENE_FORM}; put a name with spaces or signs in quotes"


def _unclosed_bracket(stop: _Stop) -> _Diagnosis:
    for opening, closing in ("[]", "()"):
        if closing in stop.expected and (still_open := stop.unclosed(opening, closing)):
            if stop.starts_line or stop.found.text == "}":
                return still_open[-1], f"this '{opening}' is never closed; add '{closing}'"
            if "," in stop.expected:
                return stop.found, f"found {_shown(stop.found)}; put ',' between values, and '{closing}' after them"
    if not stop.found.text and "}" in stop.expected:
        return stop.unclosed("{", "}")[-1], "this '{' is never closed; add '}'"
    return None


def _broken_sum(stop: _Stop) -> _Diagnosis:
    # With an operand missing, the parser may get as far as the ':' of the next property.
    last = stop.before[-2] if stop.found.text == ":" and len(stop.before) > 1 else stop.previous
    is_operator = last.text.lower() in {*"+-*/<>=", "and", "or", "not", "implies", *_TEMPORAL}
    if (last != stop.previous and is_operator) or ("abs" in stop.expected and stop.previous.text != ":"):
        return last, f"this breaks off after {_shown(last)}; add a number, a word or an `entity.property`"
    for operand, unit in pairwise([*stop.before[-2:], stop.found]):
        follows_operand = operand.text == ")" or (operand.text.isidentifier() and stop.text[operand.start - 1] == ".")
        if follows_operand and unit.text and find_unit(unit.text):
            return unit, f"a unit follows only a number; write it after the numbers, or multiply by `1 {unit.text}`"
    return None


def _broken_condition(stop: _Stop) -> _Diagnosis:
    is_condition = "RELATION" in stop.expected or any(token.text.lower() == "require" for token in stop.line[:-1])
    if not is_condition or stop.starts_line or (len(stop.line) == 1 and len(stop.unclosed("{", "}")) > 1):
        return None
    if stop.found.text == "=":
        return stop.found, "'=' does not compare; write '=='"
    if stop.found.text == "(":
        return stop.previous, f"{_shown(stop.previous)} is no function; there is only abs(), and '*' multiplies"
    fix = "compare values with < <= == != >= >, and join conditions with and, or, implies"
    return stop.found, f"{_shown(stop.found)} cannot stand here in a condition; {fix}"


def _inside_entity(stop: _Stop) -> _Diagnosis:
    if stop.previous.text.lower() in _TEMPORAL:
        return stop.previous, "a formula is the value of `that`; write `that:` before it"
    opens_item = re.match(r"\w*\s*\{", stop.text[stop.found.start :]) or stop.previous.text.lower() in _ITEM_WORDS
    if ":" in stop.expected and opens_item:
        return stop.previous, f"{_shown(stop.previous)} stands inside another entity; add a '}}' before it"
    return None


def _broken_entity(stop: _Stop) -> _Diagnosis:
    first = stop.line[0]
    if len(stop.unclosed("{", "}")) > 1:
        return _inside_entity(stop)
    if "{" not in stop.expected:
        return stop.found, f"found {_shown(stop.found)}; write an entity such as `weather {{ ... }}`, or a `require`"
    if get_close_matches(first.text.lower(), ["require"]):
        return first, f"unknown word {_shown(first)}; did you mean 'require'?"
    if stop.found.text == ":" and not re.match(r":\s*\{", stop.text[stop.found.start :]):
        fix = "put it inside one, such as `track { ... }`, and check for a '}' too many above"
        return stop.previous, f"{_shown(stop.previous)} stands outside any entity; {fix}"
    form = _ENTITY_FORMS.get(first.text.lower(), "`weather {` or `hazard walker {`")
    return stop.previous, f"'{{' must follow {_shown(stop.previous)}, as in {form}"


def _broken_property(stop: _Stop) -> tuple[Token, str]:
    if stop.previous.text.lower() == "max_change":
        return stop.previous, "max_change has no number; write one after it"
    # With no value, the parser takes the next property's name for one, and stops at the ':' after that.
    *_, name, colon = stop.before[:-1] if stop.found.text == ":" and len(stop.line) == 1 else stop.before
    if colon.text == ":" and (stop.starts_line or stop.found.text == "}" or colon != stop.previous):
        return colon, f"{_shown(name)} has no value; write one after the ':'"
    if get_close_matches(stop.previous.text.lower(), ["max_change"]):
        return stop.previous, f"unknown word {_shown(stop.previous)}; did you mean 'max_change'?"
    first, *rest = stop.line
    lacks_colon = first.text.isidentifier() and not any(token.text in {":", "{"} for token in rest)
    if lacks_colon or ":" in stop.expected:
        name = first if lacks_colon else stop.previous
        return name, f"':' must follow {_shown(name)}; {_PROPERTY_FORM}"
    return stop.found, f"{_shown(stop.found)} cannot stand here; {_PROPERTY_FORM}"
