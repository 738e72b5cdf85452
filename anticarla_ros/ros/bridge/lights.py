"""The bridge's traffic light topics."""

import cmath
from typing import Any

import numpy as np
from carla_msgs import msg as carla
from numpy.typing import NDArray
from rclpy.node import Node

from anticarla_ros.model import Agent, BuiltinStack, Mission, Town
from anticarla_ros.model.topics import Names
from anticarla_ros.roads import Signal, load_map
from anticarla_ros.ros.bridge.messages import fill, pose_message
from anticarla_ros.ros.bridge.outlets import LatchedPublisher

INFO, STATUS = "/carla/traffic_lights/info", "/carla/traffic_lights/status"
_FIRST_ID = 1_000_000
"""Lights are actors in CARLA, so their ids are beyond those of the traffic."""
_TRIGGER_DEPTH, _TRIGGER_HEIGHT = 3.0, 2.0  # m


class LightTopics:
    """As on the bridge, the status is sent when it changes.

    It has no stamp, so a pilot on ground truth gets it in every step: else it could not tell no change from a late one.
    """

    def __init__(self, node: Node, agent: Agent) -> None:
        names = Names(agent)
        self._info = LatchedPublisher(node, carla.CarlaTrafficLightInfoList, names.topic(INFO))
        self._status = LatchedPublisher(node, carla.CarlaTrafficLightStatusList, names.topic(STATUS))
        self.latches = (self._info, self._status)
        self._every_step = agent.stack == BuiltinStack("ground_truth")
        self._town: Town | None = None
        self._states: list[int] | None = None
        self._message: Any = None

    def begin(self, mission: Mission) -> None:
        self._states = None
        if mission.town != self._town:
            self._town = mission.town
            lights = [_info_message(light) for light in load_map(mission.town).lights]
            self._info.state(carla.CarlaTrafficLightInfoList(traffic_lights=lights))

    def publish(self, lights: NDArray[np.uint8]) -> None:
        states = lights.tolist()
        if changed := states != self._states:
            each = [carla.CarlaTrafficLightStatus(id=id_, state=state) for id_, state in enumerate(states, _FIRST_ID)]
            self._states, self._message = states, carla.CarlaTrafficLightStatusList(traffic_lights=each)
        if changed or self._every_step:
            self._status.state(self._message)


def lights_of(status: Any) -> NDArray[np.uint8]:
    return np.array([light.state for light in status.traffic_lights], np.uint8)


def _info_message(light: Signal) -> Any:
    """Its trigger volume lies across its lanes and ends at their stop lines, so it is on the road and not beyond."""
    head = light.head
    info = carla.CarlaTrafficLightInfo(
        id=_FIRST_ID + light.index, transform=pose_message(head.x, head.y, head.z, head.yaw)
    )
    if lines := light.stop_lines:
        middles = [complex(line.x, line.y) - cmath.rect(_TRIGGER_DEPTH / 2, line.yaw) for line in lines]
        centre = (sum(middles) / len(lines) - complex(head.x, head.y)) / cmath.rect(1.0, head.yaw)
        fill(info.trigger_volume.center, (centre.real, centre.imag, lines[0].z + _TRIGGER_HEIGHT / 2 - head.z))
        fill(info.trigger_volume.size, (_TRIGGER_DEPTH, sum(line.width for line in lines), _TRIGGER_HEIGHT))
    return info
