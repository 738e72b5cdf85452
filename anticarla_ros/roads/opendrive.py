"""An OpenDRIVE file, of version 1.4 to 1.8, as plain values."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.omissions import Omission
from anticarla_ros.roads.road import Road
from anticarla_ros.roads.road_reader import RoadReader, stated_direction
from anticarla_ros.roads.xml_tree import line_of, parse_xml, required_number, required_text, whole_number

MAX_ROAD_KILOMETRES = 300
_MAX_DIGITS = 18
_MIN_ENTRIES, _SURE = 6, 0.9  # lanes into junctions, and the share of them that must be on the left


@dataclass(frozen=True)
class Connection:
    """A junction's record that the lane `lanes[0]` of the road `roads[0]` joins a lane of another road."""

    junction: str
    roads: tuple[str, str]
    lanes: tuple[int, int]
    line: int


@dataclass(frozen=True, eq=False)
class Document:
    """`elements` holds each road's XML, for its signals and objects. Later steps add to `omissions`."""

    root: Element
    roads: dict[str, Road]
    elements: dict[str, Element]
    junctions: frozenset[str]
    connections: tuple[Connection, ...]
    priorities: frozenset[tuple[str, str]]
    roundabouts: frozenset[str]
    """The junctions that the file calls parts of roundabouts."""
    settings: dict[str, Element]
    """Our own <userData> records, by their code without "anticarla:"."""
    omissions: list[Omission]

    def omit(self, line: int, subject: str, problem: str, *, minor: bool = False) -> None:
        self.omissions.append(Omission(line, subject, problem, minor))


def read_document(text: str) -> Document:
    root = parse_xml(text, "OpenDRIVE")
    omissions: list[Omission] = []
    elements: dict[str, Element] = {}
    for road in root.findall("road"):
        name = required_text(road, "id")
        if required_number(road, "length") < 0:
            raise MapError(f"road {name} has a negative length; correct it", line_of(road))
        if elements.setdefault(name, road) is not road:
            omissions.append(Omission(line_of(road), f"road {name}", "left out, because an earlier road has that id"))
    lengths = {road: required_number(road, "length") for road in elements.values()}
    if sum(lengths.values()) > MAX_ROAD_KILOMETRES * 1000:
        raise MapError(f"the map has over {MAX_ROAD_KILOMETRES} km of road, which is the limit; cut out a part of it")
    junctions = [name for road in elements.values() if (name := road.get("junction", "").strip()) not in ("", "-1")]
    if keeps_left := _keeps_left(root):
        problem = 'read as left-hand traffic, which its lanes show; give its roads rule="LHT"'
        omissions.append(Omission(line_of(root), "the map", problem))
    reader = RoadReader(_numbered(elements), _numbered(junctions), keeps_left, omissions)
    roads = {name: reader.read(road) for name, road in elements.items()}
    for tag in ("include", "switch", "station", "tunnel", "bridge", "objectReference"):
        reason = "it is not drawn; only driving rules see it" if tag in ("tunnel", "bridge") else "it is not read"
        problem = f"left out, because {reason}"
        omissions += [Omission(line_of(each), f"<{tag}>", problem) for each in root.iter(tag)]
    own = root.findall("userData") + root.findall("header/userData")
    return Document(
        root=root,
        roads=roads,
        elements=elements,
        junctions=frozenset(each.get("id", "").strip() for each in root.findall("junction")),
        connections=tuple(each for junction in root.findall("junction") for each in _connections(junction, omissions)),
        priorities=frozenset(_priorities(root, roads, omissions)),
        roundabouts=frozenset(
            each.get("junction", "") for each in root.iterfind("junctionGroup[@type='roundabout']/junctionReference")
        ),
        settings={code[2]: each for each in own if (code := each.get("code", "").partition(":"))[0] == "anticarla"},
        omissions=omissions,
    )


def _numbered(names: Iterable[str]) -> dict[str, int]:
    """An id that is a number keeps it. The others get the numbers after the highest."""
    distinct = list(dict.fromkeys(names))
    short = [name for name in distinct if name.isdecimal() and len(name) <= _MAX_DIGITS]
    numbers = {name: int(name) for name in short if str(int(name)) == name}
    free = itertools.count(max(numbers.values(), default=0) + 1)
    return {name: numbers[name] if name in numbers else next(free) for name in distinct}


def _keeps_left(root: Element) -> bool:
    """Whether the file gives no rule, and its lanes' user data or its junctions show left-hand traffic."""
    if root.find("road[@rule]") is not None:
        return False
    votes = 0
    for side, on_left in (("left", True), ("right", False)):
        for lane in root.iterfind(f"road/lanes/laneSection/{side}/lane[@type='driving']"):
            votes += 1 if stated_direction(lane) == (on_left,) else -1
    junctions = {
        (road.get("id"), link.get("elementId"), link.tag)
        for road in root.iterfind("road")
        for link in road.iterfind("link/*[@elementType='junction']")
    }
    entries = [
        (link.get("from", "").strip()[:1] != "-")
        == ((each.get("incomingRoad"), at.get("id"), "successor") in junctions)
        for at in root.iterfind("junction")
        for each in at.iterfind("connection[@connectingRoad]")
        for link in each.iterfind("laneLink")
        if sum((each.get("incomingRoad"), at.get("id"), end) in junctions for end in ("predecessor", "successor")) == 1
    ]
    return votes > 0 or (len(entries) >= _MIN_ENTRIES and sum(entries) > _SURE * len(entries))


def _connections(junction: Element, omissions: list[Omission]) -> Iterator[Connection]:
    name = junction.get("id", "").strip()
    for record in junction.findall("connection"):
        incoming = record.get("incomingRoad", "").strip()
        other = (record.get("connectingRoad") or record.get("linkedRoad") or "").strip()
        if incoming in ("", "-1") or not other or record.get("type") == "virtual":
            problem = "left out, because it does not join the ends of two roads"
            omissions.append(Omission(line_of(record), f"a connection of junction {name}", problem))
            continue
        for link in record.findall("laneLink"):
            lanes = whole_number(link, "from"), whole_number(link, "to")
            yield Connection(name, (incoming, other), lanes, line_of(link))
        if record.find("laneLink") is None:
            yield Connection(name, (incoming, other), (0, 0), line_of(record))


def _priorities(root: Element, roads: dict[str, Road], omissions: list[Omission]) -> Iterator[tuple[str, str]]:
    for record in root.iterfind("junction/priority"):
        high, low = record.get("high", "").strip(), record.get("low", "").strip()
        if high in roads and low in roads:
            yield high, low
        else:
            problem = "left out, because the map lacks one of the roads"
            omissions.append(Omission(line_of(record), f"the priority of road {high} over road {low}", problem))
