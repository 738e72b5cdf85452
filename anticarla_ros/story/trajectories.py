"""Following a polyline, a spline of clothoids or a NURBS, with or without times."""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import STEP, Pose, Route, Waypoint
from anticarla_ros.model.positions import InWorld, Nurbs, Position, Spline, Trajectory
from anticarla_ros.model.story import FollowTrajectory
from anticarla_ros.roads import Course, RoadMap
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.positions import pose_of, resolve
from anticarla_ros.story.roadway import Roadway, keep_to_road, put_on_road
from anticarla_ros.story.stage import Activity, Running, Stage

_CORNER = 2.0  # m before and after a corner, over which the heading turns
_SPACING = 0.25  # m between the points of a curve
_MOST_POINTS = 20_000
_SAME_POINT = 1e-4  # m
_BACKWARDS = -0.01  # the cosine of an angle that is clearly above a right angle
_ROUNDING = 1e-6  # s


class Track(NamedTuple):
    """A trajectory's path. For each vertex or segment's end: where along the path it is, its heading and its time."""

    path: Course
    stations: Sequence[float]
    headings: Sequence[float | None]
    times: Sequence[float] = ()


def track_of(road_map: RoadMap, trajectory: Trajectory, locate: Callable[[Position], InWorld], start: Pose) -> Track:
    """`start` is for a spline that begins where its actor is."""
    if isinstance(trajectory, Spline):
        return _spline(road_map, trajectory, locate, start)._replace(times=trajectory.times)
    points = [locate(point) for point in trajectory.points]
    if isinstance(trajectory, Nurbs):
        return _nurbs(trajectory, points)
    return _polyline(points)._replace(times=trajectory.times)


def follow_trajectory(action: FollowTrajectory, stage: Stage, mover: Mover) -> Running:
    track = track_of(stage.road_map, action.trajectory, partial(resolve, stage), mover.reference)
    if action.trajectory.times:
        stage.stop((mover.actor, "along"))
    running = stage.begin((mover.actor, "across"), _following(action, stage, mover, track))
    stage.add(mover)
    return running


def _following(action: FollowTrajectory, stage: Stage, mover: Mover, track: Track) -> Activity:
    path, first = track.path, track.headings[0]
    is_backwards = mover.speed < 0.0 if first is None else math.cos(first - path.yaw.item(0)) < _BACKWARDS
    mover.stop_shifting()
    mover.path, mover.s, mover.offset, mover.roadway = path, min(action.skip, path.length), 0.0, Roadway()
    mover.heading, mover.yaw, mover.next_yaw = math.pi if is_backwards else 0.0, None, None
    try:
        if action.trajectory.times:
            yield from _in_time(action, stage, mover, track)
        while not action.trajectory.times and mover.path is path:
            yield
    except GeneratorExit:
        pass
    if mover.path is path:
        put_on_road(stage.road_map, mover, mover.reference)
        keep_to_road(stage.road_map, mover)


def _in_time(action: FollowTrajectory, stage: Stage, mover: Mover, track: Track) -> Activity:
    times, stations = np.array(track.times), np.array(track.stations)
    given = [heading for heading in track.headings if heading is not None]
    headings = np.unwrap(given) if len(given) == len(times) else None
    skipped = float(np.interp(action.skip, stations, times)) if action.skip else 0.0
    began = 0.0 if action.on_the_clock else stage.frame.time - skipped
    last_speed = (stations[-1] - stations[-2]) / max(times[-1] - times[-2], _ROUNDING)
    mover.roadway = None
    while True:
        now = stage.frame.time - began
        mover.s, then = np.interp([now, now + STEP], times, stations).tolist()
        mover.s += last_speed * max(now - times[-1], 0.0)
        then += last_speed * max(now + STEP - times[-1], 0.0)
        if headings is not None:
            mover.yaw, mover.next_yaw = np.interp([now, now + STEP], times, headings).tolist()
            ahead = mover.path.pose_at((mover.s + then) / 2).yaw
            mover.heading = math.pi if math.cos(ahead - (mover.yaw or 0.0)) < _BACKWARDS else 0.0
        mover.change_speed(float(then - mover.s) / STEP * mover.facing)
        if now > times[-1] - _ROUNDING:
            return
        yield


