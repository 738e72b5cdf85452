import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

from anticarla_ros.driving.observe import observe
from anticarla_ros.model import Ego, Frame, InputError, Mount, SensorKind
from anticarla_ros.stacks.leaderboard_data import InputData, mercator

LEVEL = {"x": 0, "y": 0, "z": 2, "roll": 0, "pitch": 0, "yaw": 0}
CAMERA = LEVEL | {"type": "sensor.camera.rgb", "id": "Front cam", "width": 32, "height": 16, "fov": 90}
NAVIGATION = [
    {"type": "sensor.other.gnss", "id": "gps", "x": 0, "y": 0, "z": 0},
    LEVEL | {"type": "sensor.other.imu", "id": "imu"},
    {"type": "sensor.speedometer", "id": "speed", "reading_frequency": 20},
]

FOLLOWER = """
    import math, pickle
    import carla, numpy as np
    from agents.navigation.local_planner import RoadOption
    from leaderboard.autoagents import autonomous_agent

    def get_entry_point():
        return "Follower"

    class Follower(autonomous_agent.AutonomousAgent):
        '''Steers by GNSS and compass as published agents do: x is north and y is east, at the equator's scale.'''

        def setup(self, config):
            self.track, self.config, self.seen = autonomous_agent.Track.SENSORS, config, []
            print("plan in setup:", self._global_plan is not None)

        def sensors(self):
            return SENSORS

        def set_global_plan(self, gps, world):
            super().set_global_plan(gps, world)
            assert gps[0][1] is RoadOption.LANEFOLLOW
            self.route = [np.array([point["lat"], point["lon"]]) * 111319.49 for point, _ in gps]

        def run_step(self, data, timestamp):
            self.seen.append((timestamp, data))
            here, compass = data["gps"][1][:2] * 111319.49, data["imu"][1][-1]
            while len(self.route) > 1 and np.linalg.norm(self.route[0] - here) < 6:
                del self.route[0]
            north, east = self.route[0] - here
            steer = 0.6 * math.remainder(math.atan2(east, north) - compass, math.tau)
            return carla.VehicleControl(throttle=0.5 * (data["speed"][1]["speed"] < 6), steer=steer)

        def destroy(self):
            with open(self.config + "seen", "wb") as file:
                pickle.dump((self.seen, [point for point, _ in self._global_plan or ()]), file)
"""


@pytest.fixture
def agent(write, tmp_path):
    def agent(sensors=(), version="1.0", code=FOLLOWER, rest=""):
        (tmp_path / "out").mkdir(exist_ok=True)
        section = f"agent: follower.py, config: out/, {f'version: {version}' if version else ''}"
        code = code.replace("return SENSORS", f"return {[*sensors, *NAVIGATION]}")
        return write(f"stack:\n  leaderboard: {{{section}}}\n{rest}", follower=code)

    return agent


@pytest.fixture
def seen(tmp_path):
    return lambda: pickle.loads((tmp_path / "out/seen").read_bytes())


def test_its_sensors_become_the_rig_in_the_ros_frame(agent):
    side = CAMERA | {"x": 1, "y": 0.4, "roll": 1, "pitch": -10, "yaw": 60}
    camera, lidar, *_ = agent([side, LEVEL | {"type": "sensor.lidar.ray_cast", "id": "3d"}]).sensors
    assert (camera.id, camera.kind, camera.number("image_size_x")) == ("Front_cam", SensorKind.RGB, 32)
    assert camera.mount == Mount(1, -0.4, 2, math.radians(1), math.radians(10), math.radians(-60))
    assert (lidar.id, lidar.number("channels"), lidar.number("range"), lidar.period) == ("_3d", 64, 85, 1)


def test_an_agent_follows_a_route_round_a_corner_by_gnss_and_compass(agent, driver, seen, short_files):
    from anticarla_ros.sdl import load_scenario

    path = short_files[0].with_name("corner.sdl")
    path.write_text('scene corner { track { town: "midtown"  route: 3  length: 130 m  duration: 30 s } }')
    scene = load_scenario(path).scene({}, seed=1)
    outcome, _ = driver(agent())(route=scene.route, duration=30.0)
    yaw = np.unwrap(outcome.trace.track["yaw"])
    assert abs(yaw[-1] - yaw[0]) > 1
    assert outcome.result.route_completion == pytest.approx(100)
    # The gyroscope turns the way that the compass does, and the pull of a turn is towards its inside.
    imu = np.array([data["imu"][1] for _, data in seen()[0]])
    assert imu[:, 5].sum() / 20 == pytest.approx(yaw[0] - yaw[-1], abs=0.1)
    assert (imu[:, 1] * imu[:, 5]).sum() > 0
    assert imu[:, 2].mean() == pytest.approx(9.81, abs=0.1)


