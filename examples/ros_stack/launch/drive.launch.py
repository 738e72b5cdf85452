"""Starts the three nodes. The stack knows nothing of anticarla."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare


def generate_launch_description() -> LaunchDescription:
    file = PathJoinSubstitution([FindPackageShare("ros_stack"), "config", "parameters.yaml"])
    stop_distance = {"stop_distance": ParameterValue(LaunchConfiguration("stop_distance"), value_type=float)}
    return LaunchDescription(
        [
            DeclareLaunchArgument("stop_distance", default_value="4.0", description="Metres to keep to an obstacle"),
            Node(package="ros_stack", executable="perception", parameters=[file]),
            Node(package="ros_stack", executable="planner", name="planner", parameters=[file, stop_distance]),
            Node(package="ros_stack", executable="controller", parameters=[file]),
        ]
    )
