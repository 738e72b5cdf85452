"""Puts the story's actors where the scene says."""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from anticarla_ros.model import ACTOR, EGO_ID, ActorClass, ActorModel, Actors, Manoeuvre
from anticarla_ros.model.story import Actor, AtJunction, ChangeSpeed, OnRoute, Placement
from anticarla_ros.model.wording import counted
from anticarla_ros.roads import Course
from anticarla_ros.signals.boxes import SAME_LEVEL, Boxes, distance
from anticarla_ros.story.meeting import find_meeting
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.paths import LaneAcross, across_junction, along_lane, comes_from, lanes_across
from anticarla_ros.story.stage import Stage, Unfit

RUN_UP_TIME = 3.0
"""Seconds for which a vehicle is on its way before it matters."""
_TURNS = {"left": Manoeuvre.LEFT, "straight": Manoeuvre.STRAIGHT, "right": Manoeuvre.RIGHT}
_ROAD_LANES = frozenset({"driving", "parking", "stop", "shoulder", "bus"})
_LEAST_REACH = 100.0  # m of path
_FURTHEST_LANE = 8.0  # m for each lane, with room for a central reservation
_WIDEST_STRIP = 1.0  # m between two lanes that can be driven over
_WAITING_GAP = 1.0  # m before a junction
_TOUCHING = 0.01  # m that two boxes may overlap


def place(stage: Stage, actor: Actor, where: Placement, number: int) -> Mover:
    if isinstance(where, AtJunction):
        return _at_junction(stage, actor, where, number)
    return _on_route(stage, actor, where, number)


def lane_beside(
    stage: Stage, model: ActorModel, path: Course, s: float, offset: float, count: int, *, driving: bool = False
) -> LaneAcross:
    """The lane `count` lanes to the left of the one at that place. Pavements are no lanes for motor vehicles.

    An actor that is `driving` there cannot cross a central reservation.
    """
    kinds = _ROAD_LANES if model.actor_class <= ActorClass.MOTORBIKE else {*_ROAD_LANES, "biking", "sidewalk"}
    lanes = lanes_across(stage.road_map, path, s, offset, kinds)
    own = min(range(len(lanes)), key=lambda index: abs(lanes[index].offset - offset), default=0)
    if not 0 <= own + count < len(lanes):
        there = max(len(lanes) - 1 - own if count > 0 else own, 0)
        raise Unfit(
            f"the road has {counted(there, 'lane') if there else 'no lanes'} on that side, and it needs {abs(count)}"
        )
    crossed = lanes[min(own, own + count) : max(own, own + count) + 1]
    if driving and any(b.offset - a.offset - (a.width + b.width) / 2 > _WIDEST_STRIP for a, b in pairwise(crossed)):
        raise Unfit("a central reservation or an island is in the way")
    return lanes[own + count]


def rows_of(movers: Iterable[Mover]) -> Actors:
    rows = []
    for mover in movers:
        pose, model = mover.pose, mover.model
        velocity = mover.speed * math.cos(pose.yaw), mover.speed * math.sin(pose.yaw)
        size = model.length, model.width, model.height
        rows.append((mover.actor, model.actor_class.kind, pose.x, pose.y, pose.z, pose.yaw, *velocity, *size))
    return np.array(rows, ACTOR)


def overlapped(stage: Stage, mover: Mover, movers: Iterable[Mover]) -> int | None:
    """The id of the ego or of one of the `movers` that the mover is inside."""
    ego = stage.frame.ego
    own = (EGO_ID, 0, ego.x, ego.y, ego.z, ego.yaw, 0, 0, ego.body.length, ego.body.width, ego.body.height)
    others = np.concatenate([np.array([own], ACTOR), rows_of(movers)])
    new = Boxes.of(rows_of([mover]).repeat(len(others)))
    new = new._replace(half_length=new.half_length - _TOUCHING, half_width=new.half_width - _TOUCHING)
    is_inside = (distance(new, Boxes.of(others)) == 0.0) & (abs(others["z"] - new.z) < SAME_LEVEL)
    return int(others["id"][is_inside.argmax()]) if is_inside.any() else None


