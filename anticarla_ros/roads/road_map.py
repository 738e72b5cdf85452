"""A town, ready to be asked about."""

import math
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from anticarla_ros.model import Ego, Town
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.junctions import Junction, Movement
from anticarla_ros.roads.lanes import Point
from anticarla_ros.roads.locator import LanePosition, Locator
from anticarla_ros.roads.markings import MarkingIndex
from anticarla_ros.roads.omissions import by_problem
from anticarla_ros.roads.opendrive import read_document
from anticarla_ros.roads.right_of_way import RightOfWay
from anticarla_ros.roads.road import Road, RoadPosition, road_position
from anticarla_ros.roads.survey import Survey
from anticarla_ros.roads.vetting import vet_for_carla, vetted_survey

if TYPE_CHECKING:
    from carla import Map as CarlaMap

_CACHED_MAPS = 8
_EDGE_MARGIN = 0.2  # m


class RoadMap:
    """The lanes, signals and scenery of a town, in the ROS frame. Get one from `load_map`."""

    def __init__(self, town: Town, survey: Survey) -> None:
        self.town = town
        self.lanes = survey.lanes
        self.markings = survey.markings
        self.lights = survey.lights
        self.stop_signs = survey.stop_signs
        self.crosswalks = survey.crosswalks
        self.scenery = survey.scenery
        self.yield_signs = survey.yield_signs
        self.omissions = survey.omissions
        self.origin = survey.origin
        """Where this frame's origin lies in the coordinates of the user's file."""
        self._is_moved = any(self.origin)
        self.left_hand = sum(len(lane.centre) * (1 if lane.left_hand else -1) for lane in self.lanes) > 0
        self.kerb_side = 1 if self.left_hand else -1
        """1 where the kerb is on the driver's left, and -1 where it is on the right."""
        self.survey = survey

    @property
    def movements(self) -> tuple[Movement, ...]:
        """Every way through a junction, with whom it gives way to."""
        return self._right_of_way.movements

    @property
    def junctions(self) -> dict[int, Junction]:
        return self._right_of_way.junctions

    @property
    def roundabout_lanes(self) -> set[int]:
        """The lanes of roundabouts' rings."""
        return self._right_of_way.ring

    def movements_of(self, lane: int) -> tuple[Movement, ...]:
        """The movements that run along a junction's lane, or that begin at the end of another lane."""
        return self._right_of_way.by_lane.get(lane, ())

    def gives_way(self, lane: int, other: int) -> bool:
        """Whether a car on one lane of a junction must give way to a car on another."""
        return any(
            conflict.gives_way and other in self.movements[conflict.other].lanes
            for movement in self.movements_of(lane)
            if lane in movement.lanes
            for conflict in movement.conflicts
        )

    @cached_property
    def _right_of_way(self) -> RightOfWay:
        return RightOfWay(self.survey)

    @cached_property
    def carla(self) -> "CarlaMap":
        """CARLA's own view of the map, in CARLA's left-handed frame. Raises `MapError` if CARLA cannot read it."""
        import carla

        vet_for_carla(self.town)
        text = self.town.opendrive
        if "<geoReference" not in text:  # CARLA would print a warning, and take the same origin.
            text = text.replace("<header", f"{self._geo_header}<header", 1)
        return carla.Map(self.town.name, text)

    @cached_property
    def roads(self) -> dict[str, Road]:
        """The roads by the file's ids, for road coordinates."""
        return read_document(self.town.opendrive).roads

    def road_position(self, x: float, y: float, z: float | None = None, road: str | None = None) -> RoadPosition:
        """The road coordinates of a point, on or off the lanes: on the nearest road, or on the one that is named."""
        if road is not None and road not in self.roads:
            raise MapError(f"{self.town.name} has no road {road}; check the id")
        return road_position(self.roads.values() if road is None else [self.roads[road]], x, y, z)

    def locate(self, x: float, y: float, z: float, yaw: float | None = None) -> LanePosition:
        """The nearest driving or parking lane at that height. Where lanes overlap, `yaw` picks one."""
        if self._is_moved:
            x, y = self.in_frame(x, y)
        return self._locator.locate(x, y, z, yaw)

    def in_frame(self, x: float, y: float) -> tuple[float, float]:
        """A point in this frame. On a map that was moved, it may be given in the coordinates of the user's file."""
        moved = x - self.origin[0], y - self.origin[1]
        return moved if math.hypot(*moved) < math.hypot(x, y) else (x, y)

    def crossed_markings(self, previous: Ego, current: Ego) -> tuple[int, ...]:
        """The types of marking that the body touches now and did not touch before; none in junctions, as in CARLA."""
        touched = self._marking_index.touched(current)
        if not touched:
            return ()
        begun = touched.keys() - self._marking_index.touched(previous).keys()
        return tuple(kind for kind in sorted(begun) if not self._is_mid_lane(touched[kind], current.z))

    def to_geo(self, x: float, y: float, z: float) -> Point:
        """Latitude and longitude in degrees, and altitude, exactly as CARLA's GNSS sensor gives them."""
        import carla

        place = self._projection.transform_to_geolocation(carla.Location(float(x), -float(y), float(z)))
        return place.latitude, place.longitude, place.altitude

    def from_geo(self, latitude: float, longitude: float, altitude: float) -> Point:
        import carla

        fix = carla.GeoLocation(float(latitude), float(longitude), float(altitude))
        place = self._projection.geolocation_to_transform(fix)
        return place.x, -place.y, place.z

    @cached_property
    def _projection(self) -> "CarlaMap":
        """A map with no roads, because CARLA's parser crashes on some."""
        import carla

        return carla.Map("projection", f"<OpenDRIVE>{self._geo_header}</OpenDRIVE>")

    @property
    def _geo_header(self) -> str:
        return "<header><geoReference>+lat_0={!r} +lon_0={!r}</geoReference></header>".format(*self.survey.geo_origin)

    def _is_mid_lane(self, spot: complex, z: float) -> bool:
        """Old exports run one road's kerb on across the mouth of another, where nothing is in the way."""
        place = self.locate(spot.real, spot.imag, z)
        return abs(place.offset) < place.width / 2 - _EDGE_MARGIN

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self.lanes)

    @cached_property
    def _marking_index(self) -> MarkingIndex:
        return MarkingIndex([line for line in self.markings if not line.in_junction])


@lru_cache(_CACHED_MAPS)
def load_map(town: Town) -> RoadMap:
    """Raises `MapError` for a map that cannot be driven correctly."""
    return RoadMap(town, vetted_survey(town))


def map_warnings(town: Town) -> list[str]:
    """A line for each kind of thing that was left out of a map and can change a drive."""
    lines = []
    for first, *others in by_problem(load_map(town).omissions):
        if not first.minor:
            more = f" (and {len(others)} more; `anticarla check` on the map lists them)" if others else ""
            lines.append(f"{town.name}.xodr:{first.line}: {first}{more}")
    return lines
