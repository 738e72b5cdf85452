"""Samples the lanes and markings of each lane section."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import mode

import numpy as np

from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.lanes import DEFAULT_SPEED_LIMIT, Floats, Lane, Marking, MarkingLine, MarkingType
from anticarla_ros.roads.opendrive import Document
from anticarla_ros.roads.road import LaneRecord, Road, Section

MAX_LANE_KILOMETRES = 3000
_SPACING = 1.0  # m
_INSET = 0.002  # m, so that a record which starts at a section's very end has no effect on it
_MIN_SECTION_LENGTH = 0.02  # m
_MIN_WIDTH = 0.05  # m
_MAX_OFFSET = 500.0  # m from the reference line
_MAX_COORDINATE = 1e8  # m
_MAX_STEP = 50.0  # m between two points
_MAX_JUMP = 0.5  # m
_MIN_STRETCH = 0.2  # a lane's length for each metre of s; at the centre of a bend it would be 0
_NO_MARKING = Marking(MarkingType.NONE, "white")


@dataclass(frozen=True, eq=False)
class TracedLane:
    """A lane, with the road and record that it comes from, and the road's s at each of its points."""

    lane: Lane
    road: Road
    record: LaneRecord
    forward: bool
    stations: Floats

    @property
    def subject(self) -> str:
        return f"lane {self.record.id} of road {self.road.name}"

    def point_at(self, station: float) -> int:
        return int(np.abs(self.stations - station).argmin())

    def s_at(self, station: float) -> float:
        """The distance along the lane for an s of the road."""
        order = slice(None, None, 1 if self.forward else -1)
        return float(np.interp(station, self.stations[order], self.lane.s[order]))


def is_sliver(section: Section) -> bool:
    """Too short to keep. Links lead through it."""
    return section.end - section.start < _MIN_SECTION_LENGTH


def trace_lanes(document: Document) -> tuple[list[TracedLane], tuple[MarkingLine, ...]]:
    """Every lane of the map with its neighbours, and every marking."""
    sections = [(road, *each) for road in document.roads.values() for each in enumerate(road.sections)]
    if sum((each.end - each.start) * len(each.lanes) for _, _, each in sections) > MAX_LANE_KILOMETRES * 1000:
        raise MapError(f"the map has over {MAX_LANE_KILOMETRES} km of lanes, which is the limit; cut out a part of it")
    traced: list[TracedLane] = []
    markings: list[MarkingLine] = []
    for road, number, section in sections:
        if not is_sliver(section):
            tracer = _SectionTracer(document, road, number)
            traced += tracer.lanes(len(traced))
            markings += tracer.markings()
        elif driven := [lane for lane in section.lanes.values() if lane.kind == "driving"]:
            problem = "shorter than 2 cm, so the lanes before and after it are joined"
            document.omit(driven[0].line, f"a lane section of road {road.name}", problem, minor=True)
    return traced, tuple(markings)


