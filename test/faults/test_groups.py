import pytest

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.faults import check_target, damaged_by
from anticarla_ros.model import Fault

SENSORS = load_agent(default_agent_file()).sensors


@pytest.mark.parametrize(
    ("kind", "group", "sensors", "damaged"),
    [
        ("latency", "perception", SENSORS, {"objects", "rgb_front", "lidar"}),
        ("latency", "localisation", SENSORS, {"odometry", "gnss", "imu"}),
        ("blur", "perception", SENSORS, {"rgb_front"}),
        ("latency", "perception", (), {"objects"}),
        ("blur", "perception", (), set()),
    ],
)
def test_a_group_is_whichever_members_the_car_has_and_the_kind_fits(kind, group, sensors, damaged):
    assert check_target(kind, group, sensors) is None
    assert set(damaged_by(Fault("f", kind, (group,), 0, 9, 0.5), sensors)) == damaged


def test_a_group_in_which_the_kind_could_never_act_is_refused():
    assert "name perception" in check_target("blur", "localisation", SENSORS)
