"""Latitude and longitude, by CARLA's projection, so that both simulators give the same."""

from contextlib import suppress

import numpy as np

from anticarla_ros.roads.lanes import Floats, Point

_GRID = 64.0  # m; a 32-bit number holds its multiples exactly


class Geolocation:
    """CARLA is given only the file's header, as its parser crashes on some roads."""

    def __init__(self, header: str, origin: tuple[float, float]) -> None:
        import carla

        self._carla, self._origin = carla, origin
        for text in (header, "<geoReference>+proj=tmerc +lat_0=0 +lon_0=0</geoReference>"):
            with suppress(RuntimeError, ValueError, IndexError):  # What CARLA's C++ exceptions become.
                self._map = carla.Map("header", f"<OpenDRIVE><header>{text}</header></OpenDRIVE>")
                break

    def to_geo(self, x: float, y: float, z: float) -> Point:
        if not any(self._origin):
            return self._projected(x, y, z)
        corner, place, slopes = self._near(x + self._origin[0], y + self._origin[1], z)
        latitude, longitude = (place[:2] + slopes @ (np.add((x, y), self._origin) - corner)).tolist()
        return latitude, longitude, place.item(2)

    def from_geo(self, latitude: float, longitude: float, altitude: float) -> Point:
        rough = self._map.geolocation_to_transform(
            self._carla.GeoLocation(float(latitude), float(longitude), float(altitude))
        )
        if not any(self._origin):
            return rough.x, -rough.y, rough.z
        corner, place, slopes = self._near(rough.x, -rough.y, rough.z)
        x, y = (corner - self._origin + np.linalg.solve(slopes, (latitude, longitude) - place[:2])).tolist()
        return x, y, rough.z

    def _projected(self, x: float, y: float, z: float) -> Point:
        place = self._map.transform_to_geolocation(self._carla.Location(float(x), -float(y), float(z)))
        return place.latitude, place.longitude, place.altitude

    def _near(self, x: float, y: float, z: float) -> tuple[Floats, Floats, Floats]:
        """CARLA takes 32-bit positions. This gives a near point that it takes exactly, its place and the slopes."""
        corner = np.floor(np.array([x, y]) / _GRID) * _GRID
        place, east, north = (
            np.array(self._projected(corner[0] + dx, corner[1] + dy, z)) for dx, dy in ((0, 0), (_GRID, 0), (0, _GRID))
        )
        return corner, place, np.column_stack([east - place, north - place])[:2] / _GRID
