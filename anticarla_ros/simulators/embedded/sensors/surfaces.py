"""What things are made of, as cameras see it."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .geometry import unit_vectors

Colour = tuple[float, float, float]
"""Red, green and blue, linear in light."""


class Label(Enum):
    """The classes of the semantic camera, by their colours in CARLA's CityScapes palette."""

    SKY = (70, 130, 180)
    ROAD = (128, 64, 128)
    ROAD_LINE = (157, 234, 50)
    SIDEWALK = (244, 35, 232)
    TERRAIN = (152, 251, 152)
    BUILDING = (70, 70, 70)
    POLE = (153, 153, 153)
    TRAFFIC_LIGHT = (250, 170, 30)
    TRAFFIC_SIGN = (220, 220, 0)
    CAR = (0, 0, 142)
    PEDESTRIAN = (220, 20, 60)
    STATIC = (110, 190, 160)
    TRUCK = (0, 0, 70)
    BUS = (0, 60, 100)
    MOTORCYCLE = (0, 0, 230)
    BICYCLE = (119, 11, 32)
    RIDER = (255, 0, 0)
    DYNAMIC = (170, 120, 50)
    """Things that can be moved, and animals."""


@dataclass(frozen=True)
class Material:
    """`glow` is light of its own, as a share of the camera's white, and `night_glow` is added in the dark."""

    label: Label
    albedo: Colour
    glow: Colour = (0.0, 0.0, 0.0)
    night_glow: Colour = (0.0, 0.0, 0.0)
    paved: bool = False
    """Whether water stands on it, and mirrors the sky."""


def _materials(name: str, label: Label, *albedos: Colour) -> dict[str, Material]:
    return {f"{name}{number}": Material(label, albedo) for number, albedo in enumerate(albedos)}


_BLACK = (0.012, 0.012, 0.014)
_WALLS = _materials(
    "wall",
    Label.BUILDING,
    (0.58, 0.50, 0.40),
    (0.36, 0.22, 0.17),
    (0.42, 0.44, 0.48),
    (0.68, 0.66, 0.60),
    (0.3, 0.34, 0.4),
)
_BODIES = _materials(
    "body",
    Label.CAR,
    (0.78, 0.78, 0.78),
    (0.03, 0.12, 0.45),
    (0.42, 0.03, 0.03),
    (0.33, 0.35, 0.38),
    (0.04, 0.045, 0.06),
    (0.05, 0.25, 0.32),
    (0.70, 0.42, 0.06),
)
_SHIRTS = _materials(
    "shirt",
    Label.PEDESTRIAN,
    (0.65, 0.12, 0.05),
    (0.06, 0.2, 0.6),
    (0.75, 0.7, 0.6),
    (0.4, 0.08, 0.4),
    (0.7, 0.5, 0.05),
)
WALLS, BODIES, SHIRTS = tuple(_WALLS), tuple(_BODIES), tuple(_SHIRTS)

