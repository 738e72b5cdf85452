"""Each command that takes an agent, with the stacks that need no ROS, and with a file of requirements."""

import pytest

SCENE = """
scene near {
    track { length: 100 m  duration: 3 s  target_speed: 36 km/h }
    ego { initial_speed: 36 km/h }
    actor van { model: van  at: uniform(90, 95) m }
}
"""
CODE = """
from anticarla_ros.model import Control

class Driver:
    def reset(self, mission): pass
    def act(self, observation): return Control(throttle=0.5)
"""
LEADERBOARD = """
import carla
from leaderboard.autoagents.autonomous_agent import AutonomousAgent

def get_entry_point(): return "Driver"

class Driver(AutonomousAgent):
    def sensors(self): return [{"type": "sensor.speedometer", "id": "speed"}]
    def run_step(self, input_data, timestamp): return carla.VehicleControl(throttle=0.5)
"""


@pytest.mark.parametrize(
    ("stack", "workers"),
    [
        ("{builtin: passive}", 1),
        pytest.param("{python: 'mine:Driver'}", 2, marks=pytest.mark.slow),
        pytest.param("{leaderboard: {agent: theirs.py}}", 1, marks=pytest.mark.slow),
    ],
)
def test_a_requirement_for_the_campaign_is_found_replayed_explained_and_gated(anticarla, tmp_path, stack, workers):
    files = {"scene.sdl": SCENE, "mine.py": CODE, "theirs.py": LEADERBOARD, "agent.yaml": f"stack: {stack}"}
    for name, text in (files | {"team.sdl": "expect slow { that: always (ego.speed < 5 m/s) }"}).items():
        (tmp_path / name).write_text(text)
    given = ("--agent", "agent.yaml", "--requirements", "team.sdl", "--workers", workers, "--in-process")
    run = anticarla("run", "scene.sdl", *given, "--tests", 2, "--out", "a", "--label", "v2", "--fail-on-findings")
    assert (run.returncode, "labelled v2" in run.stderr) == (1, True), run.stderr
    (tmp_path / "team.sdl").unlink()

    assert anticarla.here("replay", "a", 1).stdout.startswith("test 1 reproduced exactly")
    assert "Breaks a requirement (slow)" in anticarla.here("explain", "a", "--budget", 8).stdout
    gate = anticarla.here("regress", "a/modes", "--agent", "agent.yaml")
    assert (gate.returncode, "requirement:slow" in gate.stdout) == (1, True), gate.stderr
    assert "\n2,3.0,van,van," in anticarla.here("export", "a", "--format", "traces", "--test", 2).stdout
