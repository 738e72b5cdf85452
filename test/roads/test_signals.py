import math

import pytest

from anticarla_ros.model import LightState
from anticarla_ros.roads import LAMP_RADIUS, lamp_position
from anticarla_ros.roads.surveyor import survey_map

FOCAL_LENGTH = 160 / math.tan(math.radians(35))  # pixels, at 320x180 with a 70 degree view
CAMERA_HEIGHT = 1.6  # m


@pytest.fixture(params=["midtown", "Town01", "Town07"])
def town(request):
    if request.param == "midtown":
        return request.getfixturevalue("midtown")
    return request.getfixturevalue("carla_town")(request.param)


def test_every_signal_of_the_file_is_found(town):
    text = town.town.opendrive
    assert (len(town.lights), len(town.stop_signs)) == (text.count('type="1000001"'), text.count('type="206"'))


def test_stop_lines_lie_where_their_lanes_enter_the_junction(town):
    for signal in town.lights + town.stop_signs:
        for line in signal.stop_lines:
            lane = town.lanes[line.lane]
            assert (line.x, line.y, line.z, line.s) == (*lane.centre[-1], lane.length)
            assert {town.lanes[index].junction for index in lane.successors} == {signal.junction}


@pytest.mark.parametrize("distance", [1.0, 40.0])
@pytest.mark.parametrize("state", [LightState.RED, LightState.GREEN])
def test_a_forward_camera_sees_each_lamp(town, distance, state):
    for light in town.lights:
        x, y, z = lamp_position(light, state)
        for line in light.stop_lines:
            local = complex(x - line.x, y - line.y) / complex(math.cos(line.yaw), math.sin(line.yaw)) + distance
            scale = FOCAL_LENGTH / local.real
            assert 2 * LAMP_RADIUS * scale > 2.5
            assert abs(local.imag) * scale < 150
            assert 0 < (z - line.z - CAMERA_HEIGHT) * scale < 85
            assert math.cos(light.head.yaw - line.yaw) < -0.99


def test_lights_that_are_green_together_never_cross(town):
    groups = {}
    for light in town.lights:
        assert abs(math.cos(light.head.yaw - groups.setdefault(light.group, light.head.yaw))) > 0.9


@pytest.mark.parametrize(
    "extra",
    [
        '<objects><object id="9" name="Stencil_STOP" type="-1" s="60" t="-1.75" zOffset="0" hdg="0"/></objects>',
        '<signals><signal id="9" name="Stop" type="206" s="60" t="-5" zOffset="0" orientation="+"/></signals>',
    ],
    ids=["painted", "sign without validity"],
)
def test_a_stop_far_from_a_junction_has_its_line_where_it_stands(opendrive, extra):
    (sign,) = survey_map(opendrive({"extra": extra})).stop_signs
    (line,) = sign.stop_lines
    assert (line.x, line.y, line.yaw, sign.junction) == pytest.approx((60.0, -1.75, 0.0, None), abs=0.1)
    assert sign.head.y < -3.5
