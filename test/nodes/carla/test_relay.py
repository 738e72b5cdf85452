"""The fault injector's logic and its node, on messages like the bridge's."""

import math
from dataclasses import replace

import numpy as np
import pytest
import rclpy
from carla_msgs.msg import CarlaCollisionEvent, CarlaEgoVehicleStatus
from geometry_msgs.msg import TransformStamped
from tf2_msgs.msg import TFMessage

from anticarla_ros.model import (
    ACTOR,
    STEP,
    STEP_NANOSECONDS,
    ActorClass,
    Agent,
    Body,
    Ego,
    EventKind,
    Fault,
    Frame,
    Odometry,
    OutsideStack,
    Sensor,
    SensorKind,
)
from anticarla_ros.nodes.fault_injector import FaultInjectorNode
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge import messages, sensor_messages
from anticarla_ros.ros.carla.damage import FaultTriggers
from anticarla_ros.ros.carla.relay import Relay
from anticarla_ros.ros.carla.topics import CUE, NEW_TEST, RELAY_REPORT, Cue, periodic, remappings, upstream
from anticarla_ros.ros.executor import StepExecutor
from anticarla_ros.sdl import load_scenario

CAMERA, LIDAR = Sensor("eye", SensorKind.RGB, tick=0.1), Sensor("lidar", SensorKind.LIDAR, tick=0.1)
STACK = OutsideStack(frames={"map": "world", "hero": "base_link"}, topics={"/carla/hero/vehicle_info": "/car"})
AGENT = Agent("hero", stack=STACK, sensors=(CAMERA, LIDAR))
SERVER_START, STACK_START = 7.73, 500 * 10**9
OTHERS = np.array([(7, 0, 20, 0, 0, 0, 0, 0, 4, 2, 1.5)], ACTOR)


def header(step, frame="map"):
    """The bridge truncates its stamps."""
    return messages.header(int((SERVER_START + step * STEP) * 1e9) - 1, frame)


def tick(step):
    odometry = Odometry((float(step), 2.0, 0.0), (0.0, 0.0, 0.0, 1.0), (3.0, 0.0, 0.0), 0.0)
    return {
        "odometry": messages.odometry_message(odometry, header(step), "hero"),
        "objects": messages.ObjectList().message(OTHERS, header(step)),
        "/carla/objects": messages.ObjectList().message(messages.with_ego(OTHERS, Ego(1, 2)), header(step)),
        "vehicle_status": CarlaEgoVehicleStatus(header=header(step)),
        "eye/image": sensor_messages.reading_message(
            CAMERA, np.full((4, 4, 4), 200, np.uint8), header(step, "hero/eye")
        ),
        "eye/camera_info": sensor_messages.camera_info_message(CAMERA, header(step, "hero/eye")),
        "lidar": sensor_messages.reading_message(LIDAR, np.full((1, 4), step, np.float32), header(step, "hero/lidar")),
    }


class Bench:
    def __init__(self, *faults, held=False, read=True, agent=AGENT):
        self.faults, self._held = faults, held
        self.sent = []
        self.relay = Relay(agent, lambda topic, message: self.sent.append((topic, message)), lambda topic: read)

    def cue(self, step, server_step=None):
        server_time = SERVER_START + (step if server_step is None else server_step) * STEP
        self.relay.cue(Cue(server_time, STACK_START + step * STEP_NANOSECONDS, step, self._held, 1, self.faults))

    def receive(self, by_topic):
        for topic, message in by_topic.items():
            self.relay.receive(topic, message)
        return self.relay.advance()

    def run(self, steps):
        reports = []
        for step in range(steps):
            self.cue(step)
            reports.append(self.receive(tick(step)))
        return [event for report in reports for event in report.events]

    def on(self, wanted):
        return [message for topic, message in self.sent if topic == wanted]

    def steps_on(self, topic):
        return [(messages.nanoseconds(sent.header.stamp) - STACK_START) / STEP_NANOSECONDS for sent in self.on(topic)]


def fault(kind, target):
    return Fault("broken", kind, (target,), start=0.1, duration=0.1, severity=1.0)


