"""Actions, as orders to the story engine. Each kind is a function here, under its element's name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Literal, cast

from anticarla_ros.model import Value, story, suggest
from anticarla_ros.model.story import EGO, Action, Dynamics, Order, Shape, SpeedOf
from anticarla_ros.openscenario.context import Context
from anticarla_ros.openscenario.entities import MAX_SPEED, assign_controller, check_controller
from anticarla_ros.openscenario.environment import read_weather
from anticarla_ros.openscenario.expressions import Scalar, as_boolean, as_number, as_text
from anticarla_ros.openscenario.nodes import Node
from anticarla_ros.openscenario.parameters import name_in, plain
from anticarla_ros.openscenario.positions import MAX_LENGTH, MAX_TIME, read_position, read_route, read_trajectory

_SHAPES = ("step", "linear", "sinusoidal", "cubic")
_WRAPPERS = ("LongitudinalAction", "LateralAction", "RoutingAction", "AppearanceAction")
_SIDES: Mapping[str, int] = {
    "any": 0,
    "leadingReferencedEntity": 1,
    "trailingReferencedEntity": -1,
    "leftToReferencedEntity": 1,
    "rightToReferencedEntity": -1,
}
_DOMAINS = ("longitudinal", "lateral")
_UNLIMITED = 1e6


def private_orders(context: Context, owner: Node, entity: str) -> Iterator[Order]:
    """For a <PrivateAction> on the entity that the file calls so."""
    actor = EGO if entity == context.ego else context.actors[entity].name
    node = owner.child(*_WRAPPERS, "ControllerAction", "ActivateControllerAction", *_PRIVATE)
    node = node.child(*_PRIVATE) if node.tag in _WRAPPERS else node
    if node.tag in _PRIVATE:
        yield Order(_PRIVATE[node.tag](context, node), actor)
    else:
        yield Order(_control(context, node, entity), actor)


def global_order(context: Context, owner: Node) -> Order:
    node = owner.child("EnvironmentAction", "EntityAction", "VariableAction", "ParameterAction")
    if node.tag == "EnvironmentAction":
        return Order(story.ChangeWeather(read_weather(context, node)))
    if node.tag != "EntityAction":
        return Order(_set_variable(context, node))
    actor, change = context.actor(node), node.child("AddEntityAction", "DeleteEntityAction")
    if change.tag == "AddEntityAction":
        return Order(_teleport(context, change), actor)
    if actor == EGO:
        raise change.unsupported("for the ego", "end the test with the <StopTrigger>")
    return Order(story.Remove(), actor)


def variable_named(context: Context, node: Node) -> str:
    """A parameter that an action changes, as in version 1.1 and before, is a variable with a `$` before its name."""
    is_parameter = node.tag.startswith("Parameter")
    name = f"${name_in(node, 'parameterRef')}" if is_parameter else node.text("variableRef")
    if name not in context.variables:
        fix = suggest(name, context.variables) if context.variables else "declare it at the top of the scenario"
        raise node.mistake(f"'{name}' is not declared; {fix}")
    return name


def value_for(variable: Value, node: Node) -> Value:
    """The element's `value`, in the type of the variable."""

    def convert(value: Scalar) -> Scalar:
        if variable in {"true", "false"}:
            return as_boolean(value)
        return as_text(value) if isinstance(variable, str) else as_number(value)

    return plain(node.get("value", convert))


def _set_variable(context: Context, node: Node) -> Action:
    name, change = variable_named(context, node), node.child("SetAction", "ModifyAction")
    if change.tag == "SetAction":
        return story.SetVariable(name, value_for(context.variables[name], change))
    if isinstance(context.variables[name], str):
        raise change.mistake(f"'{name}' is not a number, so it cannot be modified; use <SetAction>")
    rule = change.child("Rule").child("AddValue", "MultiplyByValue")
    return story.SetVariable(name, rule.number("value"), "add" if rule.tag == "AddValue" else "multiply")


def _control(context: Context, node: Node, entity: str) -> Action | None:
    """The stack is the ego's controller, whichever one the file names."""
    domains: list[bool] = []
    if node.tag == "ControllerAction":
        for assignment in node.all("AssignControllerAction"):
            assign_controller(context, entity, assignment)
            assignment.skip("activateLighting", "activateAnimation")
            domains += [True for name in _DOMAINS if assignment.boolean(f"activate{name.title()}", False)]
            if context.is_for_carla and entity != context.ego:
                check_controller(context, entity, assignment)
        _refuse_overrides(node)
    for activation in [node] if node.tag != "ControllerAction" else node.all("ActivateControllerAction"):
        activation.skip("controllerRef", "objectControllerRef", "lighting", "animation")
        domains += [activation.boolean(name) for name in _DOMAINS if activation.has(name)]
        node = activation
    if entity != context.ego:
        if any(domains):
            check_controller(context, entity, node)
        return None
    if sum(domains) == 1:
        node.warn("gives the ego's controller one of steering and speed, but the stack takes over both")
    return story.HandOver(any(domains)) if domains else None


