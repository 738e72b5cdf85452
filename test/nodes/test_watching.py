"""One campaign, as somebody sees and steers it who opens rqt and RViz after its first test, and reads a bag."""

import re
import sys
from collections import defaultdict
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import pytest
from action_msgs.msg import GoalStatus
from anticarla import msg
from anticarla.action import DriveScene
from diagnostic_msgs.msg import DiagnosticArray
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.action import ActionClient
from rclpy.context import Context
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python
from ruamel.yaml import YAML
from std_msgs.msg import Float64
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from anticarla_ros.files import data_path
from anticarla_ros.model import RATE, STEP_NANOSECONDS, Result, Status
from anticarla_ros.ros import qos
from anticarla_ros.ros.convert import from_message
from anticarla_ros.ros.spinning import destroy_when_quiet, spinning

pytestmark = pytest.mark.slow

NODES = (
    "campaign",
    "sampler",
    "scenario_generator",
    "rule_verifier",
    "rig",
    "simulator",
    "scorer",
    "recorder",
    "pilot",
)
SCENE = """
scene crash {
    track { town: "midtown"  route: 1  length: 100 m  duration: 4 s }
    weather { wetness: uniform(0, 100) }
    ego { initial_speed: 40 km/h }
    hazard parked { kind: stopped_vehicle  at: 25 m }
    fault brakes { kind: weak_brakes  start: 0 s  duration: 4 s  severity: 1 }
}
"""
AGENT = """
stack: {builtin: pilot, perception: ground_truth}
sensors: [{type: sensor.camera.rgb, id: eye, image_size_x: 64, image_size_y: 48}]
record: {tests: failed, sensors: [eye], frequency: 5, markers: true}
"""
HEARD = {
    "/anticarla/status": (msg.CampaignStatus, qos.LATCHED),
    "/anticarla/scene": (msg.Scene, qos.LATCHED),
    "/anticarla/results": (msg.Record, qos.BACKLOG),
    "/anticarla/samples": (msg.Trial, qos.BACKLOG),
    "/anticarla/infractions": (msg.Infraction, qos.BACKLOG),
    "/anticarla/plot/speed": (Float64, qos.STREAM),
    "/diagnostics": (DiagnosticArray, qos.STREAM),
    **{f"/anticarla/markers/{layer}": (MarkerArray, qos.LATCHED) for layer in ("road", "route", "actors")},
    "/anticarla/markers/infractions": (MarkerArray, qos.BACKLOG),
}


def answer(run, future):
    run.until(future.done)
    return future.result()


def parameters_of(run, node, name):
    def call(kind, service, **request):
        client = node.create_client(kind, f"/anticarla/{name}/{service}")
        run.until(client.service_is_ready)
        calls = []
        # DDS drops an answer to a client that it is still discovering.
        run.until(
            lambda: any(sent.done() for sent in calls) or calls.append(client.call_async(kind.Request(**request)))
        )
        return next(sent.result() for sent in calls if sent.done())

    names = call(ListParameters, "list_parameters").result.names
    values = call(GetParameters, "get_parameters", names=names).values
    return dict(zip(names, map(parameter_value_to_python, values), strict=True))


def send_goals(run, client, seen):
    """A goal that is cancelled at its first feedback, a broken one, and then the latest test's scene."""
    run.until(client.server_is_ready)
    scene, seen.feedback = seen.heard["/anticarla/scene"][-1], []
    endless = msg.Job(test=77, scene=deepcopy(scene), slowdown=1.0, real_time=True)
    endless.scene.duration, endless.scene.hazards, endless.scene.faults, endless.scene.target_speed = 600.0, [], [], 1.0
    handle = answer(run, client.send_goal_async(DriveScene.Goal(job=endless), seen.feedback.append))
    run.until(lambda: any(sent.feedback.progress.test == 77 and sent.feedback.progress.step for sent in seen.feedback))
    handle.cancel_goal_async()
    seen.cancelled = answer(run, handle.get_result_async())
    seen.broken, seen.driven = (
        answer(run, answer(run, client.send_goal_async(DriveScene.Goal(job=job))).get_result_async())
        for job in (msg.Job(), msg.Job(test=78, scene=scene, slowdown=1.0))
    )
    seen.driven_seed = scene.seed


