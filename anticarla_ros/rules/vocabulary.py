"""The words that rules may use, read from config/vocabulary.yaml and from the user's additions."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from anticarla_ros.files import Document, Schema, data_path, parse_yaml, read_yaml
from anticarla_ros.model import InputError, Place, RuleFile, suggest
from anticarla_ros.rules.constraint import Value, spell
from anticarla_ros.rules.relation import Relation, mentions, mixed_units

Name = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z_][\w.-]*$")]
Expression = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
_SECTIONS = ("lists", "variables", "conditions", "settings", "actions", "aliases", "relations")


class Quantity(Schema):
    """A variable or a setting: its type, unit and domain."""

    type: Annotated[Literal["int", "real", "bool", "string"], BeforeValidator(lambda word: str(word).lower())]
    unit: str = ""
    min: float | None = None
    max: float | None = None
    values: tuple[Name, ...] = ()
    per: Name | None = None
    safer: bool | Name | None = None

    @property
    def is_number(self) -> bool:
        return self.type in {"int", "real"}

    def admits(self, value: Value) -> bool:
        if isinstance(value, bool):
            return self.type == "bool"
        if isinstance(value, str):
            return value in self.values
        in_range = (self.min is None or value >= self.min) and (self.max is None or value <= self.max)
        return self.is_number and in_range and (self.type == "real" or value.is_integer())

    @property
    def domain(self) -> str:
        """The values that it admits, in words."""
        if not self.is_number:
            return f"one of {', '.join(self.values or ('true', 'false'))}"
        limits = (("at least", self.min), ("at most", self.max))
        bounds = " and ".join(f"{words} {spell(bound)}" for words, bound in limits if bound is not None)
        number = "a whole number" if self.type == "int" else "a number"
        return number + (f" of {bounds}" if bounds else "") + (f" ({self.unit})" if self.unit else "")

    @model_validator(mode="after")
    def _check(self) -> "Quantity":
        if (self.type == "string") != bool(self.values):
            raise ValueError("a String lists its `values`, and no other type does")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`; swap them")
        directions = ("higher", "lower") if self.is_number else self.values or (True, False)
        if self.safer is not None and self.safer not in directions:
            raise ValueError(f"`safer` cannot be '{spell(self.safer)}'; use one of {', '.join(map(spell, directions))}")
        return self


class Word(Schema):
    """What a condition tests or an action sets. Without a `value`, the rule's argument gives it."""

    value: bool | float | Name | None = None


class ConditionWord(Word):
    """A condition without a variable always holds."""

    variable: Name | None = None
    operator: Literal["<", "<=", "==", "!=", ">=", ">"] = "=="


class ActionWord(Word):
    """`also` is a second setting, which an optional last argument sets."""

    setting: Name
    also: Name | None = None


class _RelationEntry(Schema):
    when: Expression | None = None
    require: Expression
    yields: Name | None = None
    enforced: bool = False

    @property
    def expression(self) -> str:
        return f"not ({self.when}) or ({self.require})" if self.when else self.require


class _VocabularyFile(Schema):
    lists: dict[Name, tuple[Name, ...]] = Field(default_factory=dict)
    variables: dict[Name, Quantity] = Field(default_factory=dict)
    conditions: dict[Name, ConditionWord] = Field(default_factory=dict)
    settings: dict[Name, Quantity] = Field(default_factory=dict)
    actions: dict[Name, ActionWord] = Field(default_factory=dict)
    aliases: dict[Name, Name] = Field(default_factory=dict)
    relations: dict[str, _RelationEntry] = Field(default_factory=dict)


@dataclass(frozen=True)
class Vocabulary:
    """`quantities` holds variables and settings alike, each family (`lamp`) with its members (`lamp.horn`)."""

    lists: Mapping[str, tuple[str, ...]]
    quantities: Mapping[str, Quantity]
    conditions: Mapping[str, ConditionWord]
    actions: Mapping[str, ActionWord]
    aliases: Mapping[str, str]
    relations: tuple[Relation, ...]
    """Between settings."""
    variable_relations: tuple[Relation, ...] = ()

    def standard(self, word: str, known: Collection[str]) -> str | None:
        """The known word that this one is, or stands for."""
        word = word.lower()
        return next((option for option in (word, self.aliases.get(word)) if option in known), None)


@cache
def load_vocabulary(additions: tuple[RuleFile, ...] = ()) -> Vocabulary:
    """The shipped vocabulary with the user's. A later entry replaces one of the same name, but lists grow."""
    merged = _Merger()
    for document in (_shipped(), *(parse_yaml(addition.text, addition.name) for addition in additions)):
        merged.add(document)
    return merged.vocabulary()


@cache
def _shipped() -> Document:
    return read_yaml(data_path("config/vocabulary.yaml"))


