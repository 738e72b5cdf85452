import math
import random
import re
from pathlib import Path

import numpy as np
import pytest
from mirrored_maps import mirrored

from anticarla_ros.model import Town
from anticarla_ros.roads import (
    NO_LIMIT,
    Course,
    MapError,
    RoadMap,
    RouteContent,
    cache_folder,
    carla_warnings,
    find_route,
    generate_route,
    load_map,
    map_warnings,
    without_defaults,
)
from anticarla_ros.roads.summary import what_was_left_out, what_was_read
from anticarla_ros.roads.surveyor import survey_map
from anticarla_ros.roads.vetting import vetted_survey

CASES = Path(__file__).parent / "cases"
CROSSING = (CASES / "arrow-lights" / "map.xodr").read_text()
LINE = (CASES / "junction-id-equals-road-id" / "map.xodr").read_text()
WIDTH = '<width sOffset="0" a="3.5" b="0" c="0" d="0"/>'


def read(text):
    return RoadMap(Town.from_opendrive("test", text), survey_map(text))


def signal(s, kind, more="", name=1):
    return f'<signal id="{name}" s="{s}" t="-5" orientation="+" type="{kind}" {more}/>'


def limits(town, places):
    return [round(town.locate(x, -1.75, 0).lane.speed_limit * 3.6) for x in places]


@pytest.mark.parametrize("name", ["Town01", "Town03", "Town05", "Town07"])
def test_lane_centres_agree_with_carla(carla_town, name):
    town = carla_town(name)
    for lane in town.lanes:
        section = town.roads[lane.road_name].sections[lane.section_id]
        stations = np.linspace(section.start + 0.002, section.end - 0.002, len(lane.centre))[:: -np.sign(lane.lane_id)]
        for s, point in zip(stations[::5].tolist(), lane.centre[::5], strict=True):
            place = town.carla.get_waypoint_xodr(lane.road_id, lane.lane_id, s).transform.location
            assert math.dist(point, (place.x, -place.y, place.z)) < 0.02
    assert carla_warnings(town.town) == []
    assert town.to_geo(300.0, 40.0, 1.0) == pytest.approx(geo_by_carla(town, 300.0, 40.0, 1.0), abs=1e-10)


def geo_by_carla(town, x, y, z):
    import carla

    place = town.carla.transform_to_geolocation(carla.Location(x, -y, z))
    return place.latitude, place.longitude, place.altitude


@pytest.mark.parametrize(
    "reference", ["", "+proj=utm +zone=32", "+proj=tmerc +lat_0=48.5 +lon_0=-9 +x_0=500000", "+lat_0=3.5e+1"]
)
def test_latitude_and_longitude_are_carlas(opendrive, reference):
    town = read(opendrive({}).replace('revMinor="4"/>', f"><geoReference>{reference}</geoReference></header>"))
    assert town.to_geo(300.0, 40.0, 1.0) == pytest.approx(geo_by_carla(town, 300.0, 40.0, 1.0), abs=1e-10)
    assert ["GNSS" in each.problem for each in town.omissions] == [True] * bool(reference)


