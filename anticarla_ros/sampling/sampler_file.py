"""The sampler file: a name, a budget, a seed and options."""

import json
from pathlib import Path
from typing import Any

from pydantic import Field

from anticarla_ros.files import Document, Schema, read_yaml
from anticarla_ros.model import InputError, Place, SamplerSettings, Space
from anticarla_ros.sampling.base import Search
from anticarla_ros.sampling.options import OptionError
from anticarla_ros.sampling.registry import SAMPLER_NAMES, build, check_options
from anticarla_ros.sampling.scene_table import read_scene_table
from anticarla_ros.sampling.warm_start import ReadCampaign, read_warm_start

_COMMAND_LINE = Place("--sampler")


class _SamplerFile(Schema):
    name: str = SamplerSettings.name
    tests: int | None = Field(None, ge=1)
    seed: int = Field(SamplerSettings.seed, ge=0)
    gradual: bool = False
    options: dict[str, Any] | None = None


def load_sampler(
    name_or_path: str | Path, space: Space | None, read_campaign: ReadCampaign | None = None
) -> SamplerSettings:
    """Checks a sampler's name, a plug-in, a sampler file or a CSV of scenes, and reads in what it refers to.

    Without a space, all that needs none is checked, and the settings are good for nothing else.
    Without `read_campaign`, a warm start must be an exported JSON file and cannot be a campaign's folder.
    """
    given, path = str(name_or_path), Path(name_or_path)
    if path.suffix.lower() == ".csv":
        document, folder = Document(given, {"name": "manual", "options": {"scenes": given}}), Path()
    elif _is_name(given):
        if given.lower() == "manual":
            raise InputError(
                _COMMAND_LINE, "'manual' needs scenes; name a CSV of them, or a sampler file with `scenes`"
            )
        name = given if ":" in given else given.lower()
        check_options(name, _COMMAND_LINE, Document(given, None), {})
        return SamplerSettings(name)
    else:
        document, folder = read_yaml(path), path.parent
    return _settings(document, folder, space, read_campaign)


def _is_name(given: str) -> bool:
    path = Path(given)
    looks_like_file = path.suffix.lower() in {".yaml", ".yml"} or len(path.parts) > 1 or path.is_file()
    return given.lower() in SAMPLER_NAMES or not looks_like_file


def _settings(
    document: Document, folder: Path, space: Space | None, read_campaign: ReadCampaign | None
) -> SamplerSettings:
    file = document.check(_SamplerFile)
    name = file.name if ":" in file.name else file.name.lower()
    options = dict(file.options or {})
    tests, row_places = SamplerSettings.tests, []
    for key, value in options.items():
        place = document.place("options", key)
        if name == "manual" and key.lower() == "scenes":
            if isinstance(value, str):
                table = read_scene_table(folder / value, space, place)
                options[key], row_places = table.scenes, table.places
            tests = len(options[key]) if isinstance(options[key], list) else tests
        elif name in {"gbo", "niche"} and key.lower() == "warm_start" and isinstance(value, str):
            options[key] = read_warm_start(folder / value, space, place, read_campaign)
    tests, checked = file.tests or tests, check_options(name, document.place("name"), document, options)
    try:
        if space is not None:
            build(name, Search(space, file.seed, tests, file.gradual), checked)
    except OptionError as error:
        place = row_places[int(error.keys[1])] if row_places else document.place("options", *error.keys)
        raise InputError(place, error.message) from error
    return SamplerSettings(name, tests, file.seed, file.gradual, json.loads(json.dumps(options, default=str)))
