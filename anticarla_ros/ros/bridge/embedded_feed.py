"""Publishes for the embedded simulator what the bridge publishes for CARLA."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from carla_msgs import msg as carla
from derived_object_msgs.msg import ObjectArray
from geometry_msgs.msg import TransformStamped, Vector3
from nav_msgs import msg as nav
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Float32
from tf2_msgs.msg import TFMessage

from anticarla_ros.model import (
    EGO_ID,
    STEP,
    STEP_NANOSECONDS,
    Agent,
    Ego,
    Event,
    Frame,
    Job,
    Mission,
    Observation,
    OutsideStack,
    Reading,
    Sensor,
    Town,
)
from anticarla_ros.model.topics import Names, sensor_topics
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge import messages, sensor_messages
from anticarla_ros.ros.bridge.lights import LightTopics
from anticarla_ros.ros.bridge.messages import with_ego
from anticarla_ros.ros.bridge.outlets import LatchedPublisher, LazyPublisher


class EmbeddedFeed:
    """A `Feed`."""

    def __init__(self, node: Node, agent: Agent) -> None:
        self._agent = agent
        self._names = names = Names(agent)
        self._town: Town | None = None
        self._needs_transforms_first = isinstance(agent.stack, OutsideStack)
        self._world_info = LatchedPublisher(node, carla.CarlaWorldInfo, names.topic("/carla/world_info"))
        self._vehicle_info = LatchedPublisher(node, carla.CarlaEgoVehicleInfo, names.topic("vehicle_info"))
        self._lights = LightTopics(node, agent)
        self._status = LazyPublisher(node, carla.CarlaStatus, names.topic("/carla/status"))
        self._transforms = LazyPublisher(node, TFMessage, names.topic("/tf"), qos.TRANSFORMS)
        self._odometry = LazyPublisher(node, nav.Odometry, names.topic("odometry"))
        self._speedometer = LazyPublisher(node, Float32, names.topic("speedometer"))
        self._vehicle_status = LazyPublisher(node, carla.CarlaEgoVehicleStatus, names.topic("vehicle_status"))
        self._collision = LazyPublisher(node, carla.CarlaCollisionEvent, names.topic("collision"))
        self._lane_invasion = LazyPublisher(node, carla.CarlaLaneInvasionEvent, names.topic("lane_invasion"))
        self._objects = LazyPublisher(node, ObjectArray, names.topic("objects"))
        self._all_objects = LazyPublisher(node, ObjectArray, names.topic("/carla/objects"))
        self._object_list, self._whole_list = messages.ObjectList(), messages.ObjectList()
        self._sensors = [_SensorTopics(node, names, sensor) for sensor in agent.sensors]

    def begin(self, job: Job, mission: Mission, folder: Path) -> None:  # noqa: ARG002
        if mission.town != self._town:
            self._town = town = mission.town
            self._world_info.state(carla.CarlaWorldInfo(map_name=town.name, opendrive=town.opendrive))
            self._vehicle_info.state(messages.vehicle_info_message(self._agent, mission.body))
        self._lights.begin(mission)

    def reads(self) -> Collection[str]:
        return [topics.sensor.id for topics in self._sensors if topics.data.is_read]

    def publish(self, stamp: int, observation: Observation, truth: Frame, held: bool) -> tuple[Event, ...]:
        """Sensors go early, so that a stack perceives meanwhile. Odometry, on which most stacks act, goes last."""
        if held:
            for latch in (self._world_info, self._vehicle_info, *self._lights.latches):
                latch.repeat_for_newcomers()
        in_map = messages.header(stamp, self._names.map_frame)
        due = [topics for topics in self._sensors if topics.sensor.is_due(observation.step)]
        self._status.offer(_status_message, stamp)
        self._lights.publish(observation.lights)
        if self._needs_transforms_first:
            self._transforms.offer(self._transforms_message, observation, due, in_map)
        self._speedometer.offer(lambda: Float32(data=float(observation.speed)))
        for topics in due:
            topics.publish(stamp, observation.readings.get(topics.sensor.id))
        self._objects.offer(self._object_list.message, observation.objects, in_map, observation.classes)
        self._all_objects.offer(self._whole_list_message, observation, truth.ego, in_map)
        self._publish_incidents(stamp, truth)
        self._vehicle_status.offer(messages.vehicle_status_message, truth.ego, observation.odometry, in_map)
        self._odometry.offer(messages.odometry_message, observation.odometry, in_map, self._names.ego_frame)
        if not self._needs_transforms_first:
            self._transforms.offer(self._transforms_message, observation, due, in_map)
        return ()

    def end(self) -> None:
        """Its topics outlast a test."""

    def close(self) -> None:
        """Its topics go with the node."""

    def _whole_list_message(self, observation: Observation, ego: Ego, in_map: Any) -> Any:
        classes = {**observation.classes, EGO_ID: ego.body.actor_class}
        return self._whole_list.message(with_ego(observation.objects, ego), in_map, classes)

    def _transforms_message(self, observation: Observation, due: list["_SensorTopics"], in_map: Any) -> Any:
        ego = TransformStamped(header=in_map, child_frame_id=self._names.ego_frame)
        messages.fill(ego.transform.translation, observation.odometry.position)
        messages.fill(ego.transform.rotation, observation.odometry.orientation)
        for topics in due:
            topics.mount.header.stamp = in_map.stamp
        return TFMessage(transforms=[ego, *(topics.mount for topics in due)])

    def _publish_incidents(self, stamp: int, truth: Frame) -> None:
        for collision in truth.collisions:
            header = messages.header(stamp, self._names.sensor_frame("collision"))
            # The bridge leaves the impulse in CARLA's left-handed frame.
            impulse = messages.fill(Vector3(), (collision.impulse_x, -collision.impulse_y))
            self._collision.publisher.publish(
                carla.CarlaCollisionEvent(header=header, other_actor_id=int(collision.actor), normal_impulse=impulse)
            )
        if crossed := list(map(int, truth.crossed_markings)):
            header = messages.header(stamp, self._names.sensor_frame("lane_invasion"))
            self._lane_invasion.publisher.publish(
                carla.CarlaLaneInvasionEvent(header=header, crossed_lane_markings=crossed)
            )


class _SensorTopics:
    def __init__(self, node: Node, names: Names, sensor: Sensor) -> None:
        self.sensor = sensor
        self._frame = names.sensor_frame(sensor.id)
        self.data = LazyPublisher(node, sensor_messages.message_type(sensor), names.sensor_topic(sensor))
        _, *info = sensor_topics(sensor)
        self._info = LazyPublisher(node, CameraInfo, names.topic(*info)) if info else None
        self.mount = TransformStamped(
            header=messages.header(0, names.ego_frame),
            child_frame_id=self._frame,
            transform=sensor_messages.mount_transform(sensor),
        )

    def publish(self, stamp: int, reading: Reading | None) -> None:
        header = messages.header(stamp, self._frame)
        if self._info:
            self._info.offer(sensor_messages.camera_info_message, self.sensor, header)
        if reading is not None:
            self.data.offer(sensor_messages.reading_message, self.sensor, reading, header)


def _status_message(stamp: int) -> Any:
    frame = stamp // STEP_NANOSECONDS
    return carla.CarlaStatus(
        frame=frame, fixed_delta_seconds=STEP, synchronous_mode=True, synchronous_mode_running=True
    )
