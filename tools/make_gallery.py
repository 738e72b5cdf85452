"""Draws the pictures of actors.md, weather.md and faults.md in docs/: `.venv/bin/python tools/make_gallery.py`."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from anticarla_ros.catalogue import load_catalogue
from anticarla_ros.faults import FaultInjector
from anticarla_ros.model import ACTOR, Ego, Fault, Frame, Mount, Scene, Sensor, SensorKind, Weather
from anticarla_ros.roads import Course, find_town, generate_route, load_map, stops_on
from anticarla_ros.simulators.embedded.sensors import SensorRig

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
WIDTH, HEIGHT, CAPTION, GAP, COLUMNS = 400, 225, 26, 4, 3  # pixels, and pictures in a row
PAPER, INK, NIGHT = (38, 32, 30), (235, 235, 235), (20, 14, 12)
PLAN_WIDTH = 64.0  # m across a view from above

# Twice the size of a picture, for smooth edges.
CAMERA: dict[str, float | str] = {"image_size_x": 2 * WIDTH, "image_size_y": 2 * HEIGHT, "fov": 70}
WINDSCREEN = Mount(x=1.3, z=1.6)
SENSORS = [
    Sensor("rgb", SensorKind.RGB, WINDSCREEN, 0.1, CAMERA),
    Sensor("depth", SensorKind.DEPTH, WINDSCREEN, 0.1, CAMERA),
    Sensor("semantic", SensorKind.SEMANTIC, WINDSCREEN, 0.1, CAMERA),
    Sensor("chase", SensorKind.RGB, Mount(x=-10, y=-3, z=4, pitch=0.16, yaw=0.15), 0.1, CAMERA),
    Sensor("lidar", SensorKind.LIDAR, Mount(z=2.4), 0.1, {"points_per_second": 115200, "range": 60}),
    Sensor("radar", SensorKind.RADAR, Mount(z=0.8), 1.0, {"horizontal_fov": 60, "vertical_fov": 2}),
]
CAST = (
    ("car", 16, 0, 0),
    ("van", 15, 3.5, 180),
    ("bus", 40, 3.5, 180),
    ("bicycle", 11, -1.4, 0),
    ("child", 10, -3.0, 90),
    ("adult", 17, -3.2, 0),
)
"""Each model with its metres ahead and to the left, and its heading in degrees."""


class Street:
    """A car that waits behind another at a red light in the bundled town."""

    def __init__(self, cast: tuple[tuple[str, float, float, float], ...] = CAST) -> None:
        self._map = load_map(find_town("midtown", Path()))
        route = generate_route(self._map, 4, 200)
        start = next(stop.s for stop in stops_on(self._map, route) if stop.kind == "light") - 19
        ego = Course(route).pose_at(start)
        actors, classes = [], {}
        for number, (name, ahead, left, heading) in enumerate(cast, 100):
            model = load_catalogue()[name]
            classes[number], size = model.actor_class, (model.length, model.width, model.height)
            place = complex(ego.x, ego.y) + complex(ahead, left) * np.exp(1j * ego.yaw)
            yaw = ego.yaw + math.radians(heading)
            actors.append((number, model.actor_class.kind, place.real, place.imag, ego.z, yaw, 1, 0, *size))
        lights = np.zeros(len(self._map.lights), np.uint8)
        self._frame = Frame(0, Ego(ego.x, ego.y, ego.z, ego.yaw), np.array(actors, ACTOR), lights, classes=classes)
        self._scene = Scene("gallery", 0, self._map.town, route, 10, 10)
        self._rig = SensorRig(SENSORS)

    def picture(self, sensor: str, fault: str = "", severity: float = 0, sun_at: float = 140, **weather: float) -> Any:
        """`sun_at` is in degrees to the right of the car's heading."""
        azimuth = sun_at - math.degrees(self._frame.ego.yaw)
        conditions = Weather(**{"sun_altitude_angle": 50, "sun_azimuth_angle": azimuth, **weather})
        self._rig.reset(replace(self._scene, weather=conditions), self._map)
        faults = [Fault(fault, fault, (sensor,), 0, 1, severity)] if fault else []
        reading: Any = FaultInjector(faults, SENSORS, 0).reading(
            sensor, 0, self._rig.read(self._frame, [sensor])[sensor]
        )
        if sensor in {"lidar", "radar"}:
            return from_above(reading, ground=-2.1 if sensor == "lidar" else -0.6)
        if sensor == "depth":
            reading = cv2.applyColorMap((255 * np.exp(-reading / 40)).astype(np.uint8), cv2.COLORMAP_MAGMA)
        return cv2.resize(reading[..., :3], (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def from_above(points: np.ndarray, ground: float) -> np.ndarray:
    """The car faces right. Points below `ground` are blue, and the rest are yellow."""
    plan = np.full((HEIGHT, WIDTH, 3), NIGHT, np.uint8)
    scale, origin = WIDTH / PLAN_WIDTH, np.array([WIDTH // 4, HEIGHT // 2])
    for x, y, z in points[np.argsort(points[:, 2]), :3]:
        pixel = np.rint(origin + scale * np.array([x, -y])).astype(int).tolist()
        cv2.circle(plan, pixel, int(z > ground), (60, 210, 255) if z > ground else (190, 130, 70), cv2.FILLED)
    half = np.rint(scale * np.array([2.4, 0.9])).astype(int)
    return cv2.rectangle(plan, (origin - half).tolist(), (origin + half).tolist(), INK, cv2.FILLED)


def save(name: str, pictures: dict[str, np.ndarray]) -> None:
    tiles = []
    for caption, picture in pictures.items():
        tile = cv2.copyMakeBorder(picture, GAP, CAPTION, GAP, GAP, cv2.BORDER_CONSTANT, value=PAPER)
        tiles.append(
            cv2.putText(tile, caption, (8, HEIGHT + CAPTION - 3), cv2.FONT_HERSHEY_SIMPLEX, 0.5, INK, 1, cv2.LINE_AA)
        )
    sheet = np.vstack([np.hstack(tiles[first : first + COLUMNS]) for first in range(0, len(tiles), COLUMNS)])
    cv2.imwrite(str(IMAGES / name), sheet, [cv2.IMWRITE_WEBP_QUALITY, 80])


def portrait(name: str) -> np.ndarray:
    """One model from two sides, as near as it fits into the picture."""
    model = load_catalogue()[name]
    size = max(model.length, model.width, 1.3 * model.height)
    ahead = max(2.3 * size, 5.5) + WINDSCREEN.x
    return Street(((name, ahead, 0.6 * size, 235), (name, ahead, -0.65 * size, -35))).picture("rgb")


def main() -> None:
    save("models.webp", {name: portrait(name) for name in load_catalogue()})
    picture = Street().picture
    sensors = {
        "RGB camera": "rgb",
        "Depth camera": "depth",
        "Semantic camera": "semantic",
        "RGB camera behind the car": "chase",
        "Lidar, from above": "lidar",
        "Radar, from above": "radar",
    }
    save("sensors.webp", {caption: picture(sensor) for caption, sensor in sensors.items()})
    weather = {
        "Clear": picture("rgb"),
        "cloudiness 100": picture("rgb", cloudiness=100),
        "precipitation 100, cloudiness 90": picture("rgb", precipitation=100, cloudiness=90, wind_intensity=20),
        "fog_density 40": picture("rgb", fog_density=40),
        "fog_density 70": picture("rgb", fog_density=70),
        "dust_storm 55": picture("rgb", dust_storm=55),
        "Glare: sun_altitude_angle 9, ahead": picture("rgb", sun_altitude_angle=9, sun_at=3),
        "Dusk: sun_altitude_angle -2": picture("rgb", sun_altitude_angle=-2),
        "Night: sun_altitude_angle -20": picture("rgb", sun_altitude_angle=-20),
        "Lidar: precipitation 100": picture("lidar", precipitation=100),
        "Lidar: fog_density 70": picture("lidar", fog_density=70),
        "Lidar: fog_density 100": picture("lidar", fog_density=100),
    }
    save("weather.webp", weather)
    faults = [
        *[("rgb", "blur", 0.2), ("rgb", "occlusion", 0.5), ("rgb", "exposure", 0.5)],
        *[("rgb", "noise", 0.5), ("rgb", "blackout", 0.7), ("semantic", "blackout", 0.4)],
        *[("lidar", "dropout", 0.85), ("lidar", "noise", 0.3), ("lidar", "blind_sector", 0.15)],
    ]
    save("faults.webp", {"{}: {}, severity {}".format(*fault): picture(*fault) for fault in faults})


if __name__ == "__main__":
    main()