def steer(run, start, node, seen):
    """Pauses, tries other commands and the action meanwhile, resumes and stops."""
    clients = {name: node.create_client(Trigger, f"/anticarla/{name}") for name in ("pause", "resume", "stop")}
    results = seen.heard["/anticarla/results"]

    def call(name):
        run.until(clients[name].service_is_ready)
        return clients[name].call(Trigger.Request()).message

    run.until(lambda: len(results) >= 2)
    seen.states = [call("pause")]
    seen.asked_at_pause = seen.heard["/anticarla/samples"][-1].number
    seen.second = start("run", "--tests", 1, "--out", "second")
    seen.resumed = start("resume", "out")
    seen.parameters = {name: parameters_of(run, node, name) for name in NODES}
    seen.second.wait()
    seen.resumed.wait()
    seen.done_in_pause = len(results)
    seen.nodes = node.get_node_names_and_namespaces()
    seen.topics = dict(node.get_topic_names_and_types())
    send_goals(run, seen.goals, seen)
    seen.states.append(call("resume"))
    run.until(lambda: len(results) >= seen.done_in_pause + 2)
    clients["stop"].call_async(Trigger.Request())
    seen.status = run.wait()


@pytest.fixture(scope="module")
def seen(starter, rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("watched")
    (folder / "scene.sdl").write_text(SCENE)
    (folder / "agent.yaml").write_text(AGENT)
    seen = SimpleNamespace(heard=defaultdict(list), folder=folder / "out")
    with starter(folder) as start:
        run = start("run", "scene.sdl", "--agent", "agent.yaml", "--tests", 1000, "--out", "out", "--label", "1.10")
        run.until(lambda: rows(seen.folder))
        context = Context()
        context.init(args=[], initialize_logging=False)
        node = Node("watcher", context=context, enable_rosout=False)
        for topic, (message_type, profile) in HEARD.items():
            node.create_subscription(message_type, topic, seen.heard[topic].append, profile)
        seen.goals = ActionClient(node, DriveScene, "/anticarla/drive_scene")
        with spinning(node):
            steer(run, start, node, seen)
        context.shutdown()
    seen.rows = rows(seen.folder)
    return seen


def test_the_campaign_pauses_between_tests_resumes_and_stops(seen):
    assert seen.states == ["paused", "running"]
    assert seen.done_in_pause <= seen.asked_at_pause + 1
    assert seen.status == 0
    assert seen.done_in_pause + 2 <= len(seen.rows) < 1000


def test_a_second_campaign_on_the_domain_gets_one_message_and_writes_nothing(seen):
    assert seen.second.process.returncode == 3
    (message,) = seen.second.output.splitlines()
    assert "ROS_DOMAIN_ID" in message
    assert not (seen.folder.parent / "second").exists()


def test_resuming_a_campaign_that_still_runs_says_so(seen):
    (message,) = seen.resumed.output.splitlines()
    assert seen.resumed.process.returncode == 2
    assert "running" in message
    assert "ROS_DOMAIN_ID" not in message


def test_every_node_answers_with_the_parameters_that_it_works_with(seen):
    assert all("use_sim_time" in found for found in seen.parameters.values())
    expected = {"tests": 1000, "seed": 0, "sampler": "niche", "workers": 1, "label": "1.10", "out": str(seen.folder)}
    assert expected.items() <= seen.parameters["campaign"].items()
    assert seen.parameters["simulator"]["pacing.deadline"] == 1.0
    assert seen.parameters["recorder"]["sensors"] == "eye"
    assert seen.parameters["pilot"]["perception"] == "ground_truth"


def test_the_action_gives_the_campaigns_result_after_a_cancelled_and_a_broken_goal(seen):
    assert (seen.cancelled.status, seen.cancelled.result.result.status) == (GoalStatus.STATUS_CANCELED, "error")
    assert seen.broken.status == GoalStatus.STATUS_ABORTED
    assert seen.broken.result.interruption
    assert seen.driven.status == GoalStatus.STATUS_SUCCEEDED
    [row] = [row for row in seen.rows if row.seed == seen.driven_seed]
    assert replace(from_message(seen.driven.result.result, Result), wall_seconds=0.0) == row.result
    assert all(row.result.status is Status.FAILED for row in seen.rows)


def test_each_node_is_on_the_graph(seen):
    names = {name for name, _ in seen.nodes}
    assert {"campaign", "sampler", "scenario_generator", "rule_verifier", "simulator", "scorer", "pilot"} <= names


def test_results_status_and_diagnostics_say_what_the_store_does(seen):
    results = seen.heard["/anticarla/results"]
    published = [(record.test, record.result.status, *record.result.margin) for record in results]
    assert published == [(row.test, "failed", row.result.margin) for row in seen.rows[: len(published)]]
    assert max(status.failed for status in seen.heard["/anticarla/status"]) >= seen.done_in_pause
    assert "paused" in {report.status[0].message for report in seen.heard["/diagnostics"]}
    assert seen.heard["/anticarla/infractions"][0].kind == seen.rows[0].result.infractions[0].kind


def test_plots_and_markers_show_the_drive(seen):
    assert max(speed.data for speed in seen.heard["/anticarla/plot/speed"]) == pytest.approx(40 / 3.6, abs=1)
    drawn = {topic.rpartition("/")[2]: arrays for topic, arrays in seen.heard.items() if "markers" in topic}
    assert len(drawn["road"]) == 1
    assert len(drawn["road"][0].markers[1].points) > 1000
    assert len(drawn["route"][0].markers[1].points) == pytest.approx(100, abs=5)
    assert {"ego", "actors", "lights"} <= {marker.ns for array in drawn["actors"] for marker in array.markers}
    texts = {mark.text for array in drawn["infractions"] for mark in array.markers if mark.action == Marker.ADD}
    assert "collisions_vehicle" in texts


@pytest.mark.parametrize("name", ["config/anticarla.perspective", "config/anticarla.rviz"])
def test_the_shipped_layouts_name_topics_that_exist(seen, name):
    named = re.findall(r"/anticarla/(?:plot/|markers/)?\w+", data_path(name).read_text())
    assert named
    assert set(named) <= seen.topics.keys()


def test_an_independent_reader_finds_the_right_counts_stamps_and_types_in_a_bag(seen):
    row = seen.rows[1]
    assert row.result.status is Status.FAILED
    bag = seen.folder / "bags" / "0002"
    messages, types = defaultdict(list), {}
    with (bag / "0002.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for schema, channel, record, message in reader.iter_decoded_messages():
            messages[channel.topic].append((record.log_time, message))
            types[channel.topic] = schema.name
    assert types == {topic: seen.topics[topic][0] for topic in types}
    metadata = YAML(typ="safe").load(bag / "metadata.yaml")["rosbag2_bagfile_information"]
    listed = metadata["topics_with_message_count"]
    assert {entry["topic_metadata"]["name"]: entry["message_count"] for entry in listed} == {
        topic: len(found) for topic, found in messages.items()
    }

    steps = round(row.result.simulated_seconds * RATE)
    assert sorted(truth.frame.step for _, truth in messages["/anticarla/ground_truth"])[: steps + 1] == [
        *range(steps + 1)
    ]
    odometry = messages["/carla/ego_vehicle/odometry"]
    stamps = [message.header.stamp.sec * 10**9 + message.header.stamp.nanosec for _, message in odometry]
    assert stamps == [filed for filed, _ in odometry]
    assert len(stamps) >= steps - 1
    assert {later - earlier for earlier, later in pairwise(stamps)} == {STEP_NANOSECONDS}
    images = messages["/carla/ego_vehicle/eye/image"]
    assert len(images) == pytest.approx(len(stamps) * 5 / RATE, abs=2)
    assert {(image.width, image.height, len(image.data)) for _, image in images} == {(64, 48, 64 * 48 * 4)}
    assert {"/clock", "/carla/ego_vehicle/vehicle_control_cmd", "/carla/traffic_lights/info"} <= messages.keys()

    start = int(metadata["custom_data"]["anticarla_test_start"])
    assert start == stamps[0]
    assert messages["/anticarla/infractions"][0][0] - start == pytest.approx(row.result.infractions[0].time * 1e9)
    assert {f"/anticarla/markers/{layer}" for layer in ("road", "route", "actors", "infractions")} <= messages.keys()


def test_the_perspectives_topics_exist_before_any_campaign(start, eventually):
    """rqt_plot drops a topic that it does not find when it starts."""
    start("plot_topics", program=(sys.executable, "-m", "anticarla_ros.nodes"))
    plotted = set(re.findall(r"'(/[\w/]+)/data'", data_path("config/anticarla.perspective").read_text()))
    context = Context()
    context.init(args=[], initialize_logging=False)
    node = Node("rqt", context=context, enable_rosout=False)
    assert len(plotted) == 6
    eventually(lambda: plotted <= {name for name, _ in node.get_topic_names_and_types()})
    destroy_when_quiet(node)
    context.shutdown()
