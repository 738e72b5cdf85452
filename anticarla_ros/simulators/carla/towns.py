"""Puts a scene's town on the server."""

from pathlib import PurePosixPath

import carla

from anticarla_ros.model import EnvironmentFailure, Town
from anticarla_ros.roads import cache_folder, written_atomically

_PSEUDO_IDS = range(10_000, 10_010)
"""The bridge numbers its pseudo sensors from here, and silently drops a real actor that has the same id."""
_IDS_IN_A_SCENE = 2000


def load_town(client: carla.Client, town: Town) -> carla.World:
    """A fresh world: the server's own town of that name, or else bare roads that it builds from the map."""
    world = _load(client, town)
    ids = [actor.id for actor in world.get_snapshot()]
    if min(ids) < _PSEUDO_IDS.stop and max(ids) + _IDS_IN_A_SCENE > _PSEUDO_IDS.start:
        _use_up_ids(client, world, _PSEUDO_IDS.stop - max(ids))
        return _load(client, town)
    return world


def served_name(client: carla.Client, town: Town) -> str | None:
    """The server's spelling of a town that it has of its own."""
    names = {PurePosixPath(path).name.lower(): PurePosixPath(path).name for path in client.get_available_maps()}
    # Where a campaign has generated a world before, the server lists that too.
    names.pop("opendrivemap", None)
    return names.get(town.name.lower())


def _load(client: carla.Client, town: Town) -> carla.World:
    if name := served_name(client, town):
        world = client.load_world(name, reset_settings=False)
        _require_same_map(town, world.get_map().to_opendrive())
    else:
        # Walls along the roads would be hit by a car that only leaves its lane.
        mesh = carla.OpendriveGenerationParameters(wall_height=0.0, enable_pedestrian_navigation=False)
        world = client.generate_opendrive_world(town.opendrive, mesh, reset_settings=False)
    world.tick()
    return world


def _require_same_map(town: Town, served: str) -> None:
    """Routes, lights and scores all come from the scene's map, so on any other they would be wrong."""
    if served.lstrip("\ufeff").split() == town.opendrive.split():
        return
    folder = cache_folder(town) / "served"
    folder.mkdir(exist_ok=True)
    with written_atomically(folder / f"{town.name}.xodr") as scratch:
        scratch.write_text(served, encoding="utf-8")
    raise EnvironmentFailure(
        f"the server's {town.name} is not the {town.name}.xodr that the scene was made on; start a new campaign with"
        f" ANTICARLA_MAPS={folder}, where the server's map has been saved, or rename your file to drive on that"
    )


def _use_up_ids(client: carla.Client, world: carla.World, count: int) -> None:
    spare = carla.command.SpawnActor(world.get_blueprint_library().find("sensor.other.gnss"), carla.Transform())
    client.apply_batch_sync([spare] * count)
