"""Vehicles, pedestrians and objects as actors, their controllers, and which of them is the ego."""

from collections.abc import Mapping
from dataclasses import replace

from anticarla_ros.catalogue import load_catalogue, usual_model
from anticarla_ros.model import ActorClass, ActorKind, ActorModel, suggest
from anticarla_ros.model.story import EGO, Actor, EgoRole
from anticarla_ros.openscenario.context import Context
from anticarla_ros.openscenario.nodes import Node

MAX_ENTITIES = 500
MAX_SPEED = 150.0  # m/s
EGO_PROPERTY = ("type", "ego_vehicle")
"""ScenarioRunner marks the ego with it."""

_MAX_SIZE, _MIN_SIZE = 100.0, 0.05  # m
_TALLEST_CHILD = 1.4  # m
_WHEELBASES = (0.3, 0.6, 1.0)  # the least, the usual and the greatest share of a vehicle's length
_EGO_NAMES = frozenset({"ego", "hero", "ego_vehicle", "egovehicle"})
_VEHICLES: Mapping[str, ActorClass] = {
    **{name: ActorClass[name.upper()] for name in ("car", "van", "truck", "bus", "motorbike", "bicycle")},
    **dict.fromkeys(("trailer", "semitrailer"), ActorClass.TRUCK),
    **dict.fromkeys(("train", "tram"), ActorClass.BUS),
}
_PEDESTRIANS = {"pedestrian": ActorClass.ADULT, "wheelchair": ActorClass.ADULT, "animal": ActorClass.ANIMAL}
_STRAIGHT_ON = "vehicle_longitudinal_control"
_SCRIPT_FOLLOWERS = frozenset({_STRAIGHT_ON, "npc_vehicle_control", "simple_vehicle_control", "pedestrian_control"})
"""ScenarioRunner's controllers that do what the story's actions say."""


def read_entities(context: Context, ego: str) -> EgoRole:
    """Fills in the context's actors and controllers. `ego` is the user's choice, or empty."""
    entities, bodies = context.root.child("Entities"), dict[str, Node]()
    for node in entities.all("ScenarioObject"):
        if (name := node.text("name")) in bodies or not name:
            raise node.mistake(f"the name '{name}' is empty or taken; give this entity another")
        if len(bodies) == MAX_ENTITIES:
            raise node.mistake(f"there are more than the limit of {MAX_ENTITIES} entities; drop some")
        bodies[name] = context.resolve(node, "Vehicle", "Pedestrian", "MiscObject")
        context.actors[name] = _actor(context, name, bodies[name])
        for assigned in node.all("ObjectController"):
            assign_controller(context, name, assigned)
    context.ego = _choose_ego(entities, bodies, ego)
    if EGO in context.actors and context.ego != EGO:
        context.actors[EGO] = replace(context.actors[EGO], name=f"{EGO} (not under test)")
    actor = context.actors[context.ego]
    return EgoRole(actor, _wheelbase(bodies[context.ego], actor.model.length))


def assign_controller(context: Context, entity: str, owner: Node) -> None:
    controller = context.controllers[entity] = context.resolve(owner, "Controller")
    controller.skip()
    if context.is_for_carla and properties_of(controller).get("module") == _STRAIGHT_ON:
        context.actors[entity] = replace(context.actors[entity], keeps_heading=True)


def check_controller(context: Context, entity: str, activation: Node) -> None:
    """Of an entity that is not the ego. Only the story can move it."""
    controller = context.controllers.get(entity)
    if controller and not (context.is_for_carla and properties_of(controller).get("module") in _SCRIPT_FOLLOWERS):
        what = f"for {entity}, which the controller '{controller.element.get('name')}' would then drive,"
        raise activation.unsupported(what, f"remove it, or let the stack drive {entity} with `--ego {entity}`")


def properties_of(owner: Node) -> dict[str, str]:
    """They are for other programs, but for the few that we look up."""
    found = {}
    for properties in owner.all("Properties"):
        properties.skip()
        for each in properties.all("Property"):
            each.skip()
            found[each.element.get("name", "")] = each.element.get("value", "")
    return found


