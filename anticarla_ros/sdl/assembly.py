"""From a value for every property to a `Scene`, in SI units."""

from typing import Any

from anticarla_ros.model import EgoStart, Fault, Hazard, Route, Scene, Scoring, Town, Traffic, Value, Values, Weather
from anticarla_ros.sdl.properties import ENTITIES, NO_KIND, SENSOR_JOINER, Property, Type, needs_sensor
from anticarla_ros.sdl.specification import Specification
from anticarla_ros.sdl.units import to_si


def assemble(specification: Specification, complete: Values, seed: int, town: Town, route: Route) -> Scene:
    """`complete` has its defaults filled in."""

    def fields(entity: str) -> dict[str, Any]:
        properties = ENTITIES[specification.entities[entity]]
        given = (key for key in properties if f"{entity}.{key}" in complete)
        return {key: _converted(complete[f"{entity}.{key}"], properties[key]) for key in given}

    def present(kind: str) -> list[str]:
        return [entity for entity in specification.names_of(kind) if complete[f"{entity}.kind"] != NO_KIND]

    track, scoring = fields("track"), fields("scoring")
    profile = scoring.pop("profile")
    changed = {key: float(value) for key, value in scoring.items() if value != ENTITIES["scoring"][key].default}
    return Scene(
        name=specification.name,
        seed=track.get("seed", seed),
        town=town,
        route=route,
        target_speed=track["target_speed"],
        duration=track["duration"],
        # Weather stays in CARLA's units.
        weather=Weather(**{key: float(complete[f"weather.{key}"]) for key in ENTITIES["weather"]}),
        traffic=Traffic(**fields("traffic")),
        ego=EgoStart(**fields("ego")),
        scoring=Scoring(profile, changed),
        hazards=tuple(Hazard(entity, **fields(entity)) for entity in present("hazard")),
        faults=tuple(_fault(entity, **fields(entity)) for entity in present("fault")),
    )


def _converted(value: Value, prop: Property) -> Value:
    if prop.type is Type.NUMBER:
        return to_si(float(value), prop.unit)
    return int(value) if prop.is_number else value


def _fault(name: str, kind: str, sensor: str = "", **fields: float) -> Fault:
    return Fault(name, kind, tuple(sensor.split(SENSOR_JOINER)) if sensor and needs_sensor(kind) else (), **fields)
