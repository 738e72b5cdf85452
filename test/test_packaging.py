"""The package's several descriptions agree, and compat/ is wire-compatible with upstream."""

import ast
import json
import os
import re
import subprocess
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
    "tf2_msgs/action/LookupTransform": "0b8adf6bc0b5958879e3265b41a457e03558fe523890a81252c70eba97a82c5d",
    "tf2_msgs/msg/TF2Error": "db2485e7d6a0ec75bf087e058ee45df682acc3a621ca7780503d10aac141809a",
    "tf2_msgs/msg/TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    "tf2_msgs/srv/FrameGraph": "0d1fbc6222c018ba5f33822904a2fdd4063705289956d3fdde07cd8c50fe8067",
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


def test_the_colcon_pins_cover_the_runtime_and_suit_cv_bridge():
    pins = [Requirement(line) for line in requirements(ROOT / "requirements/colcon.lock")]
    wanted = [line for name in ("runtime.txt", "colcon.in") for line in requirements(ROOT / "requirements" / name)]
    limits = ["numpy<2", "opencv-python-headless<4.12", "transforms3d>=0.4.2", "setuptools<80"]
    for need in (Requirement(line) for line in (*wanted, *limits) if not line.startswith("-r")):
        versions = [str(pin.specifier).lstrip("=") for pin in pins if pin.name == canonicalize_name(need.name)]
        assert versions, f"{need} is not pinned; run `make constraints`"
        assert all(pinned in need.specifier for pinned in versions)
    assert not [pin for pin in pins if pin.name.startswith("ros-")]


def test_package_xml_names_every_ros_package_that_is_used():
    declared = {entry.text for entry in ElementTree.parse(ROOT / "package.xml").getroot() if "depend" in entry.tag}
    code = "".join(path.read_text() for path in (ROOT / "anticarla_ros").rglob("*.py"))
    used = set(re.findall(r"^ *from (\w+)\.(?:msg|srv|action) import", code, re.MULTILINE)) - {"anticarla"}
    assert used | {"action_msgs", "rosbag2_storage_mcap"} <= declared


@pytest.mark.parametrize(
    ("in_src", "installed", "left_out"),
    [("", [], []), ("carla_msgs", ["tf2_msgs"], ["carla_msgs", "tf2_msgs"]), ("my_carla_msgs", [], [])],
)
def test_the_colcon_recipe_builds_only_the_stand_ins_that_are_lacking(tmp_path, in_src, installed, left_out):
    """An earlier build of every stand-in is sourced. A script gives the answer of `colcon list`."""
    names = sorted(path.parent.name for path in ROOT.glob("compat/*/package.xml"))
    for prefix, packages in (("install", names), ("opt ros", installed)):
        for name in packages:
            (folder := tmp_path / prefix / "share" / name).mkdir(parents=True)
            ours = (ROOT / "compat" / name / "package.xml").read_text()
            (folder / "package.xml").write_text(ours if prefix == "install" else "<package/>")
    (tmp_path / "colcon").write_text(f"#!/bin/sh\necho anticarla; echo {in_src}\n")
    (tmp_path / "colcon").chmod(0o755)
    path, prefixes = f"{tmp_path}:{os.environ['PATH']}", f"{tmp_path}/install:{tmp_path}/opt ros"
    environment = {"PATH": path, "AMENT_PREFIX_PATH": prefixes}
    done = subprocess.run([ROOT / "compat/missing"], cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert [Path(line).name for line in done.stdout.decode().splitlines()] == sorted(set(names) - set(left_out))
    assert re.findall(r"hides the real (\w+)", done.stderr.decode()) == left_out


def test_pip_colcon_and_the_code_state_one_version():
    for_colcon = ElementTree.parse(ROOT / "package.xml").findtext("version")
    assert version("anticarla") == for_colcon == anticarla_ros.__version__