class _Merger:
    """Gathers the entries of several files, and checks what they say of one another."""

    def __init__(self) -> None:
        self._entries: dict[str, dict[str, Any]] = {section: {} for section in _SECTIONS}
        self._origins: dict[tuple[str, str], Document] = {}

    def add(self, document: Document) -> None:
        checked = document.check(_VocabularyFile)
        for section, entries in self._entries.items():
            for name, entry in getattr(checked, section).items():
                entries[name] = (*entries.get(name, ()), *entry) if section == "lists" else entry
                self._origins[section, name] = document

    def vocabulary(self) -> Vocabulary:
        variables, settings = dict(self._quantities("variables")), dict(self._quantities("settings"))
        for name in self._entries["variables"].keys() & self._entries["settings"].keys():
            section = max(("variables", "settings"), key=lambda section: list(self._origins).index((section, name)))
            raise InputError(self._place(section, name), f"'{name}' is both a variable and a setting; rename one")
        for name, condition in self._entries["conditions"].items():
            self._check_condition(name, condition, variables)
        for name, action in self._entries["actions"].items():
            self._check_word("actions", name, action.setting, settings)
            if action.also:
                self._require("actions", name, action.also, _single(settings))
        self._check_aliases(variables | settings)
        relations = [
            self._relation(name, variables, settings) for name in self._entries["relations"] if self._applies(name)
        ]
        of_settings = tuple(relation for relation in relations if relation.settings <= settings.keys())
        of_variables = tuple(relation for relation in relations if relation not in of_settings)
        lists, conditions, actions, aliases = map(
            self._entries.__getitem__, ("lists", "conditions", "actions", "aliases")
        )
        return Vocabulary(lists, variables | settings, conditions, actions, aliases, of_settings, of_variables)

    def _quantities(self, section: str) -> Iterator[tuple[str, Quantity]]:
        for name, quantity in self._entries[section].items():
            yield name, quantity
            if quantity.per:
                self._require(section, name, quantity.per, self._entries["lists"])
                member = quantity.model_copy(update={"per": None})
                yield from ((f"{name}.{key}", member) for key in self._entries["lists"][quantity.per])

    def _check_condition(self, name: str, condition: ConditionWord, variables: Mapping[str, Quantity]) -> None:
        if condition.variable is None:
            if name != "always":
                raise InputError(self._place("conditions", name), f"'{name}' has no `variable`; add it")
            return
        self._check_word("conditions", name, condition.variable, variables)
        quantity = variables[condition.variable]
        if not quantity.is_number and condition.operator not in (("==", "!=") if quantity.values else ("==",)):
            message = f"'{condition.operator}' cannot test a {quantity.type.title()}; remove the operator"
            raise InputError(self._place("conditions", name), message)

    def _check_word(self, section: str, name: str, target: str, quantities: Mapping[str, Quantity]) -> None:
        self._require(section, name, target, quantities)
        value = self._entries[section][name].value
        if value is not None and not quantities[target].admits(value):
            raise InputError(self._place(section, name), f"`value` must be {quantities[target].domain}")

    def _check_aliases(self, quantities: Mapping[str, Quantity]) -> None:
        words = {*self._entries["conditions"], *self._entries["actions"]}
        words.update(*self._entries["lists"].values(), *(quantity.values for quantity in quantities.values()))
        aliases = self._entries["aliases"]
        for alias, word in aliases.items():
            aliases[alias] = word if word in words else aliases.get(word, word)
            self._require("aliases", alias, aliases[alias], sorted(words))
            for section in ("conditions", "actions"):
                if aliases[alias] in self._entries[section] and alias != aliases[alias]:
                    self._entries[section].pop(alias, None)

    def _applies(self, relation: str) -> bool:
        """What we know of our own variables does not hold for one that the user has defined anew."""
        if self._origins["relations", relation] is not _shipped():
            return True
        names, _ = mentions(self._entries["relations"][relation].expression)
        return all(self._origins.get(("variables", name), _shipped()) is _shipped() for name in names)

    def _relation(self, name: str, variables: Mapping[str, Quantity], settings: Mapping[str, Quantity]) -> Relation:
        entry, place = self._entries["relations"][name], self._place("relations", name)
        expression, known = entry.expression, {**variables, **settings}
        try:
            names, words = mentions(expression)
        except (SyntaxError, ValueError) as error:
            raise InputError(place, "this is not an expression; write it like `a + b <= c`") from error
        if not names:
            raise InputError(place, "the relation names no setting or variable; remove it")
        for setting in sorted(names):
            self._require("relations", name, setting, _single(known))
        if names & variables.keys() and names & settings.keys():
            raise InputError(place, "a relation ties either settings or variables; write a rule for one that ties both")
        if entry.yields and names & variables.keys():
            raise InputError(place, "only a setting can give way; remove `yields`")
        for word in sorted(words):
            self._require("relations", name, word, [value for setting in names for value in known[setting].values])
        if mixed := mixed_units(expression, {setting: known[setting].unit for setting in names}):
            fix = "give the settings one unit, or convert one with a factor, as in `3.6 * a <= b`"
            raise InputError(place, f"the relation mixes {' and '.join(sorted(mixed))}; {fix}")
        if entry.yields:
            self._require("relations", name, entry.yields, sorted(names))
        return Relation(name, expression, names, entry.yields, place, entry.enforced)

    def _require(self, section: str, name: str, word: str, known: Collection[str]) -> None:
        if word not in known:
            raise InputError(self._place(section, name), f"unknown name '{word}'; {suggest(word, known)}")

    def _place(self, section: str, name: str) -> Place:
        return self._origins[section, name].place(section, name)


def _single(quantities: Mapping[str, Quantity]) -> list[str]:
    return [name for name, quantity in quantities.items() if not quantity.per]
