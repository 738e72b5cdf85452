"""One scenario file, with a value for each parameter, as the parts of a scene."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from anticarla_ros.model import Operator, Place, Route, Town
from anticarla_ros.model.formula import Compound, Expectation, Number, Signal, Temporal
from anticarla_ros.model.positions import InWorld
from anticarla_ros.model.story import (
    EGO,
    ChangeSpeed,
    ChangeWeather,
    EgoRole,
    FollowRoute,
    FollowSpeeds,
    FollowTrajectory,
    HandOver,
    Order,
    Story,
    Teleport,
)
from anticarla_ros.model.triggers import Condition, Holds, InState, Separation, Trigger
from anticarla_ros.openscenario.conditions import CRITERION, is_criterion
from anticarla_ros.openscenario.context import Context
from anticarla_ros.openscenario.entities import read_entities
from anticarla_ros.openscenario.environment import read_weather
from anticarla_ros.openscenario.nodes import Node
from anticarla_ros.openscenario.parameters import TYPES, plain
from anticarla_ros.openscenario.storyboard import StoryboardReader, hands_over, read_opening
from anticarla_ros.roads import MapError
from anticarla_ros.story.lanes import lane_for
from anticarla_ros.story.mission import ego_at_start
from anticarla_ros.story.roadway import lanes_through
from anticarla_ros.story.stage import Unfit

TIME_CAP = 120.0
"""Seconds after which a story ends, unless its stop trigger names a time."""
MAX_DURATION = 3700.0  # s
TARGET_SPEED = 40 / 3.6
"""For an ego that the file gives no speed."""
SPEED_PROPERTY = "anticarla_target_speed"
"""In m/s, among the properties of the ego's controller. Our exports have it."""

_AT_REST = 0.01  # m/s
_SPARE_ROUTE = 1.3, 100.0  # as a factor, and in metres
_LONGEST_ROUTE = 20_000.0  # m
_SHORTEST_ROUTE = 10.0  # m
_NEXT_TURN = 100.0  # m
_CRITERIA: Mapping[str, tuple[str, ...]] = {
    "stop_infraction": ("RunningStopTest",),
    "red_light": ("RunningRedLightTest",),
    "outside_route_lanes": ("WrongLaneTest", "OnSidewalkTest", "OffRoadTest", "KeepLaneTest"),
    "solid_line": ("KeepLaneTest",),
}
"""Each of our checks, and the criteria of ScenarioRunner that ask for it. Collisions are always checked."""


@dataclass(frozen=True)
class Compiled:
    town: Town
    route: Route
    story: Story
    initial_speed: float
    target_speed: float
    duration: float
    scoring: Mapping[str, float]
    """The checks that do not suit the scenario, each with a weight of 0."""
    expectations: tuple[Expectation, ...]
    warnings: Mapping[str, Place]


class _NoRoadAhead(Exception):
    """The ego starts at the end of its road."""


def initial_weather(context: Context) -> dict[str, float]:
    actions = context.root.child("Storyboard").child("Init").child("Actions")
    changes = (change for action in actions.all("GlobalAction") for change in action.all("EnvironmentAction"))
    return {name: value for change in changes for name, value in read_weather(context, change).items()}


def compile_scenario(context: Context, ego: str, target_speed: float | None, duration: float | None) -> Compiled:
    """`target_speed` and `duration` replace those that follow from the file."""
    try:
        return _compile(context, ego, target_speed, duration)
    except _NoRoadAhead:
        init = context.root.child("Storyboard").child("Init")
        try:
            compiled = _compile(Context(context.files, context.key, context.root, True), ego, target_speed, duration)
        except _NoRoadAhead:
            raise init.mistake(f"the ego has less than {_SHORTEST_ROUTE:g} m of road ahead; move its start") from None
        init.warn("puts the ego where its lane's traffic leaves the map, so positions on lanes face along s here")
        return compiled


