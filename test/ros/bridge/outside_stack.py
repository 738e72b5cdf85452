"""A stack for carla-ros-bridge that knows nothing of anticarla. Options give it the habits and bugs of real ones."""

import argparse
import math
import os
import subprocess
import sys
import time

import rclpy
from ackermann_msgs.msg import AckermannDriveStamped
from carla_msgs.msg import CarlaEgoVehicleControl
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry, Path
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from std_msgs.msg import Float64

QOS = {
    "plain": QoSProfile(depth=10),
    "latched": QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL),
    "sensor": qos_profile_sensor_data,
}
TYPES = {"carla": CarlaEgoVehicleControl, "ackermann_stamped": AckermannDriveStamped, "twist": Twist}
SPEED, WHEELBASE, MAX_STEER, LOOK_AHEAD = 8.0, 2.86, 1.22, 6.0

parser = argparse.ArgumentParser()
parser.add_argument("--role", default="ego_vehicle")
parser.add_argument("--odometry", help="its topic")
parser.add_argument("--command", help="its topic")
parser.add_argument("--type", choices=TYPES, default="carla")
parser.add_argument("--stamp", choices=("odometry", "lagging", "clock", "none"), default="odometry")
parser.add_argument("--timer", type=float, help="seconds between commands, which else follow the odometry")
parser.add_argument("--wall-clock", action="store_true")
parser.add_argument("--every", type=int, default=1, help="answers only every n-th odometry")
parser.add_argument("--work", type=float, default=0.0, help="CPU seconds that each command takes")
parser.add_argument("--start-up", type=float, default=0.0, help="seconds before it subscribes")
parser.add_argument("--warm-up", type=float, default=0.0, help="seconds after it subscribes, while messages queue")
parser.add_argument("--stall", type=float, default=0.0, help="seconds that it loses, once, as the car sets off")
parser.add_argument("--offset", type=float, default=0.0, help="metres to the left of the route")
parser.add_argument("--mishap", choices=("die", "hang", "leave", "nan"), help="after it has driven 10 m")
parser.add_argument("--notes", action="store_true", help="writes a file, and says when it was loaded")
parser.add_argument("--jealous", help="a file with the id of the copy before, which it kills")
parser.add_argument("--child", action="store_true")
for endpoint, usual in (("odometry", "plain"), ("route", "latched"), ("command", "plain")):
    parser.add_argument(f"--{endpoint}-qos", choices=QOS, default=usual)
options = parser.parse_args()


class Follower(Node):
    def __init__(self):
        simulated = Parameter("use_sim_time", value=not options.wall_clock)
        super().__init__("follower", parameter_overrides=[simulated])
        time.sleep(options.start_up)
        print(f"started after {options.start_up} s")
        ego = f"/carla/{options.role}"
        self.route, self.odometry, self.heard, self.has_moved = [], None, 0, False
        command_topic = options.command or f"{ego}/vehicle_control_cmd"
        self.commands = self.create_publisher(TYPES[options.type], command_topic, QOS[options.command_qos])
        self.plans = self.create_publisher(Float64, "/follower/plan", qos_profile_sensor_data)
        self.create_subscription(Path, f"{ego}/waypoints", self.on_route, QOS[options.route_qos])
        odometry_topic = options.odometry or f"{ego}/odometry"
        self.create_subscription(Odometry, odometry_topic, self.on_odometry, QOS[options.odometry_qos])
        if options.timer:
            self.create_timer(options.timer, self.drive)
        time.sleep(options.warm_up)

    def on_route(self, path):
        self.route = [complex(point.pose.position.x, point.pose.position.y) for point in path.poses]
        print(f"process {os.getpid()} has a route in {path.header.frame_id} at {path.header.stamp.sec} s")

    def on_odometry(self, odometry):
        self.previous, self.odometry, self.heard = self.odometry or odometry, odometry, self.heard + 1
        if odometry.pose.pose.position != self.previous.pose.pose.position:
            if not self.has_moved:
                print(f"set off at {odometry.header.stamp.sec}.{odometry.header.stamp.nanosec:09d} s")
            self.has_moved = True
            time.sleep(options.stall)
            options.stall = 0.0
        if not options.timer and self.route and self.heard % options.every == 0:
            self.drive()

    def drive(self):
        done = time.thread_time() + options.work
        while time.thread_time() < done:
            pass
        command = self.command(*self.plan()) if self.route and self.odometry else TYPES[options.type]()
        if options.stamp == "clock":
            command.header.stamp = self.get_clock().now().to_msg()
        elif options.stamp != "none":
            command.header.stamp = (self.previous if options.stamp == "lagging" else self.odometry).header.stamp
        self.commands.publish(command)
        self.plans.publish(Float64(data=SPEED))

    def plan(self):
        """The speed that it has, and the curvature towards the route, positive to the left."""
        pose = self.odometry.pose.pose
        here, heading = complex(pose.position.x, pose.position.y), complex(pose.orientation.w, pose.orientation.z) ** 2
        nearest = min(range(len(self.route)), key=lambda index: abs(self.route[index] - here))
        if nearest > 10 and options.mishap == "die":
            sys.exit("lost my marbles")
        if nearest > 10 and options.mishap == "hang":
            time.sleep(3600)
        if nearest > 10 and options.mishap == "leave":
            sys.exit(0)
        if nearest > 10 and options.mishap == "nan":
            return math.nan, 0.0
        target = (self.route[min(nearest + int(LOOK_AHEAD), len(self.route) - 1)] - here) / heading
        target += 1j * options.offset
        return self.odometry.twist.twist.linear.x, 2 * target.imag / abs(target) ** 2

    def command(self, speed, curvature):
        command, angle = TYPES[options.type](), math.atan(WHEELBASE * curvature)
        if options.type == "twist":
            command.linear.x, command.angular.z = SPEED, SPEED * curvature
        elif options.type == "ackermann_stamped":
            command.drive.speed, command.drive.steering_angle = SPEED, angle
        else:
            command.throttle, command.steer = SPEED - speed, -angle / MAX_STEER
        return command


if options.child:
    print("child", subprocess.Popen(["sleep", "3600"]).pid)
if options.notes:
    print(f"loaded at {time.time()}")
    with open(os.environ["ANTICARLA_OUTPUT"] + f"/{os.getpid()}.txt", "w") as notes:  # noqa: PTH123
        notes.write("mine")
if options.jealous:
    subprocess.run(f"kill -9 $(cat {options.jealous}); echo {os.getpid()} > {options.jealous}", shell=True, check=False)
rclpy.init()
try:
    rclpy.spin(Follower())
except (KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
    sys.exit(1)
