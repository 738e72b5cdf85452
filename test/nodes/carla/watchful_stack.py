"""A stack in lock step that creeps straight on, and prints what it sees."""

import json
from contextlib import suppress

import rclpy
from carla_msgs.msg import CarlaEgoVehicleControl, CarlaTrafficLightStatusList
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image


def say(**seen):
    print(json.dumps(seen), flush=True)


def stamp_of(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


rclpy.init()
node = rclpy.create_node("watchful")
commands = node.create_publisher(CarlaEgoVehicleControl, "/carla/hero/vehicle_control_cmd", 10)
node.create_subscription(
    Odometry,
    "/carla/hero/odometry",
    lambda odometry: commands.publish(CarlaEgoVehicleControl(header=odometry.header, throttle=0.5)),
    10,
)
node.create_subscription(
    Image, "/carla/hero/front/image", lambda image: say(stamp=stamp_of(image), brightness=image.data[0]), 10
)
node.create_subscription(
    CarlaTrafficLightStatusList,
    "/carla/traffic_lights/status",
    lambda status: say(lights=len(status.traffic_lights)),
    QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL),
)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