def _polyline(vertices: Sequence[InWorld]) -> Track:
    points, stations = [vertices[0]], [0.0]
    for vertex in vertices[1:]:
        way = math.hypot(vertex.x - points[-1].x, vertex.y - points[-1].y)
        stations.append(stations[-1] + way * (way > _SAME_POINT))
        points += [vertex] * (way > _SAME_POINT)
    if len(points) == 1:
        only = pose_of(points[0])
        points.append(InWorld(only.x + math.cos(only.yaw), only.y + math.sin(only.yaw), only.z))
    yaws = np.unwrap([math.atan2(b.y - a.y, b.x - a.x) for a, b in pairwise(points)]).tolist()
    corners = [yaws[0], *((before + after) / 2 for before, after in pairwise(yaws)), yaws[-1]]
    waypoints = []
    for (a, b), yaw, corner in zip(pairwise(points), yaws, corners, strict=False):
        near = min(_CORNER / math.hypot(b.x - a.x, b.y - a.y), 0.45)
        waypoints += [
            Waypoint(a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), a.z + share * (b.z - a.z), heading)
            for share, heading in ((0.0, corner), (near, yaw), (1.0 - near, yaw))
        ]
    waypoints.append(Waypoint(points[-1].x, points[-1].y, points[-1].z, yaws[-1]))
    return Track(Course(Route("trajectory", tuple(waypoints))), stations, [vertex.heading for vertex in vertices])


def _nurbs(curve: Nurbs, controls: Sequence[InWorld]) -> Track:
    from scipy.interpolate import BSpline

    count, places = len(controls), np.array([(each.x, each.y, each.z) for each in controls])
    degree = len(curve.knots) - count - 1
    longest = np.linalg.norm(np.diff(places, axis=0), axis=1).sum()
    along = np.linspace(
        curve.knots[degree], curve.knots[count], min(int(longest / _SPACING) + 10 * count, _MOST_POINTS)
    )
    basis, weights = BSpline.design_matrix(along, curve.knots, degree), np.array(curve.weights)
    first, *rest = (
        InWorld(*row) for row in (basis @ (places * weights[:, None]) / (basis @ weights)[:, None]).tolist()
    )
    track = _polyline([replace(first, heading=controls[0].heading), *rest])
    peaks = along[np.ravel(basis.argmax(axis=0))]
    return track._replace(times=np.interp(along, peaks, curve.times).tolist() if curve.times else ())


def _spline(road_map: RoadMap, spline: Spline, locate: Callable[[Position], InWorld], start: Pose) -> Track:
    waypoints: list[Waypoint] = []
    stations, point, z, yaw = [0.0], complex(start.x, start.y), start.z, start.yaw
    for segment in spline.segments:
        if segment.start is not None:
            given = locate(segment.start)
            point, z, yaw = complex(given.x, given.y), given.z, given.heading or 0.0
        yaw += segment.turn
        if not waypoints:
            waypoints.append(Waypoint(point.real, point.imag, z, yaw))
        is_straight = not (segment.first_curvature or segment.last_curvature)
        count = max(math.ceil(segment.length / (_CORNER if is_straight else _SPACING)), 1)
        step, sharpness = segment.length / count, (segment.last_curvature - segment.first_curvature) / count
        for index in range(count):
            turn = step * (segment.first_curvature + sharpness * (index + 0.5))
            point, yaw = point + cmath.rect(step, yaw + turn / 2), yaw + turn
            z = road_map.locate(point.real, point.imag, z).z if z else z
            waypoints.append(Waypoint(point.real, point.imag, z, yaw))
        stations.append(stations[-1] + segment.length)
    return Track(Course(Route("trajectory", tuple(waypoints))), stations, [None] * len(stations))
