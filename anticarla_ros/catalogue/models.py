"""Reads a catalogue: one row of YAML for each model."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from anticarla_ros.files import Document, Schema, data_path, parse_yaml, read_yaml
from anticarla_ros.model import Body, InputError, suggest
from anticarla_ros.model.actors import ActorClass, ActorKind, ActorModel

MIN_SIZE, MAX_SIZE = 0.02, 40.0
"""Of a length, width or height, in metres."""
MAX_ROWS = 1000

_Size = Annotated[float, Field(ge=MIN_SIZE, le=MAX_SIZE)]
_Rate = Annotated[float, Field(gt=0, le=100)]
_ClassName = Literal[
    "car", "van", "truck", "bus", "motorbike", "bicycle", "adult", "child", "animal", "cone", "barrier", "debris"
]
_EGO_KEYS = ("wheelbase", "max_steer", "mass")


class _Row(Schema):
    like: str | None = None
    actor_class: Annotated[_ClassName, BeforeValidator(lambda word: str(word).lower())] | None = Field(
        None, alias="class"
    )
    length: _Size | None = None
    width: _Size | None = None
    height: _Size | None = None
    max_speed: Annotated[float, Field(gt=0, le=150)] | None = None
    max_acceleration: _Rate | None = None
    max_deceleration: _Rate | None = None
    look: _ClassName | None = None
    blueprint: Annotated[str, Field(pattern=r"^(vehicle|walker|static)\.[\w.-]+$")] | None = None
    wheelbase: _Size | None = None
    max_steer: Annotated[float, Field(ge=5, le=85)] | None = None
    mass: Annotated[float, Field(ge=10, le=200_000)] | None = None


class Catalogue(Mapping[str, ActorModel]):
    """Models by name. `bodies` has the vehicles among them, as an ego of that model is built."""

    def __init__(self, rows: Mapping[str, Mapping[str, Any]]) -> None:
        self.rows = rows
        self._models = {name: _model(name, row) for name, row in rows.items()}
        self.bodies: Mapping[str, Body] = {
            name: _body(model, rows[name])
            for name, model in self.items()
            if model.actor_class.kind is ActorKind.VEHICLE
        }

    def __getitem__(self, name: str) -> ActorModel:
        return self._models[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)

    def with_blueprint(self, blueprint: str) -> ActorModel | None:
        """The first model that has this blueprint of CARLA's."""
        return next((model for model in self.values() if model.blueprint == blueprint), None)


@lru_cache(8)
def load_catalogue(extra: str | None = None, file_name: str = "models.yaml") -> Catalogue:
    """The bundled models, and those of the user's YAML text `extra`. An `InputError` names `file_name` and the line."""
    if extra is None:
        return Catalogue(_read_rows(read_yaml(data_path("config/models.yaml")), {}))
    return Catalogue(_read_rows(parse_yaml(extra, file_name), load_catalogue().rows))


def usual_model(actor_class: ActorClass) -> ActorModel:
    """The bundled model that is named after the class."""
    return load_catalogue()[actor_class.name.lower()]


def _read_rows(document: Document, known: Mapping[str, Mapping[str, Any]]) -> dict[str, Mapping[str, Any]]:
    if not isinstance(document.data, dict):
        example = "as in `pickup: {like: van, height: 1.9}`"
        raise InputError(document.place(), f"the file must have one `name: {{...}}` row for each model, {example}")
    if len(document.data) > MAX_ROWS:
        raise InputError(document.place(), f"the file has more than the limit of {MAX_ROWS} models")
    rows, seen = dict(known), set()
    for key, section in document.data.items():
        name = str(key).lower()
        if name in seen:
            raise InputError(document.place(key), f"'{name}' is given twice; keep one")
        if name == "none" or not isinstance(key, str) or not re.fullmatch("[a-z_][a-z0-9_]*", name):
            rule = "use letters, digits and '_', with no digit first, and not 'none'"
            raise InputError(document.place(key), f"'{key}' cannot be the name of a model; {rule}")
        seen.add(name)
        rows[name] = _read_row(document, key, section, rows, is_bundled=not known)
    return rows


def _read_row(
    document: Document, key: str, section: Any, rows: Mapping[str, Mapping[str, Any]], *, is_bundled: bool
) -> dict[str, Any]:
    """What a row leaves out comes from the model that it is `like`, or else of its class, or else of its name."""
    own = document.check(_Row, key, section=section).model_dump(exclude_none=True)
    if is_bundled:
        return own
    parent = own.pop("like", own.get("actor_class", key)).lower()
    if parent not in rows:
        problem = f"'{key}' needs `like` or `class`, as in `{key}: {{like: van, height: 1.9}}`"
        if parent != key.lower():
            problem = f"no model above this one is called '{parent}'; {suggest(parent, rows)}"
        raise InputError(document.place(key, "like"), problem)
    inherited = rows[parent]
    row = {**inherited, **own}
    kind = _class_of(row).kind
    if kind is not _class_of(inherited).kind:
        problem = f"a model of class {row['actor_class']} cannot be like '{parent}'; remove `like` or `class`"
        raise InputError(document.place(key, "class"), problem)
    if kind is not ActorKind.VEHICLE:
        if stray := next((name for name in _EGO_KEYS if name in own), None):
            raise InputError(document.place(key, stray), f"only a vehicle has '{stray}'; remove it")
    elif "wheelbase" not in own:
        row["wheelbase"] *= row["length"] / inherited["length"]
    elif row["wheelbase"] > row["length"]:
        problem = f"'wheelbase' is {row['wheelbase']:g} m, but the model is only {row['length']:g} m long; shorten it"
        raise InputError(document.place(key, "wheelbase"), problem)
    return row


def _class_of(row: Mapping[str, Any]) -> ActorClass:
    return ActorClass[row["actor_class"].upper()]


def _model(name: str, row: Mapping[str, Any]) -> ActorModel:
    fields = {key: value for key, value in row.items() if key not in _EGO_KEYS}
    return ActorModel(name, **{**fields, "actor_class": _class_of(row)})


def _body(model: ActorModel, row: Mapping[str, Any]) -> Body:
    size = model.length, model.width, model.height
    return Body(*size, row["wheelbase"], math.radians(row["max_steer"]), row["mass"], actor_class=model.actor_class)
