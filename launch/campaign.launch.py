"""Runs one campaign, and ends when it does. `--show-args` lists the options."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch.logging import get_logger
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from anticarla_ros.ros.entry import CAMPAIGN_GRACE
from anticarla_ros.ros.process_list import OPTIONS, RESPAWN_DELAY, SERVERS, misspelt_arguments


def generate_launch_description() -> LaunchDescription:
    arguments = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in OPTIONS.items()]
    servers = [
        Node(package="anticarla", executable=name, output="screen", respawn=True, respawn_delay=RESPAWN_DELAY)
        for name in SERVERS
    ]
    campaign = Node(
        package="anticarla",
        executable="campaign",
        parameters=[{name: ParameterValue(LaunchConfiguration(name), value_type=str) for name in OPTIONS}],
        output="screen",
        sigterm_timeout=str(CAMPAIGN_GRACE),
        on_exit=_end_with_campaign,
    )
    return LaunchDescription([*arguments, OpaqueFunction(function=_warn_of_misspellings), *servers, campaign])


def _warn_of_misspellings(context: LaunchContext) -> None:
    for warning in misspelt_arguments(context.launch_configurations):
        get_logger("anticarla").warning(warning)


def _end_with_campaign(event: ProcessExited, context: LaunchContext) -> Shutdown | None:
    if context.is_shutdown:
        return None
    if event.returncode:
        # An exception is the one way to make `ros2 launch` itself exit with a failure.
        raise RuntimeError(f"the campaign ended with status {event.returncode}")
    return Shutdown(reason="the campaign has ended")
