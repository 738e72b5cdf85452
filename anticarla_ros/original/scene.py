"""From the original's scene file to a scene in SDL."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from anticarla_ros.original.conditions import Conditions, OneScene, Span, ranges_of
from anticarla_ros.original.regions import REGIONS
from anticarla_ros.original.source import Section, Source, switch
from anticarla_ros.sdl import quote

ROUTES_FILE = "routes.xml"
DESCRIPTION = "Scenario Description"

_DEFAULT_TOWN = "Town05"
_DEFAULT_REGIONS = 5
_DURATION = 120  # s; room for the longest region, with its red lights


def _town(given: Any) -> str:
    if switch(given) in (False, None):
        return _DEFAULT_TOWN
    number = re.fullmatch(r"(?:town ?)?(\d\d?)(?:hd)?", str(given).lower())
    if number is None:
        raise ValueError(f"'town' cannot be {given!s:.60}; write the number of a CARLA town, such as 5")
    return "Town10HD" if int(number[1]) == 10 else f"Town{int(number[1]):02d}"


class _Description(Conditions):
    town: Annotated[str, BeforeValidator(_town)] = _DEFAULT_TOWN
    regions: int = Field(_DEFAULT_REGIONS, ge=0, le=1000)


class _Constraints(Section):
    weather_delta: float = Field(default=0, ge=0)
    traffic_density_delta: float = Field(default=0, ge=0)
    pedestrian_density_delta: float = Field(default=0, ge=0)


class SceneFile(Section):
    name: str | None = Field(None, alias="Name")
    description: _Description = Field(alias="Scenario Description")
    constraints: _Constraints = Field(_Constraints(), alias="Constraints")
    initial: OneScene = Field(OneScene(), alias="Initial Conditions")
    metrics: dict[str, Any] | None = Field(None, alias="Infraction Metrics")
    record_location: Any = Field(None, alias="Record Location")
    record_frequency: Any = Field(None, alias="Record Frequency")


@dataclass
class OriginalScene:
    """What the scene file describes. `spans` is keyed by anticarla's parameter names."""

    file: SceneFile
    source: Source
    regions: list[int]
    spans: dict[str, Span]

    @property
    def town(self) -> str:
        return self.file.description.town

    def has_region(self, region: int) -> bool:
        return region >= 1 and (self.town not in REGIONS or region <= len(REGIONS[self.town]))


def read_world(source: Source) -> OriginalScene:
    file = source.document.check(SceneFile)
    source.drop_unknown(file)
    reasons = {"record_location": "results go to the folder of `run --out`", "record_frequency": "every step is scored"}
    source.drop_given(file, reasons)
    for metric in file.metrics or ():
        source.drop("Infraction Metrics", metric, because="every metric is reported; `scoring` turns a criterion off")
    spans = {entry.name: entry.span for entry in ranges_of(file.description, source, DESCRIPTION)}
    return OriginalScene(file, source, _regions(file.description, source), spans)


def _regions(description: _Description, source: Source) -> list[int]:
    town, count = description.town, description.regions or _DEFAULT_REGIONS
    if town not in REGIONS:
        source.drop(DESCRIPTION, "regions", because=f"the original has none in {town}; generated routes stand in")
    elif count > len(REGIONS[town]):
        count = len(REGIONS[town])
        source.note(DESCRIPTION, "regions", says=f"becomes {count}, which is all that {town} has")
    return list(range(1, count + 1))


def scene_text(world: OriginalScene) -> str:
    numbers = ", ".join(map(str, world.regions))
    track = [
        f"town: {quote(world.town)}",
        *([f"routes: {quote(ROUTES_FILE)}"] if world.town in REGIONS else []),
        f"route: choice({numbers})",
        f"duration: {_DURATION} s",
    ]
    entities = {"track": track, "weather": [], "traffic": [], "scoring": ["profile: leaderboard-1.0"]}
    for name, span in world.spans.items():
        entity, key = name.split(".")
        entities[entity].append(f"{key}: {_distribution(entity, span, _delta(world.file.constraints, name))}")
    blocks = [
        f"    {entity} {{\n" + "".join(f"        {line}\n" for line in lines) + "    }\n"
        for entity, lines in entities.items()
        if lines
    ]
    name = quote(world.file.name or "imported")
    return f"scene {name} {{\n" + "\n".join(blocks) + "}\n"


def _delta(constraints: _Constraints, name: str) -> float:
    deltas = {
        "traffic.vehicles": constraints.traffic_density_delta,
        "traffic.pedestrians": constraints.pedestrian_density_delta,
    }
    return deltas.get(name, constraints.weather_delta)


def _distribution(entity: str, span: Span, delta: float) -> str:
    if span.is_fixed:
        return str(span.low)
    kind = "integer" if entity == "traffic" else "uniform"
    return f"{kind}({span.low}, {span.high})" + (f" max_change {delta:g}" if delta else "")


World = OriginalScene
"""Its released name."""
