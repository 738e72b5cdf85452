"""What a subscriber hears of the embedded simulator, held against the bridge's conventions."""

import math
from collections import defaultdict
from importlib import import_module

import numpy as np
import pytest
from carla_msgs.msg import CarlaEgoVehicleControl
from carla_waypoint_types.srv import GetWaypoint
from geometry_msgs.msg import Point
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from scipy.spatial.transform import Rotation

from anticarla_ros.model import Manoeuvre
from anticarla_ros.roads import load_map
from anticarla_ros.ros.bridge.messages import nanoseconds, xyz, xyzw

SMALL = {"image_size_x": 64, "image_size_y": 48, "spawn_point": {"x": 1.0, "z": 1.5}}
SENSORS = [
    {"type": "sensor.camera.rgb", "id": "rgb", "sensor_tick": 0.1, **SMALL},
    {"type": "sensor.camera.depth", "id": "depth", **SMALL},
    {"type": "sensor.camera.semantic_segmentation", "id": "labels", **SMALL},
    {"type": "sensor.lidar.ray_cast", "id": "lidar", "spawn_point": {"z": 2.4}},
    {"type": "sensor.other.radar", "id": "radar", "spawn_point": {"x": 2.5, "z": 1.0}},
    {"type": "sensor.other.gnss", "id": "gnss"},
    {"type": "sensor.other.imu", "id": "imu"},
]
STREAMS = {
    "/clock": "rosgraph_msgs/Clock",
    "/tf": "tf2_msgs/TFMessage",
    "/carla/status": "carla_msgs/CarlaStatus",
    "/carla/objects": "derived_object_msgs/ObjectArray",
    "objects": "derived_object_msgs/ObjectArray",
    "odometry": "nav_msgs/Odometry",
    "speedometer": "std_msgs/Float32",
    "vehicle_status": "carla_msgs/CarlaEgoVehicleStatus",
    "collision": "carla_msgs/CarlaCollisionEvent",
    "lane_invasion": "carla_msgs/CarlaLaneInvasionEvent",
    **{f"{camera}/image": "sensor_msgs/Image" for camera in ("rgb", "depth", "labels")},
    "rgb/camera_info": "sensor_msgs/CameraInfo",
    "lidar": "sensor_msgs/PointCloud2",
    "radar": "sensor_msgs/PointCloud2",
    "gnss": "sensor_msgs/NavSatFix",
    "imu": "sensor_msgs/Imu",
}
LATCHED = {
    "/carla/world_info": "carla_msgs/CarlaWorldInfo",
    "/carla/traffic_lights/info": "carla_msgs/CarlaTrafficLightInfoList",
    "/carla/traffic_lights/status": "carla_msgs/CarlaTrafficLightStatusList",
    "vehicle_info": "carla_msgs/CarlaEgoVehicleInfo",
    "waypoints": "nav_msgs/Path",
    "target_speed": "std_msgs/Float64",
    "global_plan": "carla_msgs/CarlaRoute",
    "global_plan_gnss": "carla_msgs/CarlaGnssRoute",
}
CRASH = """
    ego { initial_speed: 15 m/s  lateral_offset: 0.7 m }
    hazard parked { kind: stopped_vehicle  at: 20 m }
"""


def absolute(name):
    return name if name.startswith("/") else f"/carla/hero/{name}"


class Listener(Node):
    """A stack in the bench's own executor. It keeps what it hears, and answers once it has heard its last topic."""

    def __init__(self, bench, topics):
        super().__init__("listener", context=bench.host.node.context)
        self.heard = defaultdict(list)
        self.commands = self.create_publisher(CarlaEgoVehicleControl, absolute("vehicle_control_cmd"), 10)
        for name in topics:
            package, kind = (STREAMS | LATCHED)[name].split("/")
            durability = DurabilityPolicy.TRANSIENT_LOCAL if name in LATCHED else DurabilityPolicy.VOLATILE
            message_type = getattr(import_module(f"{package}.msg"), kind)
            profile = QoSProfile(depth=200, durability=durability, reliability=ReliabilityPolicy.RELIABLE)
            self.create_subscription(message_type, absolute(name), self.keeper(name), profile)
        bench.host.executor.add_node(self)

    def keeper(self, name):
        def keep(message):
            self.heard[name].append(message)
            if name == "odometry":
                self.commands.publish(CarlaEgoVehicleControl(header=message.header, throttle=0.5, steer=-0.01))

        return keep


