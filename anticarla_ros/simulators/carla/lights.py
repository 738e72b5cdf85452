"""The server's traffic lights, switched by the embedded simulator's cycle.

CARLA's own cycle can be frozen only as a whole, and takes no seed. This way one light can be held, and a scene has
the same lights on both simulators.
"""

import carla
import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import EnvironmentFailure, LightState
from anticarla_ros.model.observation import LightBox
from anticarla_ros.roads import RoadMap
from anticarla_ros.simulators.embedded import Lights

_SMALLEST_HEAD = 0.8  # m along its three lamps; push buttons and pedestrians' lamps are smaller


class ServerLights(Lights):
    """A light of the server that governs no lane of the road map is switched off."""

    def __init__(self, world: carla.World, road_map: RoadMap, seed: int) -> None:
        super().__init__(road_map.lights, seed)
        world.freeze_all_traffic_lights(True)
        actors = list(world.get_actors().filter("traffic.traffic_light"))
        for actor in actors:
            actor.set_state(carla.TrafficLightState.Off)
        by_id = {actor.get_opendrive_id(): actor for actor in actors}
        names = [(signal.opendrive_id, *signal.repeaters) for signal in road_map.lights]
        self._actors = [[by_id[name] for name in heads if name in by_id] for heads in names]
        if road_map.lights and not any(self._actors):
            raise EnvironmentFailure(f"the CARLA server has built none of the traffic lights of {road_map.town.name}")
        self._switched: NDArray[np.uint8] = np.full(len(self._actors), LightState.OFF, np.uint8)

    def switch(self, step: int) -> None:
        """Sets the states of a step, which the next tick shows."""
        states = self.states(step)
        for index in np.flatnonzero(states != self._switched):
            for actor in self._actors[index]:
                actor.set_state(carla.TrafficLightState.values[int(states[index])])
        self._switched = states

    def shown(self) -> NDArray[np.uint8]:
        """What the server says that they are. A light that it lacks is off."""
        return np.array([int(actors[0].state) if actors else LightState.OFF for actors in self._actors], np.uint8)

    def boxes(self) -> tuple[LightBox, ...]:
        """Where the town's meshes have the lamps, which the map does not say."""
        found = (
            LightBox(light, box.location.x, -box.location.y, box.location.z, 2 * max(half.x, half.y), 2 * half.z)
            for light, actors in enumerate(self._actors)
            for actor in actors
            for box in _light_boxes(actor)
            for half in [box.extent]
        )
        return tuple(box for box in found if max(box.width, box.height) >= _SMALLEST_HEAD)


def _light_boxes(light: carla.TrafficLight) -> list[carla.BoundingBox]:
    """In a large map the server refuses for a light that is dormant, far from the ego."""
    try:
        return light.get_light_boxes()
    except RuntimeError as error:
        if "time-out" in str(error):
            raise
        return []
