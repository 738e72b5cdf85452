"""The server's traffic lights, switched by the embedded simulator's cycle.

CARLA's own cycle can be frozen only as a whole, and takes no seed. This way one light can be held, and a scene has
the same lights on both simulators.
"""

import carla
import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import EnvironmentFailure, LightState
from anticarla_ros.roads import RoadMap
from anticarla_ros.simulators.embedded import Lights


class ServerLights(Lights):
    """A light of the server that governs no lane of the road map is switched off."""

    def __init__(self, world: carla.World, road_map: RoadMap, seed: int) -> None:
        super().__init__(road_map.lights, seed)
        world.freeze_all_traffic_lights(True)
        actors = list(world.get_actors().filter("traffic.traffic_light"))
        for actor in actors:
            actor.set_state(carla.TrafficLightState.Off)
        by_id = {actor.get_opendrive_id(): actor for actor in actors}
        self._actors = [by_id.get(signal.opendrive_id) for signal in road_map.lights]
        if road_map.lights and not any(self._actors):
            raise EnvironmentFailure(f"the CARLA server has built none of the traffic lights of {road_map.town.name}")
        self._switched: NDArray[np.uint8] = np.full(len(self._actors), LightState.OFF, np.uint8)

    def switch(self, step: int) -> None:
        """Sets the states of a step, which the next tick shows."""
        states = self.states(step)
        for index in np.flatnonzero(states != self._switched):
            if actor := self._actors[index]:
                actor.set_state(carla.TrafficLightState.values[int(states[index])])
        self._switched = states

    def shown(self) -> NDArray[np.uint8]:
        """What the server says that they are. A light that it lacks is off."""
        return np.array([int(actor.state) if actor else LightState.OFF for actor in self._actors], np.uint8)
