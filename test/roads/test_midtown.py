import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
import shapely

ROOT = Path(__file__).resolve().parents[2]


def test_the_bundled_file_is_what_the_script_writes(midtown):
    script = "from tools.midtown import opendrive, plan; print(opendrive.opendrive(plan.STREETS), end='')"
    written = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert written.stdout == midtown.town.opendrive


def test_every_lane_leads_to_every_other_without_a_gap(midtown):
    driving = [lane for lane in midtown.lanes if lane.kind == "driving"]
    links = [(lane, midtown.lanes[index]) for lane in driving for index in lane.successors]
    graph = nx.DiGraph(links)
    assert len(graph) == len(driving)
    assert nx.is_strongly_connected(graph)
    for lane, successor in links:
        assert lane.centre[-1] == pytest.approx(successor.centre[0], abs=0.01)


def test_each_street_leaves_room_for_hazards_and_ends_at_a_signal_and_a_crossing(midtown):
    lines = {line.lane for signal in midtown.lights + midtown.stop_signs for line in signal.stop_lines}
    crossings = shapely.MultiPolygon([shapely.Polygon(corners) for corners in midtown.crosswalks])
    streets = [lane for lane in midtown.lanes if lane.kind == "driving" and lane.junction is None]
    assert {round(lane.speed_limit * 3.6) for lane in streets} == {30, 40, 50}
    for lane in streets:
        assert lane.length > 100
        assert lane.index in lines
        assert crossings.distance(shapely.Point(lane.centre[-1])) == pytest.approx(1.0, abs=0.05)
