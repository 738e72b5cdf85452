"""The reasons that a good driver has to brake, creep or stand."""

import math
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import HAZARD_IDS, ActorKind, LightState
from anticarla_ros.scoring.situation import Actor, Situation, angle_between

_STANDING_REACH = 10.0  # m from the front bumper
_APPROACH_TIME = 2.0  # s
_GENTLE_BRAKING = 2.0  # m/s2
_VEHICLE_CLEARANCE = 0.6  # m; less than that of a car in the next lane
_PEDESTRIAN_CLEARANCE = 1.2  # m
_FORESIGHT = np.arange(0.0, 4.1, 0.5)  # s
_ROOM_BEYOND_JUNCTION = 8.0  # m; a driver does not enter a junction that cannot be left
_ACCEPTED_GAP = 6.0  # s
_JUNCTION_SURROUNDS = 8.0  # m
_MERGE_DISTANCE = 30.0  # m
_SAME_WAY = math.radians(30)
_MOVING = 0.5  # m/s
_QUEUE_LENGTH = 100.0  # m
_ALARM_TIME = 1.5  # s
_FIRM_BRAKING = 4.0  # m/s2
_TOO_FAST = 1.1
_CORNERING = 2.5  # m/s2
_FINE_FORESIGHT = np.arange(0.0, 4.1, 0.2)  # s
_ALARMING_PEDESTRIAN = 2.0  # m
_ALARMING_VEHICLE = 0.9  # m


def cause_to_slow(now: Situation) -> str:
    """What the ego has to wait or slow down for, or nothing. Stop signs are apart: they excuse a stop, not a stay."""
    horizon = _horizon(now)
    if _is_held_by_light(now, horizon):
        return "a light"
    junction = now.context.junction(now.s, horizon)
    if _is_path_taken(now, max(horizon, junction[1] + _ROOM_BEYOND_JUNCTION) if junction else horizon):
        return "something in its way"
    if junction and _has_crossing_traffic(now, _path(now, now.s, junction[1])):
        return "crossing traffic"
    if now.context.changes_lane(now.s, horizon) and any(_is_beside_or_closing(now, actor) for actor in now.neighbours):
        return "traffic in the next lane"
    return "the goal" if horizon > now.context.course.length else ""


def is_held_by_traffic(now: Situation) -> bool:
    """Whether the ego waits for background traffic, and neither for a light nor for a scripted actor."""
    if cause_to_slow(now) in {"", "a light", "the goal"}:
        return False
    lights = (stop for stop in now.context.stops if stop.kind == "light" and now.s < stop.s < now.s + _QUEUE_LENGTH)
    if any(now.frame.lights[stop.signal.index] == LightState.RED for stop in islice(lights, 1)):
        return False
    path = _path(now, now.front, _horizon(now))
    is_scripted = any(actor.id in HAZARD_IDS and _is_in_the_way(now, actor, path) for actor in now.neighbours)
    return not is_scripted and any(actor.id not in HAZARD_IDS for actor in now.neighbours)


def cause_to_brake(now: Situation) -> bool:
    """Whether anything is near enough for hard braking to be understandable. It need not be necessary."""
    context, reach = now.context, _STANDING_REACH + now.speed * _ALARM_TIME + now.speed**2 / (2 * _FIRM_BRAKING)
    end = now.front + reach
    bend = float(abs(context.course.curvature[context.stretch(now.s, end)]).max())
    lawful = min(now.speed_limit, context.lawful_speed(end))
    is_too_fast = now.speed > _TOO_FAST * lawful or bend * now.speed**2 > _CORNERING or reach > now.visibility
    if is_too_fast or end > context.course.length or abs(now.offset) > now.position.width:
        return True
    if _is_held_by_light(now, end) or any(stop.kind != "light" and now.s < stop.s < end for stop in context.stops):
        return True
    path = _path(now, now.s, end)
    if any(
        abs(path - complex(line.x, line.y)).min() < 1
        for sign in context.road_map.yield_signs
        for line in sign.stop_lines
    ):
        return True
    junction = context.junction(now.s, end)
    if junction and _has_crossing_traffic(now, _path(now, now.s, junction[1])):
        return True
    path = np.concatenate([path, path + now.offset * complex(-now.sin, now.cos)])
    return any(_is_a_threat(now, actor, path, reach) for actor in now.within(2 * reach))


