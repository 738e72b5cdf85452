import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from anticarla_ros.model import ActorKind, LightState, Mount, Sensor, SensorKind, Weather, visibility
from anticarla_ros.roads import lamp_position
from anticarla_ros.simulators.embedded.sensors.surfaces import Label

WIDTH, HEIGHT, FOV = 320, 180, 70
FOCAL = WIDTH / (2 * math.tan(math.radians(FOV) / 2))
FRONT = Mount(x=3.0, z=1.5)
CENTRE = np.s_[HEIGHT // 2 - 2 : HEIGHT // 2 + 2, WIDTH // 2 - 2 : WIDTH // 2 + 2]


def camera(kind=SensorKind.RGB, mount=FRONT):
    return Sensor("camera", kind, mount, attributes={"image_size_x": WIDTH, "image_size_y": HEIGHT, "fov": FOV})


def light(image):
    """Linear red, green and blue."""
    return (image[..., 2::-1] / 255) ** 2


def showing(image, label):
    return (image[..., 2::-1] == label.value).all(axis=-1)


def wall(field, distance):
    return field.box(FRONT.x + distance + 0.5, size=(1, 12, 8))


def pixel_of(point, mount, x, y, yaw, pitch=0.0):
    """The pinhole model of `camera_info`: a column and a row."""
    on_ego = Rotation.from_euler("xyz", [0, pitch, yaw]).inv().apply(np.subtract(point, (x, y, 0)))
    turn = Rotation.from_euler("xyz", [mount.roll, mount.pitch, mount.yaw])
    forward, left, up = turn.inv().apply(on_ego - (mount.x, mount.y, mount.z))
    return WIDTH / 2 - FOCAL * left / forward, HEIGHT / 2 - FOCAL * up / forward


@pytest.mark.parametrize(
    ("mount", "yaw", "pitch", "place"),
    [
        (FRONT, 0.0, 0.0, (15, 4, 2)),
        (Mount(3, 0.5, 2, roll=0.3, pitch=0.1, yaw=0.4), 0.0, 0.0, (12, 3, 1)),
        (Mount(-3, 0, 2, yaw=math.pi), 1.0, 0.1, (-8, -10, 3)),
    ],
)
def test_a_point_appears_where_the_pinhole_model_projects_it(field, mount, yaw, pitch, place):
    ahead, left, height = place
    cube = field.box(ahead, left, (0.4, 0.4, 0.4), z=height - 0.2)
    image = field.read(camera(SensorKind.SEMANTIC, mount), [cube], yaw=yaw, pitch=pitch)
    rows, columns = np.nonzero(showing(image, Label.STATIC))
    expected = pixel_of(place, mount, 0, 0, yaw, pitch)
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(expected, abs=0.5)


def test_depth_is_metres_along_the_axis_and_the_sky_is_a_kilometre_away(field):
    depths = field.read(camera(SensorKind.DEPTH), [wall(field, 20)], Weather(fog_density=100))
    assert (depths.shape, depths.dtype) == ((HEIGHT, WIDTH), np.float32)
    assert depths[40:100, 100:220] == pytest.approx(20, abs=0.01)
    assert depths[0, 0] == pytest.approx(1000)


@pytest.mark.parametrize(
    ("kind", "label", "size"),
    [(ActorKind.VEHICLE, Label.CAR, (4.6, 1.85, 1.5)), (ActorKind.PEDESTRIAN, Label.PEDESTRIAN, (0.5, 0.5, 1.2))],
)
def test_a_figure_has_its_class_and_the_width_and_height_of_its_box(field, kind, label, size):
    distance = 60.0
    zoom = Sensor("zoom", SensorKind.SEMANTIC, Mount(z=0.8, x=3), attributes={"fov": 4})
    rows, columns = np.nonzero(showing(field.read(zoom, [field.box(3 + distance, 0, size, kind=kind)]), label))
    metres_per_pixel = distance * math.tan(math.radians(2)) / 400
    assert np.array([np.ptp(columns), np.ptp(rows)]) * metres_per_pixel == pytest.approx(size[1:], rel=0.06)


def test_a_chase_camera_sees_the_ego(field):
    image = field.read(camera(SensorKind.SEMANTIC, Mount(x=-6, z=2.8, pitch=0.3)))
    assert showing(image, Label.CAR)[CENTRE].all()


def contrast(field, weather, distance):
    """Of a wall against the airlight, which is what fog makes of the sky."""
    sky, walled = (
        light(field.read(camera(), boxes, weather))[80:88, 150:170, 2] for boxes in ([], [wall(field, distance)])
    )
    return sky.mean() - walled.mean()


@pytest.mark.parametrize("density", [55, 70, 100])
def test_contrast_in_fog_falls_with_distance_by_koschmieders_law(field, density):
    weather = Weather(fog_density=density)
    distances = visibility(weather) * np.array([0.25, 0.4, 0.55, 0.7])
    slope, _ = np.polyfit(distances, np.log([contrast(field, weather, distance) for distance in distances]), 1)
    assert -3 / slope == pytest.approx(visibility(weather), rel=0.07)


@pytest.mark.parametrize(("density", "distance", "least", "most"), [(100, 10, 0, 0.055), (40, 30, 0.7, 1)])
def test_the_densest_fog_hides_what_is_ten_metres_away_and_light_fog_hides_little(
    field, density, distance, least, most
):
    weather = Weather(fog_density=density)
    assert least < contrast(field, weather, distance) / contrast(field, weather, 0.1) < most


def test_fog_begins_at_its_distance(field):
    weather = Weather(fog_density=100, fog_distance=20)
    assert contrast(field, weather, 19) == pytest.approx(contrast(field, weather, 1), rel=0.05)
    assert contrast(field, weather, 35) < 0.05 * contrast(field, weather, 1)


def test_rain_takes_carbonneaus_share_of_light(field):
    rig = field.rig([camera()], weather=Weather(precipitation=100, cloudiness=100))

    def blue(distance):
        sheet = field.box(FRONT.x + distance + 0.5, size=(1, 80, 80))
        return np.median(light(rig.read(field.frame([sheet]), ["camera"])["camera"])[70:88, 150:170, 2])

    near, middle, far = blue(10), blue(110), blue(210)
    decibels_per_km = 10 * math.log10((middle - near) / (far - middle)) * 10
    clear_air = 10 * math.log10(math.e) * 3 / 10
    assert decibels_per_km == pytest.approx(1.076 * 50**0.67 + clear_air, rel=0.2)


def test_glare_is_centred_on_the_sun_whose_azimuth_runs_clockwise(field):
    image = field.read(camera(), weather=Weather(sun_altitude_angle=10, sun_azimuth_angle=15))
    rows, columns = np.nonzero(image.min(axis=-1) == 255)
    sun = 1e6 * Rotation.from_euler("xyz", [0, -10, -15], degrees=True).apply((1, 0, 0))
    assert columns.mean() > WIDTH / 2
    assert (columns.mean(), rows.mean()) == pytest.approx(pixel_of(sun, FRONT, 0, 0, 0), abs=4)


def test_glare_falls_with_the_square_of_the_angle_from_the_sun(field):
    def red_of_wall(angle):
        weather = Weather(sun_altitude_angle=6, sun_azimuth_angle=angle)
        return light(field.read(camera(), [wall(field, 10)], weather))[CENTRE][..., 0].mean()

    azimuths = np.array([8, 12, 18, 26])
    veils = np.array([red_of_wall(azimuth) for azimuth in azimuths]) - red_of_wall(89.9)
    assert np.polyfit(np.log(np.hypot(azimuths, 6)), np.log(veils), 1)[0] == pytest.approx(-2, abs=0.25)


def test_cloud_and_buildings_hide_the_sun(field):
    house = max(field.road_map.scenery, key=lambda row: row["height"])
    in_its_shade = {"x": house["x"] - max(house["length"], house["width"]), "y": house["y"]}
    views = [(0, {}), (100, {}), (0, in_its_shade)]
    images = [field.read(camera(), [], Weather(cloud, sun_altitude_angle=8), **ego) for cloud, ego in views]
    assert [(image.min(axis=-1) == 255).any() for image in images] == [True, False, False]


def test_night_is_darker_and_noisier_than_dusk_and_dusk_than_day(field):
    behind = camera(mount=Mount(x=-3, z=1.5, yaw=math.pi))
    grass = [field.read(behind, weather=Weather(sun_altitude_angle=angle))[-30:, :, 1] for angle in (60, -2, -30)]
    day, dusk, night = grass
    assert day.mean() > dusk.mean() > 2 * night.mean()
    assert day.std() < 1 < dusk.std() < night.std()


def test_headlights_reach_low_and_ahead_and_fade_with_distance(field):
    def lit(distance, left=0.0, height=0.5):
        image = field.read(camera(), [field.box(distance + 0.5, size=(1, 60, 8))], Weather(sun_altitude_angle=-30))
        column, row = map(int, pixel_of((distance, left, height), FRONT, 0, 0, 0))
        return light(image)[row - 1 : row + 2, column - 4 : column + 5, 0].mean()

    assert lit(25) > 2 * lit(50) > 4 * lit(25, left=12)
    assert lit(25) > 5 * lit(25, height=4)


@pytest.mark.parametrize("altitude", [70, -30])
@pytest.mark.parametrize(
    ("state", "bright"),
    [(LightState.RED, [0]), (LightState.YELLOW, [0, 1]), (LightState.GREEN, [1]), (LightState.OFF, [])],
)
def test_only_the_lamp_of_a_lights_state_is_lit(field, state, bright, altitude):
    signal = field.road_map.lights[0]
    line = signal.stop_lines[0]
    ego = {"x": line.x - 15 * math.cos(line.yaw), "y": line.y - 15 * math.sin(line.yaw), "yaw": line.yaw}
    image = light(field.read(camera(), [], Weather(sun_altitude_angle=altitude), light=state, **ego))
    for lamp in (LightState.RED, LightState.YELLOW, LightState.GREEN):
        column, row = map(int, pixel_of(lamp_position(signal, lamp), FRONT, **ego))
        assert np.flatnonzero(image[row, column] > 0.4).tolist() == (bright if lamp is state else [])
