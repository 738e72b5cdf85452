"""Writes the town's OpenDRIVE file, and then draws what anticarla reads from it."""

from pathlib import Path

from anticarla_ros.roads import find_town, load_map
from tools.midtown.opendrive import opendrive
from tools.midtown.picture import draw
from tools.midtown.plan import STREETS

ROOT = Path(__file__).resolve().parents[2]

(ROOT / "anticarla_ros/roads/towns/midtown.xodr").write_text(opendrive(STREETS), encoding="utf-8")
draw(load_map(find_town("midtown", ROOT)), ROOT / "docs/images/midtown.png")