MATERIALS = {
    "sky": Material(Label.SKY, (0.0, 0.0, 0.0)),
    "asphalt": Material(Label.ROAD, (0.11, 0.11, 0.115), paved=True),
    "shadow": Material(Label.ROAD, (0.025, 0.025, 0.03)),
    "white_line": Material(Label.ROAD_LINE, (0.78, 0.78, 0.76), paved=True),
    "yellow_line": Material(Label.ROAD_LINE, (0.75, 0.52, 0.05), paved=True),
    "pavement": Material(Label.SIDEWALK, (0.33, 0.32, 0.30), paved=True),
    "kerb": Material(Label.SIDEWALK, (0.45, 0.45, 0.44)),
    "grass": Material(Label.TERRAIN, (0.11, 0.19, 0.06)),
    "window": Material(Label.BUILDING, (0.05, 0.08, 0.12)),
    "lit_window": Material(Label.BUILDING, (0.08, 0.11, 0.15), night_glow=(0.36, 0.3, 0.2)),
    "pole": Material(Label.POLE, (0.16, 0.17, 0.18)),
    "housing": Material(Label.TRAFFIC_LIGHT, _BLACK),
    "dark_lamp": Material(Label.TRAFFIC_LIGHT, (0.04, 0.04, 0.04)),
    "red_lamp": Material(Label.TRAFFIC_LIGHT, _BLACK, glow=(1.0, 0.01, 0.01)),
    "yellow_lamp": Material(Label.TRAFFIC_LIGHT, _BLACK, glow=(1.0, 0.62, 0.01)),
    "green_lamp": Material(Label.TRAFFIC_LIGHT, _BLACK, glow=(0.01, 1.0, 0.1)),
    "sign_red": Material(Label.TRAFFIC_SIGN, (0.6, 0.02, 0.02)),
    "sign_white": Material(Label.TRAFFIC_SIGN, (0.8, 0.8, 0.8)),
    "glass": Material(Label.CAR, (0.03, 0.045, 0.065)),
    "tyre": Material(Label.CAR, _BLACK),
    "plate": Material(Label.CAR, (0.7, 0.7, 0.65)),
    "headlamp": Material(Label.CAR, (0.8, 0.8, 0.75), night_glow=(3.0, 3.0, 2.5)),
    "tail_lamp": Material(Label.CAR, (0.45, 0.01, 0.01), night_glow=(0.7, 0.01, 0.01)),
    "skin": Material(Label.PEDESTRIAN, (0.55, 0.33, 0.22)),
    "hair": Material(Label.PEDESTRIAN, (0.05, 0.03, 0.02)),
    "trousers": Material(Label.PEDESTRIAN, (0.03, 0.04, 0.09)),
    "crate": Material(Label.STATIC, (0.6, 0.25, 0.04)),
    **_WALLS,
    **_BODIES,
    **_SHIRTS,
    "motorbike_paint": Material(Label.MOTORCYCLE, (0.45, 0.03, 0.03)),
    "bicycle_frame": Material(Label.BICYCLE, (0.5, 0.52, 0.55)),
    "rider_helmet": Material(Label.RIDER, (0.75, 0.75, 0.75)),
    "fur": Material(Label.DYNAMIC, (0.3, 0.16, 0.07)),
    "dark_fur": Material(Label.DYNAMIC, (0.14, 0.075, 0.035)),
    "orange": Material(Label.DYNAMIC, (0.85, 0.16, 0.02)),
    "reflector": Material(Label.DYNAMIC, (0.85, 0.85, 0.85)),
    "concrete": Material(Label.DYNAMIC, (0.4, 0.4, 0.38)),
    "cardboard": Material(Label.DYNAMIC, (0.36, 0.24, 0.12)),
}


def _relabelled(prefix: str, label: Label, *names: str) -> tuple[str, ...]:
    """Adds materials that look like the named ones and have another label, and gives their names."""
    MATERIALS.update({prefix + name: replace(MATERIALS[name], label=label) for name in names})
    return tuple(prefix + name for name in names)


VEHICLE_PARTS = ("glass", "tyre", "plate", "headlamp", "tail_lamp")
TRUCK_BODIES = _relabelled("truck_", Label.TRUCK, "body1", "body2", "body5")
BUS_BODIES = _relabelled("bus_", Label.BUS, "body2", "body6")
RIDER_SHIRTS = _relabelled("rider_", Label.RIDER, "shirt0", "shirt1", "shirt4")
_relabelled("truck_", Label.TRUCK, *VEHICLE_PARTS)
_relabelled("bus_", Label.BUS, *VEHICLE_PARTS)
_relabelled("motorbike_", Label.MOTORCYCLE, "tyre", "headlamp", "tail_lamp")
_relabelled("bicycle_", Label.BICYCLE, "tyre", "tail_lamp")
_relabelled("rider_", Label.RIDER, "skin", "trousers")

_INDICES = {name: index for index, name in enumerate(MATERIALS)}

_BEARINGS, _SLOPES = 32, 5
FACINGS = _BEARINGS * _SLOPES
"""A face is lit as if it faced the nearest of this many directions, so that its shade is one look-up.

A *paint* is a material and a facing in one number: the material's index times `FACINGS`, plus the facing.
"""


def paint_of(material: str) -> int:
    """The first paint of a material."""
    return _INDICES[material] * FACINGS


def nearest_facings(normals: NDArray[Any]) -> NDArray[Any]:
    bearings = np.rint(np.arctan2(normals[:, 1], normals[:, 0]) / (2 * np.pi) * _BEARINGS) % _BEARINGS
    slopes = np.arctan2(normals[:, 2], np.hypot(normals[:, 0], normals[:, 1]))
    return (np.rint((slopes / np.pi + 0.5) * (_SLOPES - 1)) * _BEARINGS + bearings).astype(np.uint16)


def turned(paints: NDArray[Any], yaws: NDArray[Any]) -> NDArray[Any]:
    """The paints of faces after a turn about the vertical."""
    turns = (np.rint(yaws / (2 * np.pi) * _BEARINGS) % _BEARINGS).astype(np.uint16)
    return paints - paints % _BEARINGS + (paints + turns) % _BEARINGS


def facing_normals() -> NDArray[Any]:
    """The unit normal of each facing."""
    slope, bearing = np.divmod(np.arange(FACINGS), _BEARINGS)
    return unit_vectors(bearing * 2 * np.pi / _BEARINGS, (slope / (_SLOPES - 1) - 0.5) * np.pi)
