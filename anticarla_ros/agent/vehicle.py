"""From an agent file's `vehicle` to CARLA's blueprint and the body that the embedded simulator drives."""

import logging
import math
from dataclasses import replace
from difflib import get_close_matches

from anticarla_ros.agent.schema import VehicleSection
from anticarla_ros.catalogue import load_catalogue
from anticarla_ros.model import Agent, Body, InputError, Place, Sensor, SensorKind, suggest

_log = logging.getLogger(__name__)

_SIZES = ("length", "width", "height")
_WHEELBASES_AHEAD = {"center": 0.0, "centre": 0.0, "rear_axle": -0.5, "front_axle": 0.5}
"""The axles are equally far from the middle of the box."""


def read_vehicle(section: VehicleSection, place: Place, simulator: str) -> tuple[str, Body]:
    """What the section leaves out comes from its model, or else from the bundled model that is nearest in size."""
    given = section.model_dump(exclude={"model", "origin"}, exclude_none=True)
    named = _named(section.model, place) if section.model else None
    blueprint, base = named or _nearest(given)
    if section.model and not named:
        blueprint = section.model
        if simulator == "embedded" and not given.keys() >= set(_SIZES):
            models = ", ".join(load_catalogue().bodies)
            fix = f"name a model ({models}), or write {{model: {blueprint}, length: ..., width: ..., height: ...}}"
            driven = f"does not know '{blueprint}', and drives a {base.actor_class.name.lower()}"
            _log.warning("%s: the embedded simulator %s in its place; %s", place, driven, fix)
    if simulator == "carla" and given:
        _log.warning("%s: CARLA drives %s as it is built, and ignores %s", place, blueprint, ", ".join(given))
    if "max_steer" in given:
        given["max_steer"] = math.radians(given["max_steer"])
    body = replace(base, **given)
    if "wheelbase" not in given:
        body = replace(body, wheelbase=base.wheelbase * (body.length / base.length))
    if body.wheelbase > body.length:
        lengths = f"'wheelbase' is {body.wheelbase:g} m, but the vehicle is only {body.length:g} m long"
        raise InputError(place, f"{lengths}; shorten it, or give 'length'")
    origin = _WHEELBASES_AHEAD[section.origin] * body.wheelbase if isinstance(section.origin, str) else section.origin
    if abs(origin) > body.length / 2:
        limit = f"{body.length / 2:g}"
        raise InputError(place, f"'origin' is outside the vehicle; give -{limit} to {limit} m ahead of its middle")
    return blueprint, replace(body, origin=origin)


def _named(name: str, place: Place) -> tuple[str, Body] | None:
    """The blueprint and body of a model, or of a blueprint that a model has."""
    catalogue, word = load_catalogue(), name.lower()
    if word == Agent.vehicle:
        return word, Body()
    model = catalogue.get(word) or catalogue.with_blueprint(word)
    if model and model.name in catalogue.bodies:
        return model.blueprint, catalogue.bodies[model.name]
    if model or get_close_matches(word, catalogue.bodies, cutoff=0.75):
        raise InputError(place, f"'{name}' is not a vehicle of the catalogue; {suggest(name, catalogue.bodies)}")
    return None


def _nearest(given: dict[str, float]) -> tuple[str, Body]:
    catalogue = load_catalogue()
    others = ((catalogue[name].blueprint, body) for name, body in catalogue.bodies.items() if name != "car")

    def difference(vehicle: tuple[str, Body]) -> float:
        return sum(abs(math.log(given[size] / getattr(vehicle[1], size))) for size in _SIZES if size in given)

    # A small robot is no bicycle: only the name makes a two-wheeler.
    cars = (vehicle for vehicle in others if not vehicle[1].actor_class.is_vulnerable)
    return min([(Agent.vehicle, Body()), *cars], key=difference)


def refit(sensor: Sensor, body: Body) -> Sensor:
    """Moves a camera or lidar of the default rig, to keep its distance from this body's front and roof."""
    if sensor.kind in {SensorKind.GNSS, SensorKind.IMU}:
        return sensor
    usual, mount = Body(), sensor.mount
    forward, up = (body.length - usual.length) / 2 - body.origin, body.height - usual.height
    return replace(sensor, mount=replace(mount, x=mount.x + forward, z=mount.z + up))