class _SectionTracer:
    def __init__(self, document: Document, road: Road, number: int) -> None:
        self._document, self._road, self._number = document, road, number
        self._section = section = road.sections[number]
        count = math.ceil((section.end - section.start) / _SPACING) + 1
        self._s = np.linspace(section.start + _INSET, section.end - _INSET, count)
        self._line = road.reference.trace(self._s)
        self._left = 1j * np.exp(1j * self._line.headings)
        self._z = road.elevation(self._s)[0]
        self._edges = road.edges(section, self._s)
        self._check()
        self._widths = {lane: np.abs(outer[0] - inner[0]) for lane, (inner, outer) in self._edges.items()}
        # From the far kerb to the near one, as seen along s, so that a mirrored map has the same order.
        self._across = sorted(
            (lane for lane in section.lanes if self._widths[lane].max() >= _MIN_WIDTH), reverse=not road.left_hand
        )

    def lanes(self, first: int) -> list[TracedLane]:
        for record in self._section.lanes.values():
            if record.kind in ("driving", "bidirectional") and record.id not in self._across:
                self._omit(record, "left out, because it has no width", minor=bool(record.width or record.border))
        ways = [(lane, *way) for lane in self._across for way in self._ways(self._section.lanes[lane])]
        traced = [self._lane(index, *way) for index, way in enumerate(ways, first)]
        return [replace(each, lane=self._with_neighbours(each, traced)) for each in traced]

    def markings(self) -> Iterator[MarkingLine]:
        """Each runs with the middle of the road on its left, which tells the two halves of a double line apart."""
        for lane in (*self._across, 0) if self._across else ():
            order = slice(None, None, -1 if lane > 0 else 1)
            looks = self._looks(lane)[order]
            if all(look.type is MarkingType.NONE for look in looks):
                continue
            edge, start = self._points(self._edges[lane][1][0])[order], 0
            for look, run in itertools.groupby(looks):
                end = start + len(list(run))
                if look.type is not MarkingType.NONE and start < len(edge) - 1:
                    yield MarkingLine(look, edge[start : end + 1], self._road.junction is not None)
                start = end

    def _check(self) -> None:
        name = f"road {self._road.name}"
        outline = np.column_stack([self._line.points.real, self._line.points.imag, self._z])
        if not (np.abs(outline) < _MAX_COORDINATE).all() or not np.isfinite(self._line.curvatures).all():
            problem = f"{name} lies over {_MAX_COORDINATE:g} m from the origin; check its geometry and elevation"
            raise MapError(problem, self._road.line)
        if np.abs(np.diff(outline, axis=0)).max() > _MAX_STEP:
            raise MapError(f"{name} jumps by over {_MAX_STEP:g} m; check its geometry and elevation", self._road.line)
        for lane, (_, outer) in self._edges.items():
            if not (np.abs(outer[0]) < _MAX_OFFSET).all():
                problem = (
                    f"lane {lane} of {name} lies over {_MAX_OFFSET:g} m from its road; check its widths and offsets"
                )
                raise MapError(problem, self._section.lanes[lane].line if lane else self._road.line)

    def _ways(self, record: LaneRecord) -> list[tuple[str, bool]]:
        """The kind and direction of each lane that a record gives."""
        if record.kind == "none":
            return []
        if record.kind not in ("driving", "bidirectional") or len(record.directions) == 1:
            return [(record.kind, record.directions[0])]
        others = [self._section.lanes[lane] for lane in self._across]
        served = {other.directions for other in others if other.kind == "driving"}
        if record.kind == "bidirectional" and {(True,), (False,)} <= served:
            self._omit(record, "not driven, because it is a bidirectional lane between lanes for each direction")
            return [(record.kind, record.directions[0])]
        return [("driving", forward) for forward in record.directions]

    def _lane(self, index: int, number: int, kind: str, forward: bool) -> TracedLane:
        road, record = self._road, self._section.lanes[number]
        t, slope = np.add(*self._edges[number]) / 2
        yaws = self._line.headings + np.arctan2(slope, np.maximum(1.0 - self._line.curvatures * t, _MIN_STRETCH))
        centre = self._points(t)
        if kind == "driving":
            self._note_jump(record, centre, yaws)
        order = slice(None, None, 1 if forward else -1)
        yaws = yaws[order] + (0.0 if forward else math.pi)
        inner = max((other for other in (0, *self._section.lanes) if 0 <= other / number < 1), key=abs)
        outside, inside = mode(self._looks(number)[order]), mode(self._looks(inner)[order])
        left, right = (outside, inside) if (number > 0) == forward else (inside, outside)
        lane = Lane(
            index=index,
            road_id=road.id,
            section_id=self._number,
            lane_id=number,
            kind=kind,
            junction=road.junction,
            centre=centre[order].copy(),
            yaws=yaws + (math.remainder(yaws[0], math.tau) - yaws[0]),
            widths=self._widths[number][order].copy(),
            speed_limit=DEFAULT_SPEED_LIMIT,
            left_marking=left,
            right_marking=right,
            type=record.type,
            road_name=road.name,
            left_hand=road.left_hand,
            road_type=next((word for s, word in reversed(road.types) if s <= self._s.mean()), ""),
        )
        return TracedLane(lane, road, record, forward, self._s[order])

    def _with_neighbours(self, own: TracedLane, traced: Sequence[TracedLane]) -> Lane:
        beside: list[int | None] = []
        along: list[int | None] = []
        number, driving = own.record.id, [each for each in traced if each.lane.kind == "driving"]
        to_left = 1 if own.forward else -1
        for side in (to_left, -to_left):
            outwards = [lane for lane in self._across if (lane - number) * side > 0]
            nearest = min(outwards, key=lambda lane: abs(lane - number), default=None)
            there = [each for each in traced if each.record.id == nearest]
            beside.append(there[0].lane.index if there else None)
            along.append(next((e.lane.index for e in there if e in driving and e.forward == own.forward), None))
        opposite = [each for each in driving if each.forward != own.forward] if own in driving else []
        facing = min(opposite, key=lambda each: abs(each.record.id - number), default=None)
        is_innermost = along[1 if self._road.left_hand else 0] is None
        return replace(
            own.lane,
            left=along[0],
            right=along[1],
            beside_left=beside[0],
            beside_right=beside[1],
            oncoming=facing.lane.index if facing and is_innermost else None,
            twin=facing.lane.index if facing and facing.record is own.record else None,
        )

    def _note_jump(self, record: LaneRecord, centre: Floats, yaws: Floats) -> None:
        steps = np.diff(centre[:, 0] + 1j * centre[:, 1]) * np.exp(-0.5j * (yaws[:-1] + yaws[1:]))
        jumps = np.maximum(np.abs(steps.imag), np.abs(steps.real) - 4 * _SPACING)
        if jumps.max() > _MAX_JUMP:
            where = f" at s={self._s[jumps.argmax()]:.0f}"
            self._omit(
                record, f"its middle jumps by over {_MAX_JUMP:g} m; check the widths, offsets and geometry", where
            )

    def _points(self, t: Floats) -> Floats:
        plan = self._line.points + t * self._left
        return np.column_stack([plan.real, plan.imag, self._z])

    def _looks(self, lane: int) -> list[Marking]:
        """The marking on a lane's outer edge, at each point."""
        records = self._section.lanes[lane].markings if lane else self._section.centre_markings
        looks = [_NO_MARKING, *(marking for _, marking in records)]
        return [looks[at] for at in np.searchsorted([s for s, _ in records], self._s, "right").tolist()]

    def _omit(self, record: LaneRecord, problem: str, where: str = "", *, minor: bool = False) -> None:
        self._document.omit(record.line, f"lane {record.id} of road {self._road.name}{where}", problem, minor=minor)
