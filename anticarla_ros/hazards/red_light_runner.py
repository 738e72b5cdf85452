"""A car runs its red light and crosses the ego's way, while the ego has green."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from anticarla_ros.hazards.car import CAR_LENGTH, RUN_UP_TIME, Car
from anticarla_ros.hazards.stage import Firing, Script, Stage, Unfit, require_speed
from anticarla_ros.model import Hazard, LightState, Route, Waypoint
from anticarla_ros.roads import Course, Lane, RouteStop, StopLine, stops_on

_WIDEST_JUNCTION = 50.0  # m
_LEAD_IN = 40.0  # m of road before the stop line, and after the junction
_MEETING = 2.0  # m between two paths at which cars on them touch
_COMES_FROM = ("behind", "right", "front", "left")  # by quarter turns from the ego's heading to its own
_HOLD_LIGHTS_FROM = 60.0  # m before the trigger or the line, so that traffic has settled by then
_PAST_JUNCTION = 10.0  # m


@dataclass(frozen=True)
class _Crossing:
    """A way across the junction. Its stop line is at `line` along its path, and it meets the route at `at`."""

    path: Course
    line: float
    at: float
    side: str
    turn: float


def red_light_runner(stage: Stage, hazard: Hazard, actor: int) -> Script:
    """It passes its stop line when the ego is `trigger_distance` short of the place where their paths meet."""
    stage.require_on_route(hazard)
    require_speed(hazard)
    stop, crossing = _nearest_crossing(stage, hazard)
    trigger = crossing.at - hazard.trigger_distance
    while stage.front < min(trigger, stop.s) - _HOLD_LIGHTS_FROM:
        yield None
    lights = [light for light in stage.road_map.lights if light.junction == stop.signal.junction]
    for light in lights:
        stage.simulator.hold_light(
            light.index, LightState.GREEN if light.group == stop.signal.group else LightState.RED
        )
    mark = crossing.line - CAR_LENGTH
    car = Car(stage, actor, crossing.path, max(mark - RUN_UP_TIME * hazard.speed, min(mark, 0.0)), hazard.speed)
    yield from car.run_up(mark, trigger, crossing.at)
    car.drive(hazard.speed)
    detail = f"ran its red light from the {crossing.side}, to cross the route at {crossing.at:.0f} m"
    yield Firing(stage.has_room(crossing.at - stage.front), detail)
    while car.rear < crossing.path.length - CAR_LENGTH:
        car.drive(hazard.speed)
        yield None
    stage.simulator.remove(actor)
    # Given back any sooner, the ego's light could jump from green to red in front of it.
    while stage.front < crossing.at + _PAST_JUNCTION:
        yield None
    for light in lights:
        stage.simulator.hold_light(light.index, None)


def _nearest_crossing(stage: Stage, hazard: Hazard) -> tuple[RouteStop, _Crossing]:
    stops = [
        stop for stop in stops_on(stage.road_map, stage.scene.route) if stop.kind == "light" and stop.s > stage.front
    ]
    if not stops:
        raise Unfit("the route passes no traffic light")
    for stop in sorted(stops, key=lambda stop: abs(stop.s - hazard.at)):
        if crossings := list(_crossings(stage, stop)):
            return stop, min(crossings, key=lambda way: (way.side == "front", way.side != hazard.side, round(way.turn)))
    raise Unfit("no road with a light of its own crosses the route")


def _crossings(stage: Stage, stop: RouteStop) -> Iterator[_Crossing]:
    course, lanes = stage.course, stage.road_map.lanes
    rows = np.flatnonzero((course.s > stop.s) & (course.s < stop.s + _WIDEST_JUNCTION))
    rivals = [
        line
        for light in stage.road_map.lights
        if light.junction == stop.signal.junction and light.group != stop.signal.group
        for line in light.stop_lines
    ]
    for line in rivals:
        side = _COMES_FROM[round((line.yaw - course.pose_at(stop.s).yaw) / (math.pi / 2)) % 4]
        if side == "behind":
            continue
        for way in _ways_across(lanes, [lanes[line.lane]]):
            path, line_s = _path(lanes, way, line)
            distances = np.linalg.norm(course.xy[rows, None] - path.xy[path.s > line_s], axis=2).min(axis=1)
            if len(meetings := rows[distances < _MEETING]):
                turn = abs(math.remainder(way[-1].yaws[0] - line.yaw, math.tau))
                yield _Crossing(path, line_s, float(course.s[meetings[0]]), side, turn)


def _ways_across(lanes: Sequence[Lane], way: list[Lane]) -> Iterator[list[Lane]]:
    """Each chain of lanes from an approach to the first lane beyond the junction."""
    if way[-1].junction is None and any(lane.junction is not None for lane in way):
        yield way
    elif sum(lane.length for lane in way[1:]) < 2 * _WIDEST_JUNCTION:
        for successor in way[-1].successors:
            yield from _ways_across(lanes, [*way, lanes[successor]])


def _path(lanes: Sequence[Lane], way: list[Lane], line: StopLine) -> tuple[Course, float]:
    """The way with some road before and after it, and how far along that its stop line is."""
    chain, before_line = list(way), line.s
    while before_line < _LEAD_IN and chain[0].predecessors:
        chain.insert(0, lanes[chain[0].predecessors[0]])
        before_line += chain[0].length
    points = [
        Waypoint(x, y, z, yaw)
        for lane in chain
        for (x, y, z), yaw, s in zip(lane.centre[:-1].tolist(), lane.yaws.tolist(), lane.s.tolist(), strict=False)
        if lane is not way[-1] or s < _LEAD_IN
    ]
    return Course(Route("crossing", tuple(points))), before_line
