"""A drive as a video for a ticket: the top view beside the camera, above a caption."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.findings.report.streets import AREAS, Points, layers_of, stop_lines
from anticarla_ros.findings.report.timeline import Mark, marks_of, speeds_of
from anticarla_ros.model import (
    HAZARD_IDS,
    RATE,
    ActorKind,
    Body,
    EnvironmentFailure,
    InputError,
    Place,
    Result,
    Scene,
    Snapshot,
    Trace,
)
from anticarla_ros.model.actors import class_of
from anticarla_ros.roads import load_map, written_atomically

Image = NDArray[np.uint8]

CODECS = {".mp4": "vp09", ".webm": "VP80", ".avi": "MJPG"}
"""OpenCV's wheels have no H.264 encoder. Browsers play the first two."""
_STEPS = 2
"""Between two pictures."""
_WIDTH, _HEIGHT, _LINE = 560, 360, 22  # pixels; of each of the two views, and of a line of the caption
_PIXELS_PER_METRE = 9.0
_SHIFT = 4
"""Bits of a pixel's fraction in OpenCV's points."""
_IMAGE_LIFE = RATE  # steps
_COLOURS = {
    "ground": "e6ebe4",
    "pavements": "cdd2d8",
    "roads": "5d6673",
    "crosswalks": "858d98",
    "scenery": "b9c0ba",
    "ego": "2186f5",
    "hazard": "f57c1f",
    "vehicle": "252d3a",
    "pedestrian": "a855d9",
    "static": "8a6d4b",
    "paint": "f7f8fa",
    "ink": "17212f",
    "red": "ff453a",
    "yellow": "ffd21f",
    "green": "35d46a",
}
"""As in the report."""
_LIGHTS = ("red", "yellow", "green", "paint", "paint")


def check_video_path(path: Path) -> None:
    if path.suffix.lower() not in CODECS:
        raise InputError(Place("--video"), f"cannot write {path}; end its name with {', '.join(CODECS)}")
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(Place("--video"), f"cannot write {path}; name a file in a folder that exists")


def write_video(path: Path, title: str, scene: Scene, body: Body, result: Result, trace: Trace) -> None:
    """`trace` is a whole one. Where it has no camera frame at all, the video has the top view alone."""
    import cv2

    pictures = _pictures(title, scene, body, result, trace)
    first = next(pictures)
    try:
        with written_atomically(path) as scratch:
            # FFmpeg reads a name as a pattern, so the user's own is kept from it.
            plain = scratch.with_name(f"video{path.suffix.lower()}")
            codec = cv2.VideoWriter.fourcc(*CODECS[path.suffix.lower()])
            writer = cv2.VideoWriter(str(plain.resolve()), codec, RATE / _STEPS, first.shape[1::-1])
            if not writer.isOpened():
                raise EnvironmentFailure(f"OpenCV cannot write a {path.suffix} file here; try {', '.join(CODECS)}")
            writer.write(first)
            for picture in pictures:
                writer.write(picture)
            writer.release()
            plain.replace(scratch)
    except OSError as error:
        raise EnvironmentFailure(f"cannot write {path} ({error.strerror}); name another file") from error


def _pictures(title: str, scene: Scene, body: Body, result: Result, trace: Trace) -> Iterator[Image]:
    view, marks, speeds = _TopView(scene, body, trace), marks_of(scene, result), speeds_of(trace, result)
    has_camera = any(shot.image for shot in trace.snapshots)
    seen, shots = None, iter(trace.snapshots)
    now, coming = next(shots), next(shots, None)
    # A picture is at the later of its steps if that is an impact's.
    impacts = {round(mark.time * RATE) for mark in marks if mark.kind == "impact"}
    for due in range(0, len(trace.track), _STEPS):
        step = min(next((at for at in range(due, due + _STEPS) if at in impacts), due), len(trace.track) - 1)
        seen = now if now.image else seen
        while coming and coming.step <= step:
            now, coming = coming, next(shots, None)
            seen = now if now.image else seen
        views = np.hstack([view.draw(step, now, marks), *([_camera(seen, step)] if has_camera else [])])
        past = [mark for mark in marks if mark.time * RATE <= step + 0.5]
        lines = [f"{step / RATE:.2f} s   {speeds[step]:.0f} km/h   {title}", *map(_caption, _most_telling(past))]
        caption = np.full((3 * _LINE + 8, views.shape[1], 3), _colour("ink"), np.uint8)
        for number, line in enumerate(lines, 1):
            _write(caption, line, (8, number * _LINE), "paint")
        yield np.vstack([views, caption])


def _most_telling(past: Sequence[Mark]) -> list[Mark]:
    """The latest event or fault, and the latest infraction."""
    return [*[mark for mark in past if not mark.place][-1:], *[mark for mark in past if mark.place][-1:]]


def _caption(mark: Mark) -> str:
    return f"{mark.time:.2f}{'' if mark.end is None else f' to {mark.end:.2f}'} s   {mark.text}"