def _compile(context: Context, ego: str, target_speed: float | None, duration: float | None) -> Compiled:
    _ = context.version, context.town, context.catalogs
    role, board = read_entities(context, ego), context.root.child("Storyboard")
    _declare_variables(context)
    actions = board.child("Init").child("Actions")
    opening = [(order, node) for order, node in read_opening(context, actions) if _is_for_the_engine(order)]
    reader = StoryboardReader(context, board)
    groups, end = reader.groups(), reader.trigger(board, "StopTrigger") or ()
    context.root.reading.refuse_the_rest()
    if not any(order.actor == EGO and isinstance(order.action, Teleport | FollowTrajectory) for order, _ in opening):
        raise actions.mistake(f"the ego, {context.ego}, has no place; give it a <TeleportAction> in <Init>")
    if context.is_for_carla and groups:
        end += (tuple(Condition((InState(group.name, "complete"),)) for group in groups),)
    if not end and duration is None:
        board.warn(f"has no stop trigger, so a test ends after {TIME_CAP:g} s")
    for order, node in reader.on_ego:
        if not isinstance(order.action, HandOver):
            node.warn("on the ego moves it only until the stack takes over, or with `builtin: passive`")
    on_ego = [order for order, _ in (*opening, *reader.on_ego) if order.actor == EGO]
    waits = any(map(hands_over, on_ego))
    orders = (*(order for order, _ in opening), *([] if waits else [Order(HandOver(), EGO)]))
    actors = tuple(actor for name, actor in context.actors.items() if name != context.ego)
    story = Story(actors, (), orders, groups, end, context.variables, replace(role, waits_for_hand_over=waits))
    duration = duration or _duration(end)
    if context.is_for_carla and not any(isinstance(order.action, FollowRoute) for order in on_ego):
        on_ego += _way_to_the_action(context, story)
    story, route, initial_speed, target_speed = _with_mission(context, story, on_ego, target_speed, duration)
    scoring, expectations = _criteria(board)
    # The story decides when a test ends, and a stack that the file has set going may stop as early as it likes.
    scoring |= {"route_timeout": 0.0, "vehicle_blocked": 0.0} | ({"timidity": 0.0} if initial_speed else {})
    speeds = initial_speed, target_speed
    return Compiled(context.town, route, story, *speeds, duration, scoring, expectations, board.reading.warnings)


def _is_for_the_engine(order: Order) -> bool:
    """The first weather is the scene's own."""
    return order.action is not None and not isinstance(order.action, ChangeWeather)


def _declare_variables(context: Context) -> None:
    root = context.root
    for node in (each for block in root.all("VariableDeclarations") for each in block.all("VariableDeclaration")):
        context.variables[node.text("name")] = plain(node.get("value", node.word("variableType", TYPES)))
    for action in root.element.iter("ParameterAction"):
        if (name := action.get("parameterRef", "").strip().removeprefix("$")) in root.parameters:
            context.variables[f"${name}"] = plain(root.parameters[name])
    root.find("MonitorDeclarations")  # An empty one is harmless.


def _duration(end: Trigger) -> float:
    """A little past the time at which the story is sure to stop, or else the cap after any time that it waits for."""
    times = [[_time_of(condition) for condition in group] for group in end]
    sure = [max(filter(None, group)) for group in times if all(group)]
    return min(
        min(sure) + 1.0 if sure else TIME_CAP + max((t or 0 for each in times for t in each), default=0), MAX_DURATION
    )


def _time_of(condition: Condition) -> float | None:
    match condition.checks:
        case (Holds(Compound(Operator.GREATER | Operator.AT_LEAST, (Signal("time"), Number(time)))),):
            return max(round(time + condition.delay, 3), 0.001)
    return None


