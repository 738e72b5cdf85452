"""The original's regions: stretches of road from a start to an end, in CARLA's frame and in metres."""

import xml.etree.ElementTree as ET
from collections.abc import Iterable
from itertools import pairwise

Point = tuple[float, float, float]

_TOWN03_LOOP: tuple[Point, ...] = (
    (136.47, -200.41, 1.59),
    (-78.14, -192.10, 0.38),
    (-38.05, 203.78, 0.51),
    (227.04, 171.67, 2.08),
)

REGIONS: dict[str, tuple[tuple[Point, Point], ...]] = {
    "Town03": tuple(pairwise((*_TOWN03_LOOP, _TOWN03_LOOP[0]))),
    "Town05": (
        ((56.45, 205.12, 0.95), (185.47, 160.98, 0.93)),
        ((206.64, 3.12, 0.93), (164.63, -181.92, 0.99)),
        ((6.15, -203.37, 0.20), (-199.34, -185.47, 10.74)),
        ((-242.76, 24.32, 10.12), (-215.46, 174.83, 10.00)),
        ((-85.96, 204.62, 8.12), (56.45, 205.12, 0.95)),
    ),
}


def routes_file(town: str, regions: Iterable[int]) -> str:
    """A Leaderboard routes file in which each region's number is a route's id."""
    root = ET.Element("routes")
    for number in regions:
        route = ET.SubElement(root, "route", id=str(number), town=town)
        for x, y, z in REGIONS[town][number - 1]:
            ET.SubElement(route, "waypoint", x=str(x), y=str(y), z=str(z))
    ET.indent(root)
    return ET.tostring(root, encoding="unicode") + "\n"
