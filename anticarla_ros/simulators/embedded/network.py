"""A town's SUMO network, tied back to the road map's lanes and signals."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

import networkx as nx
import numpy as np
from defusedxml.ElementTree import parse

from anticarla_ros.roads import RoadMap, distances_along

from .boxes import Floats
from .netconvert import CROSSING, PAVEMENT, network_file
from .streets import LaneId, Run, Streets, find_streets, points_of

_CACHED_NETWORKS = 8
_LIGHT_REACH = 25.0  # m; a light whose line is this near the end of a street governs the junction there


class Halt(NamedTuple):
    """A stop line at some distance. It belongs to a stop sign when it has no light."""

    distance: float
    light: int | None


@dataclass(frozen=True, eq=False)
class Leg:
    """One of SUMO's lanes. `distances` gives each point's distance as SUMO counts it."""

    points: Floats
    distances: Floats
    speed_limits: Floats
    halts: tuple[Halt, ...]
    is_junction: bool

    @property
    def length(self) -> float:
        return self.distances.item(-1)


@dataclass(frozen=True, eq=False)
class Footpath:
    """One direction of a footway."""

    name: str
    start: str
    end: str
    length: float
    points: Floats

    @property
    def is_crossing(self) -> bool:
        return self.name.startswith(CROSSING)


class Network:
    """What netconvert made of a road map. Get one from `load_network`."""

    def __init__(self, road_map: RoadMap) -> None:
        streets = find_streets(road_map)
        self.file = network_file(road_map, streets)
        root = parse(self.file).getroot()
        self._lengths = {lane.attrib["id"]: float(lane.attrib["length"]) for lane in root.iter("lane")}
        self._halts = {line.lane: Halt(line.s, None) for sign in road_map.stop_signs for line in sign.stop_lines}
        self._halts |= {line.lane: Halt(line.s, light.index) for light in road_map.lights for line in light.stop_lines}
        self.lanes = {
            (i, j): self._leg(f"{i}_{j}", run, points_of(run), is_junction=False)
            for i, street in enumerate(streets.lanes)
            for j, run in enumerate(street)
            if f"{i}_{j}" in self._lengths
        }
        self.exits: dict[LaneId, list[tuple[Leg, LaneId]]] = {lane: [] for lane in self.lanes}
        """The ways on from each lane, and the lanes that they lead to."""
        self.programs: dict[str, dict[int, int | None]] = defaultdict(dict)
        """For each of SUMO's junctions with lights, the light that governs each of its links."""
        self._connect(root, streets)
        self.endless = self._endless_lanes()
        """The lanes from which a car can drive on for ever."""
        self.paths = {path.name: path for path in _paths(root)}
        self.paths_from: dict[str, list[Footpath]] = defaultdict(list)
        for path in self.paths.values():
            self.paths_from[path.start].append(path)

    def _connect(self, root: Element, streets: Streets) -> None:
        turns = {(turn.source, turn.target): turn for turn in streets.turns}
        for link in (element.attrib for element in root.findall("connection") if element.attrib["from"].isdecimal()):
            turn = turns[(int(link["from"]), int(link["fromLane"])), (int(link["to"]), int(link["toLane"]))]
            approach = self.lanes[turn.source]
            lanes = turn.via or streets.run(turn.source)[-1:]
            leg = self._leg(link["via"], lanes, streets.points(turn), is_junction=bool(turn.via))
            self.exits[turn.source].append((leg, turn.target))
            if "tl" in link:
                near = [halt for halt in approach.halts if approach.length - halt.distance < _LIGHT_REACH]
                light = next((halt.light for halt in reversed([*near, *leg.halts]) if halt.light is not None), None)
                self.programs[link["tl"]][int(link["linkIndex"])] = light

    def _leg(self, name: str, lanes: Run, points: Floats, *, is_junction: bool) -> Leg:
        along = distances_along(points)
        length = self._lengths[name]
        distances = along / along[-1] * length if along[-1] > 0 else np.linspace(0.0, length, len(points))
        starts = np.cumsum([0.0, *(lane.length for lane in lanes)])
        scale = length / starts[-1]
        limits = np.array([lane.speed_limit for lane in lanes])[(starts[1:-1] * scale).searchsorted(distances)]
        halts = [
            Halt(float(start + self._halts[lane.index].distance) * scale, self._halts[lane.index].light)
            for lane, start in zip(lanes, starts[:-1], strict=True)
            # The joint between two streets borrows the lane before it for its speed limit, but not for its stop line.
            if lane.index in self._halts and (is_junction or not name.startswith(":"))
        ]
        return Leg(points, distances.astype(np.float64), limits, tuple(halts), is_junction)

    def _endless_lanes(self) -> set[LaneId]:
        graph = nx.DiGraph((lane, target) for lane, exits in self.exits.items() for _, target in exits)
        loops = [lanes for lanes in nx.strongly_connected_components(graph) if len(lanes) > 1]
        return set().union(*(lanes | nx.ancestors(graph, min(lanes)) for lanes in loops))


def _paths(root: Element) -> Iterator[Footpath]:
    for edge in root.iter("edge"):
        if edge.attrib["id"].startswith((PAVEMENT, CROSSING)):
            lane = edge[0].attrib
            # SUMO leaves out a height of zero.
            points = np.array([[*point.split(","), "0"][:3] for point in lane["shape"].split()], dtype=float)
            yield Footpath(edge.attrib["id"], edge.attrib["from"], edge.attrib["to"], float(lane["length"]), points)


_cached_network = lru_cache(_CACHED_NETWORKS)(Network)


def load_network(road_map: RoadMap) -> Network:
    # The cache folder may be emptied at any time, and SUMO reads the file anew for each scene.
    if not _cached_network(road_map).file.exists():
        _cached_network.cache_clear()
    return _cached_network(road_map)
