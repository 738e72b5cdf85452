import itertools
import math

import carla
import numpy as np
import pytest
import shapely

from anticarla_ros.model import Ego, Town
from anticarla_ros.roads import MarkingType, RoadMap
from anticarla_ros.roads.markings import MarkingIndex
from anticarla_ros.roads.surveyor import survey_map


@pytest.fixture(scope="module")
def overpass(opendrive):
    """A road along x, under a road along y that climbs at 5% and is 8 m up where they cross."""
    text = opendrive({}, {"x": 50, "y": -50, "z": 5.5, "slope": 0.05, "heading": math.pi / 2})
    return RoadMap(Town.from_opendrive("overpass", text), survey_map(text))


@pytest.mark.parametrize(("z", "road"), [(0.0, 1), (1.5, 1), (7.9, 2), (30.0, 2)])
def test_height_chooses_between_an_overpass_and_the_road_below(overpass, z, road):
    assert overpass.locate(51.75, -1.75, z).lane.road_id == road


def test_a_position_gives_the_lanes_shape(overpass):
    place = overpass.locate(51.25, 10.0, 8.0)
    expected = (60.0, 0.5, 3.5, math.pi / 2, 8.5, -math.atan(0.05))
    assert (place.s, place.offset, place.width, place.yaw, place.z, place.pitch) == pytest.approx(expected, abs=0.01)


def test_driving_past_a_dead_end_is_off_the_lane(overpass):
    assert abs(overpass.locate(110.0, -1.75, 0.0).offset) == pytest.approx(10.0, abs=0.01)


@pytest.mark.parametrize("yaw", [0.0, -math.pi / 2])
def test_heading_chooses_between_lanes_that_cross(midtown, yaw):
    place = midtown.locate(-81.75, 73.25, 0.0, yaw)
    assert place.lane.junction is not None
    assert (place.yaw, place.offset) == pytest.approx((yaw, 0.0), abs=0.01)


def test_heading_does_not_hide_that_a_car_is_in_the_opposing_lane(midtown):
    assert abs(midtown.locate(0.0, 75.3, 0.0, yaw=0.0).yaw) == pytest.approx(math.pi, abs=0.01)


def test_points_on_lanes_are_located_as_carla_does(carla_town):
    town = carla_town("Town05")
    rng = np.random.default_rng(0)
    waypoints = [point for point in town.carla.generate_waypoints(40.0) if not point.is_junction]
    assert len(waypoints) > 200
    for waypoint in waypoints:
        right = rng.uniform(-1.4, 1.4)
        spot = waypoint.transform.transform(carla.Location(y=right))
        place = town.locate(spot.x, -spot.y, spot.z)
        assert (place.offset, place.z) == pytest.approx((-right, spot.z), abs=0.1)
        assert math.cos(place.yaw + math.radians(waypoint.transform.rotation.yaw)) > 0.99


def test_far_from_any_road_the_nearest_lane_is_found(midtown):
    lines = shapely.MultiLineString([lane.centre for lane in midtown.lanes if lane.kind == "driving"])
    for x, y in np.random.default_rng(0).uniform(-600, 600, (50, 2)):
        assert abs(midtown.locate(x, y, 0.0).offset) == pytest.approx(lines.distance(shapely.Point(x, y)), abs=0.5)


# Eastwards on Grand Avenue the lanes' centres are at y = -76.75 and -80.25.
@pytest.mark.parametrize(
    ("x", "from_y", "to_y", "z", "crossed"),
    [
        (0.0, -80.25, -79.5, 0.0, []),
        (0.0, -80.25, -76.75, 0.0, [MarkingType.BROKEN]),
        (57.0, -80.25, -76.75, 0.0, [MarkingType.SOLID]),
        (0.0, -76.75, -73.25, 0.0, [MarkingType.SOLID_SOLID]),
        (0.0, -80.25, -83.0, 0.0, [MarkingType.CURB]),
        (0.0, -76.75, -73.25, 8.0, []),
    ],
)
def test_a_marking_is_reported_once_as_the_body_meets_it(midtown, x, from_y, to_y, z, crossed):
    steps = itertools.pairwise(Ego(x, y, z) for y in np.linspace(from_y, to_y, 30))
    assert [kind for step in steps for kind in midtown.crossed_markings(*step)] == crossed


def test_the_markings_under_a_body_do_not_depend_on_where_it_was_before(midtown):
    index, far_away = MarkingIndex(midtown.markings), Ego(1e4, 1e4)
    times = np.arange(0.0, 30.0, 0.05)
    weaving = [Ego(-60 + 6 * t, -80.25 + 1.5 * math.sin(t), 0.0, 0.3 * math.cos(2 * t)) for t in times.tolist()]
    in_order = [index.touched(ego) for ego in weaving]
    assert in_order == [index.touched(far_away) or index.touched(ego) for ego in weaving]
    assert 100 < sum(map(bool, in_order)) < 500


def test_following_a_lane_of_an_old_export_crosses_no_kerb(carla_town):
    town = carla_town("Town03")
    steps = itertools.pairwise(Ego(x, 207.9, 0.0, math.pi) for x in np.arange(170.0, 155.0, -0.5))
    assert not any(town.crossed_markings(*step) for step in steps)


def test_geolocation_keeps_distances_and_comes_back(midtown):
    assert midtown.to_geo(1000.0, 0.0, 2.0) == pytest.approx((0.0, 1000 / 111_320, 2.0), rel=1e-3)
    assert midtown.from_geo(*midtown.to_geo(120.5, -33.25, 2.0)) == pytest.approx((120.5, -33.25, 2.0), abs=1e-3)


@pytest.mark.parametrize("name", ["midtown", "Town05", "Town07"])
def test_scenery_stands_clear_of_lanes_and_pavements(request, name):
    town = request.getfixturevalue("midtown") if name == "midtown" else request.getfixturevalue("carla_town")(name)
    used = [lane for lane in town.lanes if lane.kind in ("driving", "parking", "sidewalk")]
    points = np.vstack([lane.edge(side) for lane in used for side in (-1, 0, 1)]) @ (1, 1j, 0)
    assert len(town.scenery) > 50
    for box in town.scenery:
        local = (points - complex(box["x"], box["y"])) * np.exp(-1j * box["yaw"])
        assert not ((abs(local.real) < box["length"] / 2 + 0.1) & (abs(local.imag) < box["width"] / 2 + 0.1)).any()
