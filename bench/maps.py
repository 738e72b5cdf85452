"""Audits the reader on any folders of OpenDRIVE maps, against a count made from each file's own XML.

    python bench/maps.py FOLDER... [--drive ROUTES]

Each drivable lane, declared link, signal and speed record must be read, or be named by a warning on its line. The
count shares no code with the reader. With --drive, the pilot also drives routes of each map in traffic.
"""

import argparse
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.parsers import expat

from anticarla_ros import roads
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import Agent, BuiltinStack, InputError, Job, Setup
from anticarla_ros.sdl import load_scenario

DRIVABLE = {"driving", "entry", "exit", "onramp", "offramp", "connectingramp", "sliplane", "mwyentry", "mwyexit"}
DRIVABLE |= {"bidirectional", "hov", "bus", "taxi"}
UNITS = {"m/s": 1.0, "km/h": 1 / 3.6, "mph": 0.44704}
SLIVER = 0.02  # m
LENGTHS = (150, 80, 40)  # m; the first that a map has room for

Key = tuple[str, int, int]  # a road, a section and a lane
Item = tuple[str, bool, set[int]]  # its kind, whether it was read, and the lines on which a warning names it


@dataclass
class Node:
    tag: str
    attributes: dict[str, str]
    line: int
    children: list["Node"] = field(default_factory=list)

    def __getitem__(self, name: str) -> str:
        return self.attributes.get(name, "").strip()

    def all(self, *path: str) -> list["Node"]:
        found = [child for child in self.children if path[0] in (child.tag, "*")]
        return [each for child in found for each in child.all(*path[1:])] if path[1:] else found


