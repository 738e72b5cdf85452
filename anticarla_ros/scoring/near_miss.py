"""How near the ego is to a collision, from 0 at contact to 1."""

import math

from anticarla_ros.scoring.situation import Actor, Situation

_TIME_SCALE = 1.0  # s; a gentle stop behind a queue never gets below a time to collision of about 1.5 s
_CLEARANCE_SCALE = 0.6  # m; a car in the next lane clears the ego by about 1.6 m
_PLENTY = 0.995
_LEADER_SLOWS_BY = 1 / 3
"""The share of the ego's speed at which it is taken to close on a leader at least, so that tailgating counts."""


def room_to(now: Situation, actor: Actor) -> float:
    """Small only if the ego reaches the actor soon and will then clear it narrowly.

    That must hold both straight ahead and along the route. Seen straight ahead alone, an oncoming car on a bend looks
    dangerous; seen along the route alone, so does one that the ego waits for before it turns.
    """
    ahead, course = now.ahead(actor), now.context.course
    if ahead < -now.ego.body.length / 2:
        return 1.0
    straight = _room(now, actor, ahead, now.aside(actor), now.ego.yaw)
    if straight > _PLENTY:
        return 1.0
    s, offset = course.project(actor.x, actor.y, now.s + ahead)
    return max(straight, _room(now, actor, s - now.s, offset - now.offset, course.pose_at(s).yaw))


def _room(now: Situation, actor: Actor, ahead: float, aside: float, yaw: float) -> float:
    """For an actor that far along and beside the ego's way, which there runs in the direction `yaw`."""
    body, cos, sin = now.ego.body, math.cos(yaw), math.sin(yaw)
    along, across = abs(math.cos(actor.yaw - yaw)), abs(math.sin(actor.yaw - yaw))
    gap = abs(ahead) - (body.length + actor.length * along + actor.width * across) / 2
    closing = max(now.speed - actor.vx * cos - actor.vy * sin, _LEADER_SLOWS_BY * now.speed)
    time = max(gap, 0.0) / closing
    aside_then = aside + (actor.vy * cos - actor.vx * sin) * time
    clearance = abs(aside_then) - (body.width + actor.length * across + actor.width * along) / 2
    return 1 - (1 - math.tanh(time / _TIME_SCALE)) * (1 - math.tanh(max(clearance, 0.0) / _CLEARANCE_SCALE))