@pytest.mark.parametrize(
    ("shape", "length", "end"),
    [
        ('<arc curvature="0.02"/>', 25 * math.pi, (50, 50, math.pi / 2)),
        # The Fresnel integrals C(1) and S(1).
        (f'<spiral curvStart="0" curvEnd="{math.pi / 100}"/>', 100, (77.98934, 43.82591, math.pi / 2)),
        ('<poly3 a="0" b="0" c="0.01" d="0"/>', 57.38968, (50, 25, math.pi / 4)),
        ('<paramPoly3 aU="0" bU="50" cU="0" dU="0" aV="0" bV="0" cV="25" dV="0"/>', 57.38968, (50, 25, math.pi / 4)),
        ('<paramPoly3 aU="0" bU="0.6" cU="0" dU="0" aV="0" bV="0.8" cV="0" dV="0"/>', 50, (30, 40, math.atan(4 / 3))),
    ],
)
def test_each_geometry_ends_where_it_should_and_gives_road_coordinates_both_ways(opendrive, shape, length, end):
    town = read(opendrive({"length": length}).replace("<line/>", shape))
    road = town.roads["1"]
    pose = road.pose_at(length)
    assert (pose.x, pose.y, pose.yaw) == pytest.approx(end, abs=1e-3)
    for s, t, lane in [(20.0, -1.0, -1), (35.0, 9.0, None), (length, -3.0, -1), (-7.0, -1.0, None)]:
        pose = road.pose_at(s, t)
        place = town.road_position(pose.x, pose.y)
        assert (place.s, place.t, place.lane) == pytest.approx((s, t, lane), abs=1e-3)


