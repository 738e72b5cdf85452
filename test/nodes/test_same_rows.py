"""The graph gives the rows that one process gives, also for stories, requirements and faults with a condition."""

import pytest

from anticarla_ros.campaign import RunOptions, Services, conduct, create_campaign

FAULT = """
scene blind {
    track { route: 5  length: 120 m  target_speed: 40 km/h  duration: 6 s }
    ego { initial_speed: 40 km/h }
    actor car { model: car  at: 50 m }
    fault blind { kind: missed_objects  sensor: objects  severity: 1  when: ttc(any) < 3.5 s  duration: 3 s }
}
"""


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("is_truck", [False, True], ids=["pilot", "own truck"])
def test_the_graph_and_one_process_give_the_same_rows(shared, start, rows, tmp_path, is_truck):
    (tmp_path / "blind.sdl").write_text(FAULT)
    (tmp_path / "pilot.yaml").write_text("stack: {builtin: pilot, perception: ground_truth}\nsensors: []")
    scenes = (*sorted((shared / "contract").glob("*.sdl")), tmp_path / "blind.sdl")
    agent = shared / "contract" / "own_truck.yaml" if is_truck else tmp_path / "pilot.yaml"
    run = start("run", *scenes, "--agent", agent, "--sampler", "random", "--tests", len(scenes), "--out", "graph")
    options = RunOptions(scenes, agent, "random", tests=len(scenes), out=tmp_path / "local", in_process=True)
    with create_campaign(options) as store:
        conduct(store, Services())
    assert run.process.wait() == 0, run.output
    found = rows(tmp_path / "graph")
    assert found == rows(options.out)
    assert len(found) == len(scenes)
    assert not any(row.result.error for row in found)
    assert is_truck or any(fault.fired for row in found for fault in row.result.faults)
