"""A scene file, with its entities and properties known, and its expressions and conditions type-checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePath

from anticarla_ros.catalogue import load_catalogue
from anticarla_ros.model import EnvironmentFailure, Expression, InputError, Place, Requirement, Value, Values, suggest
from anticarla_ros.model.actors import ActorModel
from anticarla_ros.openscenario import StoryFile
from anticarla_ros.sdl.arithmetic import Range, substitute
from anticarla_ros.sdl.attachments import Attachments
from anticarla_ros.sdl.conditions import read_requirement
from anticarla_ros.sdl.formulas import Condition, read_condition
from anticarla_ros.sdl.properties import (
    ENTITIES,
    FREE_ENTITIES,
    NAMED_ENTITIES,
    NO_KIND,
    SWITCHES,
    Property,
    Type,
    properties_of_kind,
)
from anticarla_ros.sdl.scope import Scope
from anticarla_ros.sdl.statements import Statement
from anticarla_ros.sdl.story_files import declare_parameters, open_story_file, story_requirements
from anticarla_ros.sdl.syntax import (
    Node,
    mistake,
    parse,
    parse_requirements,
    place_of,
    references_in,
    rule_of,
    source_of,
    text_of,
)
from anticarla_ros.sdl.units import UNITS
from anticarla_ros.sdl.values import FREE, read_value

MAX_NAMED_ENTITIES = 32
"""Of hazards, and of faults."""
MAX_ENTITIES = {"hazard": MAX_NAMED_ENTITIES, "fault": MAX_NAMED_ENTITIES, "actor": 100, "event": 200, "expect": 100}
MAX_FREE_PROPERTIES = 200
"""In `let`, and in `stack`."""
MAX_PARAMETERS = 100
MAX_REQUIREMENTS = 200
MODELS = "track.models"

_UNNAMED = tuple(kind for kind in ENTITIES if kind not in NAMED_ENTITIES)
_INSTEAD = {
    ("actor", "kind"): "write `model:`",
    ("expect", "when"): "write `that: always (CONDITION implies ...)`",
    ("hazard", "when"): "use `trigger_distance`, or write an `actor` and an `event`",
}
_TEXTS = (Type.TEXT, Type.SENSORS)
_NEEDED = {"hazard": "kind", "fault": "kind", "actor": "model", "expect": "that"}


@dataclass(frozen=True)
class Specification:
    """The mappings but `entities` and `models` are keyed by `entity.property`."""

    name: str
    place: Place
    entities: Mapping[str, str]
    """From each entity's name to its kind, such as from `walker` to `hazard`."""
    properties: Mapping[str, Property]
    stated: Mapping[str, Statement]
    requirements: tuple[Requirement, ...]
    conditions: Mapping[str, Condition] = field(default_factory=dict)
    """Each `when` and `that`."""
    computed: Mapping[str, Expression] = field(default_factory=dict)
    """Written out in properties that are not computed. Each comes after those that its line names."""
    implied: Values = field(default_factory=dict)
    """The default of each property that is left out, and that an expression or a condition reads."""
    models: Mapping[str, ActorModel] = field(default_factory=dict)
    places: Mapping[str, Place] = field(default_factory=dict)
    """Of each entity that the file has, by its name."""
    story: StoryFile | None = None

    def names_of(self, kind: str) -> list[str]:
        return [name for name, other in self.entities.items() if other == kind]

    def kind_of(self, name: str) -> str:
        """The kind of the entity that has this property."""
        return self.entities[name.partition(".")[0]]

    def values_of(self, name: str) -> Sequence[Value]:
        """`Statement.values`, or else the default if there is one."""
        if name in self.stated:
            return self.stated[name].values
        default = self.implied.get(name, self.properties[name].default)
        return () if default is None else (default,)

    def bounds_of(self, name: str) -> Range:
        return self.stated[name].bounds if name in self.stated else (float(self.values_of(name)[0]),) * 2

    def place_of(self, *names: str) -> Place:
        """Where the first of these properties that the file states stands."""
        return next((self.stated[name].place for name in names if name in self.stated), self.place)

    def is_switched_on(self, entity: str, complete: Values) -> bool:
        """False for a kind or model of `none`, and for an event that is not enabled."""
        if self.entities[entity] not in SWITCHES:
            return True
        name = f"{entity}.{SWITCHES[self.entities[entity]]}"
        return complete.get(name) != self.properties[name].benign

    def can_act(self, entity: str, complete: Values) -> bool:
        """Also False for an event whose actor is absent, or that follows an event that cannot act."""
        chain: list[str] = []
        while entity not in chain and self.is_switched_on(entity, complete):
            if self.entities[entity] != "event":
                return True
            actor, after = complete.get(f"{entity}.actor"), complete.get(f"{entity}.after")
            if actor is not None and not self.is_switched_on(str(actor), complete):
                return False
            if after is None:
                return True
            chain.append(entity)
            entity = str(after)
        return False