def test_readings_have_the_leaderboards_layout(agent, driver, seen, short_scene):
    """The sensors look 20 degrees to the right, so the parked car ahead is to their left: at negative y and azimuth."""
    turned = LEVEL | {"x": 2.5, "z": 1, "yaw": 20}
    radar = turned | {"type": "sensor.other.radar", "id": "radar", "horizontal_fov": 60, "vertical_fov": 1}
    lidar = turned | {"type": "sensor.lidar.ray_cast", "id": "lidar"}
    rig = [CAMERA, radar, lidar, {"type": "sensor.opendrive_map", "id": "map"}]
    _, log = driver(agent(rig, "2.1"))(hazards=short_scene.hazards, duration=0.5)
    steps = seen()[0]
    time, data = steps[-1]
    assert (steps[0][0], time, data["speed"][0], log) == (0.05, 0.5, 10, "plan in setup: True\n")
    assert (data["Front cam"][1].shape, data["Front cam"][1].dtype) == ((16, 32, 4), np.uint8)
    assert data["map"][1]["opendrive"] == short_scene.town.opendrive
    depth, altitude, azimuth, velocity = np.vstack([data["radar"][1] for _, data in steps[2:]]).T
    ahead = abs(azimuth + math.radians(20)) < 0.02
    assert ahead.any()
    assert (abs(altitude) < 0.01).all()
    assert depth[ahead] == pytest.approx(33, abs=5)
    assert velocity[ahead] == pytest.approx(-8, abs=1)
    x, y, z, _ = np.vstack([data["lidar"][1] for _, data in steps[-2:]]).T
    on_car = (abs(np.arctan2(y, x) + math.radians(20)) < 0.02) & (abs(z) < 0.4)
    assert on_car.any()
    assert np.hypot(x, y)[on_car] == pytest.approx(33, abs=5)


def test_version_1_gets_its_plan_after_setup_with_a_point_every_50_metres(agent, driver, seen):
    _, log = driver(agent())()
    plan = np.array([(point["lat"], point["lon"]) for point in seen()[1]]) * 111319.49
    assert log == "plan in setup: False\n"
    assert np.linalg.norm(plan[1] - plan[0]) == pytest.approx(52, abs=1.5)


def test_a_sensor_with_no_new_reading_repeats_its_last_frame(short_scene):
    data, still = (
        InputData(short_scene.town, at_equator=True),
        observe(Frame(0, Ego(0, 0), np.empty(0), np.empty(0)), {}),
    )
    data.read([CAMERA], replace(still, readings={"Front_cam": np.ones(1)}))
    assert data.read([CAMERA], replace(still, step=5)) == {"Front cam": (1, 1.0)}


def test_latitude_grows_to_the_north_as_on_the_leaderboard():
    assert mercator((49.0, 8.0), 73032.157, 111.3246) == pytest.approx((49.001, 9.0), abs=1e-5)


@pytest.mark.parametrize(("arguments", "version"), [("config", "1.0"), ("host, port, debug=False", "2.0")])
def test_an_installed_leaderboard_is_used_and_tells_the_version(write, tmp_path, caplog, arguments, version):
    package = tmp_path / "checkout/leaderboard/autoagents"
    package.mkdir(parents=True)
    methods = "".join(f"    def {name}(self, *_): return []\n" for name in ("setup", "sensors", "set_global_plan"))
    (package / "autonomous_agent.py").write_text(f"class Base:\n    def __init__(self, {arguments}): pass\n{methods}")
    code = "from leaderboard.autoagents.autonomous_agent import Base\nget_entry_point = lambda: 'Base'"
    assert write("stack: {leaderboard: {agent: mine.py, paths: [checkout]}}", mine=code).stack.version == version
    assert not caplog.text


def test_an_agent_whose_destroy_needs_a_drive_loads(agent):
    assert agent(code=FOLLOWER.replace("def destroy(self):", "def destroy(self):\n            self.seen[0]")).sensors


def test_a_version_that_nothing_tells_gets_a_warning(agent, caplog):
    assert agent(version=None).stack.version == "2.0"
    assert "set 'version'" in caplog.text


@pytest.mark.parametrize("step", ["raise RuntimeError('out of memory')", "return None"])
def test_a_failing_step_is_a_crash_and_the_agent_is_still_destroyed(agent, driver, tmp_path, step):
    drive = driver(agent(code=FOLLOWER.replace("self.seen.append((timestamp, data))", step)))
    (tmp_path / "out/seen").unlink()
    assert drive()[0].stack_crashed
    assert (tmp_path / "out/seen").exists()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"sensors": [CAMERA | {"type": "sensor.camera.depth"}]}, "which the Leaderboard lacks"),
        ({"sensors": [CAMERA, CAMERA]}, "two sensors"),
        ({"sensors": [{"type": "sensor.camera.rgb", "id": "a"}]}, "no 'x'"),
        ({"sensors": [CAMERA | {"width": 10**5}]}, "4096"),
        ({"code": FOLLOWER.replace("get_entry_point", "entry")}, "no get_entry_point()"),
        ({"code": FOLLOWER.replace("import math", "import srunner")}, "add its folder to 'paths'"),
        ({"rest": "sensors: [{type: sensor.other.imu, id: imu}]"}, "remove 'sensors'"),
    ],
)
def test_an_agent_that_cannot_be_set_up_is_bad_input(agent, changes, words):
    with pytest.raises(InputError) as error:
        agent(**changes)
    assert words in error.value.message
