"""The reasons that a good driver has to brake, creep or stand."""

import math

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ActorKind, LightState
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


def cause_to_brake(now: Situation) -> bool:
    """Whether anything calls for hard braking."""
    return bool(cause_to_slow(now)) or stop_sign_ahead(now) is not None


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
    if angle_between(vehicle.yaw, now.ego.yaw) < _SAME_WAY and now.ahead(vehicle) < now.ego.body.length:
        return False
    to_path = path - complex(vehicle.x, vehicle.y)
    is_nearing = (to_path.real * vehicle.vx + to_path.imag * vehicle.vy) > 0
    reach = _JUNCTION_SURROUNDS + vehicle.speed * _ACCEPTED_GAP
    if vehicle.speed > _MOVING and (abs(to_path[is_nearing]) < reach).any():
        return True
    if abs(to_path).min() > _JUNCTION_SURROUNDS:
        return False
    return now.context.road_map.locate(vehicle.x, vehicle.y, vehicle.z, vehicle.yaw).lane.junction is not None


def _is_beside_or_closing(now: Situation, actor: Actor) -> bool:
    aside = abs(now.aside(actor))
    return (
        actor.kind == ActorKind.VEHICLE
        and angle_between(actor.yaw, now.ego.yaw) < _SAME_WAY
        and abs(now.ahead(actor)) < _MERGE_DISTANCE
        and now.ego.body.width < aside < 1.5 * now.position.width
    )
