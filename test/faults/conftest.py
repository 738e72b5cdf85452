import math

import numpy as np
import pytest

from anticarla_ros.faults import FaultInjector
from anticarla_ros.model import ACTOR, Control, Fault, Gnss, Imu, Odometry, Sensor, SensorKind

SENSORS = [Sensor(kind.name.lower(), kind) for kind in SensorKind]


class Bench:
    """A car with one sensor of each kind, named after it. It stands at (10, 20) and faces along y."""

    sensors = SENSORS

    def odometry(self, step=0):
        return Odometry((10.0, 20.0 + step, 0.0), (0.0, 0.0, math.sqrt(0.5), math.sqrt(0.5)), (0.0, 0.0, 0.0), 0.0)

    def data(self, target, step=0):
        """Read-only, and different at each step."""
        random = np.random.default_rng(step)
        if target in {"rgb", "semantic"}:
            data = random.integers(1, 200, (36, 256, 4), dtype=np.uint8)
            data[..., 3] = 255
        elif target == "depth":
            data = random.uniform(1, 50, (36, 256)).astype(np.float32)
        elif target in {"lidar", "radar"}:
            bearings = np.radians(180 if target == "lidar" else 15) * np.linspace(-1, 1, 3600)
            data = np.ones((3600, 4 if target == "lidar" else 7), np.float32)
            data[:, :2] = (20 + step) * np.column_stack([np.cos(bearings), np.sin(bearings)])
            data[:, 2], data[:, 3] = 0, 20 + step
        elif target == "objects":
            data = np.zeros(400, ACTOR)
            data["id"], data["x"] = 1000 + np.arange(400), step
        else:
            return {
                "gnss": Gnss(60.0, 8.0, float(step)),
                "imu": Imu((0.0, 0.0, 0.0, 1.0), (0.0, 0.0, 0.0), (float(step), 0.0, 9.81)),
                "odometry": self.odometry(step),
                "speedometer": float(step),
                "actuators": Control(throttle=step / 100, brake=0.8),
            }[target]
        data.flags.writeable = False
        return data

    def injector(self, kind, target, severity, *, seed=0, start=0.0, duration=math.inf, direction=0.0):
        return FaultInjector([Fault("fault", kind, (target,), start, duration, severity, direction)], SENSORS, seed)

    def send(self, injector, target, step=0):
        data = self.data(target, step)
        if target == "objects":
            return injector.objects(step, data, self.odometry())
        routes = {"odometry": injector.odometry, "speedometer": injector.speed, "actuators": injector.control}
        return routes[target](step, data) if target in routes else injector.reading(target, step, data)

    def damaged(self, kind, target, severity, step=0, **fault):
        return self.send(self.injector(kind, target, severity, **fault), target, step)


@pytest.fixture(scope="session")
def bench():
    return Bench()
