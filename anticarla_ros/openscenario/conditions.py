"""Triggers and their conditions. Each kind of condition is a function here, under its element's name."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from anticarla_ros.model import RATE, ActorKind, Operator, triggers
from anticarla_ros.model.formula import Compound, Formula, Number, Signal
from anticarla_ros.model.positions import Position
from anticarla_ros.model.story import EGO
from anticarla_ros.model.triggers import Check, Condition, Holds, Separation, Trigger
from anticarla_ros.openscenario.actions import is_on_road, value_for, variable_named
from anticarla_ros.openscenario.context import Context
from anticarla_ros.openscenario.nodes import Node
from anticarla_ros.openscenario.parameters import RULES, declared_in, meets, name_in
from anticarla_ros.openscenario.positions import MAX_TIME, read_position

CRITERION = "criteria_"
"""In ScenarioRunner's files, a condition whose name begins so is no trigger, but asks for a check."""
NEVER = Condition(())

FindElement = Callable[[Node], str]
"""Gives the story's name for the element that a <StoryboardElementStateCondition> refers to."""

_EDGES: Mapping[str, Any] = {"none": "none", "rising": "rising", "falling": "falling", "risingOrFalling": "either"}
_STATES: Mapping[str, Any] = {
    **{f"{name}State": name for name in ("standby", "running", "complete")},
    **{f"{name}Transition": name for name in ("start", "end", "stop", "skip")},
}
_AXES: Mapping[str, Literal["shortest", "along", "across"]] = {
    "cartesianDistance": "shortest",
    "euclidianDistance": "shortest",
    "longitudinal": "along",
    "lateral": "across",
}
_KINDS = {"vehicle": ActorKind.VEHICLE, "pedestrian": ActorKind.PEDESTRIAN, "miscellaneous": ActorKind.STATIC}
_ALL = -100, 100  # lanes
_SLACK = {"time": 1e-6, "speed": 1e-4, "acceleration": 1e-2}
"""Within this a signal equals a number. Frames hold speeds in 32 bits."""


def read_trigger(context: Context, trigger: Node, find: FindElement) -> Trigger:
    groups = []
    for group in trigger.all("ConditionGroup"):
        group.child("Condition")
        conditions = [node for node in group.all("Condition") if not is_criterion(node)]
        if conditions:
            groups.append(tuple(_condition(context, node, find) for node in conditions))
    return tuple(groups)


def is_criterion(condition: Node) -> bool:
    if found := condition.element.get("name", "").startswith(CRITERION):
        condition.skip()
    return found


def triggering_entities(context: Context, trigger: Node) -> set[str]:
    """By the file's names."""
    conditions = (node for group in trigger.all("ConditionGroup") for node in group.all("Condition"))
    lists = (
        by_entity.child("TriggeringEntities") for node in conditions for by_entity in node.all("ByEntityCondition")
    )
    return {entity.text("entityRef") for each in lists for entity in each.all("EntityRef") if context.actor(entity)}


def _condition(context: Context, node: Node, find: FindElement) -> Condition:
    edge, delay = node.word("conditionEdge", _EDGES, "none"), node.number("delay", 0.0, 0, MAX_TIME)
    # ScenarioRunner takes no edges: each condition waits until it has held once.
    if context.is_for_carla:
        edge = "once"
    kind = node.child("ByEntityCondition", "ByValueCondition")
    if kind.tag == "ByValueCondition":
        check = _by_value(context, kind, find)
        if isinstance(check, bool):
            return Condition((), edge, delay, needs_all=True) if check else NEVER
        return Condition((check,), edge, delay)
    entities, test = kind.child("TriggeringEntities"), kind.child("EntityCondition").child(*_BY_ENTITY)
    entities.child("EntityRef")
    checks = (_BY_ENTITY[test.tag](context, test, context.actor(entity)) for entity in entities.all("EntityRef"))
    return Condition(tuple(checks), edge, delay, entities.word("triggeringEntitiesRule", ("any", "all")) == "all")


def _by_value(context: Context, owner: Node, find: FindElement) -> Check | bool:
    tags = ("SimulationTimeCondition", "StoryboardElementStateCondition", "VariableCondition", "ParameterCondition")
    node = owner.child(*tags)
    if node.tag == "SimulationTimeCondition":
        time = node.number("value")
        return _compared(Signal("time"), node, round(time * RATE) / RATE if node.text("rule") == "equalTo" else time)
    if node.tag == "StoryboardElementStateCondition":
        return triggers.InState(find(node), node.word("state", _STATES))
    if node.tag == "ParameterCondition" and f"${name_in(node, 'parameterRef')}" not in context.variables:
        return meets(node.parameters[declared_in(node.parameters, node, "parameterRef")], node)
    name = variable_named(context, node)
    return triggers.VariableIs(name, node.word("rule", RULES), value_for(context.variables[name], node))


