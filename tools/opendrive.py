"""The elements of OpenDRIVE 1.4 that both bundled towns are written with."""

import cmath
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tools.geometry import Piece, length_of

_GEO_REFERENCE = "+proj=tmerc +lat_0=0 +lon_0=0 +k=1 +x_0=0 +y_0=0 +datum=WGS84 +units=m +no_defs"

Marks = Sequence[tuple[float, str]]  # where each type of marking begins
Cubic = tuple[float, float, float, float]


def new_map(name: str) -> Element:
    root = Element("OpenDRIVE")
    header = add(root, "header", revMajor=1, revMinor=4, name=name, version=1, vendor="anticarla")
    add(header, "geoReference").text = _GEO_REFERENCE
    return root


def as_text(root: Element) -> str:
    indent(root, " ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def add(parent: Element, tag: str, **attributes: float | str) -> Element:
    texts = {key: v if isinstance(v, str) else f"{round(v, 9) + 0:.12g}" for key, v in attributes.items()}
    return SubElement(parent, tag, texts)


def add_plan_view(road: Element, pieces: Sequence[Piece]) -> None:
    view = add(road, "planView")
    for count, piece in enumerate(pieces):
        place = {"x": piece.start.real, "y": piece.start.imag, "hdg": cmath.phase(piece.direction)}
        geometry = add(view, "geometry", s=length_of(pieces[:count]), **place, length=piece.length)
        if piece.curvature:
            add(geometry, "arc", curvature=piece.curvature)
        else:
            add(geometry, "line")
    add(add(road, "elevationProfile"), "elevation", s=0, a=0, b=0, c=0, d=0)


def add_lanes(road: Element) -> Element:
    lanes = add(road, "lanes")
    add(lanes, "laneOffset", s=0, a=0, b=0, c=0, d=0)
    return lanes


def add_lane(
    side: Element, lane_id: int, kind: str, width: float | Cubic, marks: Marks, links: Sequence[int | None] = ()
) -> None:
    """`links` holds the ids of the lane before and the lane after, along the reference line."""
    lane = add(side, "lane", id=lane_id, type=kind, level="false")
    if links:
        link = add(lane, "link")
        for tag, other in zip(("predecessor", "successor"), links, strict=True):
            if other is not None:
                add(link, tag, id=other)
    if lane_id:
        a, b, c, d = width if isinstance(width, tuple) else (width, 0, 0, 0)
        add(lane, "width", sOffset=0, a=a, b=b, c=c, d=d)
    for start, mark in marks:
        colour, change = "white" if lane_id else "yellow", "both" if mark == "broken" else "none"
        add(lane, "roadMark", sOffset=start, type=mark, color=colour, width=0.15, laneChange=change)
