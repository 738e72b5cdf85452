"""The expressions of attributes, `${...}`. They are parsed to a small tree, and never given to Python."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from anticarla_ros.model import suggest

MAX_LENGTH = 2000
MAX_DEPTH = 50
"""Of operators and brackets inside one another. Each `+` of a chain counts."""

Scalar = float | int | bool | str

_TOKEN = re.compile(r"\s*((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|\$?[^\W\d]\w*|\S)")
_LEVELS = (("or",), ("and",), ("+", "-"), ("*", "/", "%"))
_CONSTANTS: Mapping[str, Scalar] = {"pi": math.pi, "true": True, "false": False}
_LOGIC: Mapping[str, Callable[..., bool]] = {"or": operator.or_, "and": operator.and_, "not": operator.not_}
_SIGNS: Mapping[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "negate": operator.neg,
}
_FUNCTIONS: Mapping[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ("sqrt", "pow", "sin", "cos", "tan", "asin", "acos", "atan")},
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda number: math.copysign(math.floor(abs(number) + 0.5), number),
    "sign": lambda number: (number > 0) - (number < 0),
    "abs": abs,
    "min": min,
    "max": max,
}
_TAKE_TWO = frozenset({"pow", "min", "max"})


class ExpressionError(ValueError):
    """The message says what is wrong, and the fix."""


class Term(NamedTuple):
    """An operator or function with its operands. With none, it is the parameter `$name`, or the constant `value`."""

    name: str
    operands: tuple["Term", ...] = ()
    value: Scalar = 0.0
    depth: int = 0


@lru_cache(4096)
def parse(text: str) -> Term:
    """An attribute's text: `${expression}`, `$parameter`, or anything else, which stands for itself."""
    typed = text.strip()
    if not typed.startswith("$"):
        return Term("", value=text)
    if not typed.startswith("${"):
        if not typed[1:].isidentifier():
            raise ExpressionError("this is no parameter's name; write arithmetic as ${...}")
        return Term(typed)
    if not typed.endswith("}"):
        raise ExpressionError("the expression must end with '}'")
    if len(typed) > MAX_LENGTH:
        raise ExpressionError(f"the expression is longer than the limit of {MAX_LENGTH} characters; split it")
    parser = _Parser(_TOKEN.findall(typed[2:-1]))
    term = parser.level(0, 0)
    if rest := parser.take():
        fix = "write a decimal point and no comma" if rest == "," else "expressions have + - * / %, and, or and not"
        raise ExpressionError(f"'{rest}' is not expected here; {fix}")
    return term


def names_in(term: Term) -> Iterator[str]:
    if term.name.startswith("$"):
        yield term.name[1:]
    for operand in term.operands:
        yield from names_in(operand)


def evaluate(term: Term, parameters: Mapping[str, Scalar]) -> Scalar:
    if term.name.startswith("$"):
        if (name := term.name[1:]) not in parameters:
            fix = suggest(name, parameters) if parameters else "declare it in <ParameterDeclarations>"
            raise ExpressionError(f"no parameter '{name}' is declared before this; {fix}")
        return parameters[name]
    if not term.operands:
        return term.value
    operands: list[Any] = [evaluate(operand, parameters) for operand in term.operands]
    if term.name in _LOGIC:
        return _LOGIC[term.name](*map(as_boolean, operands))
    numbers = list(map(as_number, operands))
    try:
        result = float((_SIGNS.get(term.name) or _FUNCTIONS[term.name])(*numbers))
    except (ArithmeticError, ValueError):
        result = math.nan
    if not math.isfinite(result):
        shown = " and ".join(f"{number:g}" for number in numbers)
        raise ExpressionError(f"'{term.name}' has no value for {shown}; change the numbers or the parameters")
    return result


def as_number(value: Scalar) -> float:
    try:
        number = math.nan if isinstance(value, bool) or "_" in str(value) else float(value)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        fix = "write a plain number such as 12.5, or ${...} for arithmetic"
        fix = "write a decimal point and no comma" if "," in str(value) else fix
        raise ExpressionError(f"'{as_text(value):.40}' is not a number; {fix}")
    return number


def as_whole(value: Scalar) -> int:
    if abs((number := as_number(value)) - round(number)) > 1e-9:
        raise ExpressionError(f"{number:g} is not a whole number; correct it, or use round()")
    return round(number)


def as_boolean(value: Scalar) -> bool:
    if (word := as_text(value).strip().lower()) not in {"true", "false", "1", "0"}:
        raise ExpressionError(f"'{word:.40}' is neither true nor false; write one of those")
    return word in {"true", "1"}


def as_text(value: Scalar) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens[::-1]

    def peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def take(self) -> str:
        return self._tokens.pop() if self._tokens else ""

    def level(self, level: int, depth: int) -> Term:
        if level == len(_LEVELS):
            return self._single(depth)
        term = self.level(level + 1, depth)
        while self.peek() in _LEVELS[level]:
            term = _operation(self.take(), term, self.level(level + 1, depth))
        return term

    def _single(self, depth: int) -> Term:
        _check_depth(depth)
        token = self.take()
        if token in {"-", "not"}:
            return _operation("negate" if token == "-" else token, self._single(depth + 1))  # noqa: S105
        if token == "(":  # noqa: S105
            return self._arguments(1, depth, "the bracket")[0]
        if token in _FUNCTIONS:
            if self.take() != "(":
                raise ExpressionError(f"'{token}' is a function; write {token}(...)")
            return _operation(token, *self._arguments(2 if token in _TAKE_TWO else 1, depth, token))
        return _leaf(token)

    def _arguments(self, count: int, depth: int, owner: str) -> list[Term]:
        terms = []
        for wanted in "," * (count - 1) + ")":
            terms.append(self.level(0, depth + 1))
            if self.take() != wanted:
                raise ExpressionError(f"{owner} takes {'two values' if count > 1 else 'one value'} and then ')'")
        return terms


def _leaf(word: str) -> Term:
    if word in _CONSTANTS:
        return Term("", value=_CONSTANTS[word])
    if word.startswith("$") and len(word) > 1:
        return Term(word)
    if word.lstrip(".")[:1] in set("0123456789"):
        return Term("", value=as_number(word))
    if word.isidentifier():
        raise ExpressionError(f"'{word:.40}' is no function; for a parameter, write ${word:.40}")
    raise ExpressionError(f"a value is missing {f'before {word!r}' if word else 'at the end'}; complete the expression")


def _operation(name: str, *operands: Term) -> Term:
    _check_depth(depth := 1 + max(operand.depth for operand in operands))
    return Term(name, operands, depth=depth)


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ExpressionError(f"it has more than the limit of {MAX_DEPTH} operators inside one another; split it")
