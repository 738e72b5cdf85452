import pytest
from graph_fixtures import eventually, ros_domain, rows, start, starter  # noqa: F401
from rclpy.context import Context
from rclpy.node import Node


@pytest.fixture
def node(ros_domain):  # noqa: F811
    context = Context()
    context.init(args=[], initialize_logging=False, domain_id=ros_domain)
    node = Node("desk", context=context, enable_rosout=False)
    yield node
    node.destroy_node()
    context.shutdown()