def _refuse_overrides(action: Node) -> None:
    for override in action.all("OverrideControllerValueAction"):
        for pedal in override.all("Throttle", "Brake", "Clutch", "ParkingBrake", "SteeringWheel", "Gear"):
            pedal.skip()
            if pedal.boolean("active"):
                raise pedal.unsupported("that is active", 'write active="false", or use a fault on the actuators')


def _follow_exactly(node: Node) -> None:
    if node.word("followingMode", ("position", "follow"), "position") == "follow":
        node.warn("is followed exactly, although its followingMode is `follow`")


def _limits(owner: Node) -> story.Limits | None:
    if (bounds := owner.find("DynamicConstraints")) is None:
        return None
    if bounds.has("maxAccelerationRate") | bounds.has("maxDecelerationRate"):
        bounds.warn("has a limit on jerk, which is left out")
    keys = ("maxAcceleration", "maxDeceleration", "maxSpeed")
    return story.Limits(*(bounds.number(key, MAX_SPEED, low=0) for key in keys))


def _dynamics(node: Node) -> Dynamics:
    _follow_exactly(node)
    by = cast('Literal["time", "distance", "rate"]', node.word("dynamicsDimension", ("time", "distance", "rate")))
    return Dynamics(_shape(node), by, node.number("value", low=-_UNLIMITED if by == "rate" else 0, high=_UNLIMITED))


def _shape(node: Node) -> Shape:
    return cast("Shape", node.word("dynamicsShape", _SHAPES))


def _speed_of(node: Node, actor: str) -> tuple[float, SpeedOf]:
    value = node.number("value", None, -MAX_SPEED, MAX_SPEED)
    is_factor = node.word("speedTargetValueType", ("delta", "factor")) == "factor"
    return (0.0, SpeedOf(actor, value)) if is_factor else (value, SpeedOf(actor))


def _speed(context: Context, node: Node) -> Action:
    dynamics = _dynamics(node.child("SpeedActionDynamics"))
    target = node.child("SpeedActionTarget").child("AbsoluteTargetSpeed", "RelativeTargetSpeed")
    # In ScenarioRunner the value of a step says how long the action holds the speed.
    lasting = dynamics if context.is_for_carla and dynamics.shape == "step" and dynamics.by != "rate" else None
    if dynamics.by != "rate" and not dynamics.value:
        dynamics = replace(dynamics, shape="step")
    action = story.ChangeSpeed(0.0, dynamics=dynamics, lasting=lasting)
    if target.tag == "AbsoluteTargetSpeed":
        return replace(action, speed=target.number("value", None, -MAX_SPEED, MAX_SPEED))
    speed, relative = _speed_of(target, context.actor(target))
    return replace(action, speed=speed, relative=relative, continuous=target.boolean("continuous", False))


def _speed_profile(context: Context, node: Node) -> Action:
    _follow_exactly(node)
    node.child("SpeedProfileEntry")
    entries = list(node.all("SpeedProfileEntry"))
    speeds = tuple(entry.number("speed", None, -MAX_SPEED, MAX_SPEED) for entry in entries)
    durations = tuple(entry.number("time", None, 0, MAX_TIME) if entry.has("time") else None for entry in entries)
    return story.FollowSpeeds(speeds, durations, context.actor(node) if node.has("entityRef") else "", _limits(node))


def _lane_change(context: Context, node: Node) -> Action:
    dynamics = _dynamics(node.child("LaneChangeActionDynamics"))
    target = node.child("LaneChangeTarget").child("AbsoluteTargetLane", "RelativeTargetLane")
    offset = context.hand * node.number("targetLaneOffset", 0.0, -MAX_LENGTH, MAX_LENGTH)
    other = context.actor(target) if target.tag == "RelativeTargetLane" else ""
    return story.ChangeRoadOffset(dynamics, offset, target.whole("value"), other)


def _lane_offset(context: Context, node: Node) -> Action:
    limit = node.child("LaneOffsetActionDynamics")
    dynamics = Dynamics(_shape(limit), "acceleration", limit.number("maxLateralAcc", _UNLIMITED, low=0))
    target = node.child("LaneOffsetTarget").child("AbsoluteTargetLaneOffset", "RelativeTargetLaneOffset")
    other = context.actor(target) if target.tag == "RelativeTargetLaneOffset" else ""
    offset = context.hand * target.number("value", None, -MAX_LENGTH, MAX_LENGTH)
    return story.ChangeRoadOffset(dynamics, offset, None, other, node.boolean("continuous", False))


