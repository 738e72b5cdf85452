"""Collects the trace of a test while it is driven."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import (
    ACTOR,
    HAZARD_IDS,
    MOTION,
    RATE,
    TRACK,
    ActorClass,
    Frame,
    Observation,
    Result,
    Sensor,
    SensorKind,
    Snapshot,
    Status,
    Trace,
)

SNAPSHOT_STEPS = 4
SNAPSHOT_RANGE = 70.0  # m
IMAGE_STEPS = 8
IMAGE_WIDTH = 320  # pixels, at most
IMAGE_QUALITY = 70
IMAGES_BEFORE_FAILURE = 6.0  # s
IMAGES_AFTER_FAILURE = 1.0  # s


class Tracer:
    def __init__(self, sensors: tuple[Sensor, ...], *, has_story: bool = True) -> None:
        self._has_story = has_story
        self._cameras = [sensor.id for sensor in sensors if sensor.kind is SensorKind.RGB]
        self._track: list[tuple[float, float, float, float]] = []
        self._snapshots: list[Snapshot] = []
        self._scripted: list[bytes] = []
        self._classes: dict[int, ActorClass] = {}
        self._next_image = 0

    def add_frame(self, frame: Frame) -> None:
        ego, actors = frame.ego, frame.actors
        self._track.append((ego.x, ego.y, ego.yaw, ego.speed))
        self._scripted.append(actors[actors["id"] < HAZARD_IDS.stop].tobytes() if self._has_story else b"")
        if frame.step % SNAPSHOT_STEPS == 0:
            self._classes.update(frame.classes)
            near = np.hypot(actors["x"] - ego.x, actors["y"] - ego.y) < SNAPSHOT_RANGE
            self._snapshots.append(Snapshot(frame.step, actors[near], frame.lights.copy()))

    def add_observation(self, observation: Observation) -> None:
        """Now and then, keeps what a camera gave the stack, faults included."""
        if observation.step < self._next_image:
            return
        images = (observation.readings.get(camera) for camera in self._cameras)
        if (image := next((image for image in images if isinstance(image, np.ndarray)), None)) is not None:
            self._snapshots[-1] = replace(self._snapshots[-1], image=_jpeg(image))
            self._next_image = observation.step + IMAGE_STEPS

    def trace(self) -> Trace:
        return Trace(np.array(self._track, TRACK), tuple(self._snapshots), self._motion(), self._classes)

    def _motion(self) -> NDArray[np.void]:
        rows = np.frombuffer(b"".join(self._scripted), ACTOR)
        motion = np.empty(len(rows), MOTION)
        motion["step"] = np.repeat(
            np.arange(len(self._scripted)), [len(part) // ACTOR.itemsize for part in self._scripted]
        )
        for name in ("id", "x", "y", "yaw", "length", "width"):
            motion[name] = rows[name]
        motion["speed"] = rows["vx"] * np.cos(rows["yaw"]) + rows["vy"] * np.sin(rows["yaw"])
        return motion


def _jpeg(image: NDArray[Any]) -> bytes:
    import cv2

    height, width = image.shape[:2]
    if width > IMAGE_WIDTH:
        size = (IMAGE_WIDTH, max(1, height * IMAGE_WIDTH // width))
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, IMAGE_QUALITY])[1].tobytes()


def worth_keeping(trace: Trace, result: Result) -> Trace:
    """The motion up to the end. A failure or an excuse also keeps its surroundings, and the images around it."""
    trace = trace.until(round(result.simulated_seconds * RATE))
    if result.status is not Status.FAILED and not result.excused:
        scripted = {actor: found for actor, found in trace.classes.items() if actor in HAZARD_IDS}
        return replace(trace, snapshots=(), classes=scripted)
    moment = (result.worst_failure if result.status is Status.FAILED else result.excused[0]).time
    snapshots = (
        shot
        if -IMAGES_BEFORE_FAILURE <= shot.step / RATE - moment <= IMAGES_AFTER_FAILURE
        else replace(shot, image=b"")
        for shot in trace.snapshots
    )
    return replace(trace, snapshots=tuple(snapshots))
