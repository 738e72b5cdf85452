"""From the original's sampler file, and the initial conditions of its scene file, to a sampler file."""

from itertools import chain
from typing import Any

from pydantic import Field

from anticarla_ros.model import Value, Weather
from anticarla_ros.original.conditions import OneScene, Span, values_of
from anticarla_ros.original.scene import DESCRIPTION, OriginalScene
from anticarla_ros.original.source import Section, Source

_ROUTE = "track.route"
_INITIAL = "Initial Conditions"
_LISTED = "Scenario Specification"
_SIMULATIONS = 10
"""By default the original drives each region this many times."""


class _Samplers(Section):
    """The fields have anticarla's names."""

    manual: bool = Field(False, alias="Manual")
    random: bool = Field(False, alias="Random")
    halton: bool = Field(False, alias="Halton")
    grid: bool = Field(False, alias="Grid")
    rns: bool = Field(False, alias="Random_Neighborhood_Search")
    gbo: bool = Field(False, alias="Guided_Bayesian_Optimization")


class _SamplerFile(Section):
    name: Any = Field(None, alias="Name")
    samplers: _Samplers = Field(alias="Samplers")
    scenes: dict[str, OneScene] | None = Field(None, alias="Scenario Specification")


def convert_sampler(source: Source, world: OriginalScene) -> dict[str, Any]:
    """For the manual sampler it widens `world`, because the original drives listed scenes outside the ranges too."""
    file = source.document.check(_SamplerFile)
    source.drop_unknown(file)
    source.drop_given(file, {"name": "a sampler file has no title"})
    chosen = [name for name in _Samplers.model_fields if getattr(file.samplers, name)]
    if len(chosen) != 1:
        raise source.error("Samplers", says=f"{len(chosen)} samplers are on; set exactly one to true")
    [name] = chosen
    if name == "manual":
        world.source.drop_given(world.file, {"initial": "the manual sampler starts with its first listed scene"})
        return {"name": name, "options": {"scenes": _listed_scenes(file.scenes or {}, source, world)}}
    source.drop_given(file, {"scenes": "only the manual sampler reads it"})
    options: dict[str, Any] = {"start": start} if (start := _start(world)) else {}
    if name != "grid":
        options["in_order"] = [_ROUTE]
    return {"name": name, "tests": _SIMULATIONS * len(world.regions), "options": options}


def _start(world: OriginalScene) -> dict[str, Value]:
    initial, start = world.file.initial, dict[str, Value]()
    if initial.region in world.regions:
        start[_ROUTE] = initial.region
    elif initial.region is not None:
        world.source.drop(_INITIAL, "region", because=f"the scene has no region {initial.region}")
    for entry in values_of(initial, world.source, _INITIAL):
        span, value = _span_of(world, entry.name), entry.span.low
        if value not in span:
            world.source.drop(*entry.path, because=f"it is {value:g}, but the scene has {span}")
        elif not span.is_fixed:
            start[entry.name] = value
    return start


def _listed_scenes(scenes: dict[str, OneScene], source: Source, world: OriginalScene) -> list[dict[str, Value]]:
    if not scenes:
        raise source.error("Samplers", "Manual", says=f"the manual sampler has no scenes; list them under '{_LISTED}'")
    rows: list[dict[str, float]] = []
    for key, scene in scenes.items():
        source.drop_unknown(scene, _LISTED, key)
        region = 1 if scene.region is None else scene.region
        if not world.has_region(region):
            raise source.error(_LISTED, key, "region", says=f"{world.town} has no region {region}; name another")
        world.regions = sorted({*world.regions, region})
        rows.append(
            {_ROUTE: region, **{entry.name: entry.span.low for entry in values_of(scene, source, _LISTED, key)}}
        )
    _widen(world, rows)
    sampled = {name: span for name, span in world.spans.items() if not span.is_fixed}
    return [{name: row[name] for name in (_ROUTE, *sampled)} for row in rows]


def _widen(world: OriginalScene, rows: list[dict[str, float]]) -> None:
    """Makes the world's ranges hold each row. A value that a row leaves out is the low end of its range."""
    widened = []
    for name in dict.fromkeys(name for name in chain(world.spans, *rows) if name != _ROUTE):
        span = given = _span_of(world, name)
        for row in rows:
            span = span.including(row.setdefault(name, given.low))
        world.spans[name] = span
        if span != given:
            widened.append(f"{name} {span}")
    if widened:
        world.source.note(DESCRIPTION, says=f"is widened to hold the listed scenes: {', '.join(widened)}")


def _span_of(world: OriginalScene, name: str) -> Span:
    default = getattr(Weather, name.removeprefix("weather."), 0)
    return world.spans.get(name, Span(default, default))
