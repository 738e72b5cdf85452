import sys
from pathlib import Path

import pytest
import rclpy
from anticarla.srv import Repair
from rclpy.executors import SingleThreadedExecutor

from anticarla_ros.campaign import RunOptions, Services, conduct, create_campaign
from anticarla_ros.ros.spinning import destroy_when_quiet

CAUSES = Path(__file__).resolve().parents[2] / "bench/repair_causes"


@pytest.mark.slow
def test_the_rule_verifier_repairs_a_stack_that_runs_red_lights(start, tmp_path):
    asked = RunOptions(CAUSES / "red_light.sdl", CAUSES / "python_follower.yaml", "halton", 2, out=tmp_path / "runs")
    with create_campaign(asked) as store:
        conduct(store, Services())
    verifier = start("rule_verifier", program=(sys.executable, "-m", "anticarla_ros.nodes"))
    rclpy.init(context=(context := rclpy.Context()))
    node = rclpy.create_node("caller", context=context)
    try:
        executor, client = (
            SingleThreadedExecutor(context=context),
            node.create_client(Repair, "/anticarla/rules/repair"),
        )
        verifier.until(client.service_is_ready)

        def call(**fields):
            future = client.call_async(Repair.Request(**fields))
            rclpy.spin_until_future_complete(node, future, executor, timeout_sec=280)
            return future.result()

        assert "name a folder" in str(call(folder=str(asked.out)).problem)
        (answer,) = call(folder=str(asked.out), out=str(tmp_path / "out"), budget=60).answer
    finally:
        destroy_when_quiet(node)
        rclpy.shutdown(context=context)
    assert "traffic_light_stop_dist(1)" in answer.rules.files[0].text == (tmp_path / "out/repair.rules").read_text()
    assert (answer.accepted, "--guard" in answer.account) == (True, True)
