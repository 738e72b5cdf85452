import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["carla_stand_in.fixtures"]

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"

# A shell's `&` ignores Ctrl-C for the job, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's maps, routes and results, which is no part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the third-party data in ../shared")
    return folder


SHORT_SCENE = """
scene short {
    track { town: "midtown"  route: choice(1, 2)  length: 100 m  duration: 6 s }
    weather { wetness: uniform(0, 100) max_change 20 }
    traffic { vehicles: integer(0, 4) }
    ego { initial_speed: 30 km/h }
    hazard parked { kind: stopped_vehicle  at: uniform(35, 45) m }
    fault brakes { kind: weak_brakes  start: 0 s  duration: 6 s  severity: uniform(0, 1) }
}
"""


@pytest.fixture(scope="session")
def short_files(tmp_path_factory):
    """A scenario of quick tests, some of which fail, and the ground-truth pilot: (scene file, agent file)."""
    folder = tmp_path_factory.mktemp("short")
    (folder / "scene.sdl").write_text(SHORT_SCENE)
    (folder / "agent.yaml").write_text("stack: {builtin: pilot, perception: ground_truth}\nrecord: {tests: none}\n")
    return folder / "scene.sdl", folder / "agent.yaml"


@pytest.fixture(scope="session")
def short_scene(short_files):
    from anticarla_ros.sdl import load_scenario

    values = {
        "track.route": 1,
        "weather.wetness": 0.0,
        "traffic.vehicles": 2,
        "parked.at": 40.0,
        "brakes.severity": 0.0,
    }
    return load_scenario(short_files[0]).scene(values, seed=1)
