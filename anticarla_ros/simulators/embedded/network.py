"""A town's SUMO network, tied back to the road map's lanes and signals."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

import networkx as nx
import numpy as np
from defusedxml.ElementTree import parse
from numpy.typing import NDArray

from anticarla_ros.roads import Movement, RoadMap, distances_along

from .boxes import Floats
from .footways import mirror_of
from .netconvert import CROSSING, PAVEMENT, is_intact, network_file
from .precedence import ends_of, movements_along, street_connections
from .streets import LaneId, Run, Streets, find_streets, is_fast_road, joined, moved_between, normals

NARROWEST_LANE = 2.2  # m; lanes that open or close are narrower

_CACHED_NETWORKS = 8
_TINY = 1e-3  # m
_LIGHT_REACH = 25.0  # m; a light whose line is this near the end of a street governs the junction there
_KERB_DISTANCE = 0.7  # m from the edge of a lane to the middle of a cyclist
_ROOM_TO_MERGE = 18.0  # m that a car needs to leave a lane from a standstill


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
    widths: Floats
    is_dashed: NDArray[np.bool_]
    """Points x 2: whether the line on the side of the kerb, and the one on the other side, may be crossed."""
    is_fast: bool = False
    """On a fast road, traffic starts at speed and keeps to the kerb's side, and cyclists need a cycle lane."""
    is_junction: bool = False
    movements: tuple[Movement, ...] = ()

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


class Ways:
    """The lanes that one kind of vehicle uses. `exits` has the ways on from each, and the lanes that they lead to."""

    def __init__(self, lanes: dict[LaneId, Leg], exits: dict[LaneId, list[tuple[Leg, LaneId]]]) -> None:
        self.lanes = lanes
        self.exits = {lane: [way for way in exits[lane] if way[1] in lanes] for lane in lanes}
        self.closing = {lane: stop for lane in lanes if (stop := self._last_stop(lane)) is not None}
        """For each lane that ends while another goes on, the place by which a car has to leave it."""
        self.exits |= {lane: [] for lane in self.closing}
        self.endless = self._endless_lanes()
        """The lanes from which a vehicle can drive on for ever, without only going round a roundabout."""
        self.top_speed = max((leg.speed_limits.max().item() for leg in lanes.values()), default=0.0)

    def _last_stop(self, lane: LaneId) -> float | None:
        def goes_on(place: LaneId) -> bool:
            return bool(self.exits.get(place)) and self.lanes[place].widths[-1] >= NARROWEST_LANE

        leg = self.lanes[lane]
        wide = leg.distances[leg.widths >= NARROWEST_LANE]
        others = ((lane[0], lane[1] + side) for side in (-2, -1, 1, 2))
        if goes_on(lane) or not len(wide) or leg.length < 2 * _ROOM_TO_MERGE or not any(map(goes_on, others)):
            return None
        return max(min(wide.item(-1), leg.length - _ROOM_TO_MERGE), _ROOM_TO_MERGE / 2)

    def _endless_lanes(self) -> set[LaneId]:
        graph = nx.DiGraph()
        for lane, exits in self.exits.items():
            for joint, target in exits:
                graph.add_edge(lane, target, circulating=[movement.circulating for movement in joint.movements])
        endless: set[LaneId] = set()
        for lanes in (lanes for lanes in nx.strongly_connected_components(graph) if len(lanes) > 1):
            ways = [way for *_, ways in graph.subgraph(lanes).edges(data="circulating") for way in ways]
            if not ways or not all(ways):
                endless |= lanes | nx.ancestors(graph, min(lanes))
        return endless


