"""What an expression can name, while a scene file is being read."""

from dataclasses import dataclass, field

from anticarla_ros.model import Expression, Value, Variable
from anticarla_ros.sdl.arithmetic import Range, parts_of
from anticarla_ros.sdl.properties import NO_KIND, Property, properties_of_kind
from anticarla_ros.sdl.statements import Statement
from anticarla_ros.sdl.syntax import Node, mistake
from anticarla_ros.sdl.units import UNITS, Unit

MAX_EXPANDED = 400
"""Numbers, names and operators in an expression, with each computed property written out."""

_FROM_ROUTES_FILE = ("track.town", "track.route", "track.length", "weather.")


@dataclass
class Scope:
    """All but `entities` is keyed by `entity.property`."""

    entities: dict[str, str]
    """From each entity's name to its kind."""
    properties: dict[str, Property] = field(default_factory=dict)
    stated: dict[str, Statement] = field(default_factory=dict)
    implied: dict[str, Value] = field(default_factory=dict)
    """The default of each property that is left out, and that an expression or a formula reads."""
    units: dict[str, Unit | None] = field(default_factory=dict)
    """Of `let` and `stack`. None for a bare number, which takes the unit of what it meets."""
    sizes: dict[str, int] = field(default_factory=dict)
    """Of each computed property, when it is written out."""
    rounded: set[str] = field(default_factory=set)
    has_story: bool = False
    cast: tuple[str, ...] = ()
    """The entities of the OpenSCENARIO file, which conditions can name as they do actors."""

    def find(self, typed: str) -> str | None:
        if typed in self.properties:
            return typed
        return next((name for name in self.properties if name.casefold() == typed.casefold()), None)

    def find_entity(self, typed: str, *kinds: str) -> str | None:
        return next((name for name in self.names_of(*kinds) if name.casefold() == typed.casefold()), None)

    def names_of(self, *kinds: str) -> list[str]:
        return [*(name for name, kind in self.entities.items() if kind in kinds), *self.cast * ("actor" in kinds)]

    def unit_of(self, name: str) -> Unit | None:
        return self.units[name] if name in self.units else UNITS[self.properties[name].unit]

    def bounds(self, name: str) -> Range:
        return self.stated[name].bounds if name in self.stated else (float(self.implied[name]),) * 2

    def check_readable(self, name: str, node: Node, *, needs_value: bool) -> None:
        if name in self.rounded:
            raise mistake(node, f"{name} is rounded, so nothing can be computed from it; use what it is computed from")
        if needs_value and name not in self.stated:
            defaults = self._defaults(name)
            if len(defaults) != 1 or (default := defaults.pop()) is None:
                raise mistake(node, f"{name} is left out, and has no single default here; state it in its entity")
            self.implied[name] = default

    def check_expansion(self, expression: Expression, node: Node) -> int:
        """Its size. Properties that each read the last one twice would double it with every line."""
        sizes = [self.sizes.get(part.name, 1) if isinstance(part, Variable) else 1 for part in parts_of(expression)]
        if sum(sizes) > max(MAX_EXPANDED, len(sizes)):
            problem = f"with the properties that it is computed from, this is longer than the limit of {MAX_EXPANDED}"
            raise mistake(node, f"{problem} numbers and operators; simplify it")
        return sum(sizes)

    def _defaults(self, name: str) -> set[Value | None]:
        entity, _, key = name.partition(".")
        if "track.routes" in self.stated and name.startswith(_FROM_ROUTES_FILE):
            return set()
        if self.has_story and entity == "weather":
            return set()
        usual = self.properties[name]
        kinds = self.stated[f"{entity}.kind"].values if f"{entity}.kind" in self.stated else ()
        own = [properties_of_kind(self.entities[entity], str(kind)) for kind in kinds if kind != NO_KIND]
        return {properties.get(key, usual).default for properties in own} or {usual.default}