@pytest.fixture
def bench(bench_for, agent_with):
    return bench_for(agent_with(role_name="hero", stack={"external": True}, sensors=SENSORS, pacing={"deadline": 60}))


def listen(bench, job, topics):
    listener = Listener(bench, topics)
    assert not bench.run(job).interruption
    for _ in range(200):
        bench.host.executor.spin_once(timeout_sec=0.0)
    return listener


def test_every_topic_has_the_bridges_name_type_qos_and_frame(bench, job_of):
    heard = listen(bench, job_of(1.5, CRASH), STREAMS | LATCHED).heard
    assert heard.keys() == (STREAMS | LATCHED).keys()
    frames = {name: found[0].header.frame_id for name, found in heard.items() if hasattr(found[0], "header")}
    of_sensors = {"rgb", "depth", "labels", "lidar", "radar", "gnss", "imu", "collision", "lane_invasion"}
    for name, frame in frames.items():
        sensor = name.split("/")[0]
        assert frame == (f"hero/{sensor}" if sensor in of_sensors else "map"), name
    encodings = [heard[f"{camera}/image"][0].encoding for camera in ("rgb", "depth", "labels")]
    assert encodings == ["bgra8", "32FC1", "bgra8"]
    assert heard["odometry"][0].child_frame_id == "hero"
    [parked], everybody = heard["objects"][-25].objects, heard["/carla/objects"][-25].objects
    assert [found.id for found in everybody] == [heard["vehicle_info"][0].id, parked.id]
    assert heard["collision"][0].other_actor_id == parked.id


def test_an_agent_file_can_rename_every_topic(bench, agent_with):
    node = bench.host.node
    published = dict(node.get_publisher_names_and_types_by_node(node.get_name(), node.get_namespace()))
    topics = [topic for topic in published if topic not in {"/rosout", "/parameter_events"}]
    renamed = {topic: f"/mine{topic}" for topic in topics}
    assert len(renamed) >= len(STREAMS | LATCHED)
    assert (
        agent_with(role_name="hero", stack={"external": True, "topics": renamed}, sensors=SENSORS).stack.topics
        == renamed
    )


def test_stamps_follow_the_clock_at_each_sensors_rate(bench, job_of):
    heard = listen(bench, job_of(1), ["/clock", "odometry", "rgb/image"]).heard
    clock = [nanoseconds(message.clock) for message in heard["/clock"]][-20:]
    assert set(np.diff(clock)) == {50_000_000}
    assert [nanoseconds(message.header.stamp) for message in heard["odometry"]][-20:] == clock
    assert [nanoseconds(message.header.stamp) for message in heard["rgb/image"]][-10:] == clock[::2]
    assert bench.stack.reads() == ["rgb"]


def test_a_depth_pixel_lands_on_the_road_through_camera_info_and_tf(bench, job_of):
    heard = listen(bench, job_of(0.05), ["odometry", "/tf", "rgb/camera_info", "depth/image"]).heard
    image, intrinsics = heard["depth/image"][-1], heard["rgb/camera_info"][-1].k.reshape(3, 3)
    depth = np.frombuffer(image.data, np.float32).reshape(image.height, image.width)
    point = np.linalg.solve(intrinsics, (32.5, 32.5, 1.0)) * depth[32, 32]
    links = {found.child_frame_id: found for found in heard["/tf"][-1].transforms}
    frame = image.header.frame_id
    while frame != "map":
        link = links[frame]
        point = Rotation.from_quat(xyzw(link.transform.rotation)).apply(point) + xyz(link.transform.translation)
        frame = link.header.frame_id
    ego = bench.frames[0].ego
    ahead = complex(point[0] - ego.x, point[1] - ego.y) / complex(math.cos(ego.yaw), math.sin(ego.yaw))
    assert (ahead.real, ahead.imag, point[2]) == pytest.approx((1 + 1.5 * 32 / 8.5, -0.09, ego.z), abs=0.06)


