"""The package's several descriptions agree, and compat/ is wire-compatible with upstream."""

import ast
import json
import re
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from defusedxml import ElementTree
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import anticarla_ros

ROOT = Path(__file__).parents[1]
UPSTREAM_HASHES = {
    "carla_msgs/msg/CarlaEgoVehicleControl": "4f251fa2a554e8ed996f77eb1d5b65515af1369eceb04d5122cb5761f7801be3",
    "derived_object_msgs/msg/Object": "e1f0a53586534c782bbb1f46627230ba2e03135a3623c0f6e32ba7f67db35478",
    "derived_object_msgs/msg/ObjectArray": "90aaca381d0f1793679b5397bd2cd37a9e83cd980af5f8abb516d7b7da3b3285",
}


def requirements(path):
    return [line for line in path.read_text().splitlines() if line and not line.startswith("#")]


@pytest.mark.parametrize(("name", "digest"), UPSTREAM_HASHES.items())
def test_compat_types_have_upstreams_hashes(name, digest):
    description = json.loads(Path(sys.prefix, "share", f"{name}.json").read_text())
    assert {"type_name": name, "hash_string": f"RIHS01_{digest}"} in description["type_hashes"]


def test_make_and_pip_build_with_the_same_tools():
    listed = re.search(r"^requires = (\[.*?^\])", (ROOT / "pyproject.toml").read_text(), re.MULTILINE | re.DOTALL)
    assert ast.literal_eval(listed[1]) == requirements(ROOT / "requirements/build.txt")


def test_every_requirement_is_pinned_without_a_url():
    pins = [Requirement(line) for line in requirements(ROOT / "constraints.txt")]
    assert all(pin.url is None and str(pin.specifier).startswith("==") for pin in pins)
    needed = {Requirement(line).name for path in ROOT.glob("requirements/*.txt") for line in requirements(path)}
    assert {canonicalize_name(name) for name in needed} <= {pin.name for pin in pins}


def test_pip_colcon_and_the_code_state_one_version():
    for_colcon = ElementTree.parse(ROOT / "package.xml").findtext("version")
    assert version("anticarla") == for_colcon == anticarla_ros.__version__
