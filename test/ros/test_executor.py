import subprocess
import sys

import pytest
from rcl_interfaces.srv import ListParameters
from std_msgs.msg import Int32
from std_srvs.srv import Trigger

from anticarla_ros.ros import qos
from anticarla_ros.ros.executor import StepExecutor


@pytest.fixture
def spin_until(node, eventually):
    executor = StepExecutor(context=node.context)
    executor.add_node(node)
    return lambda done: eventually(lambda: any(executor.spin_once(timeout_sec=0.001) or done() for _ in range(50)))


def test_every_message_arrives_once_and_in_order(node, spin_until):
    heard = []
    node.create_subscription(Int32, "numbers", lambda number: heard.append(number.data), qos.UNHURRIED)
    publisher = node.create_publisher(Int32, "numbers", qos.UNHURRIED)
    spin_until(publisher.get_subscription_count)
    for number in range(20):
        publisher.publish(Int32(data=number))
    spin_until(lambda: 19 in heard)
    assert heard == list(range(20))


def test_a_stream_that_never_pauses_starves_no_timer_service_or_client(node, spin_until):
    publisher = node.create_publisher(Int32, "echo", qos.STREAM)
    node.create_subscription(Int32, "echo", publisher.publish, qos.STREAM)
    node.create_service(Trigger, "ask", lambda _, __: Trigger.Response(message="heard"))
    client = node.create_client(Trigger, "ask")
    parameters = node.create_client(ListParameters, "/desk/list_parameters")
    spin_until(
        lambda: publisher.get_subscription_count() and client.service_is_ready() and parameters.service_is_ready()
    )
    publisher.publish(Int32())
    ticks = []
    node.create_timer(0.01, lambda: ticks.append(None))
    answer, listed = client.call_async(Trigger.Request()), parameters.call_async(ListParameters.Request())
    spin_until(lambda: ticks and answer.done() and listed.done())
    assert "use_sim_time" in listed.result().result.names
    assert answer.result().message == "heard"


def test_a_node_runs_no_type_lookup_with_which_it_could_miss_a_topic(ros_domain):
    """A process reads its Fast DDS profile only once, so this one may have another."""
    program = (
        "import pathlib, rclpy; rclpy.init(); node = rclpy.create_node('desk');"
        " print([name.read_text() for name in pathlib.Path('/proc/self/task').glob('*/comm')])"
    )
    threads = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "dds.ev" in threads
    assert "dds.tls" not in threads