def is_on_road(node: Node) -> bool:
    """A lane's and a trajectory's coordinates count as the road's."""
    along_route = node.boolean("alongRoute", False)
    if not node.has("coordinateSystem"):
        return along_route
    return node.word("coordinateSystem", ("entity", "road", "lane", "trajectory")) != "entity"


def _keep_distance(context: Context, node: Node) -> Action:
    is_along = node.tag == "LongitudinalDistanceAction"
    time_gap = node.number("timeGap", 0.0, 0, MAX_TIME) if is_along else 0.0
    distance = node.number("distance", 0.0 if not is_along or node.has("timeGap") else None, -MAX_LENGTH, MAX_LENGTH)
    side = node.word("displacement", _SIDES, "trailingReferencedEntity" if is_along else "any")
    if context.is_for_carla and not is_along:
        side = -1 if distance > 0.0 else 1
    return story.KeepDistance(
        *(context.actor(node), "along" if is_along else "across", abs(distance), time_gap, side),
        *(node.boolean("freespace"), is_on_road(node), node.boolean("continuous"), _limits(node)),
    )


def _synchronise(context: Context, node: Node) -> Action:
    master = context.actor(node, "masterEntityRef")
    context.clamps_s = True
    targets = [read_position(context, node.child(tag)) for tag in ("TargetPositionMaster", "TargetPosition")]
    context.clamps_s = False
    action = story.Synchronise(
        master,
        targets[0],
        targets[1],
        tolerance=node.number("targetTolerance", 0.0, low=0),
        master_tolerance=node.number("targetToleranceMaster", 0.0, low=0),
    )
    if (final := node.find("FinalSpeed")) is None:
        return action
    final = final.child("AbsoluteSpeed", "RelativeSpeedToMaster")
    if steady := final.find("TargetDistanceSteadyState"):
        action = replace(action, steady_distance=steady.number("distance", low=0))
    elif steady := final.find("TargetTimeSteadyState"):
        action = replace(action, steady_time=steady.number("time", low=0))
    if final.tag == "AbsoluteSpeed":
        return replace(action, speed=final.number("value", None, 0, MAX_SPEED))
    speed, relative = _speed_of(final, master)
    return replace(action, speed=speed, relative=relative)


def _teleport(context: Context, node: Node) -> Action:
    return story.Teleport(read_position(context, node.child("Position")))


def _follow_trajectory(context: Context, node: Node) -> Action:
    (mode := node.child("TrajectoryFollowingMode")).word("followingMode", ("position", "follow"))
    owner, skip = node.find("TrajectoryRef") or node, node.number("initialDistanceOffset", 0.0, low=0)
    reference = node.child("TimeReference")
    if (timing := reference.find("Timing")) is None:
        reference.find("None")
        return story.FollowTrajectory(read_trajectory(context, owner), skip)
    _follow_exactly(mode)
    scale, offset = timing.number("scale", low=1e-6, high=MAX_TIME), timing.number("offset", None, -MAX_TIME, MAX_TIME)
    on_the_clock = timing.word("domainAbsoluteRelative", ("absolute", "relative")) == "absolute"
    trajectory = read_trajectory(context, owner, lambda time: time * scale + offset)
    return story.FollowTrajectory(trajectory, skip, on_the_clock)


def _only_looks(_context: Context, node: Node) -> None:
    node.skip()
    node.warn("is left out: our actors have no lamps or moving parts")


def _visibility(_context: Context, node: Node) -> None:
    if not all(node.boolean(name) for name in ("graphics", "sensors", "traffic")):
        raise node.unsupported("that hides an entity", "use a fault on the sensors")


_PRIVATE: Mapping[str, Callable[[Context, Node], Action | None]] = {
    "SpeedAction": _speed,
    "SpeedProfileAction": _speed_profile,
    "LongitudinalDistanceAction": _keep_distance,
    "LaneChangeAction": _lane_change,
    "LaneOffsetAction": _lane_offset,
    "LateralDistanceAction": _keep_distance,
    "SynchronizeAction": _synchronise,
    "TeleportAction": _teleport,
    "FollowTrajectoryAction": _follow_trajectory,
    "AssignRouteAction": lambda context, node: story.FollowRoute(read_route(context, node)),
    "AcquirePositionAction": lambda context, node: story.FollowRoute(
        (read_position(context, node.child("Position"), is_vertex=True),)
    ),
    "LightStateAction": _only_looks,
    "AnimationAction": _only_looks,
    "VisibilityAction": _visibility,
}
