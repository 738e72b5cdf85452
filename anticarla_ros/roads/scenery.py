"""Things beside the road. OpenDRIVE has no buildings, so they are made up, and always the same for one map."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from shapely import affinity

from anticarla_ros.model import ACTOR, ActorKind, Actors, Pose
from anticarla_ros.roads.ground import Ground
from anticarla_ros.roads.lanes import Lane
from anticarla_ros.roads.signals import Signal

_PLOT_SPACING = 12.0  # m between attempts along a lane
_SETBACKS = (10.0, 15.0)  # m from the lane's centre to the front wall
_FRONTAGES = (10.0, 22.0)  # m
_DEPTHS = (8.0, 16.0)  # m
_HEIGHTS = (5.0, 18.0)  # m
_LANE_CLEARANCE = 4.0  # m
_BUILDING_GAP = 4.0  # m
_SIGHT_DISTANCE = 50.0  # m before a stop line
_POST_SIZE = 0.2  # m
_POST_SETBACK = 0.2  # m, so that a plate hides its own post
_CELL = 40.0  # m; the middles of two buildings that are too close lie in cells that touch
_SEED_MASK = 0x1C4D7E91  # gives midtown the buildings that stored tests were run among

_Box = tuple[Pose, float, float, float]  # with length, width and height


def place_scenery(lanes: Sequence[Lane], signals: Sequence[Signal], ground: Ground, seed: int | None) -> Actors:
    """Signal posts, and with a seed buildings, as `ACTOR` rows."""
    buildings = () if seed is None else _buildings(lanes, signals, ground, np.random.default_rng(seed))
    boxes = [*buildings, *_posts(signals)]
    rows = [(0, ActorKind.STATIC, pose.x, pose.y, pose.z, pose.yaw, 0.0, 0.0, *size) for pose, *size in boxes]
    return np.array(rows, dtype=ACTOR)


def seed_of(lanes: Sequence[Lane]) -> int:
    """The same for a map and its mirror image, so that both hide the same things from a driver."""
    layout = [(lane.road_name, abs(lane.lane_id), len(lane.centre)) for lane in lanes]
    return zlib.crc32(repr(layout).encode()) ^ _SEED_MASK


def _posts(signals: Sequence[Signal]) -> Iterator[_Box]:
    for signal in signals:
        if signal.post is not None:
            x, y, z = signal.post
            yaw = signal.head.yaw
            pose = Pose(x - _POST_SETBACK * math.cos(yaw), y - _POST_SETBACK * math.sin(yaw), z, yaw)
            yield pose, _POST_SIZE, _POST_SIZE, signal.head.z - z


def _buildings(
    lanes: Sequence[Lane], signals: Sequence[Signal], ground: Ground, rng: np.random.Generator
) -> Iterator[_Box]:
    sight_lines = shapely.STRtree([_sight_line(signal, lanes) for signal in signals])
    taken: dict[tuple[int, int], list[shapely.Geometry]] = defaultdict(list)
    base = min(lane.centre[:, 2].min() for lane in lanes)
    for lane in lanes:
        if (
            lane.kind != "driving"
            or lane.junction is not None
            or lane.kerbside is not None
            or lane.road_type == "motorway"
        ):
            continue
        for at in np.searchsorted(lane.s, np.arange(_PLOT_SPACING / 2, lane.length, _PLOT_SPACING)):
            setback, length, depth, height = (rng.uniform(*span) for span in (_SETBACKS, _FRONTAGES, _DEPTHS, _HEIGHTS))
            yaw, reach = lane.yaws[at], (setback + depth / 2) * (-1 if lane.left_hand else 1)
            x, y, z = lane.centre[at] + (reach * math.sin(yaw), -reach * math.cos(yaw), 0.0)
            footprint = shapely.box(x - length / 2, y - depth / 2, x + length / 2, y + depth / 2)
            footprint = affinity.rotate(footprint, yaw, use_radians=True)
            column, row = int(x // _CELL), int(y // _CELL)
            near = [each for i in (-1, 0, 1) for j in (-1, 0, 1) for each in taken[column + i, row + j]]
            if (
                not shapely.dwithin(footprint, near, _BUILDING_GAP).any()
                and ground.is_clear(footprint, _LANE_CLEARANCE)
                and not len(sight_lines.query(footprint, "dwithin", _BUILDING_GAP))
            ):
                taken[column, row].append(footprint)
                # Beside a raised road a building still stands on the ground.
                yield Pose(x, y, base, yaw), length, depth, height + z - base


def _sight_line(signal: Signal, lanes: Sequence[Lane]) -> shapely.Geometry:
    """The area that must stay open for a driver to see a signal on the way to it."""
    line = signal.stop_lines[0]
    lane = lanes[line.lane]
    approach = lane.centre[(lane.s > line.s - _SIGHT_DISTANCE) & (lane.s <= line.s), :2]
    return shapely.MultiPoint([*approach, (signal.head.x, signal.head.y)]).convex_hull
