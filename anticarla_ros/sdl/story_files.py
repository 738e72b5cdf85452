"""`track.story` and `story { ... }`: the OpenSCENARIO file that a scene takes its story from, and its parameters."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

from anticarla_ros.model import Choice, Distribution, Integer, Parameter, Requirement, suggest
from anticarla_ros.openscenario import PREFIX, StoryFile
from anticarla_ros.roads import ROUTE_CONTENT
from anticarla_ros.sdl.attachments import Attachments
from anticarla_ros.sdl.properties import ENTITIES, Property, Type
from anticarla_ros.sdl.scope import Scope
from anticarla_ros.sdl.statements import Statement
from anticarla_ros.sdl.syntax import Node, mistake, place_of, quote
from anticarla_ros.sdl.values import FREE, read_value

STORY, STORY_EGO = "track.story", "track.ego"

_FROM_THE_FILE = (
    *(f"track.{name}" for name in ("town", "routes", "route", "length", *ROUTE_CONTENT)),
    *(f"ego.{name}" for name in ENTITIES["ego"]),
)


def scene_for(file: PurePath) -> str:
    """The scene that an OpenSCENARIO file stands for when it is run by itself."""
    return f"scene {quote(file.stem)} {{ track {{ story: {quote(f'./{file.name}')} }} }}\n"


def open_story_file(scope: Scope, lines: Mapping[str, Node], attachments: Attachments) -> StoryFile | None:
    if STORY not in lines:
        for name, line in lines.items():
            if name == STORY_EGO or scope.entities[name.partition(".")[0]] == "story":
                raise mistake(line, f'{name} is for an OpenSCENARIO file; add `track {{ story: "FILE.xosc" }}`')
        return None
    if scope.entities.setdefault("story", "story") != "story":
        raise mistake(
            lines[STORY], f"the file's parameters need the name 'story'; rename that {scope.entities['story']}"
        )
    for name in (name for name in _FROM_THE_FILE if name in lines):
        raise mistake(lines[name], f"{name} comes from the OpenSCENARIO file; remove it, or set a parameter in `story`")
    reference, ego = (_fixed_text(scope, lines, name) for name in (STORY, STORY_EGO))
    story = attachments.story(reference, ego, place_of(lines[STORY]))
    scope.has_story = True
    cast = tuple(name for name in story.entity_names() if name.lower() != "ego")
    for name in cast:
        if twin := scope.find_entity(name, "actor", "hazard"):
            raise mistake(lines[STORY], f"this file has an entity '{name}'; give the scene's '{twin}' another name")
    scope.cast = cast
    return story


def declare_parameters(story: StoryFile, scope: Scope, lines: Mapping[str, Node]) -> dict[str, Statement]:
    """Takes from the scope what the file decides, and gives what a variation says where the scene is silent."""
    for name in _FROM_THE_FILE:
        del scope.properties[name]
    for name in ("track.target_speed", "track.duration"):
        scope.properties[name] = replace(scope.properties[name], default=None)
    for name, line in lines.items():
        if name.startswith(PREFIX) and line.name not in story.declarations:
            raise mistake(
                line, f"the file declares no parameter '{line.name}'; {suggest(line.name, story.declarations)}"
            )
    statements = {}
    for own, (distribution, place) in story.distributions.items():
        if (name := PREFIX + own) not in lines:
            is_fixed = isinstance(distribution, Choice) and len(distribution.options) == 1
            statements[name] = scope.stated[name] = Statement(Parameter(name, distribution), not is_fixed, place)
            scope.properties[name], scope.units[name] = _property(distribution), None
    return statements


def story_requirements(story: StoryFile, scope: Scope, lines: Mapping[str, Node]) -> tuple[Requirement, ...]:
    """The file's constraints and value sets, once the scene's own lines are read."""
    for name in (name for name in lines if name.startswith(PREFIX)):
        if unit := scope.properties[name].unit:
            raise mistake(
                lines[name], f"{name} has no unit; write it without {unit}, in the unit that the file expects"
            )
        is_range = not isinstance(scope.stated[name].parameter.distribution, Choice | Integer)
        if is_range and not story.takes_fractions(name.removeprefix(PREFIX)):
            raise mistake(
                lines[name], f"the file does not declare {name} as a double; use integer(a, b) or choice(a, b)"
            )
    stated = {name.removeprefix(PREFIX): each for name, each in scope.stated.items() if name.startswith(PREFIX)}
    varied = {name: each.parameter.distribution for name, each in stated.items() if each.sampled or each.expression}
    fixed = {name: each.values[0] for name, each in stated.items() if name not in varied}
    return story.requirements(fixed, varied, {name for name in stated if PREFIX + name in lines})


def _fixed_text(scope: Scope, lines: Mapping[str, Node], name: str) -> str:
    if name not in lines:
        return ""
    scope.properties[name] = ENTITIES["track"][name.partition(".")[2]]
    if (statement := read_value(lines[name], name, scope)).sampled:
        raise mistake(lines[name], f"a scene has one {name}; write a scene for each, and run them together")
    return str(statement.values[0])


def _property(distribution: Distribution) -> Property:
    options = distribution.options if isinstance(distribution, Choice) else (distribution.low,)
    if any(isinstance(option, str) for option in options):
        return Property(FREE.meaning, Type.TEXT)
    return replace(FREE, type=Type.WHOLE) if all(isinstance(option, int) for option in options) else FREE