def test_the_mission_comes_in_both_forms(bench, job_of):
    job = job_of(0.05, route=2)
    route, road_map = job.scene.route.waypoints, load_map(job.scene.town)
    heard = listen(bench, job, ["odometry", *LATCHED]).heard
    ahead_of_the_ego = [(p.x, p.y, p.z) for p in route[1:]]
    assert [xyz(point.pose.position) for point in heard["waypoints"][0].poses] == ahead_of_the_ego
    assert heard["target_speed"][0].data == pytest.approx(30 / 3.6)
    [plan], [gnss_plan] = heard["global_plan"], heard["global_plan_gnss"]
    follow, left = Manoeuvre.FOLLOW_LANE, Manoeuvre.LEFT
    assert list(plan.road_options[:3]) == list(gnss_plan.road_options[:3]) == [follow, left, follow]
    assert xyz(plan.poses[-1].position) == (route[-1].x, route[-1].y, route[-1].z)
    places = [road_map.from_geo(fix.latitude, fix.longitude, fix.altitude) for fix in gnss_plan.coordinates]
    np.testing.assert_allclose(places, [xyz(pose.position) for pose in plan.poses], atol=0.05)


def test_get_waypoint_finds_each_lights_trigger_on_the_lane_that_it_governs(bench, job_of):
    job = job_of(0.05)
    road_map, listener = load_map(job.scene.town), listen(bench, job, ["odometry", *LATCHED])
    [infos], [states] = listener.heard["/carla/traffic_lights/info"], listener.heard["/carla/traffic_lights/status"]
    assert [info.id for info in infos.traffic_lights] == [state.id for state in states.traffic_lights]
    client = listener.create_client(GetWaypoint, "/carla_waypoint_publisher/hero/get_waypoint")
    assert client.wait_for_service(60)
    for info, light in zip(infos.traffic_lights, road_map.lights, strict=True):
        turned = Rotation.from_quat(xyzw(info.transform.orientation)).apply(xyz(info.trigger_volume.center))
        x, y, z = (turned + xyz(info.transform.position)).tolist()
        asked = client.call_async(GetWaypoint.Request(location=Point(x=x, y=y, z=z)))
        bench.host.executor.spin_until_future_complete(asked, 60)
        found, lanes = asked.result().waypoint, [road_map.lanes[line.lane] for line in light.stop_lines]
        assert (found.road_id, found.lane_id) in [(lane.road_id, lane.lane_id) for lane in lanes]
        heading = Rotation.from_quat(xyzw(found.pose.orientation)).as_euler("zyx")[0]
        assert math.cos(heading - light.stop_lines[0].yaw) > 0.99


def test_a_truck_of_ones_own_is_described_from_its_rear_axle(bench_for, agent_with, job_of):
    vehicle = {
        "length": 7,
        "width": 2.3,
        "height": 2.9,
        "wheelbase": 4.3,
        "max_steer": 35,
        "mass": 6500,
        "origin": "rear_axle",
    }
    bench = bench_for(agent_with(role_name="hero", stack={"external": True}, vehicle=vehicle, pacing={"deadline": 60}))
    job = job_of(0.1, "actor rider { model: bicycle  at: 30 m }")
    heard = listen(bench, job, ["odometry", "/tf", "vehicle_info", "objects"]).heard
    info, ego = heard["vehicle_info"][0], bench.frames[0].ego
    assert [wheel.position.x for wheel in info.wheels] == pytest.approx([4.3, 4.3, 0, 0])
    assert (info.mass, info.wheels[0].max_steer_angle) == pytest.approx((6500, math.radians(35)))
    axle = (ego.x - 2.15 * math.cos(ego.yaw), ego.y - 2.15 * math.sin(ego.yaw), ego.z)
    assert xyz(heard["odometry"][-2].pose.pose.position) == pytest.approx(axle, abs=1e-3)
    assert xyz(heard["/tf"][-2].transforms[0].transform.translation) == pytest.approx(axle, abs=1e-3)
    [rider] = heard["objects"][-1].objects
    assert rider.classification == rider.CLASSIFICATION_BIKE
