"""The geometry that all cameras share: what is seen at each pixel, and how far away."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from anticarla_ros.model import EGO_ID, ActorKind, Frame, Sensor

from . import raster
from .figures import SIZES, figure
from .geometry import in_map, pose_matrix
from .surfaces import paint_of
from .world import World

FARTHEST = 1000.0
"""The depth of the sky in metres, as in CARLA."""
SKY = paint_of("sky")
_ACTOR_SIGHT = 250.0  # m


@dataclass(frozen=True, eq=False)
class View:
    """The paint of each pixel, and one over its depth along the camera's axis."""

    pose: np.ndarray
    paints: np.ndarray
    nearness: np.ndarray


class Pinhole:
    """The model of the bridge's `camera_info`. Pixel (0, 0) covers the square from (0, 0) to (1, 1)."""

    def __init__(self, sensor: Sensor) -> None:
        self._mount = sensor.mount
        self.width, self.height = int(sensor.number("image_size_x")), int(sensor.number("image_size_y"))
        focal = self.width / (2 * math.tan(math.radians(sensor.number("fov")) / 2))
        self._intrinsics = np.array([(self.width / 2, -focal, 0), (self.height / 2, 0, -focal), (1, 0, 0)])
        columns, rows, depths = self._intrinsics
        sides = np.array([columns, rows, self.width * depths - columns, self.height * depths - rows])
        self._inward_normals = sides / np.linalg.norm(sides, axis=1, keepdims=True)

    def rays(self) -> np.ndarray:
        """3 x pixels: the unit ray through the centre of each, as forward, left and up."""
        rows, columns = np.indices((self.height, self.width)).reshape(2, -1) + 0.5
        rays = np.linalg.solve(self._intrinsics, [columns, rows, np.ones_like(rows)])
        return np.ascontiguousarray(rays / np.linalg.norm(rays, axis=0), np.float32)

    def view(self, world: World, frame: Frame) -> View:
        pose = in_map(self._mount, frame.ego)
        shape = (self.height, self.width)
        view = View(pose, np.full(shape, SKY, np.uint16), np.full(shape, 1 / FARTHEST, np.float32))
        projection = self._intrinsics @ np.linalg.inv(pose)[:3]
        for layer in world.layers:
            runs = layer.runs[self._in_sight(pose, layer.centres, layer.radii, layer.sight)]
            raster.draw(layer.triangles, layer.paints, runs, projection, view.nearness, view.paints)
        _draw_whole(*world.lamps(frame.lights), projection, view)

        actors = frame.actors
        centres = np.column_stack([actors["x"], actors["y"], actors["z"]])
        radii = (actors["length"] + actors["width"]) / 2 + actors["height"]
        for actor in actors[self._in_sight(pose, centres, radii, _ACTOR_SIGHT)].tolist():
            _draw_actor(actor, 0.0, frame.time, projection, view)
        ego, body = frame.ego, frame.ego.body
        own = (EGO_ID, ActorKind.VEHICLE, ego.x, ego.y, ego.z, ego.yaw, 0, 0, body.length, body.width, body.height)
        _draw_actor(own, ego.pitch, frame.time, projection, view)
        return view

    def _in_sight(self, pose: np.ndarray, centres: np.ndarray, radii: np.ndarray, sight: float) -> np.ndarray:
        local = pose[:3, :3].T @ (centres - pose[:3, 3]).T
        return ((self._inward_normals @ local).min(axis=0) > -radii) & (local[0] < sight + radii)


def _draw_actor(row: tuple[Any, ...], pitch: float, time: float, projection: np.ndarray, view: View) -> None:
    actor, number, x, y, z, yaw, vx, vy, *size = row
    kind = ActorKind(number)
    placement = pose_matrix(x, y, z, yaw, pitch)
    placement[:3, :3] *= np.divide(size, SIZES[kind])
    _draw_whole(*figure(kind, actor, yaw, math.hypot(vx, vy), time), projection @ placement, view)


def _draw_whole(triangles: np.ndarray, paints: np.ndarray, projection: np.ndarray, view: View) -> None:
    raster.draw(triangles, paints, np.array([(0, len(paints))]), projection, view.nearness, view.paints)
