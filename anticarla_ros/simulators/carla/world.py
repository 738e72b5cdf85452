"""One scene in motion on the server. A step sends its commands as one acknowledged batch, and then ticks."""

import math
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

import carla
import numpy as np

from anticarla_ros.model import RATE, Agent, Control, Ego, EnvironmentFailure, Frame, Pose, Scene, Weather
from anticarla_ros.roads import Course, load_map
from anticarla_ros.simulators.embedded import DRY, surface_in
from anticarla_ros.simulators.embedded.chassis import Chassis

from .cars import Cars
from .cast import Cast
from .contacts import Contacts
from .ego import EgoCar
from .lights import ServerLights
from .scripted import ScriptedActors
from .towns import served_name
from .walkers import Walkers
from .weather import fields_of, grip_in, visible_weather

_SETTLING = RATE
"""Ticks in which new actors drop onto the road."""
_DROPS, _DROP_PAUSE = 20, 0.25
"""How often actors are dropped onto a generated world that is not solid yet, and the real seconds in between."""
_SUNK = 0.3  # m below the road
_GRIP_STEP = 0.05
"""A change of weather changes the tyres only by this much or more, because each change rebuilds the car's physics."""
_DUSK = 15.0  # degrees of the sun's altitude


class CarlaScene:
    """Whatever it starts on the server is ended by `resources`, even if the scene could only be half built."""

    def __init__(
        self,
        client: carla.Client,
        world: carla.World,
        agent: Agent,
        scene: Scene,
        grip: float,
        resources: ExitStack,
        *,
        wet_grip: bool = False,
    ) -> None:
        self._client = client
        self._world = world
        self._scene = scene
        self._wet_grip = wet_grip
        self._is_generated = served_name(client, scene.town) is None
        self._road_map = load_map(scene.town)
        self._tick = world.get_snapshot().frame
        self.grip = grip
        self._weather: Weather | None = None
        self._cast = Cast(world)
        self._start = Course(scene.route).pose_at(scene.ego.start_offset, scene.ego.lateral_offset)
        self._start = scene.story.ego.start if scene.story.ego else self._start
        self._ego = EgoCar(world, agent, self._start)
        self._is_rolling = False
        """Whether the server's physics has had the ego since the step before."""
        self._off_road: Chassis | None = None
        resources.callback(self._clear_away)
        self._show(visible_weather(scene))
        self._equip(agent)
        collisions = self._ego.attach("sensor.other.collision", "collision")
        self._contacts = Contacts(collisions, self._cast, is_generated=self._is_generated)
        self.scripted = ScriptedActors(self._cast)
        self._cars = resources.enter_context(closing(Cars(client, self._cast, scene)))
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
        if self._off_road is not None:
            return self._drive_off_road(self._off_road, control)
        last = self.frame.ego
        commands = [self._ego.command(control)] if self._is_rolling else self._ego.resume(last, control)
        self._is_rolling = True
        ego = self._advance(commands, control).ego
        if self._is_generated and ego.z < (ground := self._road_map.locate(ego.x, ego.y, last.z).z) - _SUNK:
            self._off_road = self._chassis_of(ego)
            self.frame = replace(self.frame, ego=replace(ego, z=ground, pitch=0.0))
        return self.frame

    def carry(self, pose: Pose, speed: float) -> Frame:
        chassis, road = self._chassis_of(self.frame.ego), self._road_map.locate(pose.x, pose.y, pose.z, pose.yaw)
        chassis.carry(pose, speed)
        return self._move_to(chassis.state(road.z, math.atan(math.tan(road.pitch) * math.cos(pose.yaw - road.yaw))))

    def set_weather(self, weather: Weather) -> None:
        self._weather = weather
        scene = replace(self._scene, weather=weather)
        self._show(visible_weather(scene))
        if abs((grip := grip_in(scene, wet_grip=self._wet_grip)) - self.grip) >= _GRIP_STEP:
            self._ego.scale_grip(grip / self.grip)
            self.grip, self._is_rolling = grip, False

    def remove(self, actor: int) -> None:
        self._cast.remove(actor)

    def _show(self, weather: Weather) -> None:
        self._world.set_weather(carla.WeatherParameters(**fields_of(weather)))
        if weather.sun_altitude_angle < _DUSK:
            self._ego.switch_headlights_on()
        else:
            self._ego.switch_headlights_off()

    def _equip(self, agent: Agent) -> None:
        for sensor in agent.sensors:
            self._ego.mount(sensor, self._scene.seed)
        self._ego.attach("sensor.other.lane_invasion", "lane_invasion")
        if self.grip != DRY.peak:
            self._ego.scale_grip(self.grip / DRY.peak)

    def _settle(self) -> Frame:
        """The ego stands until the first step, which gives it the speed that step 0 already reports."""
        self.lights.switch(0)
        self._send([*self._ego.drop_at(self._start), self._ego.park(self._scene.ego.initial_speed)])
        if self._is_generated:
            self._await_ground()
        for_cars, for_walkers = np.random.default_rng(self._scene.seed).spawn(2)
        self._cars.spawn(for_cars)
        if self._scene.traffic.parked:
            self._cars.park(self._measured(Control()).body)
        self._walkers.spawn(self._scene, for_walkers)
        if self._cast.members or not self._is_generated:
            self._let_drop()
        frame = self._observe(0, self._measured(Control()), None)
        return replace(frame, ego=replace(frame.ego, speed=self._scene.ego.initial_speed), collisions=())

    def _await_ground(self) -> None:
        """The server makes a generated world solid in the background, after it has said that the world is there."""
        for _ in range(_DROPS):
            self._let_drop()
            if self._measured(Control()).z > self._start.z - _SUNK:
                return
            time.sleep(_DROP_PAUSE)
            self._send(self._ego.drop_at(self._start))
        raise EnvironmentFailure(
            f"CARLA's generated world has no ground under the ego at ({self._start.x:.1f}, {self._start.y:.1f});"
            " start it on a lane"
        )

    def _let_drop(self) -> None:
        for _ in range(_SETTLING):
            self.tick()

    def _drive_off_road(self, chassis: Chassis, control: Control) -> Frame:
        """A generated world has no ground beside its lanes. There the embedded model drives, until the ego is back."""
        chassis.drive(control, 0.0)
        road = self._road_map.locate(chassis.position.real, chassis.position.imag, self.frame.ego.z, chassis.yaw)
        if self._move_to(chassis.state(road.z, 0.0)).collisions:
            chassis.velocity = 0j
        if abs(road.offset) < (road.width - chassis.body.width) / 2 and 0 < road.s < road.lane.length:
            self._off_road = None
        return self.frame

    def _chassis_of(self, ego: Ego) -> Chassis:
        surface = DRY if self.grip == DRY.peak else surface_in(self._weather or self._scene.weather)
        return Chassis(ego.body, surface, Pose(ego.x, ego.y, ego.z, ego.yaw), ego.speed)

    def _move_to(self, ego: Ego) -> Frame:
        self._is_rolling = False
        return self._advance(self._ego.move_to(ego), ego.control, ego)

    def _advance(self, commands: list[Any], control: Control, carried: Ego | None = None) -> Frame:
        last = self.frame
        commands += [*self.scripted.commands(), *self._walkers.commands(), *self._cast.removals()]
        if last.step == 0:
            commands += self._cars.release()
        self._cars.follow_limits(last)
        self.lights.switch(last.step + 1)
        self._send(commands)
        self.tick()
        measured = self._measured(control)
        self.frame = self._observe(last.step + 1, carried or measured, last.ego)
        return self.frame

    def _measured(self, control: Control) -> Ego:
        return self._ego.state(self._world.get_snapshot(), control)

    def _observe(self, step: int, ego: Ego, before: Ego | None) -> Frame:
        ego, collisions = self._contacts.take(self._tick, ego)
        markings = self._road_map.crossed_markings(before, ego) if before else ()
        actors, classes = self._cast.rows(self._world.get_snapshot()), self._cast.classes
        return Frame(
            step, ego, actors, self.lights.shown(), collisions, markings, (), classes, self.grip, self._weather
        )

    def _send(self, commands: list[Any]) -> None:
        # Not with its own tick, which times out while a sensor is listening. An actor that has gone is noticed later.
        self._client.apply_batch_sync(commands)

    def _clear_away(self) -> None:
        """Children go before their parents."""
        for sensor in self._ego.sensors:
            if sensor.is_listening():
                sensor.stop()
        actors = [*self._ego.sensors, self._ego.actor, *(member.actor for member in self._cast.members.values())]
        self._send([carla.command.DestroyActor(actor.id) for actor in actors] + self._cast.removals())
        self._world.freeze_all_traffic_lights(False)
        self._world.reset_all_traffic_lights()


World = CarlaScene