def _is_a_threat(now: Situation, actor: Actor, path: NDArray[np.complex128], reach: float) -> bool:
    """Whether it is in the ego's way or heads there, and is no leader that is far enough ahead for its speed."""
    gap = now.ahead(actor) - (now.ego.body.length + actor.length) / 2
    receding = max(actor.vx * now.cos + actor.vy * now.sin, 0.0)
    is_follower = now.ahead(actor) < 0 and abs(now.aside(actor)) < now.ego.body.width
    is_far_ahead = receding > _MOVING and gap > reach - min(receding, now.speed) ** 2 / (4 * _FIRM_BRAKING)
    if is_follower or is_far_ahead or gap < -now.ego.body.length - actor.length:
        return False
    ends = complex(math.cos(actor.yaw), math.sin(actor.yaw)) * actor.length / 2 * np.array([[-1.0], [0.0], [1.0]])
    points = complex(actor.x, actor.y) + ends + complex(actor.vx, actor.vy) * _FINE_FORESIGHT
    clearance = _ALARMING_PEDESTRIAN if actor.is_pedestrian else _ALARMING_VEHICLE
    return bool(abs(points.reshape(-1, 1) - path).min() < (now.ego.body.width + actor.width) / 2 + clearance)


def stop_sign_ahead(now: Situation) -> float | None:
    """Where along the route the stop sign stands that the ego is at, or approaching."""
    return next(
        (stop.s for stop in now.context.stops if stop.kind == "stop_sign" and now.s < stop.s < _horizon(now)), None
    )


def _horizon(now: Situation) -> float:
    return now.front + _STANDING_REACH + now.speed * _APPROACH_TIME + now.speed**2 / (2 * _GENTLE_BRAKING)


def _is_held_by_light(now: Situation, horizon: float) -> bool:
    tail = now.s - now.ego.body.length / 2
    return any(
        stop.kind == "light"
        and tail < stop.s < horizon
        and now.frame.lights[stop.signal.index] in {LightState.RED, LightState.YELLOW}
        for stop in now.context.stops
    )


def _path(now: Situation, start: float, end: float) -> NDArray[np.complex128]:
    """Points of the route, as complex numbers so that `abs` gives distances."""
    xy = now.context.course.xy[now.context.stretch(start, end)]
    return xy[:, 0] + 1j * xy[:, 1]


def _is_path_taken(now: Situation, end: float) -> bool:
    route = _path(now, now.front, end)
    # An ego in another lane than the route's is also held up by what is in that lane.
    path = np.concatenate([route, route + now.offset * complex(-now.sin, now.cos)])
    reach = end - now.s + _STANDING_REACH
    near = (actor for actor in now.neighbours if now.ahead(actor) > 0 and now.distance(actor) < reach)
    return bool(now.frame.collisions) or any(_is_in_the_way(now, actor, path) for actor in near)


def _is_in_the_way(now: Situation, actor: Actor, path: NDArray[np.complex128]) -> bool:
    centre = complex(actor.x, actor.y)
    if actor.is_pedestrian:
        points, clearance = centre + complex(actor.vx, actor.vy) * _FORESIGHT, _PEDESTRIAN_CLEARANCE
    else:
        axis = complex(math.cos(actor.yaw), math.sin(actor.yaw)) * actor.length / 2
        points, clearance = centre + axis * np.array([-1.0, 0.0, 1.0]), _VEHICLE_CLEARANCE
    return bool(abs(points[:, None] - path).min() < (now.ego.body.width + actor.width) / 2 + clearance)


def _has_crossing_traffic(now: Situation, path: NDArray[np.complex128]) -> bool:
    return any(_may_cross(now, actor, path) for actor in now.neighbours if actor.kind == ActorKind.VEHICLE)


def _may_cross(now: Situation, vehicle: Actor, path: NDArray[np.complex128]) -> bool:
    """Its turn is unknown, so any vehicle that is in the junction or will soon be there counts."""
    is_alongside = angle_between(vehicle.yaw, now.ego.yaw) < _SAME_WAY and now.ahead(vehicle) < now.ego.body.length
    if is_alongside and not (abs(now.aside(vehicle)) > now.ego.body.width and _has_to_merge(now)):
        return False
    to_path = path - complex(vehicle.x, vehicle.y)
    is_nearing = (to_path.real * vehicle.vx + to_path.imag * vehicle.vy) > 0
    reach = _JUNCTION_SURROUNDS + vehicle.speed * _ACCEPTED_GAP
    if vehicle.speed > _MOVING and (abs(to_path[is_nearing]) < reach).any():
        return True
    if abs(to_path).min() > _JUNCTION_SURROUNDS:
        return False
    return now.context.road_map.locate(vehicle.x, vehicle.y, vehicle.z, vehicle.yaw).lane.junction is not None


def _has_to_merge(now: Situation) -> bool:
    """As on a slip road, or into a roundabout, where the traffic to wait for goes the ego's way."""
    ways = (way.movement for way in now.context.movements if now.s < way.end and way.start < _horizon(now))
    return any(conflict.kind == "merge" and conflict.gives_way for way in ways for conflict in way.conflicts)


def _is_beside_or_closing(now: Situation, actor: Actor) -> bool:
    aside = abs(now.aside(actor))
    return (
        actor.kind == ActorKind.VEHICLE
        and angle_between(actor.yaw, now.ego.yaw) < _SAME_WAY
        and abs(now.ahead(actor)) < _MERGE_DISTANCE
        and now.ego.body.width < aside < 1.5 * now.position.width
    )
