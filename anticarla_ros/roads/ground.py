"""Where there is room to put something down."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from anticarla_ros.roads.lanes import Lane, Point

_USED_KINDS = ("driving", "bidirectional", "parking", "sidewalk", "biking", "shoulder")
_PIECE = 100  # points, so that a query beside a long lane stays quick
_POST_CLEARANCE = 0.5  # m from any lane
_SEARCH_RADII = np.arange(0.5, 30.0, 0.5)  # m
_SEARCH_BEARINGS = np.linspace(0.0, math.tau, 16, endpoint=False)


class Ground:
    """The footprint, seen from above, of every lane that is driven or walked on."""

    def __init__(self, lanes: Sequence[Lane]) -> None:
        pieces = []
        for lane in (lane for lane in lanes if lane.kind in _USED_KINDS):
            left, right = lane.edge(1)[:, :2], lane.edge(-1)[:, :2]
            spans = [slice(at, at + _PIECE + 1) for at in range(0, len(left) - 1, _PIECE)]
            pieces += [shapely.polygons(np.vstack([left[span], right[span][::-1]])) for span in spans]
        self._tree = shapely.STRtree(pieces)

    def is_clear(self, shape: shapely.Geometry, margin: float) -> bool:
        return not len(self._tree.query(shape, "dwithin", margin))

    def post_near(self, x: float, y: float, z: float, *, left_hand: bool = False) -> Point | None:
        """The nearest place where a post is in nobody's way, if there is one within reach."""
        bearings = -_SEARCH_BEARINGS if left_hand else _SEARCH_BEARINGS
        for radius in _SEARCH_RADII:
            spots = np.column_stack([x + radius * np.cos(bearings), y + radius * np.sin(bearings)])
            taken = set(self._tree.query(shapely.points(spots), "dwithin", _POST_CLEARANCE)[0].tolist())
            if free := set(range(len(spots))) - taken:
                return spots.item(min(free), 0), spots.item(min(free), 1), z
        return None
