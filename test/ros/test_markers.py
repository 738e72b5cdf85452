import numpy as np
import pytest
from rclpy.executors import SingleThreadedExecutor
from visualization_msgs.msg import Marker, MarkerArray

from anticarla_ros.model import ACTOR, ActorClass, Ego, Frame
from anticarla_ros.roads import load_map
from anticarla_ros.ros import qos
from anticarla_ros.ros.watch.markers import Markers


def test_each_actor_is_drawn_by_its_class_and_size_in_the_stacks_frame(node, short_scene, eventually):
    classes = {100: ActorClass.CHILD, 1001: ActorClass.BUS, 1002: ActorClass.BICYCLE, 1003: ActorClass.CAR}
    sizes = [(0.3, 0.4, 1.1), (12, 2.5, 3.2), (1.8, 0.6, 1.7), (4.9, 1.85, 1.5)]
    rows = [
        (id_, found.kind, 5, 6, 0, 0, 0, 0, *size) for (id_, found), size in zip(classes.items(), sizes, strict=True)
    ]
    lights = np.zeros(len(load_map(short_scene.town).lights), np.uint8)
    heard, executor = [], SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    node.create_subscription(MarkerArray, "/anticarla/markers/actors", heard.append, qos.LATCHED)
    markers = Markers(node, "world")
    markers.begin(short_scene)
    frame = Frame(0, Ego(0, 0), np.array(rows, ACTOR), lights, classes=classes)
    eventually(lambda: markers.draw(frame, ()) or executor.spin_once(0.05) or heard)

    drawn = heard[0].markers
    actors = [marker for marker in drawn if marker.ns == "actors"]
    assert {marker.header.frame_id for marker in drawn} == {"world"}
    assert [marker.type for marker in actors] == [Marker.CYLINDER, Marker.CUBE, Marker.CUBE, Marker.CUBE]
    assert np.array([(marker.scale.x, marker.scale.y, marker.scale.z) for marker in actors]) == pytest.approx(
        np.array(sizes)
    )
    assert len({str(marker.color) for marker in actors}) == 4
    assert [marker.text for marker in drawn if marker.ns == "labels"] == ["child"]
