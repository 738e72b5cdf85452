"""The plan of midtown: a ring road, two avenues that cross, and two side streets.

Points are complex numbers, x + yj, in metres. Streets meet at right angles. A junction with an avenue has lights, and
any other is an all-way stop.
"""

import itertools
from dataclasses import dataclass


@dataclass(frozen=True)
class Street:
    """A two-way road from one junction to the next, by way of `corners` that are rounded to `radius`."""

    name: str
    start: complex
    end: complex
    lanes: int
    """In each direction."""
    speed_limit: int
    """In km/h."""
    corners: tuple[complex, ...] = ()
    radius: float = 0.0


def _straight(name: str, junctions: list[complex], lanes: int, speed_limit: int) -> list[Street]:
    return [Street(name, start, end, lanes, speed_limit) for start, end in itertools.pairwise(junctions)]


STREETS = (
    *_straight("Grand Avenue", [-240 - 75j, -80 - 75j, 80 - 75j, 240 - 75j], 2, 50),
    *_straight("Station Avenue", [80 - 225j, 80 - 75j, 80 + 75j, 80 + 225j], 2, 50),
    *_straight("Mill Street", [-240 + 75j, -80 + 75j, 80 + 75j, 240 + 75j], 1, 40),
    *_straight("Park Street", [-80 - 225j, -80 - 75j, -80 + 75j], 1, 40),
    Street("Park Street", -80 + 75j, -80 + 225j, 1, 30, (-80 + 120j, -98 + 150j, -80 + 180j), 30.0),
    Street("Ring Road", -80 - 225j, 80 - 225j, 1, 50),
    Street("Ring Road", 80 - 225j, 240 - 75j, 1, 50, (240 - 225j,), 100.0),
    Street("Ring Road", 240 - 75j, 240 + 75j, 1, 50),
    Street("Ring Road", 240 + 75j, 80 + 225j, 1, 50, (240 + 225j,), 60.0),
    Street("Ring Road", 80 + 225j, -80 + 225j, 1, 50),
    Street("Ring Road", -80 + 225j, -240 + 75j, 1, 50, (-240 + 225j,), 80.0),
    Street("Ring Road", -240 + 75j, -240 - 75j, 1, 50),
    Street("Ring Road", -240 - 75j, -80 - 225j, 1, 50, (-240 - 225j,), 40.0),
)
