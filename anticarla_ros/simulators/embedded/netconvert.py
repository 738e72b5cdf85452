"""Turns a road map into a SUMO network.

netconvert is given the road map's own lanes rather than the OpenDRIVE file, which it would read in a way of its own.
So traffic, scorer and stack all see the same road. SUMO always drives on the right: it gets the mirror image of a map
with left-hand traffic.
"""

import hashlib
import subprocess
import zlib
from collections.abc import Sequence
from importlib import metadata, resources
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, tostring

import numpy as np
import shapely
from defusedxml.ElementTree import parse

from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.roads import RoadMap, Signal, cache_folder, distances_along, written_atomically

from .boxes import Floats
from .footways import Footway, find_footways, mirror_of
from .precedence import movements_along, set_right_of_way
from .streets import Streets, Turn, points_of

PAVEMENT, CROSSING = "pavement", "crossing"
"""How the names of footway edges begin. A street's name is its index."""

_SHORTEST_LANE = 0.1  # m; SUMO's own least length
_SHAPE_TOLERANCE = 0.05  # m
_FOOTWAY_WIDTH = 0.65  # m for each direction
_SIGHT_DISTANCE = 50.0  # m; a driver who must give way and sees nobody within this distance does not slow down
_RING_PRIORITY = 100  # above that of any street, which is its number of lanes
_OPTIONS = [
    *("--xml-validation", "never"),
    *("--junctions.limit-turn-speed", "-1"),
    *("--junctions.corner-detail", "0"),
    *("--default.junctions.radius", "0"),
    # Cars that turn left wait at the line, where they are in nobody's way, not in the middle of the junction.
    *("--default.connection.cont-pos", "0"),
    "--offset.disable-normalization",
    "--no-turnarounds",
    "--no-warnings",
]


def network_file(road_map: RoadMap, streets: Streets) -> Path:
    """Converts a town unless the cache has it undamaged. The file appears whole, so workers may race for it."""
    target = cache_folder(road_map.town) / f"{_fingerprint(road_map)}.net.xml"
    if not is_intact(target):
        plain = _Plain(road_map, streets)
        try:
            with written_atomically(target) as scratch:
                _convert(plain.write(scratch.parent), scratch)
                network = parse(scratch).getroot()
                set_right_of_way(network, road_map, streets)
                text = tostring(network)
                scratch.write_bytes(text + _checksum(text))
        except OSError as error:
            raise EnvironmentFailure(f"cannot convert {road_map.town.name} to {target}: {error}") from error
    return target


def is_intact(path: Path) -> bool:
    """Whether a network file exists, and ends with the checksum of its content."""
    try:
        content = path.read_bytes()
    except OSError:
        return False
    return content.endswith(_checksum(content[: -len(_checksum(b""))]))


def _checksum(text: bytes) -> bytes:
    return f"\n<!-- crc32 {zlib.crc32(text):08x} -->\n".encode()


def _fingerprint(road_map: RoadMap) -> str:
    """Of the programs and the lanes that decide the network, so that a cached one is never stale."""
    digest = hashlib.sha256(metadata.version("eclipse-sumo").encode())
    for module in ("netconvert.py", "streets.py", "footways.py", "precedence.py"):
        digest.update(Path(__file__).with_name(module).read_bytes())
    for lane in road_map.lanes:
        links = (lane.successors, lane.left, lane.beside_left, lane.beside_right)
        digest.update(lane.centre.tobytes() + repr((lane.kind, links, lane.speed_limit, lane.limits)).encode())
    digest.update(repr([signal.stop_lines for signal in road_map.lights + road_map.stop_signs]).encode())
    digest.update(
        repr([[(each.gives_way, each.reason) for each in way.conflicts] for way in road_map.movements]).encode()
    )
    digest.update(b"".join(corners.tobytes() for corners in road_map.crosswalks))
    return digest.hexdigest()[:16]


