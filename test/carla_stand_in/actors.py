"""Actors as the wire has them: in metres and degrees, in CARLA's left-handed frame.

A pose is `[[x, y, z], [pitch, yaw, roll]]`, and a description `[uid, blueprint, [[name, type, value], ...]]`.
"""

import math
import struct

import carla

from .blueprints import SIZES

ZERO = [0.0, 0.0, 0.0]
RED, YELLOW, GREEN = range(3)
WHEELBASE, MAX_STEER, TYRE_FRICTION, MASS = 2.9, 70.0, 3.5, 1500.0
GEAR_RATIOS = (4.0, 2.0, 1.0, 0.6)
_ENGAGING = 2.0  # s of throttle until the automatic gearbox leaves neutral


def as_transform(pose):
    return carla.Transform(carla.Location(*pose[0]), carla.Rotation(*pose[1]))


def as_list(vector):
    return [vector.x, vector.y, vector.z]


class Actor:
    """One that never moves by itself."""

    centre = extent = ZERO

    def __init__(self, number, description, pose, parent=None):
        self.id, self.description, self.pose, self.parent = number, description, pose, parent
        self.blueprint = description[1]
        self.attributes = {name: value for name, _, value in description[2]}
        self.velocity = self.spin = self.acceleration = ZERO
        self.token = b""

    @property
    def box(self):
        return [self.centre, self.extent, ZERO, self.id]

    @property
    def record(self):
        return [self.id, self.parent.id if self.parent else 0, self.description, self.box, b"", self.token]

    def move(self, seconds, world):
        pass

    def state(self, world):
        motion = (*self.pose[0], *self.pose[1], *self.velocity, *self.spin, *self.acceleration)
        return struct.pack("<IB15f54s", self.id, 1, *motion, self.details(world))

    def details(self, world):
        return b""


class Solid(Actor):
    """A prop, unless a subclass moves it."""

    lane_type = None

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.extent = [side / 2 for side in SIZES[self.blueprint]]
        self.centre = self.centre_of_box()

    def centre_of_box(self):
        return [0.0, 0.0, self.extent[2]]

    def touches(self, other):
        """Whether the boxes overlap, by the separating axes of their footprints."""
        east, south, up = (theirs - ours for theirs, ours in zip(other.pose[0], self.pose[0], strict=True))
        if math.hypot(east, south) > 12 or abs(up) > 2:
            return False
        axes = [
            (math.cos(angle), math.sin(angle), solid.extent[side])
            for solid in (self, other)
            for side in (0, 1)
            for angle in [math.radians(solid.pose[1][1] + 90 * side)]
        ]
        return all(
            abs(east * x + south * y) <= sum(half * abs(u * x + v * y) for u, v, half in axes) for x, y, _ in axes
        )

    def advance(self, seconds, world, velocity, yaw):
        """Moves at a level velocity. It stands on the ground, or falls where there is none."""
        x, y = (at + speed * seconds for at, speed in zip(self.pose[0][:2], velocity, strict=False))
        z, standing = self.pose[0][2], self.extent[2] - self.centre[2]
        if ground := world.ground(x, y, z - standing):
            sinking, z, self.lane_type = 0.0, ground[0] + standing, ground[1]
        else:
            sinking, self.lane_type = self.velocity[2] - 9.81 * seconds, None
        velocity = [*velocity[:2], sinking]
        self.acceleration = [(new - old) / seconds for new, old in zip(velocity, self.velocity, strict=True)]
        self.velocity = velocity
        self.pose = [[x, y, z + sinking * seconds], [0.0, yaw, 0.0]]


class Walker(Solid):
    control = ([1.0, 0.0, 0.0], 0.0, False)

    def centre_of_box(self):
        return ZERO

    def move(self, seconds, world):
        direction, speed, _ = self.control
        yaw = math.degrees(math.atan2(direction[1], direction[0])) if speed else self.pose[1][1]
        self.advance(seconds, world, [part * speed for part in direction], yaw)

    def details(self, world):
        return struct.pack("<4f?", *self.control[0], *self.control[1:])


