"""docs/sdl.md agrees with the code."""

import re
from pathlib import Path

import pytest

from anticarla_ros.sdl import ENTITIES, load_scenario
from anticarla_ros.sdl.properties import Type
from anticarla_ros.sdl.units import UNITS
from anticarla_ros.story import HAZARD_KINDS

MANUAL = (Path(__file__).resolve().parents[2] / "docs" / "sdl.md").read_text(encoding="utf-8")


def shown(value, prop):
    if value is None:
        return ""
    if prop.type is Type.SWITCH:
        return "`true`" if value else "`false`"
    return f"`{value}`" if isinstance(value, str) else f"{value:g}"


def row(name, prop):
    takes = ", ".join(f"`{word}`" for word in prop.words) or prop.type.value
    if prop.type in {Type.NUMBER, Type.WHOLE}:
        takes = prop.range_text + (", whole" if prop.type is Type.WHOLE else "")
    return f"| `{name}` | {takes} | {shown(prop.default, prop)} | {shown(prop.benign, prop)} | {prop.meaning} |"


@pytest.mark.parametrize("entity", ENTITIES)
def test_an_entitys_table_lists_exactly_its_properties(entity):
    table = re.search(rf"### `{entity}`\n.*?\n\|---[^\n]*\n(.*?)\n\n", MANUAL, re.DOTALL)[1]
    assert table.splitlines() == [row(name, prop) for name, prop in ENTITIES[entity].items()]


def test_each_hazards_defaults_and_each_unit_are_listed():
    for name, kind in HAZARD_KINDS.items():
        assert f"| `{name}` | {kind.speed:g} m/s | {kind.trigger_distance:g} m |" in MANUAL
    assert all(f"`{symbol}`" in MANUAL for symbol in UNITS if symbol)


@pytest.mark.parametrize(("name", "parameters"), [("van_brakes", 3), ("tuning", 5)])
def test_the_examples_of_stories_load(tmp_path, name, parameters):
    (tmp_path / "example.sdl").write_text(re.search(rf"scene {name} .*?\n}}", MANUAL, re.DOTALL)[0])
    assert len(load_scenario(tmp_path / "example.sdl").space.parameters) == parameters


def test_the_example_loads(tmp_path):
    (tmp_path / "example.sdl").write_text(re.search(r"```\n(.*?)```", MANUAL, re.DOTALL)[1])
    assert len(load_scenario(tmp_path / "example.sdl").space.parameters) == 5
