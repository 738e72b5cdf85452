from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest
from anticarla import msg
from builtin_interfaces.msg import Time
from carla_msgs.msg import CarlaEgoVehicleControl
from mcap.reader import make_reader
from nav_msgs.msg import Odometry
from rclpy.context import Context
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from rosbags.highlevel import AnyReader
from rosgraph_msgs.msg import Clock
from ruamel.yaml import YAML
from std_msgs.msg import Float64, Header
from visualization_msgs.msg import MarkerArray

from anticarla_ros.model import Agent, BuiltinStack, Outcome, Recording, Result, Status
from anticarla_ros.nodes.recorder import Recorder
from anticarla_ros.ros import qos
from anticarla_ros.ros.interfaces import RECORDER_WARNINGS
from anticarla_ros.ros.rig.runner import Quota
from anticarla_ros.ros.watch.channels import channels_of


@pytest.fixture
def desk(ros_domain, eventually):
    """A recorder, and a clock that it hears."""
    context = Context()
    context.init(args=[], initialize_logging=False)
    node = Node("desk", context=context, enable_rosout=False)
    recorder = Recorder(Agent(), context)
    clock = node.create_publisher(Clock, "/clock", qos.UNHURRIED)
    eventually(clock.get_subscription_count)

    def tick(count):
        for second in range(count):
            clock.publish(Clock(clock=Time(sec=second)))

    yield SimpleNamespace(node=node, recorder=recorder, clock=clock, tick=tick)
    recorder.close()
    node.destroy_node()
    context.shutdown()


def count_messages(path):
    with path.open("rb") as file:
        return sum(1 for _ in make_reader(file).iter_messages())


def test_a_bag_that_reaches_the_quota_ends_there_and_is_whole(desk, eventually, tmp_path):
    desk.recorder.begin(tmp_path, test=7, room=1000)
    desk.tick(60)
    eventually(lambda: desk.recorder.collect() or (tmp_path / "bags/0007/metadata.yaml").exists())
    assert 10 < count_messages(tmp_path / "bags/0007/0007.mcap") < 20


def test_a_command_that_is_stamped_by_the_wall_clock_is_filed_under_simulated_time(desk, eventually, tmp_path):
    commands = desk.node.create_publisher(CarlaEgoVehicleControl, "/carla/ego_vehicle/vehicle_control_cmd", 10)
    eventually(commands.get_subscription_count)
    desk.recorder.begin(tmp_path, test=1, room=10**6)
    desk.tick(3)
    commands.publish(CarlaEgoVehicleControl(header=Header(stamp=Time(sec=1_800_000_000))))
    assert all(publisher.wait_for_all_acked() for publisher in (desk.clock, commands))
    desk.recorder.finish()
    with (tmp_path / "bags/0001/0001.mcap").open("rb") as file:
        assert [message.log_time // 10**9 for *_, message in make_reader(file).iter_messages()] == [0, 1, 2, 2]


def test_topics_are_found_by_pattern_and_all_is_filed_on_the_tests_clock(desk, eventually, tmp_path):
    patterns = ("/planning/*", "/percep.*s", "/planing/*")
    recorder = Recorder(Agent(record=Recording(topics=patterns, markers=True)), desk.node.context)
    publishers = {
        "/planning/route": desk.node.create_publisher(Float64, "/planning/route", qos.LATCHED),
        "/perception/boxes": desk.node.create_publisher(Float64, "/perception/boxes", qos_profile_sensor_data),
        "/anticarla/markers/actors": desk.node.create_publisher(MarkerArray, "/anticarla/markers/actors", qos.LATCHED),
        "/anticarla/ground_truth": desk.node.create_publisher(msg.GroundTruth, "/anticarla/ground_truth", qos.BACKLOG),
    }
    unasked = desk.node.create_publisher(Float64, "/control/gain", qos.LATCHED)
    route, boxes, markers, truth = publishers.values()
    route.publish(Float64())
    recorder.begin(tmp_path, test=1, room=10**6)
    eventually(lambda: recorder.collect() or all(each.get_subscription_count() for each in publishers.values()))
    eventually(lambda: desk.clock.get_subscription_count() == 2)
    desk.clock.publish(Clock(clock=Time(sec=30)))
    for step in range(10):
        truth.publish(msg.GroundTruth(frame=msg.Frame(step=step)))
        desk.clock.publish(Clock(clock=Time(sec=31, nanosec=step * 50_000_000)))
    boxes.publish(Float64())
    recorder.timeline.note_scoring(4)
    markers.publish(MarkerArray())
    assert all(publisher.wait_for_all_acked() for publisher in (desk.clock, route, markers, truth))
    recorder.finish()
    recorder.close()

    times = defaultdict(list)
    with (tmp_path / "bags/0001/0001.mcap").open("rb") as file:
        for _, channel, message in make_reader(file).iter_messages():
            times[channel.topic].append(message.log_time / 1e9)
    assert times.keys() == {"/clock", *publishers}
    assert unasked.get_subscription_count() == 0
    assert times["/anticarla/ground_truth"] == pytest.approx([31 + step / 20 for step in range(10)])
    assert (times["/anticarla/markers/actors"], times["/perception/boxes"]) == ([31.2], [31.45])
    metadata = YAML(typ="safe").load(tmp_path / "bags/0001/metadata.yaml")["rosbag2_bagfile_information"]
    assert metadata["custom_data"] == {"anticarla_test_start": str(31 * 10**9)}
    [warning] = (tmp_path / RECORDER_WARNINGS).read_text().splitlines()
    assert "no topic matches '/planing/*'" in warning


def test_with_no_room_left_nothing_is_recorded_or_even_subscribed_to(desk, eventually, tmp_path):
    desk.recorder.begin(tmp_path, test=1, room=0)
    eventually(lambda: desk.clock.get_subscription_count() == 0)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("perception", "is_recorded"), [("ground_truth", True), ("sensors", False)])
