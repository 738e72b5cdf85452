import math

import pytest

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.model import BuiltinStack, InputError, SensorKind


def test_the_default_agent_equals_the_published_example(shared):
    assert load_agent(default_agent_file()) == load_agent(shared / "examples/agent.yaml")


def test_the_pilot_gets_the_default_sensors_where_the_file_lists_none(load):
    agent = load("stack: {builtin: Pilot, perception: GROUND_TRUTH}")
    assert agent.stack == BuiltinStack("ground_truth")
    assert agent.sensors == load_agent(default_agent_file()).sensors


def test_angles_become_radians_and_a_tick_becomes_steps(load):
    entry = "{type: sensor.camera.depth, id: side, spawn_point: {yaw: 90}, fov: '60', sensor_tick: 0.25}"
    (camera,) = load(f"stack: {{external: true}}\nsensors: [{entry}]").sensors
    assert (camera.kind, camera.period, camera.number("fov")) == (SensorKind.DEPTH, 5, 60)
    assert camera.mount.yaw == pytest.approx(math.pi / 2)


@pytest.mark.parametrize(
    ("stack", "commands"),
    [
        ("launch: {package: p, file: f.py, arguments: {a: true}}", (("ros2", "launch", "p", "f.py", "a:=true"),)),
        ("commands: [[python3, a.py, 5], \"python3 'b c.py'\"]", (("python3", "a.py", "5"), ("python3", "b c.py"))),
        ("external: true", ()),
    ],
)
def test_each_way_to_start_a_stack_comes_to_commands(load, tmp_path, stack, commands):
    loaded = load(f"stack:\n  {stack}").stack
    assert (loaded.commands, loaded.folder) == (commands, str(tmp_path))


def test_topics_without_a_slash_are_the_egos(load):
    agent = load("role_name: hero\nstack: {external: true, topics: {odometry: /odom}}\npacing: {wait_for: [plan]}")
    assert agent.stack.topics == {"/carla/hero/odometry": "/odom"}
    assert agent.pacing.wait_for == ("/carla/hero/plan",)


def test_a_pseudo_sensor_with_its_own_id_renames_its_topic(load):
    agent = load("stack: {external: true}\nsensors: [{type: sensor.pseudo.odom, id: odom}]")
    assert agent.stack.topics == {"/carla/ego_vehicle/odometry": "/carla/ego_vehicle/odom"}


def test_the_stock_objects_file_loads_and_what_we_lack_is_named(load, shared, caplog):
    agent = load(f"stack: {{external: true}}\nobjects: {shared}/data/leaderboard/bridge_objects.json")
    assert agent.vehicle == "vehicle.tesla.model3"
    assert {sensor.kind for sensor in agent.sensors} == set(SensorKind)
    assert "sensor.camera.dvs" in caplog.text
    assert "sensor.lidar.ray_cast_semantic" in caplog.text


OUTSIDE = "stack:\n  external: true\n"
DENSE = "id: a, points_per_second: 1e7, sensor_tick: 10"
HUGE = "type: sensor.camera.rgb, image_size_x: 4096, image_size_y: 4096"
CAMERA = "sensors:\n  - type: sensor.camera.rgb\n    id: front\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("role_name: my car", 1, "ROS topic"),
        ("\nstack: {builtin: pilot, external: true}", 2, "exactly one"),
        ("stack: {builtin: pilot, command_type: twist}", 1, "does not apply"),
        ("stack:\n  builtin: pilot\n  perception: sensor", 3, "did you mean 'sensors'?"),
        (CAMERA + "    image_size_z: 3", 4, "did you mean 'image_size_"),
        (CAMERA + "    image_size_x: 100000", 4, "4096"),
        (CAMERA + "  - {type: sensor.other.imu, id: front}", 4, "rename one"),
        (CAMERA.replace("rgb", "rbg"), 2, "did you mean 'sensor.camera.rgb'?"),
        (CAMERA + "record:\n  sensors: [frnt]", 5, "did you mean 'front'?"),
        ("\n" + CAMERA, 2, "perception: ground_truth"),
        ("stack:\n  commands: python3 a.py", 2, "as in [python3 a.py]"),
        ("stack:\n  commands: [python3, a.py]", 1, "as in [[python3, ...]]"),
        ("pacing:\n  deadline: 100 ms", 2, "takes no unit"),
        (OUTSIDE + "  topics: {odometery: /odom}", 3, "did you mean 'odometry'?"),
        (OUTSIDE + "  topics: {/odom: odometry}", 3, "as in {odometry: /odom}"),
        (OUTSIDE + "  topics: {front: /image}\n" + CAMERA, 3, "did you mean 'front/image'?"),
        (OUTSIDE + "  topics:\n    odometry: /a\n    objects: /a", 5, "both renamed"),
        (OUTSIDE + "  frames: {ego_vehicle: base_link}\nrole_name: hero", 3, "no frame 'ego_vehicle'"),
        (OUTSIDE + f"sensors:\n  - {{{DENSE}, type: sensor.lidar.ray_cast, rotation_frequency: 0.1}}", 4, "100,000"),
        (OUTSIDE + f"sensors:\n  - {{{DENSE}, type: sensor.other.radar}}", 4, "lower points_per_second"),
        (OUTSIDE + "sensors:" + "".join(f"\n  - {{id: {name}, {HUGE}}}" for name in "abc"), 6, "pixels together"),
        ("stack: {python: policy.Policy}", 1, "module:Class"),
        ("stack: {python: 'a:B', restart: false}", 1, "does not apply"),
        ("stack:\n  commands: [[a, ${stack.gap}]]", 2, "put quotes round"),
        ("stack:\n  commands: [[a, $stack.gap]]", 2, "as in ${stack."),
        ("stack: {restart: false, commands: ['a ${stack.gap}']}", 1, "starts anew"),
        ('stack:\n  commands: ["a \'b"]', 2, "open quote"),
        ("stack:\n  launch: {file: f.py, arguments: {gains: [1, 2]}}", 2, "put quotes round brackets"),
        ("stack:\n  launch: {file: f.py, arguments: {map: ''}}", 2, "no empty argument"),
        ("stack:\n  commands: [a]\n  environment: {A=1}", 3, "NAME: value"),
        ("stack:\n  commands: [a]\n  environment: {A: 1,5}", 3, "decimal comma"),
        ("\nvehicle: truk", 2, "did you mean 'truck'?"),
        ("vehicle: child", 1, "not a vehicle"),
        ("vehicle:\n  max_steer: 0.6", 2, "in degrees"),
        ("vehicle:\n  length: 7000", 2, "40"),
        ("vehicle: {length: 3, wheelbase: 4}", 1, "only 3 m long"),
        ("vehicle:\n  origin: rear axle", 2, "did you mean 'rear_axle'?"),
        ("vehicle:\n  origin: -1,4", 2, "decimal point"),
        ("vehicle: {origin: 3}", 1, "outside the vehicle"),
        ("\n\nobjects: nowhere.json", 3, "cannot read"),
    ],
)
def test_a_mistake_is_named_with_its_line(load, text, line, words):
    with pytest.raises(InputError) as error:
        load(text)
    assert error.value.place.line == line
    assert words in error.value.message
