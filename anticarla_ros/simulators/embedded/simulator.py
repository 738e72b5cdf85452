"""The embedded simulator as a `Simulator`: a world for each scene, and sensors that outlive the scenes."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from anticarla_ros.model import (
    ACTOR,
    ActorKind,
    Agent,
    Control,
    EnvironmentFailure,
    Frame,
    LightState,
    Pose,
    Reading,
    Scene,
    SensorKind,
    Weather,
)
from anticarla_ros.model.actors import ActorModel

from .world import RunningScene

if TYPE_CHECKING:
    from .sensors import SensorRig


class EmbeddedSimulator:
    """A `Simulator` in this process. Of several, only the one that was reset last can have traffic."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._current: RunningScene | None = None
        self._rig: SensorRig | None = None
        self._rig_is_reset = False
        self._held: dict[tuple[str, ...], Mapping[str, Reading]] | None = None

    @property
    def grip(self) -> float:
        return self._world.surface.peak

    def warm_up(self) -> None:
        """Loads the sensors' compiled code now, and not in the first step."""
        if any(sensor.kind not in (SensorKind.GNSS, SensorKind.IMU) for sensor in self._agent.sensors):
            from .sensors.figures import staged

            staged(np.empty(0, ACTOR), 0.0)

    def reset(self, scene: Scene) -> Frame:
        self.close()
        self._current = RunningScene(scene, self._agent.body)
        self._rig_is_reset, self._held = False, None
        return self._current.frame

    def hold(self) -> None:
        """The clock belongs to whoever publishes the frames. Until the first step, the sensors read the same."""
        if self._held is None and self._world.frame.step == 0:
            self._held = {}

    def step(self, control: Control) -> Frame:
        return self._world.step(control)

    def carry(self, pose: Pose, speed: float) -> Frame:
        return self._world.carry(pose, speed)

    def sense(self, sensors: Collection[str]) -> Mapping[str, Reading]:
        if not sensors:
            return {}
        if self._held is None or self._world.frame.step:
            return self._read(sensors)
        if (key := tuple(sensors)) not in self._held:
            self._held[key] = self._read(sensors)
        return dict(self._held[key])

    def _read(self, sensors: Collection[str]) -> Mapping[str, Reading]:
        world = self._world
        if self._rig is None:
            from .sensors import SensorRig

            self._rig = SensorRig(self._agent.sensors)
        if not self._rig_is_reset:
            self._rig.reset(world.scene, world.road_map)
            self._rig_is_reset = True
        frame = world.frame
        if world.looks:
            frame = replace(frame, classes={**frame.classes, **world.looks})
        return self._rig.read(frame, sensors)

    def place(self, actor: int, kind: ActorKind, pose: Pose, speed: float, model: ActorModel | None = None) -> None:
        self._world.place(actor, kind, pose, speed, model)

    def set_weather(self, weather: Weather) -> None:
        self._world.set_weather(weather)

    def remove(self, actor: int) -> None:
        self._world.remove(actor)

    def hold_light(self, light: int, state: LightState | None) -> None:
        self._world.lights.hold(light, state)

    def close(self) -> None:
        if self._current is not None:
            self._current.close()
            self._current = None

    @property
    def _world(self) -> RunningScene:
        if self._current is None:
            raise EnvironmentFailure("the simulator has no scene; reset it first")
        return self._current
