"""The colcon build of the example stack."""

from setuptools import setup

setup(
    name="ros_stack",
    version="0.2.0",
    packages=["ros_stack"],
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/ros_stack"]),
        ("share/ros_stack", ["package.xml"]),
        ("share/ros_stack/config", ["config/parameters.yaml"]),
        ("share/ros_stack/launch", ["launch/drive.launch.py"]),
    ],
    entry_points={
        "console_scripts": [f"{node} = ros_stack.{node}:main" for node in ("perception", "planner", "controller")]
    },
)
