"""The geometry that all cameras share: what is seen at each pixel, and how far away."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ACTOR, EGO_ID, ActorKind, Actors, Body, Frame, Sensor
from anticarla_ros.model.actors import Classes

from . import raster
from .figures import bounding_spheres, paints_of, staged
from .geometry import from_middle, in_map, inverse, on_ego
from .surfaces import paint_of
from .world import TownMesh

FARTHEST = 1000.0
"""The depth of the sky in metres, as in CARLA."""
_SOLID_SIGHT, _DETAIL_SIGHT = 400.0, 140.0  # m


class View(NamedTuple):
    """For each pixel, one over its depth along the camera's axis, and its paint."""

    nearness: NDArray[Any]
    paints: NDArray[Any]


class Pinhole:
    """The model of the bridge's `camera_info`. Pixel (0, 0) covers the square from (0, 0) to (1, 1)."""

    def __init__(self, sensor: Sensor) -> None:
        self._mount = sensor.mount
        self.width, self.height = int(sensor.number("image_size_x")), int(sensor.number("image_size_y"))
        focal = self.width / (2 * math.tan(math.radians(sensor.number("fov")) / 2))
        self._intrinsics = np.array([(self.width / 2, -focal, 0), (self.height / 2, 0, -focal), (1, 0, 0)])
        columns, rows, depths = self._intrinsics
        sides = np.array([columns, rows, self.width * depths - columns, self.height * depths - rows])
        self._sides = sides / np.linalg.norm(sides, axis=1, keepdims=True)
        self._background = lru_cache(maxsize=1)(self._own_car)

    def rays(self) -> NDArray[Any]:
        """Height x 3 x width: the unit ray through the centre of each pixel, as forward, left and up."""
        rows, columns = np.indices((self.height, self.width), np.float32) + 0.5
        pixels = np.stack([columns, rows, np.ones_like(rows)], axis=1)
        rays = np.linalg.inv(self._intrinsics).astype(np.float32) @ pixels
        return rays / np.linalg.norm(rays, axis=1, keepdims=True)

    def view(self, world: TownMesh, frame: Frame) -> View:
        to_eye = inverse(in_map(self._mount, frame.ego))
        projection = self._intrinsics @ to_eye
        view = View(*map(np.copy, self._background(frame.ego.body)))
        for layer, sight in ((world.solids, _SOLID_SIGHT), (world.details, _DETAIL_SIGHT)):
            runs = layer.runs_in_sight(to_eye, self._sides, sight)
            raster.draw(layer.triangles, layer.paints, runs, projection, tuple(view))
        _draw_whole(*world.lamps(frame.lights), projection, view)
        rows = raster.in_sight(bounding_spheres(frame.actors), to_eye, self._sides, _SOLID_SIGHT)
        _draw_actors(frame.actors[rows], frame.time, frame.classes, projection, view)
        return view

    def _own_car(self, body: Body) -> View:
        """The ego against the sky. It keeps its place in the image, so it is drawn once, shaded as if it faced east."""
        shape = (self.height, self.width)
        view = View(np.full(shape, 1 / FARTHEST, np.float32), np.full(shape, paint_of("sky"), np.uint16))
        mount = from_middle(self._mount, body)
        is_inside = abs(mount.x) < body.length / 2 and abs(mount.y) < body.width / 2 and mount.z < body.height
        # Only the default car's shape is the one that a rig was made for. Any other might wall the camera in.
        if is_inside and replace(body, origin=0.0) != Body():
            return view
        ego = np.array([(EGO_ID, ActorKind.VEHICLE, 0, 0, 0, 0, 0, 0, body.length, body.width, body.height)], ACTOR)
        _draw_actors(ego, 0.0, {EGO_ID: body.actor_class}, self._intrinsics @ inverse(on_ego(mount)), view)
        return view


def _draw_actors(actors: Actors, time: float, classes: Classes, projection: NDArray[Any], view: View) -> None:
    if len(actors):
        corners, figures = staged(actors, time, classes)
        _draw_whole(corners.reshape(-1, 3, 3), paints_of(figures, actors["yaw"]), projection, view)


def _draw_whole(triangles: NDArray[Any], paints: NDArray[Any], projection: NDArray[Any], view: View) -> None:
    raster.draw(triangles, paints, np.array([(0, len(paints))]), projection, tuple(view))
