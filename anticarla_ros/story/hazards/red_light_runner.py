"""A car runs its red light and crosses the ego's way, while the ego has green."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from anticarla_ros.model import Hazard, LightState
from anticarla_ros.roads import Course, RouteStop
from anticarla_ros.story.hazards.base import HazardKind, car, require_on_route, require_speed, run_up
from anticarla_ros.story.paths import across_junction, comes_from
from anticarla_ros.story.placing import RUN_UP_TIME
from anticarla_ros.story.stage import Firing, Script, Stage, Unfit

_WIDEST_JUNCTION = 50.0  # m
_LEAD_IN = 40.0  # m of road before the junction, and after it
_MEETING = 2.0  # m between two paths at which cars on them touch
_HOLD_LIGHTS_FROM = 60.0  # m before the trigger or the line, so that traffic has settled by then


@dataclass(frozen=True)
class _Crossing:
    """A way across the junction. Its stop line is at `line` along its path, and it meets the route at `at`."""

    path: Course
    line: float
    end: float
    at: float
    side: str
    turn: float


def red_light_runner(stage: Stage, hazard: Hazard, actor: int) -> Script:
    """It passes its stop line when the ego is `trigger_distance` short of the place where their paths meet."""
    require_on_route(stage, hazard)
    require_speed(hazard)
    stop, crossing = _nearest_crossing(stage, hazard)
    trigger = crossing.at - hazard.trigger_distance
    while stage.front < min(trigger, stop.s) - _HOLD_LIGHTS_FROM:
        yield None
    stage.hold_lights(stop, LightState.GREEN)
    runner = car(actor, crossing.path, 0.0, hazard.speed)
    mark = crossing.line - runner.model.length
    runner.s += max(mark - RUN_UP_TIME * hazard.speed, min(mark, 0.0))
    yield from run_up(stage, runner, mark, trigger, crossing.at)
    yield Firing(f"ran its red light from the {crossing.side}, to cross the route at {crossing.at:.0f} m")
    while runner.rear < crossing.end - runner.model.length:
        yield None


RED_LIGHT_RUNNER = HazardKind(red_light_runner, 8.0, 20.0, "a car that runs a red light")


def _nearest_crossing(stage: Stage, hazard: Hazard) -> tuple[RouteStop, _Crossing]:
    stops = [stop for stop in stage.lights if stop.s > stage.front]
    if not stops:
        raise Unfit("the route passes no traffic light")
    for stop in sorted(stops, key=lambda stop: abs(stop.s - hazard.at)):
        if crossings := list(_crossings(stage, stop)):
            return stop, min(crossings, key=lambda way: (way.side == "front", way.side != hazard.side, round(way.turn)))
    raise Unfit("no road with a light of its own crosses the route")


def _crossings(stage: Stage, stop: RouteStop) -> Iterator[_Crossing]:
    course, road_map, junction = stage.course, stage.road_map, stop.signal.junction
    own = next((way for way in stage.junctions if way.movement.junction == junction and way.end > stop.s), None)
    if own is None:
        return
    rows = np.flatnonzero((course.s > stop.s) & (course.s < stop.s + _WIDEST_JUNCTION))
    for movement in (road_map.movements[index] for index in road_map.junctions[own.movement.junction].movements):
        side = comes_from(road_map, movement, own.movement)
        if movement.light is None or road_map.lights[movement.light].group == stop.signal.group or side == "behind":
            continue
        path, entry = across_junction(road_map, movement, 2 * _LEAD_IN, _LEAD_IN)
        places = (path.project(line.x, line.y, entry) for line in road_map.lights[movement.light].stop_lines)
        line_s, _ = min(places, key=lambda place: abs(place[1]))
        end = min(entry + movement.length + _LEAD_IN, path.length)
        beyond = path.xy[(path.s > line_s) & (path.s <= end)]
        distances = np.linalg.norm(course.xy[rows, None] - beyond, axis=2).min(axis=1, initial=math.inf)
        if len(meetings := rows[distances < _MEETING]):
            turn = abs(math.remainder(path.pose_at(entry + movement.length).yaw - path.pose_at(line_s).yaw, math.tau))
            yield _Crossing(path, line_s, end, float(course.s[meetings[0]]), side.replace("opposite", "front"), turn)
