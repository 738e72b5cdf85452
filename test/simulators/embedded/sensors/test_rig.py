import numpy as np
import pytest

from anticarla_ros.model import Mount, Sensor, SensorKind, Weather

SMALL = {"image_size_x": 64, "image_size_y": 48}
SENSORS = [
    Sensor("camera", SensorKind.RGB, Mount(x=3, z=1.5), 0.1, SMALL),
    Sensor("lidar", SensorKind.LIDAR, Mount(z=2), 0.25),
    Sensor("radar", SensorKind.RADAR, Mount(z=1)),
]
IDS = [sensor.id for sensor in SENSORS]
STORM = Weather(precipitation=80, fog_density=60, sun_altitude_angle=-10)


@pytest.mark.parametrize(
    ("step", "ids", "expected"), [(0, IDS, IDS), (4, IDS, ["camera", "radar"]), (5, ["lidar", "other"], ["lidar"])]
)
def test_only_sensors_that_are_due_and_asked_for_are_read(field, step, ids, expected):
    assert list(field.rig(SENSORS).read(field.frame(step=step), ids)) == expected


@pytest.mark.parametrize("sensor", IDS)
def test_a_reading_depends_on_the_seed_and_step_and_not_on_what_was_read_before(field, sensor):
    def read(rig, step):
        return rig.read(field.frame(step=step), [sensor])[sensor]

    busy = field.rig(SENSORS, weather=STORM)
    for step in range(11):
        busy.read(field.frame([field.box(6)], step), IDS)
    assert np.array_equal(read(busy, 10), read(field.rig(SENSORS, weather=STORM), 10))
    assert not np.array_equal(read(busy, 10), read(busy, 20))
    assert not np.array_equal(read(busy, 10), read(field.rig(SENSORS, weather=STORM, seed=2), 10))


def test_clear_sensors_see_a_clear_day_in_any_weather(field):
    spared = field.rig(SENSORS, weather=STORM, clear_sensors=True).read(field.frame(), IDS)
    clear = field.rig(SENSORS).read(field.frame(), IDS)
    assert all(np.array_equal(spared[sensor], clear[sensor]) for sensor in IDS)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("altitude", [-90, -0.01, 0, 0.01, 90])
@pytest.mark.parametrize("amount", [0, 100])
def test_the_extremes_of_weather_give_opaque_images_and_finite_points(field, altitude, amount):
    fields = ("cloudiness", "precipitation", "wind_intensity", "fog_density", "wetness", "dust_storm")
    weather = Weather(**dict.fromkeys(fields, amount), sun_altitude_angle=altitude)
    readings = field.rig(SENSORS, weather=weather).read(field.frame(), IDS)
    assert readings["camera"].shape == (48, 64, 4)
    assert (readings["camera"][..., 3] == 255).all()
    assert readings["camera"][..., :3].mean() > 5
    assert np.isfinite(readings["lidar"]).all()
