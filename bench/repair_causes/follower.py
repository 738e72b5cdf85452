"""A stack that follows its route at the target speed, and looks at nothing else: as a class, and as a ROS node."""

import math
from dataclasses import replace

BODY = {"wheelbase": 2.86, "max_steer": 1.22}


def command(route, position, orientation, speed_error):
    """Drops the points of `route` that are behind, and gives throttle, steer and brake."""
    here = complex(*position)
    while len(route) > 1 and abs(route[0] - here) < 5:
        del route[0]
    aim = (route[0] - here) / complex(*orientation) ** 2
    steer = -math.atan2(2 * BODY["wheelbase"] * aim.imag, abs(aim) ** 2) / BODY["max_steer"]
    return min(max(speed_error, 0.0), 1.0), steer, min(max(-speed_error, 0.0), 1.0)


class Follower:
    def reset(self, mission):
        self.speed, self.route = mission.target_speed, [complex(at.x, at.y) for at in mission.route.waypoints]

    def act(self, observation):
        from anticarla_ros.model import Control

        position, (_, _, z, w) = observation.odometry.position, observation.odometry.orientation
        return Control(*command(self.route, position[:2], (w, z), self.speed - observation.speed))


class DryBraking(Follower):
    """Also stops for what is ahead, but plans its braking for a dry road."""

    def reset(self, mission):
        super().reset(mission)
        self.is_braking = False

    def act(self, observation):
        control, objects = super().act(observation), observation.objects
        (x, y, _), (_, _, z, w) = observation.odometry.position, observation.odometry.orientation
        local = (objects["x"] - x + 1j * (objects["y"] - y)) / complex(w, z) ** 2
        reach = 7 + observation.speed**2 / (2 * 7.0)
        self.is_braking |= bool(((local.real > 0) & (local.real < reach) & (abs(local.imag) < 2)).any())
        return replace(control, throttle=0.0, brake=1.0) if self.is_braking else control


def main():
    import rclpy
    from carla_msgs.msg import CarlaEgoVehicleControl
    from nav_msgs.msg import Odometry, Path
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from std_msgs.msg import Float64

    rclpy.init()
    node, ego, known = rclpy.create_node("follower"), "/carla/ego_vehicle", {}
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    commands = node.create_publisher(CarlaEgoVehicleControl, f"{ego}/vehicle_control_cmd", 10)

    def on_route(path):
        known["route"] = [complex(at.pose.position.x, at.pose.position.y) for at in path.poses]

    def on_odometry(odometry):
        if known.get("route") and "speed" in known:
            at, facing = odometry.pose.pose.position, odometry.pose.pose.orientation
            error = known["speed"] - odometry.twist.twist.linear.x
            throttle, steer, brake = command(known["route"], (at.x, at.y), (facing.w, facing.z), error)
            commands.publish(
                CarlaEgoVehicleControl(header=odometry.header, throttle=throttle, steer=steer, brake=brake)
            )

    node.create_subscription(Path, f"{ego}/waypoints", on_route, latched)
    node.create_subscription(Float64, f"{ego}/target_speed", lambda speed: known.update(speed=speed.data), latched)
    node.create_subscription(Odometry, f"{ego}/odometry", on_odometry, 10)
    rclpy.spin(node)


if __name__ == "__main__":
    main()
