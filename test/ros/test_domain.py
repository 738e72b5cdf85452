"""No test here joins a ROS domain, so nothing is sent anywhere."""

import os
from pathlib import Path

import pytest
from defusedxml import ElementTree

from anticarla_ros.ros.domain import configure_middleware, discovery_warning, warn_of_open_discovery

RANGE, ONLY = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY"


@pytest.fixture
def configured(monkeypatch):
    def configure(distribution, variables):
        monkeypatch.setattr(os, "environ", {"ROS_DISTRO": distribution, **variables})
        configure_middleware()
        return os.environ

    return configure


@pytest.mark.parametrize(
    ("distribution", "variables", "fix"),
    [
        ("humble", {}, None),
        ("humble", {RANGE: "LOCALHOST"}, None),
        ("humble", {ONLY: "0"}, f"export {ONLY}=1"),
        ("humble", {ONLY: "0", RANGE: "LOCALHOST"}, f"export {ONLY}=1"),
        ("jazzy", {}, None),
        ("jazzy", {RANGE: "SUBNET"}, f"export {RANGE}=LOCALHOST"),
        ("jazzy", {RANGE: "SUBNET", ONLY: "1"}, None),
        ("jazzy", {ONLY: "0"}, f"export {RANGE}=LOCALHOST"),
        ("kilted", {ONLY: "1"}, None),
        ("kilted", {RANGE: "SUBNET", ONLY: "1"}, f"export {RANGE}=LOCALHOST"),
        ("kilted", {RANGE: "SYSTEM_DEFAULT"}, f"export {RANGE}=LOCALHOST"),
        ("kilted", {"ROS_STATIC_PEERS": "localhost;car.invalid"}, "unset ROS_STATIC_PEERS"),
        ("kilted", {"ROS_DISCOVERY_SERVER": ";127.0.0.1:11811"}, None),
    ],
)
def test_discovery_stays_on_this_machine_or_the_warning_has_the_fix(configured, distribution, variables, fix):
    environment = configured(distribution, variables)
    assert variables.items() <= environment.items()
    assert discovery_warning().endswith(fix) if fix else discovery_warning() is None


def test_the_warning_comes_once(configured, caplog):
    configured("jazzy", {RANGE: "SUBNET"})
    warn_of_open_discovery.cache_clear()
    warn_of_open_discovery()
    warn_of_open_discovery()
    (message,) = caplog.messages
    assert f"{RANGE} is SUBNET" in message


@pytest.mark.parametrize(
    ("distribution", "variable", "tag"),
    [
        ("humble", "FASTRTPS_DEFAULT_PROFILES_FILE", "heartbeatPeriod"),
        ("jazzy", "FASTRTPS_DEFAULT_PROFILES_FILE", "heartbeatPeriod"),
        ("kilted", "FASTDDS_DEFAULT_PROFILES_FILE", "heartbeat_period"),
    ],
)
def test_each_fast_dds_gets_a_profile_in_its_own_variable_and_schema(configured, distribution, variable, tag):
    environment = configured(distribution, {})
    assert [name for name in environment if "PROFILES" in name] == [variable]
    assert ElementTree.parse(Path(environment[variable])).find(f".//{{*}}{tag}") is not None
    assert configured(distribution, {variable: "mine.xml"})[variable] == "mine.xml"
