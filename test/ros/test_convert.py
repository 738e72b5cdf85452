"""Every value that crosses the graph arrives as it was sent, so the model and msg/ cannot drift apart."""

import dataclasses
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Union, get_args, get_origin, get_type_hints

import numpy as np
import pytest
from anticarla import msg
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rclpy.serialization import deserialize_message, serialize_message

from anticarla_ros.model import (
    ACTOR,
    COMMAND,
    MOTION,
    TRACK,
    ActorClass,
    ActorKind,
    ActorModel,
    Classes,
    Compound,
    Constant,
    Control,
    EnvironmentFailure,
    EventKind,
    Exhausted,
    Expectation,
    Expression,
    Formula,
    InputError,
    Manoeuvre,
    Number,
    Operation,
    Operator,
    Place,
    Signal,
    Status,
    Story,
    Temporal,
    Value,
    Variable,
)
from anticarla_ros.model.story import Actor, ChangeSpeed, OnRoute, Remove, StoryEvent
from anticarla_ros.ros import interfaces
from anticarla_ros.ros.convert import from_message, to_message
from anticarla_ros.ros.endpoints import Service, Topic

WORDS = st.text("aZ é→'\n", max_size=4)
SCALARS = {bool: st.booleans(), int: st.integers(0, 255), float: st.floats(allow_nan=False), str: WORDS}
LEAVES = st.builds(Constant, st.one_of(SCALARS[int], SCALARS[float], WORDS)) | st.builds(Variable, st.just("a.b"))
SOON = Compound(Operator.LESS, (Signal("ttc", ("ego", "van")), Number(2.5)))
VAN = Actor("van", ActorModel("van", ActorClass.VAN, 5.9, 2.0, 2.6), OnRoute(40.0, lane=-1))
SPECIAL = {
    Classes: st.dictionaries(SCALARS[int], st.sampled_from(ActorClass), max_size=2),
    Formula | None: st.sampled_from([None, SOON]),
    Expectation: st.just(Expectation("calm", Temporal("always", (SOON,), 0.0, 6.0))),
    Story: st.sampled_from([Story(), Story((VAN,), (StoryEvent("go", (ChangeSpeed(3.0), Remove()), "van", SOON),))]),
    **SCALARS,
    **{kind: st.sampled_from(kind) for kind in (ActorClass, ActorKind, EventKind, Manoeuvre, Status)},
    NoneType: st.none(),
    bytes: st.binary(max_size=4),
    Value: st.one_of(st.integers(-(2**32), 2**32), SCALARS[float], WORDS),
    Expression: st.recursive(
        LEAVES,
        lambda part: st.builds(Operation, st.sampled_from(Operator), st.lists(part, min_size=1, max_size=2).map(tuple)),
        max_leaves=5,
    ),
    Exception: st.sampled_from(
        [
            InputError(Place("a.sdl", 3, 4), "no"),
            InputError(Place("--seed"), "no"),
            EnvironmentFailure("x"),
            Exhausted(""),
        ]
    ),
}
ROWS = {"actors": ACTOR, "commands": COMMAND, "motion": MOTION, "track": TRACK, "lights": np.uint8}


def instances(hint, name=""):
    origin, parts = get_origin(hint), get_args(hint)
    if hint in SPECIAL:
        return SPECIAL[hint]
    if name in ROWS and origin is not tuple:
        return arrays(ROWS[name], st.integers(0, 2), elements={"allow_nan": False})
    if origin in (Union, UnionType):
        return st.one_of(*map(instances, parts))
    if origin is tuple:
        return st.lists(instances(parts[0]), max_size=2).map(tuple)
    if origin in (dict, Mapping):
        return st.dictionaries(WORDS, instances(parts[1]), max_size=2)
    return st.builds(hint, **{field: instances(part, field) for field, part in get_type_hints(hint).items()})


def content(value):
    """Comparable, and with types: 1 is not 1.0, and arrays are compared bit by bit."""
    if dataclasses.is_dataclass(value):
        return type(value), [content(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, np.ndarray):
        return value.dtype, value.tobytes()
    if isinstance(value, tuple):
        return [content(item) for item in value]
    return repr(value)


def pairs():
    for name, endpoint in vars(interfaces).items():
        if isinstance(endpoint, Topic):
            yield pytest.param(endpoint.value_type, endpoint.message_type, id=name)
        elif isinstance(endpoint, Service):
            yield pytest.param(endpoint.question_type, endpoint.service_type.Request, id=f"{name} request")
            yield pytest.param(endpoint.reply_type, endpoint.service_type.Response, id=f"{name} response")


def over_the_wire(value, message_type):
    data = serialize_message(to_message(value, message_type))
    return from_message(deserialize_message(data, message_type), type(value))


@pytest.mark.parametrize(("value_type", "message_type"), list(pairs()))
@settings(max_examples=15)
@given(data=st.data())
def test_a_value_arrives_as_it_was_sent(value_type, message_type, data):
    value = data.draw(instances(value_type))
    assert content(over_the_wire(value, message_type)) == content(value)


def test_an_int_or_a_numpy_scalar_in_a_float_field_keeps_its_value():
    assert over_the_wire(Control(1, np.float32(0.5), np.float64(0.25)), msg.Control) == Control(1.0, 0.5, 0.25)


def test_a_field_that_the_message_lacks_is_named():
    grown = dataclasses.make_dataclass("Grown", [("horn", bool, False)], bases=(Control,), frozen=True)
    with pytest.raises(TypeError, match="horn"):
        to_message(grown(), msg.Control)
