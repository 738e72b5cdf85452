"""Triangles with materials, and the few shapes that everything is built from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .surfaces import nearest_facings, paint_of

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Mesh:
    """N x 3 x 3 corners, anticlockwise as seen from outside, and the first paint of each face's material."""

    triangles: NDArray[Any]
    materials: NDArray[Any]

    def placed(self, pose: NDArray[Any]) -> "Mesh":
        return Mesh((self.triangles @ pose[:3, :3].T + pose[:3, 3]).astype(np.float32), self.materials)

    def paints(self) -> NDArray[Any]:
        first, second, third = self.triangles.transpose(1, 0, 2)
        return self.materials + nearest_facings(np.cross(second - first, third - first))


def joined(meshes: Iterable[Mesh]) -> Mesh:
    parts = [triangles("sky", []), *meshes]
    return Mesh(np.concatenate([part.triangles for part in parts]), np.concatenate([part.materials for part in parts]))


def triangles(material: str, corners: ArrayLike) -> Mesh:
    faces = np.asarray(corners, np.float32).reshape(-1, 3, 3)
    return Mesh(faces, np.full(len(faces), paint_of(material), np.uint16))


def quads(material: str, corners: ArrayLike) -> Mesh:
    return triangles(material, np.reshape(corners, (-1, 4, 3))[:, [0, 1, 2, 0, 2, 3]])


def ribbon(material: str, left: NDArray[Any], right: NDArray[Any]) -> Mesh:
    """The strip between two polylines of equal length. It faces whoever has `left` on the left."""
    return quads(material, np.stack([left[:-1], right[:-1], right[1:], left[1:]], axis=1))


def convex(material: str, outline: NDArray[Any]) -> Mesh:
    hub = np.broadcast_to(outline[0], outline[2:].shape)
    return triangles(material, np.stack([hub, outline[1:-1], outline[2:]], axis=1))


def rectangle(xs: Span, ys: Span, z: float) -> NDArray[Any]:
    """A level outline, anticlockwise from above."""
    return np.array([(xs[0], ys[0], z), (xs[1], ys[0], z), (xs[1], ys[1], z), (xs[0], ys[1], z)])


def circle(x: float, y: float, z: float, radius: float, corners: int) -> NDArray[Any]:
    """A regular outline that faces along x, with a flat top if `corners` is a multiple of four."""
    angles = (np.arange(corners) + 0.5) * 2 * np.pi / corners
    return np.column_stack([np.full(corners, x), y + radius * np.cos(angles), z + radius * np.sin(angles)])


def prism(material: str, base: NDArray[Any], top: NDArray[Any], cap: str | None = None) -> Mesh:
    """The solid between two convex outlines, which are anticlockwise as seen from beyond `top`."""
    sides = ribbon(material, np.vstack([top, top[0]]), np.vstack([base, base[0]]))
    return joined([sides, convex(cap or material, top), convex(material, base[::-1])])


def box(material: str, xs: Span, ys: Span, zs: Span) -> Mesh:
    return prism(material, rectangle(xs, ys, zs[0]), rectangle(xs, ys, zs[1]))