def _on_route(stage: Stage, actor: Actor, where: OnRoute, number: int) -> Mover:
    path, start = stage.road
    if round(where.at) > round(stage.course.length):
        raise Unfit(f"at {where.at:.0f} m it lies past the end of the route, at {stage.course.length:.0f} m")
    if where.at < -start:
        raise Unfit(f"at {where.at:.0f} m it lies before the road begins, at {-start:.0f} m")
    s, centre, facing, left = start + where.at, 0.0, 0.0, 1.0
    if where.lane:
        try:
            beside = lane_beside(stage, actor.model, path, s, 0.0, where.lane)
        except Unfit as unfit:
            raise Unfit(f"there is no lane {where.lane} at {where.at:.0f} m: {unfit}") from None
        if beside.lane.kind == "driving":
            near = path.pose_at(s, beside.offset)
            path, s = along_lane(stage.road_map, beside.lane, stage.road[0], near, _reach(stage, actor))
            pose, left = path.pose_at(s), 1.0 if beside.is_same_way else -1.0
            if math.hypot(pose.x - near.x, pose.y - near.y) > _FURTHEST_LANE * abs(where.lane):
                raise Unfit(f"lane {where.lane} leaves the route at the junction at {where.at:.0f} m")
        else:
            centre, facing = beside.offset, 0.0 if beside.is_same_way else math.pi
    mover = Mover(number, actor.model, path, s, centre + left * where.lateral, facing + where.heading, actor.speed)
    mover.lane_centre, mover.lane_heading, mover.left = centre, facing, left
    return mover


def _at_junction(stage: Stage, actor: Actor, where: AtJunction, number: int) -> Mover:
    road_map = stage.road_map
    ahead = (each for each in stage.junctions if each.end > max(where.at, stage.s))
    own = next((each for each in ahead if road_map.junctions[each.movement.junction].is_intersection), None)
    if own is None:
        raise Unfit(f"the route has no junction from {where.at:.0f} m on")
    movements = (road_map.movements[index] for index in road_map.junctions[own.movement.junction].movements)
    arriving = [each for each in movements if comes_from(road_map, each, own.movement) == where.approach]
    ways = [each for each in arriving if each.turn is _TURNS[where.turn]]
    if not ways:
        side = "from the opposite side" if where.approach == "opposite" else f"from the {where.approach}"
        lacks = f"no way {side} that goes {where.turn}" if arriving else f"no road {side}"
        raise Unfit(f"the junction at {max(own.start, 0.0):.0f} m has {lacks}")
    rivals = {conflict.other for conflict in own.movement.conflicts}
    reach = _reach(stage, actor)
    path, entry = across_junction(road_map, min(ways, key=lambda way: way.index not in rivals), reach, reach)
    waiting = entry - actor.model.length / 2 - _WAITING_GAP
    mover = Mover(number, actor.model, path, waiting, where.lateral, speed=actor.speed)
    mover.lane_centre = 0.0
    mover.s = max(waiting - _run_up(stage, actor, mover), min(waiting, actor.model.length / 2))
    return mover


def _run_up(stage: Stage, actor: Actor, waiting: Mover) -> float:
    """How far before its place at the junction an actor starts. One that is to meet the ego must be able to."""
    changes = _speed_changes(stage, actor)
    change = next((each for each in changes if each.meet is not None and each.speed > 0.0), None)
    if change is None or change.meet is None:
        return RUN_UP_TIME * max(actor.speed, 0.0)
    try:
        meeting = find_meeting(stage, waiting, change.speed, change.meet)
    except Unfit:
        return RUN_UP_TIME * change.speed
    scene = stage.scene
    time = (meeting.s - stage.s) / max(scene.ego.initial_speed, scene.target_speed, 0.1)
    if actor.speed > 0.0:
        return max((actor.speed + change.speed) / 2 * time - meeting.way, 0.0)
    lost = change.speed / (2 * change.acceleration) if change.acceleration else 0.0
    return max(min(change.speed * (RUN_UP_TIME + lost), change.speed * (0.9 * time - lost) - meeting.way), 0.0)


def _speed_changes(stage: Stage, actor: Actor) -> list[ChangeSpeed]:
    actions = (action for event in stage.scene.story.events if event.actor == actor.name for action in event.actions)
    return [action for action in actions if isinstance(action, ChangeSpeed)]


def _reach(stage: Stage, actor: Actor) -> float:
    """How much path the actor can use up."""
    fastest = max(map(abs, [actor.speed, *(change.speed for change in _speed_changes(stage, actor))]))
    return _LEAST_REACH + fastest * min(stage.scene.duration, 120.0)