def parse(path: Path) -> Node:
    parser, stack = expat.ParserCreate(), [Node("", {}, 0)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        stack[-1].children.append(node := Node(tag, attributes, parser.CurrentLineNumber))
        stack.append(node)

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: stack.pop()
    parser.Parse(re.sub(r"<\?xml[^>\n]*>", "", path.read_text("utf-8-sig")), True)
    return stack[0].children[0]


class Audit:
    def __init__(self, root: Node, road_map: roads.RoadMap) -> None:
        self.root, self.map = root, road_map
        self.roads = {road["id"]: road for road in reversed(root.all("road"))}
        self.lanes: dict[Key, Node] = {}
        self.spans: dict[tuple[str, int], tuple[float, float]] = {}
        for name, road in self.roads.items():
            sections = sorted(road.all("lanes", "laneSection"), key=lambda section: float(section["s"] or 0))
            starts = [*(float(section["s"] or 0) for section in sections), float(road["length"])]
            for number, section in enumerate(sections):
                self.spans[name, number] = starts[number], starts[number + 1]
                for lane in section.all("*", "lane"):
                    if int(lane["id"]) and lane["type"].lower() in DRIVABLE:
                        self.lanes[name, number, int(lane["id"])] = lane
        self.read: dict[Key, list[roads.Lane]] = defaultdict(list)
        for read in road_map.lanes:
            if read.kind == "driving":
                self.read[read.road_name, read.section_id, read.lane_id].append(read)

    def items(self) -> Iterator[Item]:
        for key, lane in self.lanes.items():
            if not self.is_sliver(key):
                yield "lanes", key in self.read, {lane.line}
        yield from self.links()
        yield from self.signals()
        yield from self.limits()

    def is_sliver(self, key: Key) -> bool:
        start, end = self.spans[key[:2]]
        return end - start < SLIVER

    def ends(self, road: str, lane: int) -> list[Key]:
        count = len(self.roads[road].all("lanes", "laneSection")) if road in self.roads else 1
        return [(road, 0, lane), (road, count - 1, lane)]

    def are_joined(self, ones: list[Key], others: list[Key]) -> bool:
        first, second = ([lane for key in keys for lane in self.read.get(key, ())] for keys in (ones, others))
        return any(b.index in a.successors or a.index in b.successors for a in first for b in second)

    def link(self, ones: list[Key], others: list[Key], lines: set[int]) -> Iterator[Item]:
        if any(key in self.lanes for key in ones + others):
            if any(key[:2] in self.spans and self.is_sliver(key) for key in ones + others):
                # The reader joins the lanes on either side, so those that remain must have links.
                kept = [lane for key in ones + others for lane in self.read.get(key, ())]
                yield "links", all(lane.successors or lane.predecessors for lane in kept), lines
            else:
                yield "links", self.are_joined(ones, others), lines

    def links(self) -> Iterator[Item]:
        for (road, section, number), lane in self.lanes.items():
            for link in lane.all("link", "*"):
                beside = section + (1 if link.tag == "successor" else -1)
                named = self.roads[road].all("link", link.tag)
                if (road, beside) in self.spans:
                    yield from self.link([(road, section, number)], [(road, beside, int(link["id"]))], {lane.line})
                elif named and named[0]["elementType"] != "junction":
                    others = self.ends(named[0]["elementId"], int(link["id"]))
                    yield from self.link([(road, section, number)], others, {lane.line, named[0].line})
        for connection in self.root.all("junction", "connection"):
            for link in connection.all("laneLink"):
                others = self.ends(connection["connectingRoad"] or connection["linkedRoad"], int(link["to"]))
                ones = self.ends(connection["incomingRoad"], int(link["from"]))
                yield from self.link(ones, others, {link.line, connection.line})

    def signals(self) -> Iterator[Item]:
        placed = self.map.lights + self.map.stop_signs + self.map.yield_signs
        read = {name for signal in placed for name in (signal.opendrive_id, *signal.repeaters)}
        read |= {*self.map.survey.speed_signs, *self.map.survey.priority_signs}
        for signal in self.root.all("road", "signals", "signal"):
            yield "lights" if signal["dynamic"] == "yes" else "signs", signal["id"] in read, {signal.line}

    def limits(self) -> Iterator[Item]:
        """A record's limit must hold somewhere on each lane that it covers, unless the map has speed signs."""
        for key, read in self.read.items():
            if key not in self.lanes:
                continue
            start, end = self.spans[key[:2]]
            own = [(start + float(each["sOffset"] or 0), [each]) for each in self.lanes[key].all("speed")]
            records = own or [(float(each["s"] or 0), each.all("speed")) for each in self.roads[key[0]].all("type")]
            held = {limit for lane in read for _, limit in lane.limits or [(0.0, lane.speed_limit)]}
            for (s, speeds), (until, _) in zip(records, [*records[1:], (end, [])], strict=False):
                for speed in speeds if min(until, end) - max(s, start) > 0.2 else ():
                    if speed["max"][:1].isdigit() and float(speed["max"]) > 0:
                        value = min(float(speed["max"]) * UNITS[speed["unit"] or "m/s"], roads.NO_LIMIT)
                        is_held = any(abs(limit - value) < 1e-6 for limit in held)
                        yield "limits", is_held or bool(self.map.survey.speed_signs), {speed.line}


def drive(path: Path, count: int) -> list[str]:
    """How each route ends for the pilot, in traffic."""
    road_map = roads.load_map(roads.find_town(path.name, path.parent))
    kilometres = sum(lane.length for lane in road_map.lanes if lane.kind == "driving") / 1000
    traffic = f"traffic {{ vehicles: {min(round(1 + 8 * kilometres), 15)} }}"
    agent = Agent(stack=BuiltinStack("ground_truth"))
    with TemporaryDirectory() as folder, closing(LocalRunner(Setup(agent))) as runner:
        for length in LENGTHS:
            track = f'track {{ town: "{path.resolve()}" route: integer(1, 99) length: {length} duration: 150 }}'
            (file := Path(folder) / "audit.sdl").write_text(f"scene audit {{ {track} {traffic} }}")
            try:
                scenario = load_scenario(file)
            except InputError:
                continue
            scenes = [scenario.scene({"track.route": number}, number) for number in range(1, count + 1)]
            results = [runner.run(Job(1, scene)).result for scene in scenes]
            return [
                " ".join([each.status.value, each.ending, *(i.kind for i in each.infractions)])
                + (f" ({each.error})" if each.error else "")
                for each in results
            ]
    return ["no route"]


def audit(path: Path, routes: int, totals: Counter[tuple[str, str]]) -> str:
    began = time.process_time()
    try:
        road_map = roads.load_map(roads.find_town(path.name, path.parent))
    except (roads.MapError, InputError) as error:
        totals["maps", "refused"] += 1
        return f"refused, line {getattr(error, 'line', None)}: {error}"
    seconds = time.process_time() - began
    warned = {omission.line for omission in road_map.omissions}
    counts: Counter[tuple[str, str]] = Counter({("maps", "read"): 1})
    lost = []
    for kind, is_read, lines in Audit(parse(path), road_map).items():
        fate = "read" if is_read else "named" if lines & warned else "LOST"
        counts[kind, fate] += 1
        lost += [min(lines)] if fate == "LOST" else []
    endings = drive(path, routes) if routes else []
    totals.update(counts)
    totals.update(("drives", ending.partition(" (")[0]) for ending in endings)
    found = [f"{count} {kind} {fate}" for (kind, fate), count in counts.items() if kind != "maps"]
    return "; ".join([", ".join(found), f"{seconds:.1f} s", *endings, *([f"lost on lines {lost[:9]}"] if lost else [])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of .xodr files, or such files")
    parser.add_argument("--drive", type=int, default=0, metavar="ROUTES", help="drive that many routes of each map")
    options = parser.parse_args()
    totals: Counter[tuple[str, str]] = Counter()
    for folder in options.folders:
        for path in sorted(folder.rglob("*.xodr")) if folder.is_dir() else [folder]:
            print(f"{path}: {audit(path, options.drive, totals)}", flush=True)
    print("In all:", ", ".join(f"{count} {kind} {fate}" for (kind, fate), count in sorted(totals.items())))
    sys.exit(any(fate == "LOST" for _, fate in totals))


if __name__ == "__main__":
    main()
