"""The storyboard: its opening, and its stories, acts, groups of manoeuvres and manoeuvres as groups of events."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from anticarla_ros.model import suggest
from anticarla_ros.model.story import (
    EGO,
    ChangeSpeed,
    ChangeWeather,
    FollowTrajectory,
    Group,
    HandOver,
    Order,
    Remove,
    StoryEvent,
    Teleport,
)
from anticarla_ros.model.triggers import Trigger
from anticarla_ros.openscenario.actions import global_order, private_orders
from anticarla_ros.openscenario.conditions import NEVER, read_trigger, triggering_entities
from anticarla_ros.openscenario.context import Context
from anticarla_ros.openscenario.nodes import Node
from anticarla_ros.openscenario.parameters import with_parameters

MAX_PARTS = 10_000

_PARTS = {"Storyboard": "Story", "Story": "Act", "Act": "ManeuverGroup", "ManeuverGroup": "Maneuver"}
_PARTS |= {"Maneuver": "Event", "Event": "Action"}
_KINDS = {tag[0].lower() + tag[1:]: tag for tag in _PARTS.values()}
_PRIORITIES: Mapping[str, Any] = {"overwrite": "override", **{name: name for name in ("override", "parallel", "skip")}}


def read_opening(context: Context, actions: Node) -> list[tuple[Order, Node]]:
    """<Init> has no order of its own. Speeds come first, and an actor is placed before anything refers to it."""
    found = [(global_order(context, node), node) for node in actions.all("GlobalAction")]
    for private in actions.all("Private"):
        context.actor(private)
        for node in private.all("PrivateAction"):
            found += [(order, node) for order in private_orders(context, node, private.text("entityRef"))]
    waiting, ordered = sorted(found, key=lambda pair: _rank(pair[0])), []
    needs = {id(node): _referred_to(context, node) - {order.actor} for order, node in waiting}
    while waiting:
        unplaced = {order.actor for order, _ in waiting if isinstance(order.action, Teleport | FollowTrajectory)}
        index = next(
            i for i, (_, node) in enumerate([*waiting, (None, None)]) if not needs.get(id(node), set()) & unplaced
        )
        if index == len(waiting) or (_rank(waiting[index][0]) > 2 and unplaced):
            raise waiting[0][1].mistake("these entities are each placed relative to the other; give one a fixed place")
        ordered.append(waiting.pop(index))
    return ordered


def _rank(order: Order) -> int:
    match order.action:
        case ChangeSpeed(relative=None, dynamics=dynamics) if dynamics and dynamics.shape == "step":
            return 0
        case Teleport():
            return 1
        case FollowTrajectory():
            return 2
    return 4 if isinstance(order.action, Remove) else 3


def _referred_to(context: Context, action: Node) -> set[str]:
    """The actors that its positions are relative to. The attribute may be a parameter."""
    elements = (
        each for each in action.element.iter() if each.tag.startswith("Relative") and each in action.reading.read
    )
    return {context.actor(replace(action, element=each)) for each in elements if each.tag.endswith("Position")}


@dataclass
class _Part:
    """An element of the storyboard. `path` has the file's names from the story down, and `name` is unique."""

    node: Node
    path: tuple[str, ...]
    name: str
    parts: list["_Part"] = field(default_factory=list)


