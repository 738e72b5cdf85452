"""Opens rqt with anticarla's plots, before a campaign or during one."""

from launch import LaunchDescription
from launch.actions import ExecuteProcess, Shutdown, TimerAction
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

DISCOVERY = 2.0  # s


def generate_launch_description() -> LaunchDescription:
    perspective = PathJoinSubstitution([FindPackageShare("anticarla"), "config", "anticarla.perspective"])
    rqt = ExecuteProcess(cmd=["rqt", "--perspective-file", perspective], output="screen", on_exit=Shutdown())
    topics = Node(package="anticarla", executable="plot_topics", output="screen")
    return LaunchDescription([topics, TimerAction(period=DISCOVERY, actions=[rqt])])
