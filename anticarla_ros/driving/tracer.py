"""Collects the trace of a test while it is driven."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import (
    ACTOR,
    COMMAND,
    HAZARD_IDS,
    MOTION,
    RATE,
    TRACK,
    ActorClass,
    Control,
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
WHOLE_STEPS = 2
"""Between the snapshots, and the images, of a whole trace."""
BEFORE_CLOSE_CALL = 6.0  # s
AFTER_CLOSE_CALL = 2.0  # s
MARGIN_FOR_IMAGES = 0.25


class Tracer:
    def __init__(self, sensors: tuple[Sensor, ...], *, has_story: bool = True, whole: bool = False) -> None:
        self._snapshot_steps, self._image_steps = (WHOLE_STEPS,) * 2 if whole else (SNAPSHOT_STEPS, IMAGE_STEPS)
        self._has_story = has_story
        self._cameras = [sensor.id for sensor in sensors if sensor.kind is SensorKind.RGB]
        self._track: list[tuple[float, float, float, float]] = []
        self._snapshots: list[Snapshot] = []
        self._scripted: list[bytes] = []
        self._classes: dict[int, ActorClass] = {}
        self._commands: list[tuple[float, float, float]] = []
        self._next_image = 0
        self._frame: Frame | None = None

    def add_frame(self, frame: Frame) -> None:
        ego, actors = frame.ego, frame.actors
        self._track.append((ego.x, ego.y, ego.yaw, ego.speed))
        self._scripted.append(actors.compress(actors["id"] < HAZARD_IDS.stop).tobytes() if self._has_story else b"")
        is_impact = bool(frame.collisions) and not (self._frame and self._frame.collisions)
        self._frame = frame
        if is_impact:
            self._next_image = frame.step
        if is_impact or frame.step % self._snapshot_steps == 0:
            self._take_snapshot(frame)

    def add_command(self, control: Control) -> None:
        self._commands.append((control.throttle, control.brake, control.steer))

    def add_observation(self, observation: Observation) -> None:
        """Now and then, keeps what a camera gave the stack, faults included."""
        if observation.step < self._next_image or self._frame is None:
            return
        images = (observation.readings.get(camera) for camera in self._cameras)
        if (image := next((image for image in images if isinstance(image, np.ndarray)), None)) is not None:
            if self._snapshots[-1].step != self._frame.step:
                self._take_snapshot(self._frame)
            self._snapshots[-1] = replace(self._snapshots[-1], image=_jpeg(image))
            self._next_image = observation.step + self._image_steps

    def trace(self) -> Trace:
        track, commands = np.array(self._track, TRACK), np.array(self._commands, COMMAND)
        return Trace(track, tuple(self._snapshots), self._motion(), self._classes, commands)

    def _take_snapshot(self, frame: Frame) -> None:
        ego, actors = frame.ego, frame.actors
        self._classes.update(frame.classes)
        near = np.hypot(actors["x"] - ego.x, actors["y"] - ego.y) < SNAPSHOT_RANGE
        self._snapshots.append(Snapshot(frame.step, actors.compress(near), frame.lights.copy()))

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


def worth_keeping(trace: Trace, result: Result, *, whole: bool = False) -> Trace:
    """The motion up to the end. A failure or an excuse also keeps its surroundings, and the images around it.

    Another pass keeps its surroundings around its close call, and the images there if the call was very close.
    """
    trace = trace.until(round(result.simulated_seconds * RATE))
    if whole:
        return trace
    if result.status is Status.FAILED or result.excused:
        moment = (result.worst_failure if result.status is Status.FAILED else result.excused[0]).time
        return replace(trace, snapshots=_with_images_around(trace.snapshots, moment))
    shots: tuple[Snapshot, ...] = ()
    if result.close_call and (time := result.close_call.time) is not None:
        shots = tuple(
            shot for shot in trace.snapshots if -BEFORE_CLOSE_CALL <= shot.step / RATE - time <= AFTER_CLOSE_CALL
        )
        shots = _with_images_around(shots, time if (result.margin or 0.0) <= MARGIN_FOR_IMAGES else math.inf)
    seen = {actor for shot in shots for actor in shot.actors["id"].tolist()}
    classes = {actor: found for actor, found in trace.classes.items() if actor in HAZARD_IDS or actor in seen}
    return replace(trace, snapshots=shots, classes=classes)


def _with_images_around(shots: tuple[Snapshot, ...], moment: float) -> tuple[Snapshot, ...]:
    return tuple(
        shot
        if -IMAGES_BEFORE_FAILURE <= shot.step / RATE - moment <= IMAGES_AFTER_FAILURE
        else replace(shot, image=b"")
        for shot in shots
    )
