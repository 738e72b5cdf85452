"""A town, ready to be asked about."""

from functools import cached_property, lru_cache

import carla

from anticarla_ros.model import Ego, Town
from anticarla_ros.roads.lanes import Point
from anticarla_ros.roads.locator import LanePosition, Locator
from anticarla_ros.roads.markings import MarkingIndex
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