def test_the_object_list_is_recorded_for_the_pilot_that_reads_it(perception, is_recorded):
    topics = {channel.topic for channel in channels_of(Agent(stack=BuiltinStack(perception)))}
    assert ("/carla/ego_vehicle/objects" in topics) == is_recorded


@pytest.mark.parametrize(
    ("tests", "outcome", "finished", "kept"),
    [
        ("failed", Outcome(Result(Status.FAILED)), True, True),
        ("failed", Outcome(Result(Status.PASSED)), True, False),
        ("failed", Outcome(Result(Status.PASSED), stack_crashed=True), True, True),
        ("all", Outcome(Result(Status.PASSED)), True, True),
        ("all", Outcome(Result(Status.FAILED)), False, False),
    ],
)
def test_only_a_wanted_and_finished_bag_is_kept_and_counted(tests, outcome, finished, kept, tmp_path):
    bag = tmp_path / "bags/0001"
    bag.mkdir(parents=True)
    (bag / "0001.mcap").write_bytes(bytes(300))
    if finished:
        (bag / "metadata.yaml").touch()
    quota = Quota(Recording(tests, quota=1000))
    quota.settle(tmp_path, outcome)
    assert (bag.exists(), quota.room) == (kept, 700 if kept else 1000)


def test_a_bag_of_the_first_release_opens_by_its_own_definitions():
    """Our messages have gained fields since, and have lost none."""
    heard = defaultdict(list)
    with AnyReader([Path(__file__).with_name("released_bag")]) as reader:
        for connection, _, data in reader.messages():
            heard[connection.topic].append((reader.deserialize(data, connection.msgtype), bytes(data)))
        released = {
            name: found[1] for name, found in reader.typestore.fielddefs.items() if name.startswith("anticarla/")
        }
    assert [truth.frame.step for truth, _ in heard["/anticarla/ground_truth"]] == [0, 1, 2, 3, 4]
    assert heard["/anticarla/ground_truth"][0][0].frame.ego.speed == pytest.approx(5)
    assert deserialize_message(
        heard["/carla/ego_vehicle/odometry"][0][1], Odometry
    ).twist.twist.linear.x == pytest.approx(5)
    assert "anticarla/msg/Frame" in released
    for name, fields in released.items():
        assert dict(fields).keys() <= getattr(msg, name.rpartition("/")[2]).get_fields_and_field_types().keys()
