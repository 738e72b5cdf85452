"""The ego's motion: a single-track car with front-wheel drive, anti-lock brakes and friction-limited tyres.

Points and vectors in the plane are complex numbers. Forces are given as the accelerations that they cause.
"""

import cmath
import math

from anticarla_ros.model import STEP, Body, Control, Ego, Pose

from .tyres import Surface

MASS = Body().mass  # kg
GRAVITY = 9.81  # m/s²

_SUBSTEPS = 2
_SUBSTEP = STEP / _SUBSTEPS
_FULL_THROTTLE = 4.5  # m/s²
_ENGINE_POWER = 90.0  # W/kg
_TOP_REVERSE_SPEED = 10.0  # m/s
_FULL_BRAKE = 10.0  # m/s²
_HAND_BRAKE = 4.0  # m/s²
_ROLLING_RESISTANCE = 0.15  # m/s²
_ENGINE_BRAKE = 0.05  # m/s² for each m/s, with the throttle closed
_AIR_DRAG = 2.5e-4  # m/s² for each (m/s)²
_PEDAL_LAG = 0.1  # s
_PEDAL_RESPONSE = 1 - math.exp(-_SUBSTEP / _PEDAL_LAG)
_STEERING_RATE = 3.0  # rad/s
_ANTI_LOCK_EFFICIENCY = 0.9
_FRONT_CORNERING = 0.9
"""The front axle's cornering grip against the rear's, so that the car runs wide at the limit rather than spins."""


def sanitised(control: Control) -> Control:
    """The command within its ranges. A value that is not a number counts as 0."""

    def within(value: float, low: float) -> float:
        return 0.0 if math.isnan(value) else min(max(float(value), low), 1.0)

    return Control(
        throttle=within(control.throttle, 0.0),
        steer=within(control.steer, -1.0),
        brake=within(control.brake, 0.0),
        hand_brake=bool(control.hand_brake),
        reverse=bool(control.reverse),
    )


class Chassis:
    """Half of the mass rides on each axle, which makes the two axles' side forces independent."""

    def __init__(self, body: Body, surface: Surface, start: Pose, speed: float) -> None:
        self.body = body
        self.surface = surface
        self.position = complex(start.x, start.y)
        self.yaw = start.yaw
        self.velocity = cmath.rect(speed, start.yaw)
        self._yaw_rate = 0.0
        self._acceleration = 0j
        self._wheel_angle = self._throttle = self._brake = 0.0
        self._control = Control()

    def state(self, z: float, pitch: float) -> Ego:
        to_car = cmath.rect(1.0, -self.yaw)
        velocity, acceleration = self.velocity * to_car, self._acceleration * to_car
        return Ego(
            x=self.position.real,
            y=self.position.imag,
            z=z,
            yaw=math.remainder(self.yaw, math.tau),
            pitch=pitch,
            speed=velocity.real,
            lateral_speed=velocity.imag,
            yaw_rate=self._yaw_rate,
            acceleration=acceleration.real,
            lateral_acceleration=acceleration.imag,
            control=self._control,
            body=self.body,
        )

    def drive(self, control: Control, pitch: float) -> None:
        """Moves on by one step, on a road that slopes by `pitch`."""
        self._control = sanitised(control)
        before = self.velocity
        for _ in range(_SUBSTEPS):
            self._actuate()
            self._roll(pitch)
        self._acceleration = (self.velocity - before) / STEP

    def carry(self, pose: Pose, speed: float) -> None:
        """Moves on by one step to `pose`, whatever forces that would take."""
        before, self.velocity = self.velocity, cmath.rect(speed, pose.yaw)
        self._acceleration = (self.velocity - before) / STEP
        self._yaw_rate = math.remainder(pose.yaw - self.yaw, math.tau) / STEP
        self.position, self.yaw = complex(pose.x, pose.y), pose.yaw
        self._control = Control()

    def _actuate(self) -> None:
        control = self._control
        self._throttle += (control.throttle - self._throttle) * _PEDAL_RESPONSE
        self._brake += (control.brake - self._brake) * _PEDAL_RESPONSE
        wanted = -control.steer * self.body.max_steer
        self._wheel_angle += _limited(wanted - self._wheel_angle, _STEERING_RATE * _SUBSTEP)

    def _roll(self, pitch: float) -> None:
        heading, wheel = cmath.rect(1.0, self.yaw), cmath.rect(1.0, self._wheel_angle)
        arm = self.body.wheelbase / 2
        velocity = self.velocity / heading
        grip = self.surface.peak * GRAVITY
        traction = _limited(self._engine(velocity.real), _ANTI_LOCK_EFFICIENCY * grip / 2)
        braking = min(self._resistance(abs(velocity)), _ANTI_LOCK_EFFICIENCY * grip)

        swing = 1j * self._yaw_rate * arm
        front_share = abs(math.copysign(braking, velocity.real) - 2 * traction) / grip
        front_side = self._side_force((velocity + swing) / wheel, front_share, _FRONT_CORNERING)
        front = complex(traction, front_side) * wheel
        rear = 1j * self._side_force(velocity - swing, braking / grip, 1.0)
        velocity += (front + rear + GRAVITY * math.sin(pitch)) * _SUBSTEP
        self._yaw_rate += (front - rear).imag / arm * _SUBSTEP

        # Braking has the grip that steering leaves. It can end the motion, but never turns it round.
        speed = abs(velocity)
        pull = (front + rear) * cmath.rect(1.0, -cmath.phase(velocity))
        loss = min(braking, math.sqrt(max(grip**2 - pull.imag**2, 0.0)) + pull.real) * _SUBSTEP
        kept = 1 - loss / speed if speed > max(loss, 0.0) else 0.0
        before, self.velocity = self.velocity, velocity * kept * heading
        self._yaw_rate *= kept
        self.position += (before + self.velocity) / 2 * _SUBSTEP
        self.yaw += self._yaw_rate * _SUBSTEP

    def _resistance(self, speed: float) -> float:
        brakes = self._brake * _FULL_BRAKE + (_HAND_BRAKE if self._control.hand_brake else 0.0)
        return brakes + _ROLLING_RESISTANCE + _ENGINE_BRAKE * (1 - self._throttle) * speed + _AIR_DRAG * speed**2

    def _engine(self, speed: float) -> float:
        pull = self._throttle * _ENGINE_POWER / max(abs(speed), _ENGINE_POWER / _FULL_THROTTLE)
        if not self._control.reverse:
            return pull
        return -pull if speed > -_TOP_REVERSE_SPEED else 0.0

    def _side_force(self, velocity: complex, used: float, cornering: float) -> float:
        """Of an axle that moves at `velocity` in its wheels' frame, and has `used` a share of its grip lengthways."""
        sliding = abs(velocity.imag)
        if sliding == 0.0:
            return 0.0
        surface = self.surface
        friction = surface.friction(min(sliding / abs(velocity), surface.peak_slip))
        left = surface.peak * math.sqrt(1 - min(used, _ANTI_LOCK_EFFICIENCY) ** 2)
        # No more than stops the slide within the substep: at a crawl the curve alone is too stiff to integrate.
        force = min(cornering * min(friction, left) * GRAVITY, sliding / _SUBSTEP) / 2
        return -math.copysign(force, velocity.imag)


def _limited(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
