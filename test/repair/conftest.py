import math
from collections import defaultdict

import numpy as np
import pytest
from planted import campaign

from anticarla_ros.findings import Workers
from anticarla_ros.model import (
    STEP,
    TRACK,
    FaultReport,
    HazardReport,
    Infraction,
    Outcome,
    Result,
    Status,
    Trace,
    visibility,
)
from anticarla_ros.model.result import RuleReport
from anticarla_ros.repair import RepairOptions, repair
from anticarla_ros.rules import MEASURED_VARIABLES, Evaluator, load_rules, weather_situation

FOG = """
scene fog {
    track { route: 1  length: 100 m  target_speed: 50 km/h  duration: 8 s }
    ego { initial_speed: 50 km/h }
    weather { fog_density: uniform(60, 100) }
    hazard parked { kind: stopped_vehicle  at: uniform(50, 60) m }
}
"""


class PointCar:
    """A runner with a car on a line. It obeys a cap, and brakes for what it sees: nothing, with a sensor fault.

    Under the guard, a stopping distance stops it whatever it sees.
    """

    def __init__(self):
        self.drives = 0

    def open(self, setup, worker):
        self._rules, self._guard = load_rules(setup.rules), setup.guard
        return self

    def run(self, job):
        self.drives += 1
        scene, evaluator = job.scene, Evaluator(self._rules, MEASURED_VARIABLES)
        gap = scene.hazards[0].at if scene.hazards else math.inf
        sight = 0 if scene.faults else math.inf if scene.clear_sensors else visibility(scene.weather)
        situation = defaultdict(lambda: math.inf, weather_situation(scene.weather))
        speeds, active = [scene.target_speed], {}
        while len(speeds) * STEP < scene.duration and gap > 0:
            situation["front_distance"] = gap if gap < sight or self._guard else math.inf
            activity = evaluator.step(situation)
            active |= {rule.name: RuleReport(rule.id, rule.name, 1.0) for rule in activity.rules}
            speed, cap = speeds[-1], min(activity.settings.get("max_plan_speed", math.inf) / 3.6, scene.target_speed)
            is_seen = gap < sight or (self._guard and "dynamic_obstacle_stop_dist" in activity.settings)
            must_stop = is_seen and gap - 2 < speed**2 / 8
            speeds.append(max(speed - 4 * STEP, 0.0 if must_stop else min(cap, speed)))
            gap -= speeds[-1] * STEP
        hit = (Infraction("collisions_vehicle", len(speeds) * STEP, 0, 0, other="parked"),) * (gap <= 0)
        result = Result(
            *(Status.FAILED if hit else Status.PASSED, 0.7 * len(hit), 100.0, 50.0, -0.7 if hit else min(gap / 3, 1)),
            infractions=hit,
            simulated_seconds=len(speeds) * STEP,
            ending="duration",
            hazards=tuple(HazardReport(each.name, each.kind, True) for each in scene.hazards),
            faults=tuple(FaultReport(each.name, each.kind, True) for each in scene.faults),
            rules=tuple(active.values()),
        )
        return Outcome(result, Trace(np.array([(0, 0, 0, speed) for speed in speeds], TRACK)))

    def close(self):
        pass


@pytest.fixture
def repaired(tmp_path):
    """Runs a campaign of the point car and repairs it. Gives the repair, its rules and the car."""

    def repaired(text=FOG, *, permanent="", tests=16, budget=300, **options):
        car, rules = PointCar(), tmp_path / "mine.rules"
        rules.write_text(permanent)
        with campaign(tmp_path / "runs", text, car, tests=tests, rules=(rules,) * bool(permanent)) as store:
            car.drives = 0
            return *repair(store, RepairOptions(tmp_path / "out", budget, **options), Workers(car.open)), car

    return repaired


@pytest.fixture
def fog():
    return FOG
