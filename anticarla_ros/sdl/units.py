"""The units that a scene may be written in, and their algebra."""

import math
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Unit:
    """`scale` SI units of a dimension, which is the exponents of length, time, angle and per cent.

    Scales are exact, so that 10 m/s is 36 km/h and not a hair more.
    """

    dimension: tuple[int, ...] = (0, 0, 0, 0)
    scale: Fraction = Fraction(1)

    def __mul__(self, other: "Unit") -> "Unit":
        return Unit(tuple(map(sum, zip(self.dimension, other.dimension, strict=True))), self.scale * other.scale)

    def __truediv__(self, other: "Unit") -> "Unit":
        return self * Unit(tuple(-exponent for exponent in other.dimension), 1 / other.scale)

    @property
    def si(self) -> "Unit":
        return Unit(self.dimension)

    @property
    def without_per_cent(self) -> "Unit":
        """Per cent of a speed is a speed. Per cent alone stays as it is."""
        *others, per_cent = self.dimension
        return Unit((*others, 0), self.scale / Fraction(100) ** per_cent) if any(others) else self

    def times(self, factor: Fraction | int) -> "Unit":
        return Unit(self.dimension, self.scale * factor)

    def convert(self, number: float, to: "Unit") -> float:
        return float(Fraction(str(number)) * self.scale / to.scale)


_METRE = Unit((1, 0, 0, 0))
_SECOND = Unit((0, 1, 0, 0))
_RADIAN = Unit((0, 0, 1, 0))
_HOUR = _SECOND.times(3600)

UNITS = {
    "": Unit(),
    "m": _METRE,
    "km": _METRE.times(1000),
    "cm": _METRE.times(Fraction(1, 100)),
    "ft": _METRE.times(Fraction("0.3048")),
    "s": _SECOND,
    "ms": _SECOND.times(Fraction(1, 1000)),
    "min": _SECOND.times(60),
    "m/s": _METRE / _SECOND,
    "km/h": _METRE.times(1000) / _HOUR,
    "mph": _METRE.times(Fraction("1609.344")) / _HOUR,
    "m/s2": _METRE / _SECOND / _SECOND,
    "m/s3": _METRE / _SECOND / _SECOND / _SECOND,
    "Hz": Unit() / _SECOND,
    "deg": _RADIAN.times(Fraction(math.pi) / 180),
    "rad": _RADIAN,
    # Per cent is a dimension of its own: a fog density of 50 is not to be mixed up with a severity of 0.5.
    "%": Unit((0, 0, 0, 1)),
}

_SPELLINGS = {
    "m": ("metre", "metres", "meter", "meters"),
    "s": ("sec", "second", "seconds"),
    "km/h": ("kph", "kmh", "km/hr"),
    "m/s": ("mps", "m/sec"),
    "m/s2": ("m/s^2", "m/s²", "m/s/s"),
    "m/s3": ("m/s^3", "m/s³"),
    "Hz": ("hz",),
    "deg": ("°", "degree", "degrees"),
    "%": ("percent",),
}
_SYMBOLS = {spelling: symbol for symbol, spellings in _SPELLINGS.items() for spelling in spellings}


def find_unit(spelling: str) -> Unit | None:
    return UNITS.get(_SYMBOLS.get(spelling.lower(), spelling.lower()))


def symbols_like(unit: Unit) -> list[str]:
    """The units that convert to this one."""
    return [symbol for symbol, other in UNITS.items() if symbol and other.dimension == unit.dimension]


def symbol_of(unit: Unit) -> str | None:
    return next((symbol for symbol, other in UNITS.items() if other == unit), None)


def to_si(number: float, symbol: str) -> float:
    """Per cent becomes a share, from 0 to 1."""
    return number / 100 if symbol == "%" else number * float(UNITS[symbol].scale)
