"""Converts the three files together, and saves the result."""

import io
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruamel.yaml import YAML

from anticarla_ros import pilot, roads
from anticarla_ros.agent import load_agent
from anticarla_ros.files import read_yaml
from anticarla_ros.model import InputError, Place
from anticarla_ros.original.agent import SENSORS, convert_agent
from anticarla_ros.original.regions import REGIONS, routes_file
from anticarla_ros.original.sampler import convert_sampler
from anticarla_ros.original.scene import DESCRIPTION, ROUTES_FILE, OriginalScene, read_world, scene_text
from anticarla_ros.original.source import Source

_AGENT_FILE = "agent.yaml"


@dataclass(frozen=True)
class Conversion:
    """The text of each new file by its name, and a note on each key that was changed or left behind."""

    files: dict[str, str]
    notes: tuple[str, ...]

    def save(self, folder: Path) -> None:
        """Writes nothing if any of the files is already there."""
        try:
            if taken := [name for name in self.files if (folder / name).exists()]:
                raise InputError(Place("--out"), f"{folder} already holds {', '.join(taken)}; name another folder")
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in self.files.items():
                with (folder / name).open("x", encoding="utf-8") as file:
                    file.write(text)
        except OSError as error:
            message = f"cannot write in {folder} ({error.strerror}); name another folder"
            raise InputError(Place("--out"), message) from error


def convert(scene_file: Path, agent_file: Path, sampler_file: Path) -> Conversion:
    """Raises `InputError` at the line of the original's file that is wrong."""
    scene, agent, sampler = sources = [Source(read_yaml(path)) for path in (scene_file, agent_file, sampler_file)]
    world = read_world(scene)
    _note_missing_map(world)
    sampling = convert_sampler(sampler, world)
    files = {
        "scene.sdl": scene_text(world),
        _AGENT_FILE: _yaml(_with_pilot(convert_agent(agent), agent)),
        "sampler.yaml": _yaml(sampling),
    }
    if world.town in REGIONS:
        files[ROUTES_FILE] = routes_file(world.town, world.regions)
    return Conversion(files, tuple(note for source in sources for note in source.notes))


def _note_missing_map(world: OriginalScene) -> None:
    try:
        roads.town_path(world.town, Path())
    except roads.MapError as error:
        world.source.note(DESCRIPTION, "town", says=f"needs its map before a run: {error}")


def _with_pilot(car: dict[str, Any], source: Source) -> dict[str, Any]:
    """The car's rig goes through the agent file's own loader, so that the import never writes what `run` refuses."""
    with TemporaryDirectory() as folder:
        draft = Path(folder, _AGENT_FILE)
        draft.write_text(_yaml({"stack": {"external": True}, **car}), encoding="utf-8")
        try:
            problem = pilot.rig_problem(load_agent(draft).sensors)
        except InputError as error:
            raise source.error(SENSORS, says=error.message) from error
    if problem:
        source.note(SENSORS, says=f"puts the pilot on ground truth, as {problem.partition(';')[0]}")
    return {"stack": {"builtin": "pilot", "perception": "ground_truth" if problem else "sensors"}, **car}


def _yaml(data: dict[str, Any]) -> str:
    writer, text = YAML(), io.StringIO()
    writer.default_flow_style = None
    writer.width = 120
    writer.indent(sequence=4, offset=2)
    writer.dump(data, text)
    return text.getvalue()