def test_a_tick_is_passed_on_only_when_it_is_whole():
    bench, parts = Bench(), tick(0)
    lidar = parts.pop("lidar")
    bench.cue(0)
    assert bench.receive(parts | {"lidar": tick(-1)["lidar"]}).missing == ("/carla/hero/lidar",)
    assert not bench.sent
    assert not bench.receive({"lidar": lidar}).missing
    assert {topic for topic, _ in bench.sent} == {*parts, "lidar", "speedometer"}
    assert bench.sent[-1][0] == "odometry"


@pytest.mark.parametrize(("also_late", "steps"), [((), [0, 1]), (("lidar",), [0])])
def test_an_overdue_tick_that_lacks_only_its_object_lists_gets_those_of_the_tick_before(also_late, steps):
    bench, skipped = Bench(), {"objects", "/carla/objects", *also_late}
    bench.run(1)
    bench.cue(1)
    assert bench.receive({topic: part for topic, part in tick(1).items() if topic not in skipped}).missing
    bench.relay.advance(is_overdue=True)
    assert bench.steps_on("odometry") == bench.steps_on("objects") == steps
    assert [found.id for found in bench.on("objects")[-1].objects] == [7]


@pytest.fixture
def injector(ros_domain):
    rclpy.init(args=[], domain_id=ros_domain, signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node = FaultInjectorNode(AGENT)
    yield node
    node.destroy_node()
    rclpy.shutdown()


def test_the_node_says_what_a_tick_lacks_before_it_calls_the_tick_overdue(injector, eventually):
    executor, reports = StepExecutor(), []
    executor.add_node(injector)
    RELAY_REPORT.subscribe(injector, reports.append)
    cue = CUE.publisher(injector)
    bridge = {
        topic: injector.create_publisher(kind, upstream(AGENT, topic), qos.STREAM)
        for topic, kind in periodic(AGENT).items()
    }
    eventually(lambda: all(publisher.get_subscription_count() for publisher in bridge.values()))

    def missing_in(step, without):
        stamp = STACK_START + step * STEP_NANOSECONDS
        cue(Cue(SERVER_START + step * STEP, stamp, step, False, 1, ()))
        for topic, message in tick(step).items():
            if topic not in without:
                bridge[topic].publish(message)
        eventually(lambda: executor.spin_once(0.01) or any(r.stamp == stamp and not r.missing for r in reports))
        return [report.missing for report in reports if report.stamp == stamp]

    assert missing_in(0, without=())[-1] == ()
    assert missing_in(1, without=("objects",))[-2:] == [("/carla/hero/objects",), ()]


def test_a_stamp_is_passed_on_once_however_many_ticks_are_offered_for_it():
    bench = Bench()
    for server_step in range(3):
        bench.cue(0, server_step)
        assert not bench.receive(tick(server_step)).missing
    assert bench.steps_on("odometry") == [0]


def test_a_new_test_may_begin_with_the_last_stamp_of_the_one_before():
    bench = Bench()
    bench.run(1)
    bench.relay.cue(NEW_TEST)
    bench.run(1)
    assert bench.steps_on("odometry") == [0, 0]


def test_damaged_objects_keep_their_classes():
    bench = Bench(replace(fault("freeze", "objects"), start=0.05))
    for step in range(3):
        moved = OTHERS.copy()
        moved["x"] += step
        bench.cue(step)
        bench.receive(
            tick(step) | {"objects": messages.ObjectList().message(moved, header(step), {7: ActorClass.BICYCLE})}
        )
    assert [sent.objects[0].pose.position.x for sent in bench.on("objects")] == [20, 20, 20]
    assert [messages.classes_of(sent) for sent in bench.on("objects")] == [{7: ActorClass.BICYCLE}] * 3


def test_messages_get_the_stacks_clock_and_frames():
    bench = Bench()
    bench.relay.receive("/tf", TFMessage(transforms=[TransformStamped(header=header(0), child_frame_id="hero")]))
    bench.run(2)
    assert bench.steps_on("odometry") == bench.steps_on("objects") == [0, 1]
    for placed in (bench.on("odometry")[0], bench.on("/tf")[0].transforms[0]):
        assert (placed.header, placed.child_frame_id) == (messages.header(STACK_START, "world"), "base_link")
    assert [speed.data for speed in bench.on("speedometer")] == [3.0, 3.0]


def test_sensors_keep_their_rate_and_a_lidar_reading_holds_all_that_was_swept():
    bench = Bench()
    bench.run(5)
    assert bench.steps_on("eye/image") == bench.steps_on("eye/camera_info") == bench.steps_on("lidar") == [0, 2, 4]
    sweeps = [sensor_messages.reading_of(LIDAR, cloud)[:, 0].tolist() for cloud in bench.on("lidar")]
    assert sweeps == [[0], [1, 2], [3, 4]]


def test_an_incident_keeps_its_tick_whether_it_comes_late_or_early_and_another_tests_is_dropped():
    bench = Bench()
    bench.run(2)
    for step in (1, 2, 400, -30):
        bench.receive({"collision": CarlaCollisionEvent(header=header(step))})
    assert bench.steps_on("collision") == [1]
    bench.cue(2)
    bench.receive(tick(2))
    assert bench.steps_on("collision") == [1, 2]


@pytest.mark.parametrize(("held", "brightness"), [(False, [200, 0, 200]), (True, [200, 200, 200])])
def test_a_camera_fault_acts_for_its_time_and_never_before_the_test(held, brightness):
    bench = Bench(fault("blackout", "eye"), held=held)
    events = bench.run(5)
    assert [image.data[0] for image in bench.on("eye/image")] == brightness
    assert [(event.kind, event.name) for event in events] == ([] if held else [(EventKind.FAULT_FIRED, "broken")])


def test_a_fault_with_a_condition_begins_when_the_ground_truth_meets_it(tmp_path):
    dark = "fault dark { kind: blackout  sensor: eye  when: ego.speed > 3.5 m/s  duration: 0.2 s  severity: 1 }"
    (tmp_path / "scene.sdl").write_text(f"scene late {{ {dark} }}")
    scene = load_scenario(tmp_path / "scene.sdl").scene({}, seed=1)
    bench, triggers = Bench(), FaultTriggers(scene)
    for step in range(10):
        triggers.update(Frame(step, Ego(0, 0, speed=float(step)), OTHERS[:0], np.zeros(0, np.uint8)))
        bench.faults = triggers.faults
        bench.cue(step)
        bench.receive(tick(step))
    assert [image.data[0] for image in bench.on("eye/image")] == [200, 200, 0, 0, 200]


def test_odometry_and_the_transform_are_moved_to_the_origin_of_the_stacks_frame():
    bench, parts = Bench(agent=replace(AGENT, body=Body(origin=-2.0))), tick(0)
    north = Odometry((10.0, 2.0, 0.0), (0.0, 0.0, math.sqrt(0.5), math.sqrt(0.5)), (3.0, 0.0, 0.0), 0.5)
    parts["odometry"] = messages.odometry_message(north, header(0), "hero")
    frames = [TransformStamped(header=header(0), child_frame_id=child) for child in ("hero", "hero/eye")]
    bench.cue(0)
    bench.receive({"/tf": TFMessage(transforms=frames), **parts})
    moved = messages.odometry_of(bench.on("odometry")[0])
    assert (*moved.position, *moved.velocity) == pytest.approx((10, 0, 0, 3, -1, 0))
    assert [frame.transform.translation.x for frame in bench.on("/tf")[0].transforms] == [-2.0, 0.0]


def test_missed_objects_are_missing_from_both_lists():
    bench = Bench(fault("missed_objects", "objects"))
    bench.run(3)
    assert [[found.id for found in sent.objects] for sent in bench.on("objects")] == [[7], [7], []]
    assert [[found.id for found in sent.objects] for sent in bench.on("/carla/objects")] == [[1, 7], [1, 7], [1]]


def test_frozen_odometry_repeats_its_pose_under_new_stamps():
    bench = Bench(fault("freeze", "odometry"))
    bench.run(5)
    assert [sent.pose.pose.position.x for sent in bench.on("odometry")] == [0, 1, 1, 1, 4]
    assert bench.steps_on("odometry") == [0, 1, 2, 3, 4]


def test_no_fault_fires_on_a_sensor_that_the_stack_does_not_read():
    assert not Bench(fault("blackout", "eye"), read=False).run(5)


def test_the_stack_meets_neither_the_bridges_sensors_nor_its_control_input():
    remapped = remappings(AGENT)
    for topic in ("/clock", "/carla/hero/vehicle_control_cmd", "/carla/hero/eye/image", "/carla/hero/objects"):
        assert remapped[topic] == f"/anticarla/bridge{topic}"
    assert remapped["/carla/hero/vehicle_info"] == "/car"
