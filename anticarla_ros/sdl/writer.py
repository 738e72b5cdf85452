"""Writes one set of values as a scene file that runs alone."""

import hashlib
from pathlib import Path, PureWindowsPath

from anticarla_ros.model import Town, Value, Values
from anticarla_ros.sdl.properties import (
    BUNDLED_TOWN,
    ENTITIES,
    NAMED_ENTITIES,
    NO_KIND,
    SENSOR_JOINER,
    Property,
    Type,
    needs_sensor,
)
from anticarla_ros.sdl.quantities import written
from anticarla_ros.sdl.specification import Specification
from anticarla_ros.sdl.syntax import quote

_INDENT = "    "


def scene_text(name: str, specification: Specification, settings: Values, defaults: Values) -> str:
    """Values that equal their default, and entities of kind `none`, are left out."""
    lines = [f"scene {_name(name)} {{"]
    for entity, kind in specification.entities.items():
        given = {key: settings[f"{entity}.{key}"] for key in ENTITIES[kind] if f"{entity}.{key}" in settings}
        kept = {key: value for key, value in given.items() if value != defaults.get(f"{entity}.{key}")}
        if kind == "fault" and not needs_sensor(str(given["kind"])):
            kept.pop("sensor", None)
        if kept and given.get("kind") != NO_KIND:
            body = [f"{_INDENT * 2}{key}: {_value(value, ENTITIES[kind][key])}" for key, value in kept.items()]
            heading = f"{kind} {entity}" if kind in NAMED_ENTITIES else kind
            lines += [f"{_INDENT}{heading} {{", *body, f"{_INDENT}}}"]
    return "\n".join([*lines, "}", ""])


def attach_town(town: Town, reference: str, folder: Path) -> str:
    """Puts the map in the folder, unless every installation has it, and gives the `town` that names it there."""
    if reference.lower() == BUNDLED_TOWN:
        return reference
    return _attach(town.opendrive, f"{town.name}.xodr", folder)


def attach_routes(text: str, reference: str, folder: Path) -> str:
    """Puts the routes file in the folder, and gives the `routes` that names it there."""
    return _attach(text, PureWindowsPath(reference).name, folder)


def _attach(text: str, name: str, folder: Path) -> str:
    content = text.encode()
    if (folder / name).exists() and (folder / name).read_bytes() != content:
        # The name is kept, because a town is called after its file.
        name = f"{hashlib.sha256(content).hexdigest()[:12]}/{name}"
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)
    return name


def _name(text: str) -> str:
    return text if text.isascii() and text.isidentifier() else quote(text)


def _value(value: Value, prop: Property) -> str:
    if prop.type is Type.SWITCH:
        return "true" if value else "false"
    if not isinstance(value, str):
        return f"{written(value)} {prop.unit}".strip()
    if prop.type is Type.SENSORS:
        names = [_name(name) for name in value.split(SENSOR_JOINER)]
        return names[0] if len(names) == 1 else f"[{', '.join(names)}]"
    return value if prop.type is Type.WORD else quote(value)