def _with_mission(
    context: Context, story: Story, on_ego: Sequence[Order], target_speed: float | None, duration: float
) -> tuple[Story, Route, float, float]:
    """The story with the ego's start, the route, the initial speed and the target speed."""
    routes = [order for order in on_ego if isinstance(order.action, FollowRoute)]
    # The stack is told its route at the start, also if the story assigns it a moment later.
    if routes and routes[0] not in story.opening:
        story = replace(story, opening=(*story.opening[:-1], replace(routes[0], name=""), story.opening[-1]))
    init = context.root.child("Storyboard").child("Init")
    try:
        ego = ego_at_start(context.town, story)
    except (Unfit, MapError) as error:
        raise init.mistake(f"the ego cannot start as <Init> says: {error}") from None
    start, speed = ego.mover.pose, ego.mover.speed
    changes = [order.action for order in on_ego if isinstance(order.action, ChangeSpeed | FollowSpeeds)]
    aims = (
        each.speed if isinstance(each, ChangeSpeed) else max(each.speeds, key=abs)
        for each in changes
        if not each.relative
    )
    told = [each for each in (speed, *aims) if abs(each) > _AT_REST]
    reverses = bool(told) and told[0] < 0.0
    target_speed = target_speed or _stated_speed(context) or abs(told[0] if told else TARGET_SPEED)
    length = min(_SPARE_ROUTE[0] * max(target_speed, abs(speed)) * duration + _SPARE_ROUTE[1], _LONGEST_ROUTE)
    route = ego.route(length, backwards=reverses, in_mid_lane=context.is_for_carla)
    if route is None or len(route.waypoints) < _SHORTEST_ROUTE:
        raise _NoRoadAhead
    role = replace(story.ego or EgoRole(context.actors[context.ego], 0.0), start=start, reverses=reverses)
    needs_speed = not told and not any(change.relative for change in changes)
    return replace(story, ego=replace(role, needs_speed=needs_speed)), route, speed, target_speed


def _way_to_the_action(context: Context, story: Story) -> list[Order]:
    """ScenarioRunner's files are for a person at the wheel, who turns towards the actor that waits for the ego."""
    places = {order.actor: order.action.position for order in story.opening if isinstance(order.action, Teleport)}
    conditions = (each for event in story.reported_events for group in event.trigger or () for each in group)
    for check in (check for condition in conditions for check in condition.checks):
        if isinstance(check, Separation) and check.actor == EGO and isinstance(check.target, str):
            place, start = places.get(check.target), places.get(EGO)
            if isinstance(place, InWorld) and isinstance(start, InWorld):
                goal = replace(place, heading=math.atan2(place.y - start.y, place.x - start.x))
                chain = lanes_through(context.road_map, [lane_for(context.road_map, each) for each in (start, goal)])
                is_near = chain is not None and sum(lane.length for lane in chain[1:-1]) < _NEXT_TURN
                return [Order(FollowRoute((goal,)), EGO)] * is_near
    return []


def _stated_speed(context: Context) -> float | None:
    controller = context.controllers.get(context.ego)
    for properties in controller.all("Properties") if controller else ():
        for each in properties.all("Property"):
            if each.element.get("name") == SPEED_PROPERTY:
                return each.number("value", None, 0.1, 100)
    return None


def _criteria(board: Node) -> tuple[dict[str, float], tuple[Expectation, ...]]:
    """A file that names criteria gets only those."""
    groups = (group for trigger in board.all("StopTrigger") for group in trigger.all("ConditionGroup"))
    named = {
        node.text("name").removeprefix(CRITERION): node
        for group in groups
        for node in filter(is_criterion, group.all("Condition"))
    }
    expectations = []
    for name, node in named.items():
        if name == "DrivenDistanceTest":
            least = node.child("ByValueCondition").child("ParameterCondition").number("value", low=0)
            reached = Compound(Operator.AT_LEAST, (Signal("progress", (EGO,)), Number(least)))
            text = f"eventually (ego.progress >= {least:g} m)"
            expectations.append(Expectation(name, Temporal("eventually", (reached,)), text))
        elif name != "CollisionTest" and not any(name in asking for asking in _CRITERIA.values()):
            raise node.unsupported(f"for the criterion {name}", "remove it, or write it as an `expect` line")
    scoring = {kind: 0.0 for kind, asking in _CRITERIA.items() if named and named.keys().isdisjoint(asking)}
    return scoring, tuple(expectations)
