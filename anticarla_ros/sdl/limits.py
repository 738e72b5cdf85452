"""Limits on values that depend on other properties: computed numbers, divisors, time bounds, and what a model can do.

They are checked for the whole scenario when it loads, as far as that can be decided, and again for each scene.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from anticarla_ros.model import Constant, Expression, InputError, Operation, Operator, Place, Value, Values, Variable
from anticarla_ros.model.actors import ActorModel
from anticarla_ros.sdl.arithmetic import compute, names_in, parts_of, range_of
from anticarla_ros.sdl.feasibility import Feasibility
from anticarla_ros.sdl.formulas import Condition, Timed
from anticarla_ros.sdl.properties import NO_KIND, Type
from anticarla_ros.sdl.specification import Specification
from anticarla_ros.sdl.values import SLACK

_LEAST_DIVISOR = 1e-8
_LEAST_MEETING_SPEED = 0.01  # m/s
_OR_REQUIRE = "or rule that out with a `require` line"

_Options = Callable[[str], Sequence[Value]]


@dataclass(frozen=True)
class _Limit:
    """`expression` must lie in the range, in scenes that have the values of `given`."""

    expression: Expression
    low: float
    high: float
    place: Place
    message: str
    given: Values = field(default_factory=dict)

    @property
    def range(self) -> tuple[float, float]:
        return self.low - SLACK * (1 + abs(self.low)), self.high + SLACK * (1 + abs(self.high))


def check_limits(specification: Specification, feasibility: Feasibility) -> None:
    """Refuses a scenario of which some scene is known to break a limit."""
    for limit in _limits(specification, specification.values_of):
        (least, most), (low, high) = range_of(limit.expression, specification.bounds_of), limit.range
        for is_possible, sign, bound in ((least < low, Operator.LESS, low), (most > high, Operator.GREATER, high)):
            if is_possible and feasibility.surely_has(
                limit.given, Operation(sign, (limit.expression, Constant(bound)))
            ):
                raise InputError(limit.place, limit.message)


def check_scene_limits(specification: Specification, complete: Values) -> None:
    for limit in _limits(specification, lambda name: [complete[name]] if name in complete else []):
        low, high = limit.range
        if not low <= compute(limit.expression, complete) <= high:
            names = dict.fromkeys(names_in(limit.expression))
            shown = ", ".join(f"{name} = {float(complete[name]):g}" for name in names)
            raise InputError(limit.place, limit.message + (f" (this scene has {shown})" if shown else ""))


def computed_values(specification: Specification, settings: Values) -> dict[str, Value]:
    """Each computed property that `settings` does not override, kept within its range."""
    known = {**specification.implied, **settings}
    for name in specification.computed:
        expression, prop = specification.stated[name].expression, specification.properties[name]
        if name in settings or expression is None:
            continue
        if isinstance(expression, Variable) and isinstance(known[expression.name], str):
            known[name] = known[expression.name]
            continue
        number = compute(expression, known)
        number = prop.low if math.isnan(number) else min(max(number, prop.low), prop.high)
        known[name] = float(number) if prop.type is Type.NUMBER else math.floor(number + 0.5)
    return {name: known[name] for name in specification.computed}


def _limits(specification: Specification, options: _Options) -> Iterator[_Limit]:
    for name in specification.computed:
        statement, prop = specification.stated[name], specification.properties[name]
        if statement.expression is not None and (prop.is_number or prop.type is Type.ROUTE):
            yield from _divisors(statement.expression, statement.place, statement.text, lambda _: True)
            problem = f"`{statement.text}` can leave the range of {name}, which is {prop.range_text}"
            message = f"{problem}; narrow what it is computed from, {_OR_REQUIRE}"
            yield _Limit(statement.expression, prop.low, prop.high, statement.place, message)
    for condition in specification.conditions.values():
        yield from _of_condition(condition)
    for actor in specification.names_of("actor"):
        yield from _of_motion(actor, actor, {}, specification, options)
    for event in specification.names_of("event"):
        for mover in options(f"{event}.actor"):
            yield from _of_motion(event, str(mover), {f"{event}.actor": mover}, specification, options)
        if f"{event}.meet" in specification.stated and (speed := f"{event}.speed") in specification.stated:
            message = f"an actor that stands cannot `meet` the ego; keep {speed} above 0"
            yield _Limit(_size(Variable(speed)), _LEAST_MEETING_SPEED, math.inf, specification.place_of(speed), message)


def _size(expression: Expression) -> Expression:
    return Operation(Operator.ABS, (expression,))


def _divisors(
    expression: Expression, place: Place, text: str, is_known: Callable[[Expression], bool]
) -> Iterator[_Limit]:
    for part in parts_of(expression):
        if isinstance(part, Operation) and part.operator is Operator.DIVIDE and is_known(part.operands[1]):
            message = f"`{text}` can divide by zero; keep the divisor away from 0, {_OR_REQUIRE}"
            yield _Limit(_size(part.operands[1]), _LEAST_DIVISOR, math.inf, place, message)


def _of_condition(condition: Condition) -> Iterator[_Limit]:
    for expression in condition.expressions():
        yield from _divisors(
            expression, condition.place, condition.text, lambda part: not condition.reads_signals(part)
        )
    for part in condition.parts.values():
        if isinstance(part, Timed):
            yield _Limit(part.start, 0, math.inf, part.place, "a bound counts seconds from now; keep it at 0 or above")
            if part.end is not None:
                span = Operation(Operator.SUBTRACT, (part.end, part.start))
                yield _Limit(span, 0, math.inf, part.place, "the first bound can be above the second; write [from, to]")


def _of_motion(
    entity: str, actor: str, given: Values, specification: Specification, options: _Options
) -> Iterator[_Limit]:
    for name in options(f"{actor}.model"):
        if name == NO_KIND:
            continue
        model = specification.models[str(name)]
        rate = _greatest_rate(entity, actor, model, specification)
        for key, most, shown in (
            (f"{entity}.speed", model.max_speed, f"{model.max_speed:g} m/s ({model.max_speed * 3.6:.0f} km/h)"),
            (f"{entity}.acceleration", rate, f"{rate:g} m/s2"),
        ):
            if key in specification.stated:
                message = f"{key} can be above {shown}, the limit of the model '{name}'; lower it, or change the model"
                place = specification.place_of(key)
                yield _Limit(Variable(key), -most, most, place, message, {**given, f"{actor}.model": name})


def _greatest_rate(event: str, actor: str, model: ActorModel, specification: Specification) -> float:
    """Where the event may speed its actor up or slow it down, the greater of the model's two limits counts."""
    if f"{event}.acceleration" not in specification.stated:
        return math.inf
    others = [name for name in specification.names_of("event") if actor in specification.values_of(f"{name}.actor")]
    earlier = [f"{name}.speed" for name in others if name != event and f"{name}.speed" in specification.stated]
    speeds = [end for name in (f"{actor}.speed", *earlier) for end in specification.bounds_of(name)]
    least, most = specification.bounds_of(f"{event}.speed")
    if min(least, *speeds) >= 0 and least >= max(speeds):
        return model.max_acceleration
    if least >= 0 and most <= min(speeds):
        return model.max_deceleration
    return max(model.max_acceleration, model.max_deceleration)