def _actor(context: Context, name: str, body: Node) -> Actor:
    box = body.child("BoundingBox")
    size, centre = box.child("Dimensions"), box.child("Center")
    length, width, height = (
        max(size.number(key, None, 0, _MAX_SIZE), _MIN_SIZE) for key in ("length", "width", "height")
    )
    ahead, left = (centre.number(key, None, -_MAX_SIZE, _MAX_SIZE) for key in ("x", "y"))
    centre.skip("z")
    properties_of(body)
    usual = usual_model(_class_of(body, height))
    model = _with_limits(replace(usual, length=length, width=width, height=height), body)
    if not context.is_for_carla:
        return Actor(name, model, None, centre=(ahead, left))
    # ScenarioRunner takes the body from the blueprint, whose origin is its middle. The boxes of its files are dummies.
    blueprint = body.text("model", "") or body.text("name", "")
    known = load_catalogue().with_blueprint(blueprint) or (None if usual.actor_class <= ActorClass.BUS else usual)
    if known and body.tag != "MiscObject":
        model = replace(model, length=known.length, width=known.width, height=known.height)
    model = replace(model, blueprint=blueprint if "." in blueprint else model.blueprint)
    return Actor(name, model, None, keeps_heading=usual.actor_class.kind is ActorKind.PEDESTRIAN)


def _class_of(body: Node, height: float) -> ActorClass:
    if body.tag == "Vehicle":
        return body.word("vehicleCategory", _VEHICLES)
    if body.tag == "Pedestrian":
        found = body.word("pedestrianCategory", _PEDESTRIANS)
        return ActorClass.CHILD if found is ActorClass.ADULT and height < _TALLEST_CHILD else found
    category = body.text("miscObjectCategory")
    if category in {"roadMark", "crosswalk", "parkingSpace", "patch", "wind"}:
        raise body.unsupported(f"of the category {category}, which a car can drive over,")
    return {"barrier": ActorClass.BARRIER, "railing": ActorClass.BARRIER}.get(category, ActorClass.DEBRIS)


def _with_limits(model: ActorModel, body: Node) -> ActorModel:
    for part in body.all("Axles", "TrailerHitch", "TrailerCoupler"):
        part.skip()
    for trailer in body.all("Trailer"):
        if (towed := trailer.find("TrailerRef")) is None or towed.text("entityRef"):
            raise trailer.unsupported("that is towed", "remove it, or make the vehicle as long as both")
    if (limits := body.find("Performance")) is None:
        return replace(model, max_speed=MAX_SPEED, max_acceleration=1e9, max_deceleration=1e9)
    if limits.has("maxAccelerationRate") | limits.has("maxDecelerationRate"):
        limits.warn("has a limit on jerk, which is left out")
    speed, up, down = (limits.number(key, low=0) for key in ("maxSpeed", "maxAcceleration", "maxDeceleration"))
    return replace(model, max_speed=min(speed, MAX_SPEED), max_acceleration=up, max_deceleration=down)


def _choose_ego(entities: Node, bodies: Mapping[str, Node], wanted: str) -> str:
    vehicles = [name for name, body in bodies.items() if body.tag == "Vehicle"]
    if not vehicles:
        raise entities.mistake("there is no vehicle for the stack to drive; add one")
    if wanted and wanted not in vehicles:
        raise entities.mistake(f"there is no vehicle '{wanted}' to be the ego; {suggest(wanted, vehicles)}")
    marked = [name for name in vehicles if EGO_PROPERTY in properties_of(bodies[name]).items()]
    found = [wanted] if wanted else marked or [name for name in vehicles if name.lower() in _EGO_NAMES] or vehicles
    if len(found) > 1:
        fix = 'name it with `--ego NAME`, or in a scene file with `track { ego: "NAME" }`'
        raise entities.mistake(f"it is not clear which of {', '.join(found[:12])} is the ego; {fix}")
    return found[0]


def _wheelbase(body: Node, length: float) -> float:
    axles = [axle for block in body.all("Axles") for axle in block.all("FrontAxle", "RearAxle")]
    places = []
    for axle in axles:
        axle.skip()
        places.append(axle.number("positionX", 0.0))
    least, usual, most = (share * length for share in _WHEELBASES)
    return found if least <= (found := max(places, default=0.0) - min(places, default=0.0)) <= most else usual
