"""Changes to a map's text. They travel with the town, so every process, store and simulator sees the same map.

No edit adds or removes a line, so a message's line is that of the user's file.
"""

import math
import re
from itertools import islice
from statistics import median

from anticarla_ros.model import Town

ORIGIN, NO_DEFAULTS = "origin", "no_defaults"
"""The codes of our <userData> records, after "anticarla:"."""

_MAX_DISTANCE = 50_000.0  # m; further out, a 32-bit position is coarser than 4 mm
_SAMPLES = 25  # positions that tell where a map lies
_GRID = 1000.0  # m
_POSITIONED = re.compile(r"<(?:\w+:)?(?:geometry|positionInertial)\s[^<>]*")
_COORDINATE = re.compile(r"""(\s([xy])\s*=\s*["'])\s*([-+]?[0-9]+\.?[0-9]*(?:[eE][-+]?[0-9]+)?)\s*(?=["'])""")
_CLOSING_TAG = re.compile(r"</(?:\w+:)?OpenDRIVE\s*>")


def near_origin(opendrive: str) -> str:
    """Moves a map that lies far out, as in UTM coordinates, by whole kilometres. Actors have 32-bit positions."""
    values: dict[str, list[float]] = {"x": [], "y": []}
    for tag in islice(_POSITIONED.finditer(opendrive), _SAMPLES):
        for _, axis, value in _COORDINATE.findall(tag[0]):
            values[axis].append(float(value))
    middle = {axis: median(numbers or [0.0]) for axis, numbers in values.items()}
    if not _MAX_DISTANCE < math.hypot(*middle.values()) < math.inf:
        return opendrive
    origin = {axis: round(value / _GRID) * _GRID for axis, value in middle.items()}

    def moved(match: re.Match[str]) -> str:
        return f"{match[1]}{float(match[3]) - origin[match[2]]:.6f}"

    text = _POSITIONED.sub(lambda tag: _COORDINATE.sub(moved, tag[0]), opendrive)
    return _with_setting(text, ORIGIN, f"x={origin['x']:.0f} y={origin['y']:.0f}")


def without_defaults(town: Town) -> Town:
    """The town with no generated buildings, and with `NO_LIMIT` where its file states no speed limit."""
    if f'"anticarla:{NO_DEFAULTS}"' in town.opendrive:
        return town
    return Town.from_opendrive(town.name, _with_setting(town.opendrive, NO_DEFAULTS, ""))


def _with_setting(opendrive: str, code: str, value: str) -> str:
    at = max((tag.start() for tag in _CLOSING_TAG.finditer(opendrive)), default=len(opendrive))
    return f'{opendrive[:at]}<userData code="anticarla:{code}" value="{value}"/>{opendrive[at:]}'
