"""How an entity of the scene language, or a kind of hazard, fault or criterion, declares a property."""

from dataclasses import dataclass
from enum import Enum

from anticarla_ros.model.expression import Value


class Type(Enum):
    """What a property holds, in the words of the manual."""

    NUMBER = "number"
    WHOLE = "whole number"
    SWITCH = "`true` or `false`"
    WORD = "word"
    TEXT = "text"
    ROUTE = "whole number or text"
    SENSORS = "one sensor or a list"
    CONDITION = "a condition"


@dataclass(frozen=True)
class Property:
    """Its numbers are in `unit`. A scene gets them in SI units, and a share in `%` as a number from 0 to 1.

    `default` is None where there is none, or where it follows from another property.
    `benign` is the value that makes a scene least hard, and None where no value is harmless as such.
    """

    meaning: str
    type: Type = Type.NUMBER
    unit: str = ""
    low: float = 0
    high: float = 0
    default: Value | None = None
    benign: Value | None = None
    words: tuple[str, ...] = ()

    @property
    def is_number(self) -> bool:
        return self.type in {Type.NUMBER, Type.WHOLE, Type.SWITCH}

    @property
    def range_text(self) -> str:
        return f"{self.low} to {self.high} {self.unit}".strip()
