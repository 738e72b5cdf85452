import math

import pytest

from anticarla_ros.model import Body, Control, Pose, Weather
from anticarla_ros.simulators.embedded.chassis import Chassis, sanitised
from anticarla_ros.simulators.embedded.tyres import DRY, WET, surface_in


def run(control, seconds, speed=0.0, surface=DRY, pitch=0.0):
    chassis, states = Chassis(Body(), surface, Pose(0.0, 0.0), speed), []
    for _ in range(round(seconds * 20)):
        chassis.drive(control, pitch)
        states.append(chassis.state(0.0, pitch))
    return states


def reference_stopping_distance(speed, c1, c2, c3):
    """A quarter car with a spinning wheel, whose anti-lock valve lets go of the brake above 20% slip."""
    mass, radius, inertia, step = 425.0, 0.33, 1.2, 2e-4
    spin, torque, distance = speed / radius, 0.0, 0.0
    while speed > 1.0:
        slip = max(1 - spin * radius / speed, 0.0)
        force = (c1 * (1 - math.exp(-c2 * slip)) - c3 * slip) * mass * 9.81
        torque += ((0.0 if slip > 0.2 else 10.0 * mass * radius) - torque) * step / 0.1
        spin = max(spin + (force * radius - torque) / inertia * step, 0.0)
        speed -= force / mass * step
        distance += speed * step
    return distance


@pytest.mark.parametrize("speed", [14.0, 25.0])
@pytest.mark.parametrize(
    ("weather", "curve"), [(Weather(), (1.2801, 23.99, 0.52)), (Weather(wetness=100.0), (0.857, 33.822, 0.347))]
)
def test_stopping_distance_matches_a_model_with_a_spinning_wheel(speed, weather, curve):
    stopped = run(Control(brake=1.0), 6, speed, surface_in(weather))[-1]
    assert stopped.speed == 0.0
    assert stopped.x == pytest.approx(reference_stopping_distance(speed, *curve), rel=0.12)


@pytest.mark.parametrize(
    ("weather", "peak"),
    [
        (Weather(), 1.17),
        (Weather(wetness=100.0), 0.80),
        (Weather(precipitation=100.0), 0.67),
        (Weather(precipitation_deposits=100.0), 0.61),
        (Weather(wetness=100.0, precipitation=100.0, precipitation_deposits=100.0), 0.48),
    ],
)
def test_peak_grip_by_weather(weather, peak):
    assert surface_in(weather).peak == pytest.approx(peak, abs=0.005)


@pytest.mark.parametrize("field", ["wetness", "precipitation", "precipitation_deposits"])
def test_more_water_always_means_less_grip(field):
    peaks = [surface_in(Weather(**{field: percent})).peak for percent in range(0, 101, 10)]
    assert peaks == sorted(set(peaks), reverse=True)


@pytest.mark.parametrize("steer", [0.1, 0.5, -1.0])
def test_at_a_crawl_the_car_turns_as_its_wheels_point(steer):
    ego = run(Control(throttle=0.08, steer=steer), 6)[-1]
    assert ego.yaw_rate / ego.speed == pytest.approx(-math.tan(steer * math.radians(70)) / Body().wheelbase, rel=0.05)


@pytest.mark.parametrize("surface", [DRY, WET])
@pytest.mark.parametrize("brake", [0.0, 1.0])
def test_a_swerve_is_limited_by_grip_and_does_not_spin_the_car(surface, brake):
    states = run(Control(steer=0.3, brake=brake), 1.5, 25.0, surface)
    hardest = max(math.hypot(ego.acceleration, ego.lateral_acceleration) for ego in states)
    assert 0.75 < hardest / (surface.peak * 9.81) < 1.02
    assert max(abs(ego.lateral_speed / ego.speed) for ego in states) < 0.3


def test_the_car_rolls_down_a_hill_unless_it_is_braked():
    assert run(Control(), 3, pitch=0.1)[-1].x > 2.0
    assert run(Control(), 3, pitch=-0.1)[-1].x < -2.0
    assert run(Control(brake=0.3), 3, pitch=0.1)[-1].x < 0.01


@pytest.mark.parametrize(
    ("given", "used"),
    [
        (Control(math.nan, math.nan, math.nan), Control()),
        (Control(math.inf, -math.inf, 7.0), Control(1.0, -1.0, 1.0)),
        (Control(-1.0, 3.0, -0.5), Control(0.0, 1.0, 0.0)),
    ],
)
def test_a_command_out_of_range_acts_as_the_nearest_valid_one(given, used):
    assert sanitised(given) == used
    assert run(given, 1, 5.0) == run(used, 1, 5.0)