def _compared(formula: Formula, node: Node, value: float) -> Holds:
    rule, slack = node.word("rule", RULES), _SLACK[formula.name if isinstance(formula, Signal) else "speed"]
    if rule in {Operator.EQUAL, Operator.UNEQUAL}:
        apart = Compound(Operator.ABS, (Compound(Operator.SUBTRACT, (formula, Number(value))),))
        return Holds(Compound(Operator.AT_MOST if rule is Operator.EQUAL else Operator.GREATER, (apart, Number(slack))))
    bound = value + (slack if rule in {Operator.AT_MOST, Operator.GREATER} else -slack)
    return Holds(Compound(rule, (formula, Number(bound))))


def _motion(context: Context, node: Node, actor: str) -> Check:
    node.word("direction", ("longitudinal",), "longitudinal")
    formula: Formula = Signal("acceleration" if node.tag == "AccelerationCondition" else "speed", (actor,))
    if node.tag == "RelativeSpeedCondition":
        formula = Compound(Operator.SUBTRACT, (formula, Signal("speed", (context.actor(node),))))
    return _compared(formula, node, node.number("value"))


def _separation(context: Context, node: Node, actor: str) -> Check:
    target: str | Position
    if node.tag == "TimeToCollisionCondition":
        other = node.child("TimeToCollisionConditionTarget").child("EntityRef", "Position")
        target = context.actor(other) if other.tag == "EntityRef" else read_position(context, other)
    elif node.tag == "DistanceCondition":
        target = read_position(context, node.child("Position"))
    else:
        target = context.actor(node)
    measures: Mapping[str, Any] = {"TimeToCollisionCondition": "ttc", "TimeHeadwayCondition": "headway"}
    on_road = is_on_road(node)
    node.skip("routingAlgorithm")
    axis = node.word("relativeDistanceType", _AXES, "longitudinal" if on_road else "euclidianDistance")
    test = node.word("rule", RULES), node.number("value"), measures.get(node.tag, "distance")
    return Separation(actor, target, *test, axis, on_road, node.boolean("freespace"))


def _reach(context: Context, node: Node, actor: str) -> Check:
    return Separation(actor, read_position(context, node.child("Position")), Operator.LESS, node.number("tolerance"))


def _collision(context: Context, node: Node, actor: str) -> Check:
    other = node.child("EntityRef", "ByType")
    if other.tag == "EntityRef":
        return triggers.Touching(actor, (context.actor(other),))
    kind = other.word("objectType" if other.has("objectType") else "type", _KINDS)
    return triggers.Touching(actor, _others(context, actor, kind))


def _others(context: Context, actor: str, kind: ActorKind | None = None) -> tuple[str, ...]:
    found = ((name, each) for name, each in context.actors.items() if kind in {None, each.model.actor_class.kind})
    names = (EGO if name == context.ego else each.name for name, each in found)
    return tuple(name for name in names if name != actor)


def _clearance(context: Context, node: Node, actor: str) -> Check:
    lanes = []
    for each in node.all("RelativeLaneRange"):
        first, last = (each.whole(end) if each.has(end) else far for end, far in zip(("from", "to"), _ALL, strict=True))
        if last < first:
            raise each.mistake(f"`from` is {first}, which is above `to`; swap them")
        lanes.append((first, last))
    named = [context.actor(each) for each in node.all("EntityRef")]
    others = tuple(name for name in _others(context, actor) if name in named or not named)
    ways = node.number("distanceForward", 0.0, low=0), node.number("distanceBackward", 0.0, low=0)
    flags = node.boolean("oppositeLanes"), node.boolean("freeSpace")
    return triggers.Clear(actor, others, *ways, tuple(lanes or [_ALL]), *flags)


def _angle(context: Context, node: Node, actor: str) -> Check:
    node.word("angleType", ("heading",))
    node.word("coordinateSystem", ("world",), "world")
    return triggers.Facing(actor, context.hand * node.number("angle"), node.number("angleTolerance", low=0))


def _remains(_context: Context, node: Node, actor: str) -> Check:
    states: Mapping[str, Any] = {"StandStillCondition": "standing", "EndOfRoadCondition": "end_of_road"}
    return triggers.Remains(actor, states.get(node.tag, "off_road"), node.number("duration", low=0))


_BY_ENTITY: Mapping[str, Callable[[Context, Node, str], Check]] = {
    **dict.fromkeys(("SpeedCondition", "RelativeSpeedCondition", "AccelerationCondition"), _motion),
    **dict.fromkeys(("RelativeDistanceCondition", "DistanceCondition"), _separation),
    **dict.fromkeys(("TimeHeadwayCondition", "TimeToCollisionCondition"), _separation),
    **dict.fromkeys(("StandStillCondition", "EndOfRoadCondition", "OffroadCondition"), _remains),
    "TraveledDistanceCondition": lambda _, node, actor: triggers.Travelled(actor, node.number("value")),
    "ReachPositionCondition": _reach,
    "CollisionCondition": _collision,
    "AngleCondition": _angle,
    "RelativeClearanceCondition": _clearance,
}
