"""Gives a stack its mission, as the bridge's waypoint publisher does and as the Leaderboard does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from carla_msgs import msg as carla
from carla_waypoint_types.msg import CarlaWaypoint
from carla_waypoint_types.srv import GetWaypoint
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from std_msgs.msg import Float64

from anticarla_ros.model import Gnss, Mission, Waypoint
from anticarla_ros.model.topics import Names
from anticarla_ros.roads import RoadMap, load_map
from anticarla_ros.ros.bridge.messages import header, pose_message, xyz
from anticarla_ros.ros.bridge.outlets import LatchedPublisher
from anticarla_ros.ros.bridge.sensor_messages import fix_message

_PLAN_SPACING = 200
"""The most waypoints, a metre apart, between two points of the Leaderboard's plan."""


class MissionTopics:
    def __init__(self, node: Node, names: Names) -> None:
        self._node = node
        self._names = names
        self._road_map: RoadMap
        self._service: Any = None
        self._waypoints = LatchedPublisher(node, Path, names.topic("waypoints"))
        self._target_speed = LatchedPublisher(node, Float64, names.topic("target_speed"))
        # Only the Leaderboard's branch of carla_msgs has these types. Without them, no stack can subscribe either.
        self._plans = {
            topic: LatchedPublisher(node, getattr(carla, type_name), names.topic(topic))
            for topic, type_name in (("global_plan", "CarlaRoute"), ("global_plan_gnss", "CarlaGnssRoute"))
            if hasattr(carla, type_name)
        }

    def publish(self, mission: Mission, stamp: int) -> None:
        self._road_map = load_map(mission.town)
        if self._service is None:
            # Stacks wait for this service, so it appears only once it has a map to answer from.
            name = self._names.topic(f"/carla_waypoint_publisher/{self._names.role}/get_waypoint")
            self._service = self._node.create_service(GetWaypoint, name, self._get_waypoint)
        in_map, route = header(stamp, self._names.map_frame), mission.route.waypoints
        plan = sparse(route)
        options = [int(point.manoeuvre) for point in plan]
        fixes = [fix_message(Gnss(*self._road_map.to_geo(point.x, point.y, point.z)), in_map) for point in plan]
        # The ego starts exactly on the first point, as it never does on CARLA. The bridge's planner divides by the
        # distance to it, and then steers by NaN for good.
        poses = [PoseStamped(header=in_map, pose=_pose(point)) for point in route[1:]]
        self._waypoints.state(Path(header=in_map, poses=poses))
        self._target_speed.state(Float64(data=float(mission.target_speed)))
        points = {"global_plan": {"poses": list(map(_pose, plan))}, "global_plan_gnss": {"coordinates": fixes}}
        for topic, latch in self._plans.items():
            latch.state(latch.publisher.msg_type(header=in_map, road_options=options, **points[topic]))

    def repeat_for_newcomers(self) -> None:
        for latch in (self._waypoints, self._target_speed, *self._plans.values()):
            latch.repeat_for_newcomers()

    def _get_waypoint(self, request: Any, response: Any) -> Any:
        """The nearest middle of a lane."""
        place = self._road_map.locate(*xyz(request.location))
        lane = place.lane
        x, y = (float(np.interp(place.s, lane.s, lane.centre[:, axis])) for axis in (0, 1))
        response.waypoint = CarlaWaypoint(
            road_id=int(lane.road_id) if lane.road_id < 2**31 else -1,
            section_id=int(lane.section_id),
            lane_id=int(lane.lane_id),
            is_junction=lane.junction is not None,
            pose=pose_message(x, y, place.z, place.yaw),
        )
        return response


def sparse(route: Sequence[Waypoint]) -> list[Waypoint]:
    """The route's ends, each change of manoeuvre, and a point now and then in between."""
    kept = [0]
    for index in range(1, len(route)):
        has_changed = route[index].manoeuvre != route[index - 1].manoeuvre
        if has_changed or index - kept[-1] >= _PLAN_SPACING or index == len(route) - 1:
            kept.append(index)
    return [route[index] for index in kept]


def _pose(point: Waypoint) -> Any:
    return pose_message(point.x, point.y, point.z, point.yaw)