def _camera(shot: Snapshot | None, step: int) -> Image:
    import cv2

    panel = np.full((_HEIGHT, _WIDTH, 3), _colour("ink"), np.uint8)
    if shot is None or step - shot.step > _IMAGE_LIFE:
        _write(panel, "no camera frame", (8, _HEIGHT - 10), "paint")
        return panel
    image = cv2.imdecode(np.frombuffer(shot.image, np.uint8), cv2.IMREAD_COLOR)
    scale = min(_WIDTH / image.shape[1], _HEIGHT / image.shape[0])
    width, height = (max(int(size * scale), 1) for size in image.shape[1::-1])
    top, left = (_HEIGHT - height) // 2, (_WIDTH - width) // 2
    panel[top : top + height, left : left + width] = cv2.resize(image, (width, height))
    _write(panel, f"camera at {shot.step / RATE:.2f} s", (8, _HEIGHT - 10), "paint", "ink")
    return panel


class _TopView:
    """North is up, and the ego is in the middle."""

    def __init__(self, scene: Scene, body: Body, trace: Trace) -> None:
        road_map = load_map(scene.town)
        self._body, self._trace = body, trace
        self._names = {number: name for name, number in scene.actor_ids.items()}
        self._layers = {name: _Shapes(lines) for name, lines in layers_of(road_map).items()}
        self._lights = [_Shapes(stop_lines([light])) for light in road_map.lights]
        self._centre = np.zeros(2)

    def draw(self, step: int, shot: Snapshot, marks: Sequence[Mark]) -> Image:
        import cv2

        image = np.full((_HEIGHT, _WIDTH, 3), _colour("ground"), np.uint8)
        x, y, yaw, _ = self._trace.track[step].tolist()
        self._centre = np.array([x, y])
        for name, shapes in self._layers.items():
            for points in map(self._pixels, shapes.near(self._centre)):
                if name in AREAS:
                    cv2.fillPoly(image, [points], _colour(name), cv2.LINE_AA, _SHIFT)
                else:
                    cv2.polylines(image, [points], False, _colour("paint"), 1 + (name != "broken"), cv2.LINE_AA, _SHIFT)
        for shapes, state in zip(self._lights, shot.lights.tolist(), strict=False):
            lines = list(map(self._pixels, shapes.near(self._centre)))
            cv2.polylines(image, lines, False, _colour(_LIGHTS[state]), 5, cv2.LINE_AA, _SHIFT)
        self._box(image, "ego", x, y, yaw, self._body.length, self._body.width)
        for number, kind, *box in shot.actors[["id", "kind", "x", "y", "yaw", "length", "width"]].tolist():
            self._box(image, "hazard" if number in HAZARD_IDS else ActorKind(kind).name.lower(), *box)
            if number in self._names:
                label = f"{self._names[number]} ({class_of(self._trace.classes, number, kind).name.lower()})"
                _write(image, label, tuple((self._pixels(np.array(box[:2]) + 2.0) >> _SHIFT).tolist()), "ink", "paint")
        for mark in marks:
            if mark.place and mark.time * RATE <= step + 0.5:
                centre, radius = self._pixels(np.array(mark.place)).tolist(), round(4 * _PIXELS_PER_METRE) << _SHIFT
                cv2.circle(image, centre, radius, _colour("red"), 2, cv2.LINE_AA, _SHIFT)
        return image

    def _box(self, image: Image, role: str, x: float, y: float, yaw: float, length: float, width: float) -> None:
        """With a pointed nose, which shows its heading."""
        import cv2

        along, across = (
            np.array([1, 0.8, -1, -1, 0.8]) * max(length, 0.9),
            np.array([0, 1, 1, -1, -1]) * max(width, 0.9),
        )
        corners = complex(x, y) + (along + 1j * across) / 2 * np.exp(1j * yaw)
        points = self._pixels(np.c_[corners.real, corners.imag])
        cv2.fillPoly(image, [points], _colour(role), cv2.LINE_AA, _SHIFT)
        cv2.polylines(image, [points], True, _colour("paint"), 1, cv2.LINE_AA, _SHIFT)

    def _pixels(self, points: Points) -> NDArray[np.int32]:
        placed = (points - self._centre) * (_PIXELS_PER_METRE, -_PIXELS_PER_METRE) + (_WIDTH / 2, _HEIGHT / 2)
        return (placed * 2**_SHIFT).round().astype(np.int32)


class _Shapes:
    """Lines or outlines, of which a picture needs only those in view."""

    def __init__(self, lines: Sequence[Points]) -> None:
        self._lines = [line[:, :2] for line in lines]
        self._bounds = np.array([(line.min(axis=0), line.max(axis=0)) for line in self._lines]).reshape(-1, 2, 2)

    def near(self, centre: Points) -> list[Points]:
        reach = _WIDTH / 2 / _PIXELS_PER_METRE
        in_view = ((self._bounds[:, 0] < centre + reach) & (self._bounds[:, 1] > centre - reach)).all(axis=1)
        return [self._lines[index] for index in np.flatnonzero(in_view)]


def _colour(name: str) -> tuple[int, ...]:
    """In OpenCV's order."""
    return tuple(reversed(bytes.fromhex(_COLOURS[name])))


def _write(image: Image, text: str, at: tuple[Any, ...], colour: str, ground: str = "") -> None:
    import cv2

    font = (cv2.FONT_HERSHEY_SIMPLEX, 0.5)
    if ground:
        (width, height), below = cv2.getTextSize(text, *font, 1)
        cv2.rectangle(image, (at[0] - 2, at[1] - height - 2), (at[0] + width + 2, at[1] + below), _colour(ground), -1)
    cv2.putText(image, text, at, *font, _colour(colour), 1, cv2.LINE_AA)
