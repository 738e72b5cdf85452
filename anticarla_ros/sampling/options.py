"""Checking a sampler's options against the space that it searches."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from anticarla_ros.files import Schema
from anticarla_ros.model import Choice, InputError, Integer, Parameter, Place, Space, Value, suggest
from anticarla_ros.sampling.requirements import broken_requirements

_NUMBER_WITH_COMMA = re.compile(r"[-+]?[\d.]*\d,[\d,.]+")


class OptionError(InputError):
    """A wrong option, at a path of keys under `options`, which a reader of files turns into a line."""

    def __init__(self, keys: tuple[str | int, ...], message: str) -> None:
        super().__init__(Place(".".join(map(str, ("options", *keys)))), message)
        self.keys = keys


class Options(Schema):
    """What every sampler but `manual` takes."""

    start: dict[str, Any] = Field(default_factory=dict)
    in_order: list[str] = Field(default_factory=list)


class EarlierTest(Schema):
    """One test of a warm start."""

    values: dict[str, Any]
    margin: float
    mode: str = ""


class LearningOptions(Options):
    """What the samplers that fit a model take."""

    warm_start: list[EarlierTest] = Field(default_factory=list)


def find_parameter(space: Space, name: str, *keys: str | int) -> Parameter:
    for parameter in space.parameters:
        if parameter.name == name.strip():
            return parameter
    alike = [parameter for parameter in space.parameters if parameter.name.lower() == name.strip().lower()]
    if len(alike) == 1:
        return alike[0]
    fix = suggest(name, (parameter.name for parameter in space.parameters))
    raise OptionError((*keys, name), f"the scenario samples no '{name}'; {fix}")


def checked_values(space: Space, given: Mapping[str, Any], *keys: str | int) -> dict[str, Value]:
    """Some of a scene's values, each within its range, and spelt and typed as the scenario declares it."""
    values: dict[str, Value] = {}
    for name, value in given.items():
        parameter = find_parameter(space, name, *keys)
        if parameter.name in values:
            raise OptionError((*keys, name), f"'{parameter.name}' is given twice; keep one")
        try:
            values[parameter.name] = _checked_value(parameter, "" if value is None else str(value).strip())
        except ValueError as error:
            raise OptionError((*keys, name), f"'{parameter.name}' {error}") from error
    return values


def complete_values(space: Space, given: Mapping[str, Any], *keys: str | int) -> dict[str, Value]:
    values = checked_values(space, given, *keys)
    if missing := [parameter.name for parameter in space.parameters if parameter.name not in values]:
        raise OptionError(keys, f"this scene has no '{missing[0]}'; give a value for all that the scenario samples")
    return values


def checked_scene(space: Space, given: Mapping[str, Any], *keys: str | int) -> dict[str, Value]:
    values = complete_values(space, given, *keys)
    if broken := broken_requirements(space, values):
        raise OptionError(
            keys, f"this scene breaks `{broken[0].text}` (line {broken[0].line} of the scenario); change it"
        )
    return values


def _checked_value(parameter: Parameter, text: str) -> Value:
    distribution = parameter.distribution
    if not text:
        raise ValueError("is empty; give it a value")
    if isinstance(distribution, Choice):
        return _checked_option(distribution, text)
    number = _number(text)
    if number is None and _NUMBER_WITH_COMMA.fullmatch(text):
        raise ValueError(f"is '{text}', and a comma in a number is ambiguous; use a decimal point and no separators")
    if number is None:
        raise ValueError(f"is '{text:.60}'; give a bare number" + (f", in {parameter.unit}" if parameter.unit else ""))
    if not distribution.low <= number <= distribution.high:
        raise ValueError(f"is {text}; keep it from {distribution.low:g} to {distribution.high:g}, as the scenario does")
    if isinstance(distribution, Integer) and not number.is_integer():
        raise ValueError(f"is {text}; give a whole number")
    return int(number) if isinstance(distribution, Integer) else number


def _checked_option(choice: Choice, text: str) -> Value:
    if text in choice.options:
        return text
    for option in choice.options:
        if str(option).lower() == text.lower() or option == _number(text):
            return option
    raise ValueError(f"cannot be '{text:.60}'; {suggest(text, map(str, choice.options))}")


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