def read_specification(
    file: str, text: str, attachments: Attachments | None = None, requirement_files: Mapping[str, str] | None = None
) -> Specification:
    """`requirement_files` holds the text of each file of `expect` entities, by its name."""
    scene = parse(file, text)
    added = [node for item in (requirement_files or {}).items() for node in parse_requirements(*item)]
    nodes = _entity_nodes([*(item for item in scene.items if rule_of(item) == "Entity"), *added])
    scope = Scope({kind: kind for kind in _UNNAMED} | {name: node.kind.lower() for name, node in nodes.items()})
    lines = {name: line for entity, node in nodes.items() for name, line in _lines(entity, node).items()}
    models = _read_models(scope, lines.get(MODELS), attachments or Attachments(None))
    story = open_story_file(scope, lines, attachments or Attachments(None))
    _declare(scope, lines, models)
    varied = declare_parameters(story, scope, lines) if story else {}
    for entity, node in nodes.items():
        _check_needed(entity, node, scope, lines)
    computed = _read_values(scope, {name: line for name, line in lines.items() if name in scope.properties})
    conditions = {name: read_condition(line, scope) for name, line in lines.items() if name not in scope.properties}
    # Samplers take the parameters in the order of the file.
    stated = varied | {name: scope.stated[name] for name in lines if name in scope.stated}

    sampled = [statement for statement in stated.values() if statement.sampled]
    if len(sampled) > MAX_PARAMETERS:
        message = f"more than the limit of {MAX_PARAMETERS} properties are sampled; give some a fixed value"
        raise InputError(sampled[MAX_PARAMETERS].place, message)
    required = [item for item in scene.items if rule_of(item) == "Require"]
    if len(required) > MAX_REQUIREMENTS:
        message = f"more than the limit of {MAX_REQUIREMENTS} `require` lines; drop some"
        raise mistake(required[MAX_REQUIREMENTS], message)
    constraints = story_requirements(story, scope, lines) if story else ()
    return Specification(
        name=text_of(scene.name) if scene.name else PurePath(file).stem,
        place=place_of(scene),
        entities=scope.entities,
        properties=scope.properties,
        stated=stated,
        requirements=(*constraints, *(read_requirement(line, scope) for line in required)),
        conditions=conditions,
        computed=computed,
        implied=scope.implied,
        models=models,
        places={name: place_of(node) for name, node in nodes.items()},
        story=story,
    )


def _entity_nodes(nodes: list[Node]) -> dict[str, Node]:
    named: dict[str, Node] = {}
    for node in nodes:
        name, kind = _entity_name(node), node.kind.lower()
        if twin := next((other for known, other in named.items() if known.casefold() == name.casefold()), None):
            first = place_of(twin)
            where = f"on line {first.line}" + ("" if first.file == place_of(node).file else f" of {first.file}")
            fix = "give this one another name" if node.name else "rename that one" if twin.name else "merge the two"
            raise mistake(node, f"'{name}' is already {where}; {fix}")
        if sum(other.kind.lower() == kind for other in named.values()) == MAX_ENTITIES.get(kind):
            raise mistake(node, f"more than the limit of {MAX_ENTITIES[kind]} {kind}s; split the scene")
        named[name] = node
    return named