class Network:
    """What netconvert made of a road map. Get one from `load_network`."""

    def __init__(self, road_map: RoadMap) -> None:
        self.road_map = road_map
        self.streets = streets = find_streets(road_map)
        self.file = network_file(road_map, streets)
        root = parse(self.file).getroot()
        self._lengths = {lane.attrib["id"]: float(lane.attrib["length"]) for lane in root.iter("lane")}
        self._halts: dict[int, list[Halt]] = defaultdict(list)
        for signal, light in [
            *((each, None) for each in road_map.stop_signs),
            *((s, s.index) for s in road_map.lights),
        ]:
            for line in signal.stop_lines:
                self._halts[line.lane].append(Halt(line.s, light))
        self._lanes = {
            (i, j): self._street_leg(self._lengths[f"{i}_{j}"], run)
            for i, street in enumerate(streets.lanes)
            for j, run in enumerate(street)
            if f"{i}_{j}" in self._lengths
        }
        for lane in filter(streets.is_cycle_lane, self._lanes):
            # A map's signals name the lanes of cars.
            self._lanes[lane] = replace(self._lanes[lane], halts=self._lanes[lane[0], 1].halts)
        self._exits: dict[LaneId, list[tuple[Leg, LaneId]]] = {lane: [] for lane in self._lanes}
        self.programs: dict[str, dict[int, int | None]] = defaultdict(dict)
        """For each of SUMO's junctions with lights, the light that governs each of its links."""
        self._connect(root, streets)
        self.driving = Ways({at: leg for at, leg in self._lanes.items() if not streets.is_cycle_lane(at)}, self._exits)
        self.mirror = mirror_of(road_map)
        self.paths = {path.name: path for path in _paths(root, self.mirror)}
        self.paths_from: dict[str, list[Footpath]] = defaultdict(list)
        for path in self.paths.values():
            self.paths_from[path.start].append(path)

    @cached_property
    def cycling(self) -> Ways:
        """Cyclists use the cycle lane, or else keep near the kerb."""
        lanes = {}
        for lane, leg in self._lanes.items():
            if self.streets.is_cycle_lane(lane):
                lanes[lane] = leg
            elif lane[1] == 0 and not leg.is_fast and leg.widths.min() > NARROWEST_LANE:
                offsets = self.road_map.kerb_side * (leg.widths / 2 - _KERB_DISTANCE)
                lanes[lane] = replace(leg, points=leg.points + normals(leg.points) * offsets[:, None])
        exits = {
            lane: [
                (replace(joint, points=moved_between(joint.points, leg.points[-1], lanes[target].points[0])), target)
                for joint, target in self._exits[lane]
                if target in lanes
            ]
            for lane, leg in lanes.items()
        }
        return Ways(lanes, exits)

    def _connect(self, root: Element, streets: Streets) -> None:
        turns = {(turn.source, turn.target): turn for turn in streets.turns}
        for connection in street_connections(root):
            turn, link = turns[ends_of(connection)], connection.attrib
            approach = self._lanes[turn.source]
            leg = self._joint(self._lengths[link["via"]], turn.via, streets.points(turn), approach)
            self._exits[turn.source].append((replace(leg, movements=movements_along(self.road_map, turn)), turn.target))
            if "tl" in link:
                near = [halt for halt in approach.halts if approach.length - halt.distance < _LIGHT_REACH]
                light = next((halt.light for halt in reversed([*near, *leg.halts]) if halt.light is not None), None)
                self.programs[link["tl"]][int(link["linkIndex"])] = light

    def _street_leg(self, length: float, run: Run) -> Leg:
        points = joined([stretch.centre for stretch in run])
        widths = joined([stretch.lane.widths[stretch.rows] for stretch in run])
        dashed = []
        for stretch in run:
            lines = [stretch.lane.right_marking.is_crossable, stretch.lane.left_marking.is_crossable]
            dashed.append(np.tile(lines[::-1] if stretch.lane.left_hand else lines, (len(stretch.centre), 1)))
        distances = _stretched(points, length)
        is_fast = run[0].lane.kind == "driving" and is_fast_road([stretch.lane for stretch in run])
        return Leg(points, distances, *self._rules(run, distances), widths, joined(dashed).astype(bool), is_fast)

    def _joint(self, length: float, via: Run, points: Floats, approach: Leg) -> Leg:
        distances = _stretched(points, length)
        limits, halts = self._rules(via, distances) if via else (np.full(len(points), approach.speed_limits[-1]), ())
        widths = np.full(len(points), approach.widths[-1])
        return Leg(points, distances, limits, halts, widths, np.zeros((len(points), 2), bool), is_junction=bool(via))

    def _rules(self, run: Run, distances: Floats) -> tuple[Floats, tuple[Halt, ...]]:
        """The speed limit at each distance along a run, and its stop lines."""
        spans = [stretch.lane.s[[stretch.first, stretch.last]].tolist() for stretch in run]
        scale = distances.item(-1) / max(sum(end - begin for begin, end in spans), _TINY)
        limits, halts, start = np.zeros(len(distances)), [], 0.0
        for stretch, (begin, end) in zip(run, spans, strict=True):
            lane = stretch.lane
            for s, limit in [(begin, lane.speed_limit_at(begin)), *(each for each in lane.limits if each[0] > begin)]:
                limits[distances >= (start + s - begin) * scale] = limit
            lines = (halt for halt in self._halts.get(lane.index, ()) if begin - _TINY <= halt.distance <= end + _TINY)
            halts += [Halt((start + s - begin) * scale, light) for s, light in lines]
            start += end - begin
        return limits, tuple(sorted(halts, key=lambda halt: halt.distance))


def _stretched(points: Floats, length: float) -> Floats:
    """The distance of each point along a line that SUMO takes to have this length."""
    along = distances_along(points)
    return along / along[-1] * length if along[-1] > 0 else np.linspace(0.0, length, len(points), dtype=np.float64)


def _paths(root: Element, mirror: Floats) -> Iterator[Footpath]:
    for edge in root.iter("edge"):
        if edge.attrib["id"].startswith((PAVEMENT, CROSSING)):
            lane = edge[0].attrib
            # SUMO leaves out a height of zero.
            points = np.array([[*point.split(","), "0"][:3] for point in lane["shape"].split()], dtype=float) * mirror
            yield Footpath(edge.attrib["id"], edge.attrib["from"], edge.attrib["to"], float(lane["length"]), points)


_cached_network = lru_cache(_CACHED_NETWORKS)(Network)


def load_network(road_map: RoadMap) -> Network:
    # The cache folder may be emptied or damaged at any time, and SUMO reads the file anew for each scene.
    if not is_intact(_cached_network(road_map).file):
        _cached_network.cache_clear()
    return _cached_network(road_map)
