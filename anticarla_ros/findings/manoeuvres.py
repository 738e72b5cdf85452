"""What a road user was doing when it was hit, read from the trace. So it does not matter how the scene is written."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anticarla_ros import model
from anticarla_ros.model import RATE, Infraction, Route, Scene, Trace

LOOK_BACK = 2.5  # s
_STANDING = 0.3  # m/s
_BRAKING = 2.0  # m/s lost
_OUT_OF_LANE = 1.8  # m from the ego's path
_ACROSS = math.radians(35)
_LANE_CHANGES = (model.Manoeuvre.CHANGE_LEFT, model.Manoeuvre.CHANGE_RIGHT)
_AFTER_A_CHANGE = 15.0  # m


@dataclass(frozen=True)
class Manoeuvre:
    """`verb` follows "the car", and is empty where it is not known. One bug can show from either `side`."""

    verb: str = ""
    side: str = ""


def manoeuvre_of(hit: Infraction, scene: Scene, trace: Trace) -> Manoeuvre:
    shots = [shot for shot in trace.snapshots if 0 <= hit.time - shot.step / RATE <= LOOK_BACK and len(shot.actors)]
    if not (hit.is_collision and shots) or (hit.kind == "collisions_layout" and not hit.other):
        return Manoeuvre()
    last, ego = shots[-1].actors, trace.track[shots[-1].step]
    nearest = last["id"][np.argmin(np.hypot(last["x"] - ego["x"], last["y"] - ego["y"]))]
    victim = scene.actor_ids.get(hit.other, nearest)
    seen = {shot.step: row for shot in shots for row in shot.actors[shot.actors["id"] == victim]}
    if not seen:
        return Manoeuvre()
    speeds = [row["vx"] * math.cos(row["yaw"]) + row["vy"] * math.sin(row["yaw"]) for row in seen.values()]
    if max(map(abs, speeds)) < _STANDING:
        return Manoeuvre("blocks the way")
    if min(speeds) < -_STANDING:
        return Manoeuvre("reverses")
    # The ego may be turning, so their directions are compared where the other is first seen to move.
    step = next(step for step, speed in zip(seen, speeds, strict=True) if speed >= _STANDING)
    turn = math.remainder(seen[step]["yaw"] - trace.track[step]["yaw"], math.tau)
    if abs(turn) > _ACROSS:
        is_oncoming = abs(turn) > math.pi - _ACROSS
        return Manoeuvre("comes the other way") if is_oncoming else Manoeuvre("crosses", _side(-turn))
    path = trace.track[step : shots[-1].step + 1]
    return _along(hit, scene.route, seen[step], path, max(speeds) - speeds[-1])


def _along(hit: Infraction, route: Route, actor: np.void, path: NDArray[np.void], speed_lost: float) -> Manoeuvre:
    """`actor` is as it was when the ego began that path."""
    if _is_changing_lane(route, hit) and not _is_ahead(actor, path[0]):
        return Manoeuvre("is in the lane that the ego changes to")
    if abs(offset := _offset(actor, path)) > _OUT_OF_LANE:
        return Manoeuvre("cuts in", _side(offset)) if hit.other else Manoeuvre("is in the next lane")
    return Manoeuvre("brakes ahead" if speed_lost > _BRAKING else "moves ahead in the same lane")


def _is_changing_lane(route: Route, hit: Infraction) -> bool:
    changing = (point for point in route.waypoints if point.manoeuvre in _LANE_CHANGES)
    return any(math.hypot(point.x - hit.x, point.y - hit.y) < _AFTER_A_CHANGE for point in changing)


def _is_ahead(actor: np.void, ego: np.void) -> bool:
    along = (actor["x"] - ego["x"]) * math.cos(ego["yaw"]) + (actor["y"] - ego["y"]) * math.sin(ego["yaw"])
    return bool(along > actor["length"])


def _offset(actor: np.void, path: NDArray[np.void]) -> float:
    """To the left of the path."""
    near = path[np.argmin(np.hypot(path["x"] - actor["x"], path["y"] - actor["y"]))]
    return (actor["y"] - near["y"]) * math.cos(near["yaw"]) - (actor["x"] - near["x"]) * math.sin(near["yaw"])


def _side(leftward: float) -> str:
    return "from the left" if leftward > 0 else "from the right"
