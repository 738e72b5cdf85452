"""A scene file, with its entities and properties known and its `require` lines type-checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from anticarla_ros.model import InputError, Place, Requirement, Value, suggest
from anticarla_ros.sdl.conditions import read_requirement
from anticarla_ros.sdl.properties import ENTITIES, NAMED_ENTITIES, Property
from anticarla_ros.sdl.statements import Statement, read_statement
from anticarla_ros.sdl.syntax import Node, mistake, parse, place_of, rule_of, text_of

MAX_NAMED_ENTITIES = 32
"""Of hazards, and of faults."""
MAX_PARAMETERS = 100
MAX_REQUIREMENTS = 200

_UNNAMED = tuple(kind for kind in ENTITIES if kind not in NAMED_ENTITIES)


@dataclass(frozen=True)
class Specification:
    """`properties` and `stated` are keyed by `entity.property`."""

    name: str
    place: Place
    entities: Mapping[str, str]
    """From each entity's name to its kind, such as from `walker` to `hazard`."""
    properties: Mapping[str, Property]
    stated: Mapping[str, Statement]
    requirements: tuple[Requirement, ...]

    def names_of(self, kind: str) -> list[str]:
        return [name for name, other in self.entities.items() if other == kind]

    def values_of(self, name: str) -> Sequence[Value]:
        """`Statement.values`, or else the default if there is one."""
        if name in self.stated:
            return self.stated[name].values
        default = self.properties[name].default
        return () if default is None else (default,)

    def place_of(self, *names: str) -> Place:
        """Where the first of these properties that the file states stands."""
        return next((self.stated[name].place for name in names if name in self.stated), self.place)


def read_specification(file: str, text: str) -> Specification:
    scene = parse(file, text)
    nodes = _entity_nodes([item for item in scene.items if rule_of(item) == "Entity"])
    entities = {kind: kind for kind in _UNNAMED} | {name: node.kind.lower() for name, node in nodes.items()}
    properties = {f"{name}.{key}": prop for name, kind in entities.items() for key, prop in ENTITIES[kind].items()}
    stated = {name: statement for entity, node in nodes.items() for name, statement in _read(entity, node).items()}

    sampled = [statement for statement in stated.values() if statement.sampled]
    if len(sampled) > MAX_PARAMETERS:
        message = f"more than the limit of {MAX_PARAMETERS} properties are sampled; give some a fixed value"
        raise InputError(sampled[MAX_PARAMETERS].place, message)
    lines = [item for item in scene.items if rule_of(item) == "Require"]
    if len(lines) > MAX_REQUIREMENTS:
        raise mistake(lines[MAX_REQUIREMENTS], f"more than the limit of {MAX_REQUIREMENTS} `require` lines; drop some")
    requirements = tuple(read_requirement(line, properties, stated) for line in lines)
    name = text_of(scene.name) if scene.name else PurePath(file).stem
    return Specification(name, place_of(scene), entities, properties, stated, requirements)


def _entity_nodes(nodes: list[Node]) -> dict[str, Node]:
    named: dict[str, Node] = {}
    for node in nodes:
        name, kind = _entity_name(node), node.kind.lower()
        if twin := next((other for known, other in named.items() if known.casefold() == name.casefold()), None):
            fix = "give this one another name" if node.name else "merge the two"
            raise mistake(node, f"'{name}' is already on line {place_of(twin).line}; {fix}")
        if sum(other.kind.lower() == kind for other in named.values()) == MAX_NAMED_ENTITIES:
            raise mistake(node, f"more than the limit of {MAX_NAMED_ENTITIES} {kind}s; split the scene")
        named[name] = node
    return named


def _entity_name(node: Node) -> str:
    kind = node.kind.lower()
    if kind not in ENTITIES:
        raise mistake(node, f"unknown entity '{node.kind}'; {suggest(kind, ENTITIES)}")
    if kind in _UNNAMED:
        if node.name:
            raise mistake(node.name, f"only hazards and faults have names; write `{kind} {{`")
        return kind
    if not node.name:
        raise mistake(node, f"a {kind} needs a name; write `{kind} NAME {{`")
    name = text_of(node.name)
    if not name.isidentifier():
        raise mistake(node.name, f"'{name}' cannot name a {kind}; use letters, digits and '_', with a letter first")
    if name.lower() in _UNNAMED:
        raise mistake(node.name, f"'{name}' is the name of another entity; give this {kind} another name")
    return name


def _read(entity: str, node: Node) -> dict[str, Statement]:
    kind = node.kind.lower()
    stated: dict[str, Statement] = {}
    for line in node.properties:
        key = line.name.lower()
        name = f"{entity}.{key}"
        if key not in ENTITIES[kind]:
            raise mistake(line, f"{kind} has no property '{line.name}'; {_advice(key, kind)}")
        if name in stated:
            raise mistake(line, f"'{key}' is given twice, first on line {stated[name].place.line}; keep one")
        stated[name] = read_statement(line, name, ENTITIES[kind][key])
    if kind in NAMED_ENTITIES and f"{entity}.kind" not in stated:
        kinds = ", ".join(ENTITIES[kind]["kind"].words)
        raise mistake(node, f"{kind} {entity} has no kind; add `kind:` with one of {kinds}")
    return stated


def _advice(key: str, kind: str) -> str:
    owner = next((other for other, properties in ENTITIES.items() if key in properties), None)
    return f"move it to `{owner}`" if owner else suggest(key, ENTITIES[kind])
