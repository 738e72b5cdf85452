"""One scene in motion on the server. A step sends its commands as one acknowledged batch, and then ticks."""

from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

import carla
import numpy as np

from anticarla_ros.model import RATE, Agent, Control, Ego, EnvironmentFailure, Frame, Scene
from anticarla_ros.roads import Course, load_map
from anticarla_ros.simulators.embedded import DRY

from .cars import Cars
from .cast import Cast
from .contacts import Contacts
from .coordinates import vector_along
from .ego import EgoCar
from .lights import ServerLights
from .scripted import ScriptedActors
from .walkers import Walkers
from .weather import fields_of, visible_weather

_PARKED = Control(brake=1.0, hand_brake=True)
_SETTLING = RATE
"""Ticks in which new actors drop onto the road."""
_DUSK = 15.0  # degrees of the sun's altitude


class World:
    """Whatever it starts on the server is ended by `resources`, even if the scene could only be half built."""

    def __init__(
        self, client: carla.Client, world: carla.World, agent: Agent, scene: Scene, grip: float, resources: ExitStack
    ) -> None:
        self._client = client
        self._world = world
        self._scene = scene
        self._road_map = load_map(scene.town)
        self._tick = world.get_snapshot().frame
        self.grip = grip
        world.set_weather(carla.WeatherParameters(**fields_of(visible_weather(scene))))
        self._cast = Cast(world)
        self._ego = EgoCar(world, agent, Course(scene.route).pose_at(scene.ego.start_offset, scene.ego.lateral_offset))
        resources.callback(self._clear_away)
        self._equip(agent)
        self._contacts = Contacts(self._ego.attach("sensor.other.collision", "collision"), self._cast)
        self.scripted = ScriptedActors(self._cast)
        self._cars = (
            resources.enter_context(closing(Cars(client, self._cast, scene))) if scene.traffic.vehicles else None
        )
        self._walkers = Walkers(self._cast)
        # Seeding the Traffic Manager resets the lights, so they come after it.
        self.lights = ServerLights(world, self._road_map, scene.seed)
        self.frame = self._settle()

    @property
    def server_time(self) -> float:
        return self._world.get_snapshot().timestamp.elapsed_seconds

    @property
    def ego_actor(self) -> int:
        return self._ego.actor.id

    def tick(self) -> None:
        previous, self._tick = self._tick, self._world.tick()
        if self._tick != previous + 1:
            raise EnvironmentFailure("another client is ticking the CARLA server; stop it, or use another server")

    def step(self, control: Control) -> Frame:
        last = self.frame
        commands = [self._ego.command(control), *self.scripted.commands(), *self._walkers.commands()]
        commands += self._cast.removals()
        if last.step == 0:
            commands += self._release()
        self.lights.switch(last.step + 1)
        self._send(commands)
        self.tick()
        self.frame = self._observe(last.step + 1, control, last.ego)
        return self.frame

    def remove(self, actor: int) -> None:
        self._cast.remove(actor)

    def _equip(self, agent: Agent) -> None:
        for sensor in agent.sensors:
            self._ego.mount(sensor, self._scene.seed)
        self._ego.attach("sensor.other.lane_invasion", "lane_invasion")
        if self.grip != DRY.peak:
            self._ego.scale_grip(self.grip / DRY.peak)
        if visible_weather(self._scene).sun_altitude_angle < _DUSK:
            self._ego.switch_headlights_on()

    def _settle(self) -> Frame:
        """The ego stands until the first step, which gives it the speed that step 0 already reports."""
        for_cars, for_walkers = np.random.default_rng(self._scene.seed).spawn(2)
        if self._cars is not None:
            self._cars.spawn(for_cars)
        self._walkers.spawn(self._scene, for_walkers)
        self.lights.switch(0)
        self._send([self._ego.command(_PARKED)])
        for _ in range(_SETTLING):
            self.tick()
        frame = self._observe(0, Control(), None)
        return replace(frame, ego=replace(frame.ego, speed=self._scene.ego.initial_speed), collisions=())

    def _release(self) -> list[Any]:
        if self._cars is not None:
            self._cars.release()
        ego = self.frame.ego
        return [carla.command.ApplyTargetVelocity(self.ego_actor, vector_along(ego.yaw, ego.speed))]

    def _observe(self, step: int, control: Control, before: Ego | None) -> Frame:
        snapshot = self._world.get_snapshot()
        ego, collisions = self._contacts.take(self._tick, self._ego.state(snapshot, control))
        markings = self._road_map.crossed_markings(before, ego) if before else ()
        return Frame(step, ego, self._cast.rows(snapshot), self.lights.shown(), collisions, markings)

    def _send(self, commands: list[Any]) -> None:
        # Not with its own tick, which times out while a sensor is listening. An actor that has gone is noticed later.
        self._client.apply_batch_sync(commands)

    def _clear_away(self) -> None:
        """Children go before their parents."""
        for sensor in self._ego.sensors:
            if sensor.is_listening:
                sensor.stop()
        actors = [*self._ego.sensors, self._ego.actor, *(member.actor for member in self._cast.members.values())]
        self._send([carla.command.DestroyActor(actor.id) for actor in actors] + self._cast.removals())
        self._world.freeze_all_traffic_lights(False)
        self._world.reset_all_traffic_lights()
