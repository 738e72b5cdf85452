"""The mesh of what stands beside and over the road: buildings, posts, traffic lights and stop signs."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import LightState
from anticarla_ros.roads import LAMP_RADIUS, LAMP_SPACING, RoadMap, Signal, lamp_position

from .geometry import pose_matrix
from .mesh import Mesh, box, circle, convex, joined, quads
from .surfaces import WALLS, paint_of

_NARROWEST_BUILDING = 2.0  # m; narrower scenery is a post
_STOREY, _BAY = 3.2, 3.0  # m
_WINDOW = np.array([(0, -0.75, 1.1), (0, 0.75, 1.1), (0, 0.75, 2.6), (0, -0.75, 2.6)])
_LIT_WINDOWS = 0.3
_PROUD = 0.03  # m by which a flat detail stands out from what it is on
_HOUSING_RIM, _HOUSING_DEPTH, _ARM_RADIUS = 0.15, 0.3, 0.06  # m
_SIGN_RADIUS = 0.45  # m
_LAMP_CORNERS = 12
_LAMPS = {LightState.RED: "red_lamp", LightState.YELLOW: "yellow_lamp", LightState.GREEN: "green_lamp"}


def structures(road_map: RoadMap) -> Mesh:
    scenery = [_block(row, number) for number, row in enumerate(road_map.scenery)]
    signals = [*map(_housing, road_map.lights), *map(_stop_sign, road_map.stop_signs)]
    return joined([*scenery, *signals, *_arms(road_map)])


def windows(road_map: RoadMap) -> Mesh:
    random = np.random.default_rng(0)
    buildings = road_map.scenery[road_map.scenery["width"] >= _NARROWEST_BUILDING]
    return joined(wall for row in buildings for wall in _glazed_walls(row, random))


def lamps(road_map: RoadMap) -> Mesh:
    """Each light's three lamps, in the order that `lamp_paints` colours them."""
    disc = convex("dark_lamp", circle(0, 0, 0, LAMP_RADIUS, _LAMP_CORNERS))
    poses = [pose_matrix(*lamp_position(light, state), light.head.yaw) for light in road_map.lights for state in _LAMPS]
    return joined(map(disc.placed, poses))


def lamp_paints(unlit: NDArray[Any], states: NDArray[Any]) -> NDArray[Any]:
    """The paints of `lamps`, with the lamp of each light's state switched on."""
    paints = unlit.reshape(len(states), len(_LAMPS), _LAMP_CORNERS - 2).copy()
    for lamp, (state, material) in enumerate(_LAMPS.items()):
        paints[states == state, lamp] = paint_of(material)
    return paints.ravel()


def _block(row: np.void, number: int) -> Mesh:
    material = WALLS[number % len(WALLS)] if row["width"] >= _NARROWEST_BUILDING else "pole"
    length, width = row["length"] / 2, row["width"] / 2
    return box(material, (-length, length), (-width, width), (0.0, row["height"])).placed(_pose(row))


def _pose(row: np.void) -> NDArray[Any]:
    return pose_matrix(row["x"], row["y"], row["z"], row["yaw"])


def _glazed_walls(row: np.void, random: np.random.Generator) -> Iterator[Mesh]:
    sizes = (row["length"], row["width"])
    floors = np.arange(row["height"] // _STOREY) * _STOREY
    for side in range(4):
        depth, bays = sizes[side % 2], sizes[1 - side % 2] // _BAY
        places = [(depth / 2 + _PROUD, (bay - (bays - 1) / 2) * _BAY, z) for bay in np.arange(bays) for z in floors]
        panes = np.reshape(places, (-1, 1, 3)) + _WINDOW
        lit = random.random(len(panes)) < _LIT_WINDOWS
        wall = joined([quads("lit_window", panes[lit]), quads("window", panes[~lit])])
        yield wall.placed(_pose(row) @ pose_matrix(0, 0, 0, side * math.pi / 2))


def _head_pose(signal: Signal) -> NDArray[Any]:
    return pose_matrix(signal.head.x, signal.head.y, signal.head.z, signal.head.yaw)


def _housing(light: Signal) -> Mesh:
    side = LAMP_RADIUS + _HOUSING_RIM
    height = LAMP_SPACING + side
    return box("housing", (-_HOUSING_DEPTH, -_PROUD), (-side, side), (-height, height)).placed(_head_pose(light))


def _stop_sign(sign: Signal) -> Mesh:
    plate = circle(0, 0, 0, _SIGN_RADIUS, 8)
    parts = [
        convex("sign_white", plate),
        convex("pole", plate[::-1]),
        convex("sign_red", circle(_PROUD / 2, 0, 0, 0.9 * _SIGN_RADIUS, 8)),
        box("sign_white", (0, _PROUD), (-0.28, 0.28), (-0.06, 0.06)),
    ]
    return joined(parts).placed(_head_pose(sign))


def _arms(road_map: RoadMap) -> Iterator[Mesh]:
    """Joins each light that hangs over the road to the top of its post."""
    girth = (-_ARM_RADIUS, _ARM_RADIUS)
    for light in road_map.lights:
        if light.post is not None:
            x, y = light.post[0] - light.head.x, light.post[1] - light.head.y
            back_x, back_y, z, _ = _head_pose(light) @ (-(_HOUSING_DEPTH + _PROUD) / 2, 0, 0, 1)
            arm = box("pole", (0, math.hypot(x, y)), girth, girth)
            yield arm.placed(pose_matrix(back_x, back_y, z, math.atan2(y, x)))
