"""The <object> elements of a file. Crosswalks are read, and the others are named as left out."""

import cmath
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from anticarla_ros.roads.lanes import Floats, Point
from anticarla_ros.roads.opendrive import Document
from anticarla_ros.roads.road import Road
from anticarla_ros.roads.signs import is_painted_stop
from anticarla_ros.roads.xml_tree import line_of, optional_number, required_number

_SAME_CORNER = 1e-3  # m
_MAX_CROSSWALK = 500.0  # m from its object's road


def read_crosswalks(document: Document) -> Iterator[Floats]:
    """Each as its N x 3 corners."""
    for name, element in document.elements.items():
        for record in element.iterfind("objects/object"):
            line, label = line_of(record), record.get("name") or record.get("type", "")
            subject = f'object {record.get("id", "")} ("{label}")'
            if record.get("type", "").lower() == "crosswalk":
                outlines = [each for each in _outlines(document.roads[name], record) if len(each) >= 3]
                yield from outlines
                if not outlines:
                    document.omit(line, subject, "left out, because it is a crosswalk without a usable outline or size")
            elif label.lower().startswith("speed_"):
                document.omit(line, subject, "left out, because it is a speed sign written as an object; use a signal")
            elif not is_painted_stop(record):
                document.omit(line, subject, "left out, because the embedded simulator has no objects but crosswalks")


def _outlines(road: Road, record: Element) -> Iterator[Floats]:
    middle = road.pose_at(required_number(record, "s"), optional_number(record, "t"))
    turn = cmath.rect(1.0, middle.yaw + optional_number(record, "hdg"))

    def local(u: float, v: float, z: float = 0.0) -> Point:
        offset = complex(u, v) * turn
        return middle.x + offset.real, middle.y + offset.imag, middle.z + optional_number(record, "zOffset") + z

    def corner(each: Element) -> Point:
        if each.tag == "cornerLocal":
            return local(required_number(each, "u"), required_number(each, "v"), optional_number(each, "z"))
        pose = road.pose_at(required_number(each, "s"), required_number(each, "t"))
        return pose.x, pose.y, pose.z + optional_number(each, "dz")

    outlines = [
        [corner(each) for each in outline if each.tag in ("cornerLocal", "cornerRoad")]
        for outline in record.iter("outline")
    ]
    u, v = optional_number(record, "length") / 2, optional_number(record, "width") / 2
    for corners in [each for each in outlines if each] or [[local(-u, -v), local(u, -v), local(u, v), local(-u, v)]]:
        points = np.array(corners)
        if np.abs(points[:, :2] - (middle.x, middle.y)).max() < _MAX_CROSSWALK + road.length:
            yield points[np.linalg.norm(points - np.roll(points, -1, axis=0), axis=1) > _SAME_CORNER]
