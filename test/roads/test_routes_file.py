from dataclasses import replace

import pytest

from anticarla_ros.roads import MapError, RoutePlan, read_routes

VERSION_1 = """<?xml version="1.0" encoding="UTF-8"?>
<routes>
  <route id="7" town="midtown">
    <weather cloudiness="20" fog_density="5"/>
    <waypoint x="1.5" y="2" z="0" yaw="90"/>
    <waypoint x="30" y="-4" z="1" yaw="90"/>
  </route>
</routes>
"""
VERSION_2 = """<routes>

  <route id="7" town="midtown">
    <weathers>
      <weather route_percentage="100" cloudiness="90"/>
      <weather route_percentage="0" cloudiness="20" fog_density="5"/>
    </weathers>
    <waypoints><position x="1.5" y="2" z="0"/><position x="30" y="-4" z="1"/></waypoints>
    <scenarios><scenario name="a" type="ControlLoss"><trigger_point x="9" y="9" z="0"/></scenario></scenarios>
  </route>
</routes>
"""


@pytest.mark.parametrize(
    "text",
    [VERSION_1, VERSION_2, "\ufeff" + VERSION_1.replace("\n", "\r\n"), VERSION_1.replace('"7"', "' 7 '")],
    ids=["1.0", "2.x", "windows", "padded id"],
)
def test_a_route_is_read_into_the_ros_frame(text):
    plan = RoutePlan("midtown", ((1.5, -2.0, 0.0), (30.0, 4.0, 1.0)), {"cloudiness": 20.0, "fog_density": 5.0}, 3)
    assert read_routes(text) == {"7": plan}


def test_blank_lines_before_the_declaration_change_only_line_numbers():
    assert read_routes("\n \n" + VERSION_1) == {"7": replace(read_routes(VERSION_1)["7"], line=5)}


@pytest.mark.parametrize(
    ("old", "new", "message", "line"),
    [
        ("</routes>", '<route id="7" town="midtown"/></routes>', "id 7 is also on line 3", 8),
        (' town="midtown"', "", "has no town", 3),
        (' y="-4"', "", "has no y", 6),
        ("1.5", "1,5", "decimal point", 5),
        ("1.5", "nan", "not a number", 5),
        ("cloudiness", "cloudyness", "did you mean 'cloudiness'", 4),
        ('<waypoint x="30"', '<waypiont x="30"', "did you mean 'waypoint'", 6),
        ('<waypoint x="30" y="-4" z="1" yaw="90"/>', "", "at least two waypoints", 3),
        ("  </route>", "", "not well-formed", 8),
        ("<routes>", '<!DOCTYPE routes [<!ENTITY a "b">]><routes>', "entity", 2),
    ],
)
def test_a_mistake_is_named_with_its_line(old, new, message, line):
    with pytest.raises(MapError, match=message) as refusal:
        read_routes(VERSION_1.replace(old, new))
    assert refusal.value.line == line


def test_a_real_2x_file_with_its_weather_commented_out_sets_none(shared):
    plan = read_routes((shared / "data/leaderboard/routes_lb2_town10.xml").read_text())["0"]
    assert (plan.town, len(plan.points), plan.weather) == ("Town10HD_Opt", 6, {})
