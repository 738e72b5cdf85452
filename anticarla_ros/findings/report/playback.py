"""One failed drive, as the page's player needs it."""

import base64
from typing import Any

import numpy as np
import shapely

from anticarla_ros.campaign import Store
from anticarla_ros.findings.report.streets import Atlas, boxes, route_path
from anticarla_ros.model import HAZARD_IDS, RATE, ActorKind, Actors, Body, Classes, Infraction, Record, Snapshot
from anticarla_ros.model.actors import class_of

BEFORE_FAILURE = 20.0  # s
AFTER_FAILURE = 5.0  # s
_LOOK_AHEAD = 70.0  # m
_BODY = Body()
_BOX = ("x", "y", "yaw", "length", "width")


def playback_of(store: Store, record: Record, atlas: Atlas, around: Infraction | None = None) -> dict[str, Any] | None:
    """The steps around an infraction, by default the worst. None if the drive left no trace."""
    trace, failure = store.trace(record.test), around or record.result.worst_failure
    end = min(round((failure.time + AFTER_FAILURE) * RATE), len(trace.track) - 1)
    start = max(round((failure.time - BEFORE_FAILURE) * RATE), 0)
    if end <= start:
        return None
    scene, track = store.scene(record.test), trace.track
    body = store.plan.setup.agent.body
    shots = [shot for shot in trace.snapshots if start <= shot.step <= end]
    return {
        "town": atlas.position_of(scene.town),
        "route": route_path(scene.route),
        "rate": RATE,
        "start": start,
        "end": end,
        "failure": min(round(failure.time * RATE), end),
        "body": [body.length, body.width, body.actor_class.name.lower()],
        "names": {actor: name for name, actor in scene.actor_ids.items()},
        "track": [_rounded(row) for row in track[start : end + 1].tolist()],
        "infractions": [vars(found) for found in record.result.infractions],
        "snapshots": [_snapshot(shot, track[shot.step], body, trace.classes) for shot in shots],
        "images": [{"step": shot.step, "url": _data_url(shot.image)} for shot in shots if shot.image],
    }


def gaps(ego: np.void, actors: Actors, body: Body = _BODY) -> tuple[float | None, float | None]:
    """Metres from the ego's body to the nearest actor, and to the nearest in the strip straight ahead of it."""
    x, y, yaw = (float(ego[name]) for name in ("x", "y", "yaw"))
    others = boxes(*(actors[name] for name in _BOX))
    distances = shapely.distance(boxes(x, y, yaw, body.length, body.width), others)
    reach = _LOOK_AHEAD / 2
    strip = boxes(x + reach * np.cos(yaw), y + reach * np.sin(yaw), yaw, _LOOK_AHEAD, body.width)
    ahead = distances[shapely.intersects(strip, others)]
    return min(_rounded(distances), default=None), min(_rounded(ahead), default=None)


def _snapshot(shot: Snapshot, ego: np.void, body: Body, classes: Classes) -> dict[str, Any]:
    nearest, ahead = gaps(ego, shot.actors, body)
    return {
        "step": shot.step,
        "lights": "".join(map(str, shot.lights.tolist())),
        "actors": [_actor(actor, classes) for actor in shot.actors],
        "nearest": nearest,
        "ahead": ahead,
    }


def _actor(actor: np.void, classes: Classes) -> list[object]:
    """Its id, its colour in the key, its box and its class."""
    number = int(actor["id"])
    actor_class = class_of(classes, number, int(actor["kind"]))
    role = "hazard" if number in HAZARD_IDS else ActorKind(actor["kind"]).name.lower()
    return [number, role, *_rounded(actor[name] for name in _BOX), actor_class.name.lower()]


def _rounded(numbers: Any) -> list[float]:
    return [round(float(number), 2) for number in numbers]


def _data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
