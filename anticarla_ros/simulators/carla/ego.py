"""The car under test and its sensors."""

import cmath
import math
import zlib
from typing import Any

import carla

from anticarla_ros.model import ActorKind, Agent, Body, Control, Ego, EnvironmentFailure, Mount, Pose, Sensor

from .cast import DROP, find_blueprint
from .coordinates import planar, transform_at, transform_of, underside

_CENTIMETRE = 0.01  # m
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
        self._body = _body_of(self._box, self.actor.get_physics_control())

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
        self.attach(sensor.kind.value, sensor.id, sensor.mount, **attributes)

    def scale_grip(self, share: float) -> None:
        physics = self.actor.get_physics_control()
        wheels = physics.wheels
        for wheel in wheels:
            wheel.tire_friction *= share
        physics.wheels = wheels
        self.actor.apply_physics_control(physics)

    def switch_headlights_on(self) -> None:
        self.actor.set_light_state(_HEADLIGHTS)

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


def _body_of(box: carla.BoundingBox, physics: carla.VehiclePhysicsControl) -> Body:
    """The wheels are listed from front left to rear right."""
    front, rear = physics.wheels[0], physics.wheels[-2]
    wheelbase = front.position.distance(rear.position) * _CENTIMETRE
    return Body(2 * box.extent.x, 2 * box.extent.y, 2 * box.extent.z, wheelbase, math.radians(front.max_steer_angle))
