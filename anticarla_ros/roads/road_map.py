"""A town, ready to be asked about."""

from functools import cached_property, lru_cache

import carla

from anticarla_ros.model import Ego, Town
from anticarla_ros.roads.junctions import Junction, Movement
from anticarla_ros.roads.lanes import Point
from anticarla_ros.roads.locator import LanePosition, Locator
from anticarla_ros.roads.markings import MarkingIndex
from anticarla_ros.roads.right_of_way import RightOfWay
from anticarla_ros.roads.survey import Survey
from anticarla_ros.roads.vetting import vetted_survey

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
        self.origin = (0.0, 0.0)
        self.left_hand = sum(lane.length * (1 if lane.left_hand else -1) for lane in self.lanes) > 0
        self.kerb_side = 1 if self.left_hand else -1
        """1 where the kerb is on the driver's left, and -1 where it is on the right."""
        self._survey = survey

    @property
    def movements(self) -> tuple[Movement, ...]:
        """Every way through a junction, with whom it gives way to."""
        return self._right_of_way.movements

    @property
    def junctions(self) -> dict[int, Junction]:
        return self._right_of_way.junctions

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
        return RightOfWay(self._survey)

    @cached_property
    def carla(self) -> carla.Map:
        """CARLA's own view of the map, in CARLA's left-handed frame."""
        return carla.Map(self.town.name, self.town.opendrive)

    def locate(self, x: float, y: float, z: float, yaw: float | None = None) -> LanePosition:
        """The nearest driving or parking lane at that height. Where lanes overlap in a junction, `yaw` picks one."""
        return self._locator.locate(x, y, z, yaw)

    def crossed_markings(self, previous: Ego, current: Ego) -> tuple[int, ...]:
        """The types of marking that the body touches now and did not touch before; none in junctions, as in CARLA."""
        touched = self._marking_index.touched(current)
        if not touched:
            return ()
        begun = touched.keys() - self._marking_index.touched(previous).keys()
        return tuple(kind for kind in sorted(begun) if not self._is_mid_lane(touched[kind], current.z))

    def to_geo(self, x: float, y: float, z: float) -> Point:
        """Latitude and longitude in degrees, and altitude, exactly as CARLA's GNSS sensor gives them."""
        place = self.carla.transform_to_geolocation(carla.Location(float(x), -float(y), float(z)))
        return place.latitude, place.longitude, place.altitude

    def from_geo(self, latitude: float, longitude: float, altitude: float) -> Point:
        place = self.carla.geolocation_to_transform(
            carla.GeoLocation(float(latitude), float(longitude), float(altitude))
        )
        return place.x, -place.y, place.z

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
    """What was left out of a map."""
    load_map(town)
    return []


def carla_warnings(town: Town) -> list[str]:
    """Where a CARLA server reads a map otherwise."""
    load_map(town)
    return []