def _entity_name(node: Node) -> str:
    kind = node.kind.lower()
    if kind not in (*ENTITIES, *FREE_ENTITIES):
        raise mistake(node, f"unknown entity '{node.kind}'; {suggest(kind, [*ENTITIES, *FREE_ENTITIES])}")
    if kind not in NAMED_ENTITIES:
        if node.name:
            raise mistake(node.name, f"`{kind}` takes no name; write `{kind} {{`")
        return kind
    if not node.name:
        raise mistake(node, f"each {kind} needs a name; write `{kind} NAME {{`")
    name = text_of(node.name)
    if not name.isidentifier():
        raise mistake(node.name, f"'{name}' cannot be a name; use letters, digits and '_', with a letter first")
    if name.lower() in _UNNAMED:
        raise mistake(node.name, f"'{name}' is the name of another entity; give this {kind} another name")
    return name


def _lines(entity: str, node: Node) -> dict[str, Node]:
    """A name in `let` or `stack` keeps its letter case, which may matter to the stack."""
    kind = node.kind.lower()
    lines: dict[str, Node] = {}
    for line in node.properties:
        if first := lines.get(line.name.casefold()):
            raise mistake(line, f"'{line.name.lower()}' is given twice, first on line {place_of(first).line}; keep one")
        lines[line.name.casefold()] = line
    if kind not in FREE_ENTITIES:
        return {f"{entity}.{line.name.lower()}": line for line in lines.values()}
    if len(lines) > MAX_FREE_PROPERTIES:
        raise mistake(node, f"`{kind}` has more than the limit of {MAX_FREE_PROPERTIES} properties; drop some")
    for line in lines.values():
        if rule_of(line) == "Formula":
            raise mistake(line, f"'{line.name}' is a word of the language; give this property another name")
    return {f"{entity}.{line.name}": line for line in lines.values()}


def _read_models(scope: Scope, line: Node | None, attachments: Attachments) -> Mapping[str, ActorModel]:
    if line is None:
        return load_catalogue() if "actor" in scope.entities.values() else {}
    scope.properties[MODELS] = ENTITIES["track"]["models"]
    statement = read_value(line, MODELS, scope)
    if statement.sampled:
        raise mistake(line, "a scene has one file of models; put all rows in it, and choose among them")
    return attachments.models(str(statement.values[0]), statement.place)


def _declare(scope: Scope, lines: Mapping[str, Node], models: Mapping[str, ActorModel]) -> None:
    """Gives the scope each property but the conditions. It reads each `kind`, which decides what else there is."""
    words = {
        ("actor", "model"): (NO_KIND, *models),
        ("event", "actor"): tuple(name for name, kind in scope.entities.items() if kind == "actor"),
        ("event", "after"): tuple(name for name, kind in scope.entities.items() if kind == "event"),
    }
    by_entity: dict[str, dict[str, Node]] = {entity: {} for entity in scope.entities}
    for name, line in lines.items():
        by_entity[name.partition(".")[0]][name.partition(".")[2]] = line
    for entity, kind in scope.entities.items():
        own = by_entity[entity]
        table = dict.fromkeys(own, FREE) if kind in FREE_ENTITIES else dict(ENTITIES[kind])
        if kind in {"hazard", "fault"} and "kind" in own:
            scope.properties[f"{entity}.kind"] = table["kind"]
            scope.stated[f"{entity}.kind"] = read_value(own["kind"], f"{entity}.kind", scope)
            table |= _own_properties(entity, scope, own)
        _check_keys(kind, own, table)
        for key, prop in table.items():
            if prop.unit not in UNITS:
                raise EnvironmentFailure(f"the package that adds {kind}.{key} gives it the unknown unit '{prop.unit}'")
            if prop.type is not Type.CONDITION:
                scope.properties[f"{entity}.{key}"] = replace(prop, words=words.get((kind, key), prop.words))


