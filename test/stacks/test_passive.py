import numpy as np
import pytest

from anticarla_ros.model import STEP, EgoStart
from anticarla_ros.roads import Course

PASSIVE = "stack: {builtin: passive}\nsensors: []"


@pytest.mark.parametrize("initial", [0.0, 5.0])
def test_it_keeps_its_initial_speed_and_place_in_the_lane(write, driver, empty_road, initial):
    outcome, _ = driver(write(PASSIVE))(ego=EgoStart(10.5, 0.4, initial))
    track, course = outcome.trace.track, Course(empty_road.route)
    along, aside = np.transpose([course.project(x, y, 0.0) for x, y in track[["x", "y"]].tolist()])
    assert along == pytest.approx(10.5 + (initial or empty_road.target_speed) * STEP * np.arange(len(track)), abs=0.01)
    assert aside == pytest.approx(0.4, abs=0.01)


def test_it_drives_into_a_parked_car(write, driver, short_scene):
    outcome, _ = driver(write(PASSIVE))(hazards=short_scene.hazards, duration=6.0)
    assert outcome.result.first_failure.kind == "collisions_vehicle"
    assert outcome.trace.track["speed"][:-1] == pytest.approx(8.0)