def test_road_coordinates_name_lanes_of_every_type(midtown):
    for lane in midtown.lanes[:40]:
        place = midtown.road_position(*lane.centre[len(lane.centre) // 2])
        assert (place.road.name, place.lane) == (lane.road_name, lane.lane_id)
        assert (place.offset, place.road.lane_width(lane.lane_id, place.s)) == pytest.approx(
            (0, lane.widths[0]), abs=1e-6
        )
    with pytest.raises(MapError, match="has no lane 9"):
        place.road.lane_centre(9, 1.0)


def test_a_mirrored_map_has_mirrored_lanes_signals_rules_and_routes(midtown):
    image = read(mirrored(midtown.town.opendrive))
    assert (image.left_hand, image.omissions) == (True, ())
    for lane, twin in zip(midtown.lanes, image.lanes, strict=True):
        assert np.abs(lane.centre * (1, -1, 1) - twin.centre).max() < 1e-6
        assert (lane.successors, lane.left, lane.right_marking) == (twin.successors, twin.right, twin.left_marking)
    for one, other in zip(midtown.lights + midtown.stop_signs, image.lights + image.stop_signs, strict=True):
        assert (one.group, one.head.x, one.head.y) == pytest.approx((other.group, other.head.x, -other.head.y))
    rules = [
        [(c.other, c.gives_way, c.reason) for m in town.movements for c in m.conflicts] for town in (midtown, image)
    ]
    assert rules[0] == rules[1]
    assert midtown.scenery["y"] == pytest.approx(-image.scenery["y"], abs=1e-3)
    across = RouteContent(turn="across", junction="lights")
    for number in range(8):
        for make in (generate_route, lambda town, *request: find_route(town, across, *request)):
            one, other = (Course(make(town, number, 300.0)).xy for town in (midtown, image))
            assert np.abs(one * (1, -1) - other).max() < 1e-6


def test_left_hand_traffic_without_a_rule_is_told_by_its_junctions(midtown):
    town = read(mirrored(midtown.town.opendrive).replace(' rule="LHT"', ""))
    assert (town.left_hand, len(town.movements)) == (True, len(midtown.movements))
    assert "read as left-hand traffic" in town.omissions[0].problem


@pytest.mark.parametrize(
    ("attributes", "limit"),
    [
        ('type="274" value="70" unit="km/h"', 70),
        ('type="274" subtype="53"', 30),
        ('type="274" subtype="100" value="-1"', 100),
        ('type="274.1"', 30),
        ('type="R2-1" country="US" value="25"', 40),
        ('type="274" value="8.3333" unit="km/h"', 30),
    ],
)
def test_speed_signs_of_both_catalogues_are_read(opendrive, attributes, limit):
    extra = f'<signals><signal id="1" s="30" t="-5" orientation="+" {attributes}/>{signal(70, 282, name=2)}</signals>'
    assert limits(read(opendrive({"extra": extra})), (20, 50, 80)) == [50, limit, 50]


def test_limits_change_along_a_lane_and_a_sign_holds_across_roads():
    records = '<type s="0"><speed max="80" unit="km/h"/></type><type s="40"><speed max="no limit"/></type>'
    signs = "<signals>" + signal(70, 274, 'value="60"') + "</signals>"
    town = read(LINE.replace("<link>", f"{records}{signs}<link>", 1))
    assert limits(town, (39, 41, 71, 105, 200)) == [80, 360, 60, 60, 60]


@pytest.mark.parametrize(
    ("kinds", "extra", "yielder", "reason", "junction"),
    [
        (("205", "x"), "", "1", "sign", "priority"),
        (("R1-2", "R1-1"), "", "4", "sign", "priority"),
        (("306", "x"), "", "4", "major_road", "priority"),
        (("x", "x"), '<priority high="2" low="5"/>', "4", "priority", "priority"),
        (("x", "x"), "", "1", "side", "uncontrolled"),
        (("206", "206"), "", "1", "all_way_stop", "all_way_stop"),
    ],
)
@pytest.mark.parametrize("change", [str, mirrored])
def test_who_gives_way_at_a_crossing(kinds, extra, yielder, reason, junction, change):
    text = (
        CROSSING.replace("1000011", kinds[0], 1)
        .replace("1000011", kinds[1])
        .replace("</junction>", f"{extra}</junction>")
    )
    town = read(change(text))
    (waiting,) = [each for each in town.movements if each.conflicts[0].gives_way]
    conflict = waiting.conflicts[0]
    assert (town.lanes[waiting.entry].road_name, conflict.reason, town.junctions[9].kind) == (yielder, reason, junction)
    other = town.movements[conflict.other]
    assert (town.gives_way(*waiting.lanes, *other.lanes), town.gives_way(*other.lanes, *waiting.lanes)) == (True, False)


def test_at_a_green_light_only_a_turn_across_oncoming_traffic_gives_way(midtown):
    waiting = {
        (m.turn.name, c.reason) for m in midtown.movements for c in m.conflicts if m.light is not None and c.gives_way
    }
    assert waiting == {("LEFT", "oncoming")}


@pytest.mark.parametrize(
    ("old", "new", "problem", "line", "links"),
    [
        ('x="112" y="0"', 'x="112" y="1.5"', "bent to the other", 17, 2),
        ('x="112" y="0"', 'x="112" y="9"', "do not meet within", 17, 1),
        ('elementId="3"', 'elementId="8"', "the map lacks", 13, 1),
        ('<successor id="-1"/>', "", "added, because the lanes meet", 13, 2),
        ('type="driving"', 'type="HOV"', 'its type is "HOV"', 9, 1),
        (WIDTH, f'{WIDTH}<access rule="allow" restriction="bus"/>', "keeps cars out", 9, 1),
        ("</lanes>", f"</lanes><signals>{signal(5, 101)}</signals>", "no German or US", 10, 2),
        ("</lanes>", '</lanes><objects><object id="1" type="barrier" s="1"/></objects>', "no objects", 10, 2),
    ],
)
def test_what_is_left_out_or_changed_is_named_with_its_line(old, new, problem, line, links):
    town = read(LINE.replace(old, new, 1))
    assert [each.line for each in town.omissions if problem in each.problem] == [line]
    pairs = [(lane, town.lanes[index]) for lane in town.lanes for index in lane.successors]
    assert [math.dist(lane.centre[-1], after.centre[0]) < 0.01 for lane, after in pairs] == [True] * links


@pytest.mark.parametrize(
    ("word", "kind"), [("onRamp", "driving"), ("mwyExit", "driving"), ("walking", "sidewalk"), ("biking", "biking")]
)
def test_lane_types_get_their_kinds(opendrive, word, kind):
    lane = read(opendrive({}, {"kind": word, "y": 20})).lanes[1]
    assert (lane.type, lane.kind) == (word, kind)


def test_a_section_for_one_side_lets_the_other_go_on(opendrive):
    added = (
        f'<laneSection s="50" singleSide="true"><left><lane id="1" type="driving">{WIDTH}</lane></left></laneSection>'
    )
    town = read(opendrive({}).replace("</lanes>", f"{added}</lanes>"))
    assert [(lane.lane_id, lane.successors) for lane in town.lanes] == [(-1, (2,)), (1, ()), (-1, ())]


def test_a_comment_may_stand_before_the_xml_declaration():
    assert len(read(f"<!-- Licence:\nMIT -->\n{LINE}").lanes) == 3


def test_a_town_without_defaults_has_no_buildings_and_no_limit(opendrive):
    town = Town.from_opendrive("plain", opendrive({}))
    usual, bare = load_map(town), load_map(without_defaults(town))
    assert (len(usual.scenery) > 0, len(bare.scenery), bare.lanes[0].speed_limit) == (True, 0, NO_LIMIT)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"lanes", b"lames")]
)
def test_a_damaged_cache_is_made_again(opendrive, monkeypatch, tmp_path, damage):
    monkeypatch.setenv("ANTICARLA_CACHE", str(tmp_path))
    town = Town.from_opendrive("plain", opendrive({}))
    vetted_survey(town)
    (path,) = cache_folder(town).iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert len(vetted_survey(town).lanes) == 1


