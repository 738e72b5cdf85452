"""One drive, as the page's player needs it."""

import base64
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.campaign import Store
from anticarla_ros.findings.report.attachments import bag_start
from anticarla_ros.findings.report.streets import Atlas, route_path
from anticarla_ros.findings.report.timeline import as_it_arrived, marks_of, scripted_snapshots, speeds_of
from anticarla_ros.model import (
    ACTOR,
    HAZARD_IDS,
    RATE,
    ActorKind,
    Actors,
    Body,
    Record,
    Result,
    Snapshot,
    Status,
    Trace,
)
from anticarla_ros.model.actors import class_of
from anticarla_ros.signals.boxes import Boxes, distance

BEFORE_MOMENT = 20.0  # s
AFTER_MOMENT = 5.0  # s
_LOOK_AHEAD = 70.0  # m
_IMAGE_STEPS = 4
_BODY = Body()


def playback_of(store: Store, record: Record, atlas: Atlas, whole: Trace | None = None) -> dict[str, Any] | None:
    """The steps around what matters in a test, or all of a trace that is given. None if the drive left no trace."""
    trace, result = store.trace(record.test) if whole is None else whole, record.result
    if len(trace.track) < 2:
        return None
    scene, last = store.scene(record.test), len(trace.track) - 1
    moments = [min(round(time * RATE), last) for time in _moments(result)]
    kept = trace.snapshots or scripted_snapshots(trace)
    start, end = kept[0].step, last if result.status is not Status.PASSED else min(kept[-1].step + 3, last)
    if whole is None and moments:
        start = max(start, min(moments) - round(BEFORE_MOMENT * RATE))
        end = min(end, max(moments) + round(AFTER_MOMENT * RATE))
    if end <= start:
        return None
    shots = [shot for shot in kept if start <= shot.step <= end]
    body, steps = scene.story.ego_body(store.plan.setup.agent.body), slice(start, end + 1)
    commands = as_it_arrived(trace.commands, result)[steps]
    return {
        "town": atlas.position_of(scene.town),
        "route": route_path(scene.route),
        "rate": RATE,
        "start": start,
        "end": end,
        "moment": min(max(moments[0], start), end) if moments else start,
        "body": [body.length, body.width, body.actor_class.name.lower()],
        "track": {name: _rounded(trace.track[name][steps]) for name in ("x", "y", "yaw")},
        "speed": _rounded(speeds_of(trace, result)[steps], 1),
        "commands": {name: _rounded(commands[name]) for name in ("throttle", "brake", "steer")}
        if any(commands[name].any() for name in ("throttle", "brake", "steer"))
        else None,
        "marks": list(map(asdict, marks_of(scene, result))),
        "bagStart": bag_start(store.folder, record.test),
        "scriptedOnly": not trace.snapshots,
        "cast": _cast(shots, trace, {number: name for name, number in scene.actor_ids.items()}),
        "snapshots": _snapshots(shots, trace.track, body),
        "images": [{"step": shot.step, "url": _data_url(shot.image)} for shot in _with_images(shots, moments)],
    }


def _moments(result: Result) -> list[float]:
    """The times that a player must show. It opens at the first."""
    worst = [result.worst_failure.time] if result.status is Status.FAILED else []
    others = [found.time for found in sorted(result.infractions, key=lambda found: not found.is_collision)]
    call = result.close_call
    return [*worst, *others] or ([call.time] if call and call.time is not None else [])


def _with_images(shots: Sequence[Snapshot], moments: Sequence[int]) -> list[Snapshot]:
    """A whole trace has more frames than a page should hold."""
    kept: list[Snapshot] = []
    for shot in shots:
        if shot.image and (not kept or shot.step - kept[-1].step >= _IMAGE_STEPS or shot.step in moments):
            kept.append(shot)
    return kept


def gaps(ego: np.void, actors: Actors) -> tuple[float | None, float | None]:
    """Metres from the ego's body to the nearest actor, and to the nearest in the strip straight ahead of it."""
    metres, is_ahead = _gaps(np.repeat(ego, len(actors)), actors, _BODY)
    return min(_rounded(metres), default=None), min(_rounded(metres[is_ahead]), default=None)


def _gaps(egos: NDArray[np.void], actors: Actors, body: Body) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """For each pair: the metres between the two bodies, and whether the actor is in the strip ahead of the ego."""
    others, ones = Boxes.of(actors), np.ones(len(actors))
    centre, direction = egos["x"] + 1j * egos["y"].astype(float), np.exp(1j * egos["yaw"].astype(float))
    ego = Boxes(centre, direction, 0 * direction, ones * body.length / 2, ones * body.width / 2, others.z)
    strip = ego._replace(centre=centre + direction * _LOOK_AHEAD / 2, half_length=ones * _LOOK_AHEAD / 2)
    return distance(ego, others), distance(strip, others) == 0


def _snapshots(shots: Sequence[Snapshot], track: NDArray[np.void], body: Body) -> list[dict[str, Any]]:
    counts = [len(shot.actors) for shot in shots]
    actors = np.frombuffer(b"".join(shot.actors.tobytes() for shot in shots), ACTOR)
    apart, is_ahead = _gaps(track[np.repeat(np.array([shot.step for shot in shots], int), counts)], actors, body)
    metres, ahead = _rounded(apart), is_ahead.tolist()
    rows = list(zip(actors["id"].tolist(), *(_rounded(actors[name]) for name in ("x", "y", "yaw")), strict=True))
    return [
        {
            "step": shot.step,
            "lights": "".join(map(str, shot.lights.tolist())),
            "actors": rows[end - count : end],
            "nearest": min(metres[end - count : end], default=None),
            "ahead": min((metres[row] for row in range(end - count, end) if ahead[row]), default=None),
        }
        for shot, count, end in zip(shots, counts, np.cumsum(counts, dtype=int).tolist(), strict=True)
    ]


def _cast(shots: Sequence[Snapshot], trace: Trace, names: dict[int, str]) -> dict[int, dict[str, Any]]:
    """What each actor is. Its `role` is its colour in the key."""
    actors = np.frombuffer(b"".join(shot.actors.tobytes() for shot in shots), ACTOR)
    firsts = actors[np.unique(actors["id"], return_index=True)[1]]
    return {
        number: {
            "role": "hazard" if number in HAZARD_IDS else ActorKind(kind).name.lower(),
            "shape": [round(length, 2), round(width, 2), class_of(trace.classes, number, kind).name.lower()],
            "name": names.get(number, ""),
        }
        for number, kind, length, width in firsts[["id", "kind", "length", "width"]].tolist()
    }


def _rounded(numbers: NDArray[Any], places: int = 2) -> list[float]:
    return np.nan_to_num(numbers.astype(float)).round(places).tolist()


def _data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
