"""Writes one set of values as a scene file that runs alone."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from anticarla_ros.model import Town, Value, Values
from anticarla_ros.sdl.arithmetic import names_in
from anticarla_ros.sdl.limits import computed_values
from anticarla_ros.sdl.properties import (
    BUNDLED_TOWNS,
    ENTITIES,
    FREE_ENTITIES,
    NAMED_ENTITIES,
    SENSOR_JOINER,
    Property,
    Type,
    needs_sensor,
    properties_of_kind,
)
from anticarla_ros.sdl.quantities import written
from anticarla_ros.sdl.specification import Specification
from anticarla_ros.sdl.story_checks import has_action
from anticarla_ros.sdl.syntax import quote

_INDENT = "    "
_WORD = re.compile(r"[a-zA-Z_][\w.-]*")


def scene_text(name: str, specification: Specification, settings: Values, defaults: Values) -> str:
    """Values that equal their default are left out, and so are entities that do nothing and that no line names."""
    lines = [f"scene {_name(name)} {{"]
    needed = _needed(specification, settings)
    computed = computed_values(specification, {k: v for k, v in settings.items() if k not in specification.computed})
    for entity, kind in specification.entities.items():
        body = [f"{_INDENT * 2}{line}" for line in _body(entity, specification, settings, defaults, computed)]
        if entity in needed and (body or kind in NAMED_ENTITIES):
            heading = f"{kind} {entity}" if kind in NAMED_ENTITIES else kind
            lines += [f"{_INDENT}{heading} {{", *body, f"{_INDENT}}}"]
    return "\n".join([*lines, "}", ""])


def _needed(specification: Specification, settings: Values) -> set[str]:
    reads: dict[str, set[str]] = {entity: set() for entity in specification.entities}
    for name, statement in specification.stated.items():
        entity, _, key = name.partition(".")
        if statement.expression is not None:
            reads[entity].update(other.partition(".")[0] for other in names_in(statement.expression))
        if specification.entities[entity] == "event" and key in {"actor", "after"}:
            reads[entity].add(str(settings[name]))
    for name, condition in specification.conditions.items():
        reads[name.partition(".")[0]].update(condition.entities() & reads.keys())
    idle = {event for event in specification.names_of("event") if not has_action(event, specification)}
    needed = {entity for entity in reads if specification.can_act(entity, settings) and entity not in idle}
    while more := {other for entity in needed for other in reads[entity]} - needed:
        needed |= more
    return needed


def _body(
    entity: str, specification: Specification, settings: Values, defaults: Values, computed: Values
) -> Iterator[str]:
    """A computed property keeps its expression, unless `settings` has overridden it."""
    kind = specification.entities[entity]
    own_kind = str(settings.get(f"{entity}.kind"))
    keys = [*ENTITIES.get(kind, ()), *(key for key in properties_of_kind(kind, own_kind) if key not in ENTITIES[kind])]
    if kind in FREE_ENTITIES:
        keys = [name.partition(".")[2] for name in specification.properties if specification.kind_of(name) == kind]
    if kind == "fault" and not needs_sensor(own_kind):
        keys.remove("sensor")
    for key in keys:
        name = f"{entity}.{key}"
        if name in specification.conditions:
            yield f"{key}: {specification.conditions[name].text}"
        elif name in computed and computed[name] == settings[name]:
            yield f"{key}: {specification.stated[name].text}"
        elif name in settings and settings[name] != defaults.get(name):
            value, prop = settings[name], specification.properties[name]
            # The decimal point tells a stack's number from its whole number.
            is_bare = kind in FREE_ENTITIES and prop.type is Type.NUMBER and not prop.unit
            yield f"{key}: {float(value) if is_bare else _value(value, prop)}"


def attach_town(town: Town, reference: str, folder: Path) -> str:
    """Puts the map in the folder, unless every installation has it, and gives the `town` that names it there."""
    if reference.lower() in BUNDLED_TOWNS and town.name.lower() == reference.lower():
        return reference
    return _attach(town.opendrive, f"{town.name}.xodr", folder)


def attach_routes(text: str, reference: str, folder: Path) -> str:
    """Puts the file of routes or models in the folder, and gives the path that names it there."""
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
    return value if prop.type is Type.WORD and _WORD.fullmatch(value) else quote(value)