class StoryboardReader:
    """It first lists all elements, since a trigger may refer to a later one."""

    def __init__(self, context: Context, storyboard: Node) -> None:
        self._context = context
        self._all: list[_Part] = []
        self._names: set[str] = set()
        self._stories = self._list(storyboard, ())
        self.on_ego: list[tuple[Order, Node]] = []
        """The orders that events give to the ego."""

    def groups(self) -> tuple[Group, ...]:
        return tuple(self._group(story, (), can_start=True) for story in self._stories)

    def trigger(self, owner: Node, tag: str, near: tuple[str, ...] = ()) -> Trigger | None:
        if (node := owner.find(tag)) is None:
            return None
        return read_trigger(self._context, node, lambda condition: self._find(condition, near))

    def _list(self, owner: Node, path: tuple[str, ...]) -> list[_Part]:
        parts, tag = [], _PARTS.get(owner.tag)
        for child in owner.all(tag, *["CatalogReference"] * (tag == "Maneuver")) if tag else ():
            node = self._context.entry(child, "Maneuver") if tag == "Maneuver" else with_parameters(child)
            own = node.text("name", "") or f"{tag} on line {node.place.line}"
            name = plain = own if tag == "Event" else f"<{tag}> {own}"
            while name in self._names:
                name = f"{plain} ({len(self._names)})" if name == plain else f"{name}'"
            self._names.add(name)
            if len(self._names) > MAX_PARTS:
                raise node.mistake(f"the storyboard has more than the limit of {MAX_PARTS:,} parts; split it")
            self._all.append(part := _Part(node, (*path, own), name))
            part.parts = self._list(node, part.path)
            parts.append(part)
        return parts

    def _find(self, condition: Node, near: tuple[str, ...]) -> str:
        """Of several with one name, it means the one that shares most of its path with the condition."""
        tag, wanted = condition.word("storyboardElementType", _KINDS), condition.text("storyboardElementRef")
        tail, of_kind = tuple(wanted.split("::")), [part for part in self._all if part.node.tag == tag]
        found = [part for part in of_kind if part.path[-len(tail) :] == tail or part.path[-1] == wanted]
        if not found:
            fix = suggest(wanted, (part.path[-1] for part in of_kind))
            raise condition.mistake(f"there is no <{tag}> '{wanted}'; {fix}")
        for depth in range(len(near), -1, -1):
            nearest = [part for part in found if part.path[:depth] == near[:depth]]
            if len(nearest) == 1:
                return nearest[0].name
        raise condition.mistake(f"more than one <{tag}> is called '{wanted}'; write {'::'.join(found[0].path)}")

    def _group(self, part: _Part, entities: Sequence[str], *, can_start: bool, trigger: Node | None = None) -> Group:
        node, start, stop, runs = part.node, None, None, 1
        if node.tag == "Act":
            start, stop = (self.trigger(node, tag, part.path) for tag in ("StartTrigger", "StopTrigger"))
            trigger, can_start = node.find("StartTrigger"), _can_fire(start or None)
        if node.tag == "ManeuverGroup":
            runs, entities = _runs(node), self._actors(node.child("Actors"), trigger)
        if node.tag == "Maneuver":
            return Group(part.name, (), tuple(self._event(each, entities, can_start=can_start) for each in part.parts))
        groups = tuple(self._group(each, entities, can_start=can_start, trigger=trigger) for each in part.parts)
        return Group(part.name, groups, (), start or None, stop or (), runs)

    def _actors(self, actors: Node, trigger: Node | None) -> list[str]:
        names = [each.text("entityRef") for each in actors.all("EntityRef") if self._context.actor(each)]
        if actors.boolean("selectTriggeringEntities", False) and trigger:
            if len(triggering := triggering_entities(self._context, trigger)) > 1:
                raise actors.unsupported("that selects among several triggering entities", "list the actors")
            names += triggering
        return list(dict.fromkeys(names))

    def _event(self, part: _Part, entities: Sequence[str], *, can_start: bool) -> StoryEvent:
        node, start = part.node, self.trigger(part.node, "StartTrigger", part.path) or None
        node.child("Action")
        orders = tuple(replace(order, name=each.name) for each in part.parts for order in self._orders(each, entities))
        is_seen = any(
            isinstance(each.action, ChangeWeather) or each.actor not in {"", EGO} for each in orders if each.action
        )
        priority = node.word("priority", _PRIORITIES)
        return StoryEvent(
            part.name,
            orders=orders,
            trigger=start,
            # ScenarioRunner runs all events side by side.
            priority="parallel" if self._context.is_for_carla else priority,
            runs=_runs(node),
            is_reported=is_seen and can_start and _can_fire(start),
        )

    def _orders(self, part: _Part, entities: Sequence[str]) -> Iterator[Order]:
        if not len(part.node.element):
            yield Order(None)
            return
        node = part.node.child("PrivateAction", "GlobalAction")
        if node.tag == "GlobalAction":
            orders = [global_order(self._context, node)]
        elif not entities:
            raise node.mistake("this action has no actor; add an <EntityRef> to the <Actors> of its <ManeuverGroup>")
        else:
            orders = [order for entity in entities for order in private_orders(self._context, node, entity)]
        self.on_ego += [(order, node) for order in orders if order.actor == EGO and order.action]
        yield from orders


def hands_over(order: Order) -> bool:
    return isinstance(order.action, HandOver) and order.action.to_stack


def _runs(node: Node) -> int:
    if (runs := node.whole("maximumExecutionCount", 1)) < 1:
        raise node.mistake(f"maximumExecutionCount cannot be {runs}; use 1 or more")
    return runs


def _can_fire(trigger: Trigger | None) -> bool:
    """False if the parameters have decided against it."""
    return trigger is None or any(NEVER not in group for group in trigger)
