"""Numbers as they are written, with or without a unit."""

from anticarla_ros.model import suggest
from anticarla_ros.sdl.syntax import Node, mistake
from anticarla_ros.sdl.units import UNITS, Unit, find_unit, symbols_like

MAX_MAGNITUDE = 1e15


def number_of(node: Node) -> float:
    number = float(node.digits)
    if abs(number) > MAX_MAGNITUDE:
        raise mistake(node, f"{node.digits:.40} is past the limit of {MAX_MAGNITUDE:g}; write a smaller number")
    return number


def unit_of(node: Node) -> Unit:
    unit = find_unit(node.symbol)
    if unit is None:
        raise mistake(node, f"unknown unit '{node.symbol}'; {suggest(node.symbol, filter(None, UNITS))}")
    return unit


def unit_advice(unit: Unit) -> str:
    """The end of a message about a unit that does not convert to this one."""
    symbols = symbols_like(unit)
    if not symbols:
        return "leave the unit out" if unit.si == Unit() else "give both sides the same kind of unit"
    return f"use {' or '.join(symbols)}"


def written(number: float) -> str:
    """The shortest digits that read back as the same number."""
    return str(number).removesuffix(".0")
