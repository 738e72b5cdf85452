"""A whole campaign on the graph against the stand-in server. The passive ego needs no bridge."""

from pathlib import Path

import pytest

FILES = Path(__file__).parents[2] / "simulators" / "carla" / "contract"


@pytest.mark.slow
def test_a_passive_truck_hits_the_hidden_child(start, stand_in, rows, tmp_path):
    options = ["--simulator", "carla", "--carla", stand_in.address, "--sampler", "random", "--out", "run"]
    run = start("run", FILES / "hidden_child.sdl", "--agent", FILES / "own_truck.yaml", "--tests", 1, *options)
    assert run.wait() in {0, 1}, run.output
    (row,) = rows(tmp_path / "run")
    assert "collisions_pedestrian" in [found.kind for found in row.result.infractions], run.output
    assert "CARLA drives vehicle.carlamotors.european_hgv as it is built" in run.output


@pytest.mark.slow
def test_the_guard_stops_it_in_time(start, stand_in, rows, tmp_path):
    (tmp_path / "halt.rules").write_text('rule "halt" trigger always then stop end')
    options = ["--simulator", "carla", "--carla", stand_in.address, "--rules", "halt.rules", "--guard", "--out", "run"]
    run = start("run", FILES / "hidden_child.sdl", "--agent", FILES / "own_truck.yaml", "--tests", 1, *options)
    assert run.wait() == 0, run.output
    (row,) = rows(tmp_path / "run")
    assert row.result.guard.interventions == 1
    assert not any(found.is_collision for found in row.result.infractions)