def _convert(inputs: dict[str, Path], output: Path) -> None:
    command = [str(resources.files("sumo") / "bin" / "netconvert"), *_OPTIONS, "--output-file", str(output)]
    command += [f"--{kind}-files={path}" for kind, path in inputs.items()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise EnvironmentFailure(f"SUMO's netconvert failed, so this map runs only without traffic: {done.stderr}")


class _Plain:
    """The node, edge and connection files that netconvert reads."""

    def __init__(self, road_map: RoadMap, streets: Streets) -> None:
        self._roots = {kind: Element(f"{kind}s") for kind in ("node", "edge", "connection")}
        self._road_map, self._streets = road_map, streets
        self._mirror = mirror_of(road_map)[:2]
        self._add_streets()
        self._add_footways(find_footways(road_map))

    def write(self, folder: Path) -> dict[str, Path]:
        paths = {kind: folder / f"{kind}s.xml" for kind in self._roots}
        for kind, root in self._roots.items():
            ElementTree(root).write(paths[kind])
        return paths

    def _add_streets(self) -> None:
        road_map, streets = self._road_map, self._streets
        lit = _streets_with(road_map.lights, streets)
        signed = _streets_with(road_map.stop_signs + road_map.yield_signs, streets)
        ring = {turn.source[0] for turn in streets.turns if self._is_circulating(turn)}
        ends: list[dict[str, str]] = [{} for _ in streets.lanes]
        for number, meeting in enumerate(streets.nodes()):
            has_lights = any(street in lit and end == "to" for street, end in meeting)
            self._add_junction(f"junction{number}", _mouths(streets, meeting) * self._mirror, has_lights)
            for street, end in meeting:
                ends[street][end] = f"junction{number}"
        kept = {street for street, named in enumerate(ends) if named["from"] != named["to"]}
        for street in sorted(kept):
            priority = 0 if street in signed else _RING_PRIORITY if street in ring else len(streets.lanes[street])
            self._add_street(street, {**ends[street], "priority": priority})
        turns = [turn for turn in streets.turns if {turn.source[0], turn.target[0]} <= kept]
        for turn in turns:
            self._add_turn(turn)
        for street in sorted(kept - {turn.source[0] for turn in turns}):
            self._add_dead_end(str(street))

    def _add_turn(self, turn: Turn) -> None:
        points = self._streets.points(turn)[:, :2] * self._mirror
        lanes = {"from": turn.source[0], "fromLane": turn.source[1], "to": turn.target[0], "toLane": turn.target[1]}
        shape = {"shape": _shape(points)} if turn.via else {}
        # A ring's junctions are so close together that a car which waited for room beyond one would block another.
        keeps_clear = {"keepClear": "false"} if self._is_circulating(turn) else {}
        self._add("connection", **lanes, **shape, **keeps_clear, length=_length([points]), visibility=_SIGHT_DISTANCE)

    def _is_circulating(self, turn: Turn) -> bool:
        return any(movement.circulating for movement in movements_along(self._road_map, turn)[:1])

    def _add_footways(self, footways: Sequence[Footway]) -> None:
        """Each footway is two edges, one for each direction, so that people keep right."""
        corners: dict[tuple[float, ...], str] = {}
        for number, footway in enumerate(footways):
            for side, points in (("a", footway.points), ("b", footway.points[::-1])):
                name = f"{CROSSING if footway.is_crossing else PAVEMENT}{number}{side}"
                ends = {
                    end: corners.setdefault(tuple(point), f"corner{len(corners)}")
                    for end, point in (("from", points[0]), ("to", points[-1]))
                }
                if ends["from"] != ends["to"]:
                    self._add("edge", id=name, **ends, shape=_shape(points), allow="pedestrian", width=_FOOTWAY_WIDTH)
                    self._add_dead_end(name)
        for (x, y, z), name in corners.items():
            self._add("node", id=name, x=f"{x:.2f}", y=f"{y:.2f}", z=f"{z:.2f}")

    def _add_junction(self, name: str, mouths: Floats, has_lights: bool) -> None:
        outline = shapely.MultiPoint(mouths).convex_hull.buffer(_SHAPE_TOLERANCE, join_style="bevel")
        x, y = mouths.mean(axis=0)
        kind = "traffic_light" if has_lights else "priority"
        self._add("node", id=name, x=f"{x:.2f}", y=f"{y:.2f}", type=kind, shape=_text(shapely.get_coordinates(outline)))

    def _add_street(self, street: int, attributes: dict[str, object]) -> None:
        runs = self._streets.lanes[street]
        lines = [points_of(run)[:, :2] * self._mirror for run in runs]
        lanes = [stretch.lane for run in runs for stretch in run]
        limit = max(limit for lane in lanes for _, limit in (*lane.limits, (0, lane.speed_limit)))
        users = ["bicycle" if self._streets.is_cycle_lane((street, 0)) else "passenger bicycle"]
        users += ["passenger"] * (len(runs) - 1)
        edge = self._add(
            "edge",
            id=street,
            **attributes,
            numLanes=len(runs),
            speed=f"{limit:.2f}",
            length=_length(lines),
            shape=_shape(lines[len(lines) // 2]),
            spreadType="center",
        )
        for index, line in enumerate(lines):
            SubElement(edge, "lane", index=str(index), shape=_shape(line), allow=users[index])

    def _add_dead_end(self, edge: str) -> None:
        """Keeps netconvert from guessing connections."""
        self._add("connection", **{"from": edge})

    def _add(self, kind: str, /, **attributes: object) -> Element:
        return SubElement(self._roots[kind], kind, {name: str(value) for name, value in attributes.items()})


def _streets_with(signals: Sequence[Signal], streets: Streets) -> set[int]:
    """The streets that have one of the signals' stop lines, on themselves or in the junction that follows."""
    governed = {line.lane for signal in signals for line in signal.stop_lines}
    runs = [*((i, run) for i, runs in enumerate(streets.lanes) for run in runs)]
    runs += [(turn.source[0], turn.via) for turn in streets.turns]
    return {street for street, run in runs if any(stretch.lane.index in governed for stretch in run)}


def _mouths(streets: Streets, meeting: Sequence[tuple[int, str]]) -> Floats:
    """The corners of the lanes where they meet a junction."""
    corners = []
    for street, end in meeting:
        at = 0 if end == "from" else -1
        corners += [run[at].lane.edge(side)[run[at].rows][at, :2] for run in streets.lanes[street] for side in (-1, 1)]
    return np.array(corners)


def _length(lines: Sequence[Floats]) -> str:
    return f"{max(np.mean([distances_along(line)[-1] for line in lines]), _SHORTEST_LANE):.2f}"


def _shape(points: Floats) -> str:
    line = shapely.LineString(points)
    # Simplifying looks from above, so it would flatten a straight path over a hill.
    is_level = not line.has_z or np.ptp(points[:, 2]) < _SHAPE_TOLERANCE
    return _text(shapely.get_coordinates(line.simplify(_SHAPE_TOLERANCE), include_z=line.has_z) if is_level else points)


def _text(points: Floats) -> str:
    return " ".join(",".join(f"{value:.2f}" for value in point) for point in points.tolist())