def test_the_bundled_towns_have_no_warnings(midtown):
    assert map_warnings(midtown.town) == carla_warnings(midtown.town) == []


ODD_VALUES = [
    "",
    "0",
    "-1",
    "1",
    "2",
    "1e-9",
    "-1e9",
    "900",
    "1e59",
    "1e308",
    "nan",
    "x",
    "9" * 5000,
    "0.01",
    "²",
    "3.5",
]


def damaged(text, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        pattern, replacements = rng.choices(
            [
                (r'(?<==")[^"]*', ODD_VALUES),
                (r' \w+="[^"]*"', [""]),
                (r"<\w[^<>]*/>", ["", r"\g<0>\g<0>"]),
                (r"\S", ["<", ""]),
            ],
            weights=[12, 2, 3, 1],
        )[0]
        found = rng.choice(list(re.finditer(pattern, text)))
        text = text[: found.start()] + found.expand(rng.choice(replacements)) + text[found.end() :]
    return text


def read_or_refuse(text):
    try:
        town = read(text)
    except MapError as error:
        return error.line is not None or "no driving lanes" in str(error) or "the limit" in str(error)
    assert [*what_was_read(town), *what_was_left_out(town, "map.xodr")]
    town.locate(0.0, 0.0, 0.0)
    return all(np.isfinite([*lane.centre.T, lane.yaws, lane.widths]).all() for lane in town.lanes)


@pytest.mark.filterwarnings("error")
def test_a_damaged_map_is_read_or_refused_with_its_line():
    rng = random.Random(0)
    texts = [path.read_text() for path in sorted(CASES.glob("*/map.xodr"))]
    for number in range(200):
        text = damaged(texts[number % len(texts)], rng)
        assert read_or_refuse(text), text


def test_in_a_roundabout_that_is_one_junction_the_car_that_enters_gives_way():
    text = (CASES / "roundabout-gridlock" / "map.xodr").read_text()
    town = read(re.sub(r'junction="9\d"', 'junction="90"', text.replace('"2" junction="-1"', '"2" junction="90"')))
    assert [(junction.kind, junction.arms) for junction in town.junctions.values()] == [("roundabout", 4)]
    # Each enters, passes the next arm, and leaves by the opposite one.
    across = {town.lanes[each.entry].road_name: each for each in town.movements if len(each.lanes) == 5}
    rules = {
        town.lanes[town.movements[c.other].entry].road_name: c.gives_way
        for c in across["2"].conflicts
        if town.movements[c.other] in across.values()
    }
    assert rules == {"1": True, "3": False}