def _check_keys(kind: str, lines: Mapping[str, Node], table: Mapping[str, Property]) -> None:
    for key, line in lines.items():
        if key not in table:
            raise mistake(line, f"{kind} has no property '{line.name}'; {_advice(key, kind, table)}")
        if table[key].type is Type.CONDITION and rule_of(line) != "Formula":
            raise mistake(line.value, f"`{key}` takes a whole condition, such as `ego.speed > 5 m/s`")


def _check_needed(entity: str, node: Node, scope: Scope, lines: Mapping[str, Node]) -> None:
    kind = scope.entities[entity]
    if kind in _NEEDED and (name := f"{entity}.{_NEEDED[kind]}") not in lines:
        words = scope.properties[name].words if name in scope.properties else ()
        what = f"one of {', '.join(words)}" if words else "a formula, such as `always (ego.speed < 50 km/h)`"
        raise mistake(node, f"{kind} {entity} has no {_NEEDED[kind]}; add `{_NEEDED[kind]}:` with {what}")


def _own_properties(entity: str, scope: Scope, lines: Mapping[str, Node]) -> dict[str, Property]:
    """Those that only some kinds have, for the kinds that this hazard or fault can be. The kind gives the default."""
    own: dict[str, Property] = {}
    for kind in scope.stated[f"{entity}.kind"].values:
        for key, prop in properties_of_kind(scope.entities[entity], str(kind)).items():
            if key in ENTITIES[scope.entities[entity]]:
                continue
            if prop.default is None and key not in lines:
                raise mistake(lines["kind"], f"'{kind}' needs `{key}:`; add it. {prop.meaning}")
            shared = replace(prop, default=None, meaning=own.get(key, prop).meaning)
            if own.setdefault(key, shared) != shared:
                raise mistake(lines["kind"], f"these kinds each have a different '{key}'; give each its own entity")
    return own


def _advice(key: str, kind: str, table: Mapping[str, Property]) -> str:
    owners = " or ".join(f"`{other}`" for other, properties in ENTITIES.items() if key in properties)
    return _INSTEAD.get((kind, key)) or (f"move it to {owners}" if owners else suggest(key, table))


def _read_values(scope: Scope, lines: Mapping[str, Node]) -> dict[str, Expression]:
    """Reads each line after those that it names. Gives `Specification.computed`."""
    by_lower_case = {name.casefold(): name for name in lines}
    order: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(lines, ()))
    for name, line in lines.items():
        if "." in source_of(line.value) and name not in scope.stated and scope.properties[name].type not in _TEXTS:
            order.add(name, *(by_lower_case[other] for other in references_in(line) if other in by_lower_case))
    try:
        names = list(order.static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        fix = "give one of them a number or a distribution"
        raise mistake(lines[cycle[0]], f"this is computed from itself ({' from '.join(cycle)}); {fix}") from error
    computed: dict[str, Expression] = {}
    # Which defaults an expression may read depends on whether there is a routes file.
    for name in sorted(names, key=lambda name: name != "track.routes"):
        _check_event_actor(name, lines[name], scope)
        scope.stated[name] = statement = read_value(lines[name], name, scope)
        if statement.expression is not None:
            computed[name] = substitute(statement.expression, computed)
    return computed


def _check_event_actor(name: str, line: Node, scope: Scope) -> None:
    entity, _, key = name.partition(".")
    if (scope.entities[entity], key) != ("event", "actor") or rule_of(line.value) != "Text":
        return
    typed = text_of(line.value)
    if typed.lower() == "ego":
        raise mistake(line.value, "an event cannot move the ego, which the stack drives; name an actor")
    if scope.find_entity(typed, "hazard"):
        raise mistake(line.value, f"'{typed}' is a hazard, which moves by itself; name an actor")
    if not scope.properties[name].words:
        raise mistake(line.value, f"there is no actor '{typed}'; add `actor {typed} {{ model: car  at: 50 m }}`")
