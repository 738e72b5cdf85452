"""Where the vehicles of `traffic.parked` stand. Both simulators use it. Points in the plane are complex numbers."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely

from anticarla_ros.catalogue import usual_model
from anticarla_ros.model import ActorClass, ActorModel, Body, Pose, Scene
from anticarla_ros.roads import Course, Lane, RoadMap

_SPACING = 7.0  # m
_GAP = 0.1  # m between a parked vehicle and the lane beside it
_NARROWEST_BAY = 1.7  # m
_KEEP_CLEAR = 12.0  # m around junctions, signals and crosswalks
_SHARPEST_BEND = 1 / 50  # 1/m; in a tighter bend a long vehicle swings out of its lane
_EGO_CLEARANCE = 1.0  # m
_SPREAD = 30.0  # m; the odds of a place fall by a factor of e over this distance from the route
_BAY_PREFERENCE = math.log(20)
_OTHER_LEVEL = 2.5  # m
_STREAM = 100  # sets these draws apart from the other draws of a scene's seed


@dataclass(frozen=True)
class ParkedVehicle:
    model: ActorModel
    pose: Pose


@dataclass(frozen=True)
class _Spot:
    """In a parking lane, `point` is the middle of a bay. Elsewhere it is on the edge of the road."""

    point: complex
    z: float
    yaw: float
    outwards: complex
    is_bay: bool


def parked_vehicles(road_map: RoadMap, scene: Scene, body: Body) -> list[ParkedVehicle]:
    """As many as the scene asks for or the town has room for, near the route, and in nobody's lane.

    They stand in parking lanes, or else just beside the road. The share `traffic.heavy` of them are vans.
    """
    if not scene.traffic.parked or not (spots := _spots(road_map)):
        return []
    course = Course(scene.route)
    start = course.pose_at(scene.ego.start_offset, scene.ego.lateral_offset)
    points = shapely.points([(spot.point.real, spot.point.imag) for spot in spots])
    log_odds = -shapely.distance(points, shapely.LineString(course.xy).simplify(0.5)) / _SPREAD
    log_odds += [_BAY_PREFERENCE * spot.is_bay for spot in spots]
    random = np.random.default_rng([scene.seed % 2**64, _STREAM])
    # Sorting by this key draws without replacement, so one vehicle fewer leaves the others where they were.
    order = np.argsort(-log_odds - random.gumbel(size=len(spots)))
    parked: list[ParkedVehicle] = []
    for spot in (spots[index] for index in order.tolist()):
        model = usual_model(ActorClass.VAN if random.random() < scene.traffic.heavy else ActorClass.CAR)
        middle = spot.point + (0 if spot.is_bay else spot.outwards * (_GAP + model.width / 2))
        from_ego = (middle - complex(start.x, start.y)) / cmath.rect(1.0, start.yaw)
        is_on_ego = (
            abs(from_ego.real) < (model.length + body.length) / 2 + _EGO_CLEARANCE
            and abs(from_ego.imag) < (model.width + body.width) / 2 + _EGO_CLEARANCE
        )
        vehicle = ParkedVehicle(model, Pose(middle.real, middle.imag, spot.z, spot.yaw))
        if not is_on_ego and _is_clear(road_map, vehicle, parked):
            parked.append(vehicle)
            if len(parked) == scene.traffic.parked:
                break
    return parked


def _is_clear(road_map: RoadMap, vehicle: ParkedVehicle, parked: Sequence[ParkedVehicle]) -> bool:
    """Of the driving lanes, also those of other roads, and of the vehicles that are parked already."""
    model, pose = vehicle.model, vehicle.pose
    middle, heading = complex(pose.x, pose.y), cmath.rect(1.0, pose.yaw)
    for along, across in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        corner = middle + heading * complex(along * model.length, across * model.width) / 2
        at = road_map.locate(corner.real, corner.imag, pose.z)
        if at.lane.kind == "driving" and abs(at.offset) < at.width / 2 - _GAP and abs(at.z - pose.z) < _OTHER_LEVEL:
            return False
    for other in parked:
        between = (complex(other.pose.x, other.pose.y) - middle) / heading
        if abs(between.real) < (model.length + other.model.length) / 2 + _GAP and abs(between.imag) < 2 * model.width:
            return False
    return True


@lru_cache(1)
def _spots(road_map: RoadMap) -> list[_Spot]:
    driving = [lane for lane in road_map.lanes if lane.kind == "driving"]
    outer = (lane for lane in driving if lane.junction is None and lane.kerbside is None)
    spots = [spot for lane in outer for spot in _spots_beside(road_map.lanes, lane)]
    signals = road_map.lights + road_map.stop_signs + road_map.yield_signs
    busy = [shapely.MultiPoint(lane.centre[::3, :2]) for lane in driving if lane.junction is not None]
    busy += [shapely.MultiPoint(corners[:, :2]).convex_hull for corners in road_map.crosswalks]
    busy += [shapely.Point(line.x, line.y) for signal in signals for line in signal.stop_lines]
    busy += [shapely.Point(signal.post[:2]) for signal in signals if signal.post]
    points = [shapely.Point(spot.point.real, spot.point.imag) for spot in spots]
    too_near = set(shapely.STRtree(busy).query(points, "dwithin", _KEEP_CLEAR)[0].tolist()) if points else set()
    return [spot for index, spot in enumerate(spots) if index not in too_near]


def _spots_beside(lanes: Sequence[Lane], road: Lane) -> Iterator[_Spot]:
    side = 1 if road.left_hand else -1
    outermost = lane = road
    while (
        outermost.kind != "parking" and (index := lane.beside_left if road.left_hand else lane.beside_right) is not None
    ):
        lane = lanes[index]
        if lane.kind in {"driving", "sidewalk"} or math.cos(lane.yaws[0] - road.yaws[0]) < 0:
            break
        if lane.kind in {"parking", "biking", "bus"}:
            outermost = lane
    bends = np.abs(np.interp(road.s + _SPACING, road.s, road.yaws) - np.interp(road.s - _SPACING, road.s, road.yaws))
    edge = outermost.edge(-side if outermost.kind == "parking" else side)
    for row in road.s.searchsorted(np.arange(_SPACING / 2, road.length - _SPACING / 2, _SPACING)).tolist():
        if bends[row] < 2 * _SPACING * _SHARPEST_BEND:
            is_bay = outermost.kind == "parking" and outermost.widths.item(row) >= _NARROWEST_BAY
            x, y, z = (outermost.centre if is_bay else edge)[row].tolist()
            yaw = outermost.yaws.item(row)
            yield _Spot(complex(x, y), z, math.remainder(yaw, math.tau), cmath.rect(side, yaw) * 1j, is_bay)
