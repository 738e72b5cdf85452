"""Between dataclasses and anticarla's own messages, field by field and by name.

| Python                         | Message                               |
|--------------------------------|---------------------------------------|
| number, string, bool, enum     | the same; an enum by its value        |
| `X or None`                    | `X[<=1]`                              |
| `tuple[X, ...]`                | `X[]`                                 |
| `dict[str, X]`                 | an array of `name`, `value` messages  |
| bytes, array of uint8          | `uint8[]`                             |
| structured array               | a message with an array for each column |
| a story, a formula             | `string`, as JSON                     |

Each number is cast to its field's type, because rclpy silently corrupts an int or a NumPy scalar in a float field.
"""

from array import array
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from enum import Enum
from functools import cache, reduce
from importlib import import_module
from operator import or_
from types import NoneType
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from rosidl_parser.definition import AbstractSequence, NamespacedType

from anticarla_ros.model import Classes, Distribution, Expression, Value
from anticarla_ros.ros import flat

T = TypeVar("T")


class _Codec(NamedTuple):
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


_FLAT_FORMS: dict[Any, tuple[Any, _Codec]] = {
    Value: (flat.FlatValue, _Codec(flat.flatten_value, flat.restore_value)),
    Distribution: (flat.FlatDistribution, _Codec(flat.flatten_distribution, flat.restore_distribution)),
    Expression: (tuple[flat.Term, ...], _Codec(flat.flatten_expression, flat.restore_expression)),
    Classes: (flat.FlatClasses, _Codec(flat.flatten_classes, flat.restore_classes)),
    Exception: (flat.Problem, _Codec(flat.flatten_problem, flat.restore_problem)),
}
_COLUMN_TYPES = {"float": np.dtype("<f4"), "uint32": np.dtype("<u4")}


def to_message(value: Any, message_type: Any) -> Any:
    return _record_codec(value.__class__, message_type).encode(value)


def from_message(message: Any, value_type: Callable[..., T]) -> T:
    return _record_codec(value_type, message.__class__).decode(message)


@cache
def _record_codec(value_type: Any, message_type: Any) -> _Codec:
    hints = get_type_hints(value_type)
    wires = _wires(message_type)
    if hints.keys() != wires.keys():
        names = sorted(hints.keys() ^ wires.keys())
        raise TypeError(f"{value_type} and {message_type} differ in {names}; mend msg/ or srv/ and run `make setup`")
    codecs = {name: _codec(hints[name], wire) for name, wire in wires.items()}
    return _Codec(
        lambda value: message_type(**{name: codec.encode(getattr(value, name)) for name, codec in codecs.items()}),
        lambda message: value_type(**{name: codec.decode(getattr(message, name)) for name, codec in codecs.items()}),
    )


def _codec(hint: Any, wire: Any) -> _Codec:
    if hint in _FLAT_FORMS:
        flat_hint, outer = _FLAT_FORMS[hint]
        inner = _codec(flat_hint, wire)
        return _Codec(lambda value: inner.encode(outer.encode(value)), lambda sent: outer.decode(inner.decode(sent)))
    if isinstance(wire, AbstractSequence):
        return _sequence_codec(hint, wire.value_type)
    if isinstance(wire, NamespacedType):
        return _columns_codec(_message_type(wire)) if get_origin(hint) else _record_codec(hint, _message_type(wire))
    if is_dataclass(hint) or get_origin(hint):
        return _json_codec(hint)
    if issubclass(hint, Enum):
        return _Codec(lambda member: hint(member).value, hint)
    return _Codec(hint, hint)


def _json_codec(hint: Any) -> _Codec:
    """For trees, which a message cannot hold."""
    from pydantic import TypeAdapter

    adapter = TypeAdapter(hint)
    return _Codec(lambda value: adapter.dump_json(value).decode(), adapter.validate_json)


def _sequence_codec(hint: Any, element: Any) -> _Codec:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is bytes:
        return _Codec(lambda data: array("B", data), bytes)
    if origin in (dict, Mapping):
        entry = _message_type(element)
        encode, decode = _codec(arguments[1], _wires(entry)["value"])
        return _Codec(
            lambda mapping: [entry(name=name, value=encode(value)) for name, value in mapping.items()],
            lambda sent: {item.name: decode(item.value) for item in sent},
        )
    if NoneType in arguments:
        encode, decode = _codec(reduce(or_, (option for option in arguments if option is not NoneType)), element)
        return _Codec(
            lambda value: [] if value is None else [encode(value)], lambda sent: decode(sent[0]) if sent else None
        )
    if origin is tuple:
        encode, decode = _codec(arguments[0], element)
        return _Codec(lambda values: list(map(encode, values)), lambda sent: tuple(map(decode, sent)))
    return _Codec(lambda numbers: _as_array(numbers, np.dtype(np.uint8)), lambda sent: np.array(sent, np.uint8))


def _columns_codec(message_type: Any) -> _Codec:
    columns = {name: _COLUMN_TYPES[wire.value_type.typename] for name, wire in _wires(message_type).items()}
    row = list(columns.items())

    def decode(message: Any) -> Any:
        rows = np.empty(len(getattr(message, row[0][0])), row)
        for name in columns:
            rows[name] = getattr(message, name)
        return rows

    return _Codec(lambda rows: message_type(**{name: _as_array(rows[name], kind) for name, kind in row}), decode)


def _as_array(numbers: Any, kind: np.dtype[Any]) -> Any:
    """A message takes an `array.array` as it is, but copies anything else number by number."""
    return array(kind.char, np.asarray(numbers, kind).tobytes())


def _wires(message_type: Any) -> dict[str, Any]:
    return dict(zip(message_type.get_fields_and_field_types(), message_type.SLOT_TYPES, strict=True))


def _message_type(wire: NamespacedType) -> Any:
    return getattr(import_module(".".join(wire.namespaces)), wire.name)
