"""From a value for every property to a `Scene`, in SI units."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from anticarla_ros.model import (
    EgoStart,
    Fault,
    Hazard,
    Route,
    Scene,
    Scoring,
    Town,
    Traffic,
    Value,
    Values,
    Weather,
    story,
)
from anticarla_ros.model.formula import Expectation, Formula
from anticarla_ros.sdl.mirror import mirrored
from anticarla_ros.sdl.properties import (
    ENTITIES,
    SENSOR_JOINER,
    SIZES,
    Property,
    Type,
    needs_sensor,
    properties_of_kind,
)
from anticarla_ros.sdl.specification import Specification
from anticarla_ros.sdl.units import to_si
from anticarla_ros.signals import ROLES

_SIDEWAYS_SECONDS = 3.0


def assemble(
    specification: Specification, complete: Values, seed: int, town: Town, route: Route, ego_name: str = story.EGO
) -> Scene:
    """`complete` has its defaults and its computed properties filled in. A story file adds its parts afterwards."""
    parts = _Parts(specification, mirrored(complete, specification, town), ego_name)
    track, scoring = parts.fields("track"), parts.fields("scoring")
    profile = scoring.pop("profile")
    changed = [key for key in scoring if complete[f"scoring.{key}"] != ENTITIES["scoring"][key].default]
    return Scene(
        name=specification.name,
        seed=track.get("seed", seed),
        town=town,
        route=route,
        target_speed=track.get("target_speed", 0.0),
        duration=track.get("duration", 0.0),
        weather=Weather(**parts.weather("weather")),
        traffic=Traffic(**parts.fields("traffic")),
        ego=EgoStart(**parts.fields("ego")),
        # A criterion gets its settings in the units that it declares.
        scoring=Scoring(profile, {key: float(complete[f"scoring.{key}"]) for key in changed}),
        hazards=tuple(Hazard(name, **parts.fields(name), options=parts.options(name)) for name in parts.of("hazard")),
        faults=tuple(map(parts.fault, parts.of("fault"))),
        story=story.Story(tuple(map(parts.actor, parts.of("actor"))), tuple(map(parts.event, parts.events()))),
        expectations=tuple(map(parts.expectation, parts.of("expect"))),
        stack=parts.stack(),
    )


@dataclass(frozen=True)
class _Parts:
    specification: Specification
    complete: Values
    ego_name: str

    def of(self, kind: str) -> list[str]:
        specification = self.specification
        return [name for name in specification.names_of(kind) if specification.is_switched_on(name, self.complete)]

    def events(self) -> list[str]:
        """An event on an absent actor stays, so that the result can say that it never started."""
        events = self.of("event")
        while lost := [name for name in events if self.complete.get(f"{name}.after", name) not in events]:
            events = [name for name in events if name not in lost]
        return events

    def fields(self, entity: str) -> dict[str, Any]:
        properties = ENTITIES[self.specification.entities[entity]]
        given = (key for key in properties if f"{entity}.{key}" in self.complete)
        return {key: _converted(self.complete[f"{entity}.{key}"], properties[key]) for key in given}

    def options(self, entity: str) -> dict[str, Value]:
        kind = self.specification.entities[entity]
        own = properties_of_kind(kind, str(self.complete[f"{entity}.kind"]))
        return {key: _converted(self.complete[f"{entity}.{key}"], own[key]) for key in own if key not in ENTITIES[kind]}

    def weather(self, entity: str) -> dict[str, float]:
        """It stays in CARLA's units."""
        given = (key for key in ENTITIES["weather"] if f"{entity}.{key}" in self.complete)
        return {key: float(self.complete[f"{entity}.{key}"]) for key in given}

    def stack(self) -> dict[str, Value]:
        specification, stack = self.specification, {}
        for name, prop in specification.properties.items():
            if specification.kind_of(name) == "stack":
                stack[name.partition(".")[2]] = _converted(self.complete[name], replace(prop, unit=""))
        return stack

    def fault(self, name: str) -> Fault:
        fields = self.fields(name)
        kind, sensor = fields.pop("kind"), fields.pop("sensor", "")
        sensors = tuple(sensor.split(SENSOR_JOINER)) if sensor and needs_sensor(kind) else ()
        return Fault(name, kind, sensors, **fields, when=self._when(name), options=self.options(name))

    def actor(self, name: str) -> story.Actor:
        fields = self.fields(name)
        model = replace(
            self.specification.models[fields["model"]], **{key: fields[key] for key in SIZES if key in fields}
        )
        place: story.Placement
        if "approach" in fields:
            place = story.AtJunction(fields["approach"], fields["turn"], fields.get("at", 0.0), fields["lateral"])
        else:
            place = story.OnRoute(fields["at"], fields["lane"], fields["lateral"], fields["heading"])
        return story.Actor(name, model, place, fields["speed"])

    def event(self, name: str) -> story.StoryEvent:
        fields = self.fields(name)
        actions = tuple(_actions(fields, self.weather(name)))
        actor, after = fields.get("actor", ""), fields.get("after", "")
        return story.StoryEvent(name, actions, actor, self._when(name), after, fields["delay"])

    def expectation(self, name: str) -> Expectation:
        condition = self.specification.conditions[f"{name}.that"]
        formula = condition.formula(self.complete, self._renamed)
        return Expectation(name, formula, condition.text, self.fields(name)["weight"])

    def _when(self, entity: str) -> Formula | None:
        condition = self.specification.conditions.get(f"{entity}.when")
        return condition.formula(self.complete, self._renamed) if condition else None

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """An absent actor that is called `pedestrian` must not come to mean any pedestrian."""
        named = (name for name in ROLES if self.specification.entities.get(name) in {"actor", "hazard"})
        absent = [name for name in named if not self.specification.is_switched_on(name, self.complete)]
        return {self.ego_name: story.EGO} | {name: f"absent {name}" for name in absent}


def _actions(fields: dict[str, Any], weather: dict[str, float]) -> Iterator[story.Action]:
    if "heading" in fields:
        yield story.ChangeHeading(fields["heading"])
    if "speed" in fields:
        yield story.ChangeSpeed(fields["speed"], fields.get("acceleration"), fields.get("meet"))
    if "lane_change" in fields:
        yield story.ChangeLane(1 if fields["lane_change"] == "left" else -1, fields.get("over", _SIDEWAYS_SECONDS))
    if "lateral" in fields:
        yield story.ChangeLateral(fields["lateral"], fields.get("over", _SIDEWAYS_SECONDS))
    if fields.get("remove"):
        yield story.Remove()
    if "light" in fields:
        yield story.HoldLight(fields["light"])
    if weather:
        yield story.ChangeWeather(weather, fields.get("over", 0.0))
    if fields.get("end"):
        yield story.EndTest()


def _converted(value: Value, prop: Property) -> Value:
    if prop.type is Type.NUMBER:
        return to_si(float(value), prop.unit)
    return int(value) if prop.is_number else value
