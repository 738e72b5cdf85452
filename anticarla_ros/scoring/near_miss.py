"""How near the ego is to a collision, from 0 at contact to 1."""

import math

from anticarla_ros.scoring.situation import Actor, Situation

_TIME_SCALE = 1.0  # s; a gentle stop behind a queue never gets below a time to collision of about 1.5 s
_CLEARANCE_SCALE = 0.6  # m; a car in the next lane clears the ego by about 1.6 m
_HORIZON = 3.0  # s
_SURROUNDS = 8.0  # m
_LEADER_SLOWS_BY = 1 / 3
"""The share of the ego's speed at which it is taken to close on a leader at least, so that tailgating counts."""


def room_to(now: Situation, actor: Actor) -> float:
    """Small only if the ego reaches the actor soon and will then clear it narrowly.

    Both are measured along the route, so that oncoming traffic on a bend is seen to pass by.
    """
    ego, course = now.ego, now.terms.course
    ahead = now.ahead(actor)
    approach = ego.speed - actor.vx * now.cos - actor.vy * now.sin
    reach = _SURROUNDS + _HORIZON * max(approach, _LEADER_SLOWS_BY * now.speed)
    if ahead < -ego.body.length / 2 or now.distance(actor) > reach:
        return 1.0
    s, offset = course.project(actor.x, actor.y, now.s + ahead)
    there = course.pose_at(s)
    cos, sin = math.cos(there.yaw), math.sin(there.yaw)
    along, across = abs(math.cos(actor.yaw - there.yaw)), abs(math.sin(actor.yaw - there.yaw))
    gap = abs(s - now.s) - (ego.body.length + actor.length * along + actor.width * across) / 2
    closing = max(now.speed - actor.vx * cos - actor.vy * sin, _LEADER_SLOWS_BY * now.speed)
    time = max(gap, 0.0) / closing
    offset_then = offset + (actor.vy * cos - actor.vx * sin) * time
    clearance = abs(offset_then - now.offset) - (ego.body.width + actor.length * across + actor.width * along) / 2
    return 1 - (1 - math.tanh(time / _TIME_SCALE)) * (1 - math.tanh(max(clearance, 0.0) / _CLEARANCE_SCALE))
