"""The car under test and its sensors."""

import cmath
import math
import zlib
from dataclasses import astuple, replace
from typing import Any

import carla

from anticarla_ros.model import ActorKind, Agent, Body, Control, Ego, EnvironmentFailure, Mount, Pose, Sensor
from anticarla_ros.simulators.embedded.boxes import ego_velocity

from .cast import DROP, class_on_server, find_blueprint
from .coordinates import a_step_before, planar, standing_at, transform_at, transform_of, underside, vector_along
from .gears import CENTIMETRE, gear_at, parked_in

_SEEDS = 2**31
_AT_ORIGIN = Mount()
_HEADLIGHTS = carla.VehicleLightState(carla.VehicleLightState.Position | carla.VehicleLightState.LowBeam)


class EgoCar:
    """Each role name is that of the topic which the bridge is to make for it."""

    def __init__(self, world: carla.World, agent: Agent, start: Pose) -> None:
        self._world = world
        self._library = world.get_blueprint_library()
        blueprint = find_blueprint(self._library, agent.vehicle, agent.role_name)
        self.actor = world.try_spawn_actor(blueprint, transform_at(start, DROP[ActorKind.VEHICLE]))
        if self.actor is None:
            raise EnvironmentFailure(
                f"the CARLA server has no room for the ego at ({start.x:.1f}, {start.y:.1f}); move its start"
            )
        self.sensors: list[carla.Sensor] = []
        self._box = self.actor.bounding_box
        self._physics = self.actor.get_physics_control()
        self._body = replace(
            _body_of(self._box, self._physics), origin=agent.body.origin, actor_class=class_on_server(self.actor)
        )

    def attach(self, name: str, role: str, mount: Mount = _AT_ORIGIN, **attributes: str) -> carla.Sensor:
        blueprint = find_blueprint(self._library, name, role)
        for attribute, value in attributes.items():
            if not blueprint.has_attribute(attribute):
                raise EnvironmentFailure(f"CARLA's {name} has no '{attribute}'; remove it from the sensor '{role}'")
            blueprint.set_attribute(attribute, value)
        self.sensors.append(self._world.spawn_actor(blueprint, transform_of(mount), attach_to=self.actor))
        return self.sensors[-1]

    def mount(self, sensor: Sensor, seed: int) -> None:
        """It reads at every tick. CARLA's own `sensor_tick` drifts against the steps, so the injector sets the rate."""
        attributes = {name: str(value).removesuffix(".0") for name, value in sensor.attributes.items()}
        if self._library.find(sensor.kind.value).has_attribute("noise_seed"):
            attributes.setdefault("noise_seed", str(zlib.crc32(sensor.id.encode(), seed) % _SEEDS))
        mount = replace(sensor.mount, x=sensor.mount.x + self._body.origin)
        self.attach(sensor.kind.value, sensor.id, mount, **attributes)

    def scale_grip(self, share: float) -> None:
        """The server builds the vehicle's physics anew for it, so the next step must `resume`."""
        physics = self.actor.get_physics_control()
        wheels = physics.wheels
        for wheel in wheels:
            wheel.tire_friction *= share
        physics.wheels = wheels
        self.actor.apply_physics_control(physics)

    def switch_headlights_on(self) -> None:
        self.actor.set_light_state(_HEADLIGHTS)

    def switch_headlights_off(self) -> None:
        self.actor.set_light_state(carla.VehicleLightState.NONE)

    def park(self, speed: float) -> Any:
        """Stands in the gear for the speed at which it will set off."""
        return carla.command.ApplyVehicleControl(self.actor.id, parked_in(gear_at(self._physics, speed)))

    def drop_at(self, start: Pose) -> list[Any]:
        """Puts the middle of its box above `start`. It was spawned by its origin, which may be a little off that."""
        above = standing_at(replace(start, z=start.z + DROP[ActorKind.VEHICLE]), self._box)
        return [carla.command.ApplyTransform(self.actor.id, above), self._set_velocity(0j)]

    def resume(self, ego: Ego, control: Control) -> list[Any]:
        """In place of `command`, for a car that has been standing or carried: gives it the speed of `ego`, in gear."""
        gear = -1 if control.reverse else gear_at(self._physics, ego.speed)
        pedals = carla.VehicleControl(*astuple(control), manual_gear_shift=True, gear=gear)
        return [carla.command.ApplyVehicleControl(self.actor.id, pedals), self._set_velocity(ego_velocity(ego))]

    def move_to(self, ego: Ego) -> list[Any]:
        """In place of `command`: the car starts one step short of `ego`, and rolls there."""
        velocity = ego_velocity(ego)
        start = standing_at(a_step_before(Pose(ego.x, ego.y, ego.z, ego.yaw), velocity), self._box, ego.pitch)
        return [
            self.command(Control()),
            carla.command.ApplyTransform(self.actor.id, start),
            self._set_velocity(velocity),
        ]

    def command(self, control: Control) -> Any:
        pedals = carla.VehicleControl(
            control.throttle, control.steer, control.brake, control.hand_brake, control.reverse
        )
        return carla.command.ApplyVehicleControl(self.actor.id, pedals)

    def state(self, snapshot: carla.WorldSnapshot, control: Control) -> Ego:
        if (state := snapshot.find(self.actor.id)) is None:
            raise EnvironmentFailure("the ego has vanished from CARLA: it fell off the map, or a client destroyed it")
        transform = state.get_transform()
        pose = underside(transform, self._box)
        to_own_frame = cmath.rect(1.0, -pose.yaw)
        velocity = planar(state.get_velocity()) * to_own_frame
        acceleration = planar(state.get_acceleration()) * to_own_frame
        return Ego(
            pose.x,
            pose.y,
            pose.z,
            pose.yaw,
            pitch=-math.radians(transform.rotation.pitch),
            speed=velocity.real,
            lateral_speed=velocity.imag,
            yaw_rate=-math.radians(state.get_angular_velocity().z),
            acceleration=acceleration.real,
            lateral_acceleration=acceleration.imag,
            control=control,
            body=self._body,
        )

    def _set_velocity(self, velocity: complex) -> Any:
        return carla.command.ApplyTargetVelocity(self.actor.id, vector_along(cmath.phase(velocity), abs(velocity)))


def _body_of(box: carla.BoundingBox, physics: carla.VehiclePhysicsControl) -> Body:
    """The wheels are listed from front left to rear right."""
    front, rear = physics.wheels[0], physics.wheels[-2]
    wheelbase = front.position.distance(rear.position) * CENTIMETRE
    size = 2 * box.extent.x, 2 * box.extent.y, 2 * box.extent.z
    return Body(*size, wheelbase, math.radians(front.max_steer_angle), physics.mass)