class Vehicle(Solid):
    """A kinematic bicycle. As on real cars, the box is not centred on the origin."""

    control = (0.0, 0.0, 0.0, False, False, False, 0)
    speed, lamps, friction = 0.0, 0, TYRE_FRICTION
    gear, revving = 0, 0.0

    def centre_of_box(self):
        return [0.1, 0.0, self.extent[2]]

    def move(self, seconds, world):
        throttle, steer, brake, hand_brake, reverse, is_manual, gear = self.control
        self.revving += seconds * (throttle > 0)
        if is_manual or reverse:
            self.gear = -1 if reverse else gear
        elif self.gear < 0 or (self.gear == 0 and self.revving > _ENGAGING):
            self.gear = 1
        speed = self.speed + seconds * 4.0 * throttle * min(self.gear, 1)
        slowing = 8.0 * max(brake, hand_brake) * self.friction / TYRE_FRICTION + 0.1 + 0.05 * abs(speed)
        self.speed = math.copysign(max(0.0, abs(speed) - seconds * slowing), speed)
        slip = math.atan(math.tan(math.radians(MAX_STEER) * min(max(steer, -1), 1)) / 2)
        self.spin = [0.0, 0.0, math.degrees(2 * self.speed * math.sin(slip) / WHEELBASE)]
        yaw = math.remainder(self.pose[1][1] + self.spin[2] * seconds, 360)
        travel = math.radians(yaw) + slip
        self.advance(seconds, world, [self.speed * math.cos(travel), self.speed * math.sin(travel), 0.0], yaw)

    def details(self, world):
        light = next((light for light in world.lights if light.governs(self)), None)
        at_light = (light.colour, True, light.id) if light else (GREEN, False, 0)
        return struct.pack("<3f3?ifB?IB", *self.control, 30.0, *at_light, 0)

    @property
    def physics(self):
        """The wheels' positions are in the world frame, in centimetres."""
        wheels = [
            [self.friction, 0.25, MAX_STEER * (x > 0), 35.0, 1500.0, 3000.0, 3.0, 20.0, 3000.0, as_list(hub * 100)]
            for x in (WHEELBASE / 2, -WHEELBASE / 2)
            for y in (-0.8, 0.8)
            for hub in [as_transform(self.pose).transform(carla.Location(x, y, 0.35))]
        ]
        engine = [[[0.0, 400.0], [5000.0, 400.0]], 5000.0, 1.0, 0.15, 2.0, 0.35]
        gearbox = [True, 0.5, 10.0, 4.0, [[ratio, 0.5, 0.65] for ratio in GEAR_RATIOS]]
        return [*engine, *gearbox, MASS, 0.3, ZERO, [[0.0, 1.0], [120.0, 0.7]], wheels, False]


class Light(Actor):
    """Unless it is frozen it changes every second, whatever a client has set. Its box is its trigger volume."""

    extent = (1.2, 1.5, 1.0)
    colour, frozen = RED, False

    def __init__(self, number, landmark, stop):
        post = [as_list(landmark.transform.location), [0.0, stop.rotation.yaw + 90, 0.0]]
        super().__init__(number, [0, "traffic.traffic_light", []], post)
        self.opendrive_id, self._stop, self._stop_yaw = landmark.id, as_list(stop.location), stop.rotation.yaw
        self.centre = as_list(as_transform(post).inverse_transform(carla.Vector3D(*self._stop)))

    @property
    def light_boxes(self):
        """A head beyond the junction, where no map puts it, and a push button on the post."""
        ahead = as_transform([self._stop, [0.0, self._stop_yaw, 0.0]]).transform(carla.Location(25.0, 0.5, 5.2))
        button = [*self.pose[0][:2], 1.2]
        return [[as_list(ahead), [0.2, 0.22, 0.6], ZERO, 0], [button, [0.05, 0.05, 0.1], ZERO, 0]]

    def governs(self, vehicle):
        is_near = math.dist(self._stop, vehicle.pose[0]) < 4.0
        return is_near and math.cos(math.radians(self._stop_yaw - vehicle.pose[1][1])) > 0.7

    def move(self, seconds, world):
        if not self.frozen:
            self.colour = (GREEN, YELLOW, RED)[int(world.seconds) % 3]

    def details(self, world):
        return struct.pack("<32s4fI?B", self.opendrive_id.encode(), 1.0, 1.0, 1.0, 0.0, 0, self.frozen, self.colour)
