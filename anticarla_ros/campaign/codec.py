"""How values are written in the store. A change here is a change of its format."""

import io
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from anticarla_ros.campaign.plan import Plan
from anticarla_ros.model import ACTOR, ActorClass, Result, Route, Scene, Snapshot, Town, Trace, Value

PLAN = TypeAdapter(Plan)
VALUES = TypeAdapter(dict[str, Value])
TELL = TypeAdapter(tuple[float | None, str])
VERSIONS = TypeAdapter(dict[str, str])
RESULT = TypeAdapter(Result)
ROUTE = TypeAdapter(Route)
_SCENE = TypeAdapter(Scene)


def pack_scene(scene: Scene) -> str:
    """Leaves out the map and the waypoints, which many tests share."""
    bare = replace(scene, town=Town(scene.town.name, b""), route=Route(scene.route.name, ()))
    return _SCENE.dump_json(bare).decode()


def unpack_scene(text: str, packed_town: bytes, route: Route) -> Scene:
    bare = unpack_bare_scene(text)
    return replace(bare, town=Town(bare.town.name, packed_town), route=route)


def unpack_bare_scene(text: str) -> Scene:
    return _SCENE.validate_json(text)


def pack_trace(trace: Trace) -> bytes:
    """A NumPy archive, with the snapshots' arrays end to end."""
    shots = trace.snapshots
    archive = io.BytesIO()
    np.savez_compressed(
        archive,
        track=trace.track,
        steps=np.array([shot.step for shot in shots], np.int64),
        actor_ends=np.cumsum([len(shot.actors) for shot in shots], dtype=np.int64),
        actors=np.concatenate([np.empty(0, ACTOR), *(shot.actors for shot in shots)]),
        lights=np.array([shot.lights for shot in shots], np.uint8),
        image_ends=np.cumsum([len(shot.image) for shot in shots], dtype=np.int64),
        images=np.frombuffer(b"".join(shot.image for shot in shots), np.uint8),
        motion=trace.motion,
        commands=trace.commands,
        classes=np.array(list(trace.classes.items()), np.uint32).reshape(-1, 2),
    )
    return archive.getvalue()


def unpack_trace(packed: bytes) -> Trace:
    with np.load(io.BytesIO(packed)) as archive:
        actors = np.split(archive["actors"], archive["actor_ends"])
        images = np.split(archive["images"], archive["image_ends"])
        snapshots = (
            Snapshot(int(step), actors[index], lights, images[index].tobytes())
            for index, (step, lights) in enumerate(zip(archive["steps"], archive["lights"], strict=True))
        )
        if "motion" not in archive:  # Format 1
            return Trace(archive["track"], tuple(snapshots))
        classes = {actor: ActorClass(number) for actor, number in archive["classes"].tolist()}
        commands = archive["commands"] if "commands" in archive else Trace().commands
        return Trace(archive["track"], tuple(snapshots), archive["motion"], classes, commands)


def unpack_track(packed: bytes) -> NDArray[np.void]:
    with np.load(io.BytesIO(packed)) as archive:
        return archive["track"]
