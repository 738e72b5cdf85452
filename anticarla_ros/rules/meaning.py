"""From a term as it is written to the constraints that it stands for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction

from anticarla_ros.model import InputError, Place, suggest
from anticarla_ros.rules.constraint import Constraint, Value
from anticarla_ros.rules.rule import Term
from anticarla_ros.rules.vocabulary import ActionWord, Quantity, Vocabulary

_KEYWORDS = ("rule", "trigger", "condition", "then", "until", "end")
_TRUTHS = ("true", "false")
_UNITS = (
    {"m": Fraction(1), "cm": Fraction(1, 100), "km": Fraction(1000)},
    {"km/h": Fraction(1), "kmh": Fraction(1), "kph": Fraction(1), "m/s": Fraction("3.6"), "mph": Fraction("1.609344")},
    {"s": Fraction(1), "ms": Fraction(1, 1000), "min": Fraction(60)},
    {"ratio": Fraction(1), "%": Fraction(1, 100)},
)
"""Units that convert into one another, with their sizes. Fractions keep 10 m/s exactly equal to 36 km/h."""


@dataclass(frozen=True)
class Argument:
    """A number with its unit, or else a word."""

    place: Place
    text: str
    number: str
    unit: str
    word: str
    negated: bool


@dataclass(frozen=True)
class Call:
    """A term as it is written, with any list among its arguments flattened."""

    section: str
    place: Place
    text: str
    negated: bool
    word: str
    arguments: tuple[Argument, ...]

    @property
    def line(self) -> int:
        return self.place.line or 1


def read_test(call: Call, vocabulary: Vocabulary) -> Term:
    """The meaning of a trigger, a condition or an exit."""
    name = vocabulary.standard(call.word, vocabulary.conditions)
    if name is None:
        raise _unknown_word(call, "condition", vocabulary)
    word = vocabulary.conditions[name]
    if word.variable is None:
        _refuse_extra(call, call.arguments)
        if call.negated:
            raise InputError(call.place, f"'{call.text}' never holds; remove the '!', or comment the rule out")
        return Term(call.section, call.line, call.text, ())
    quantity = vocabulary.quantities[word.variable]
    variable, negated, arguments = word.variable, call.negated, list(call.arguments)
    if quantity.per:
        negated ^= bool(arguments) and arguments[0].negated
        variable += f".{_take_member(call, arguments, vocabulary.lists[quantity.per], vocabulary)}"
    value = word.value
    if value is None:
        negated ^= bool(arguments) and arguments[0].negated
        value = _take_value(call, arguments, quantity, vocabulary)
    _refuse_extra(call, arguments)
    test = Constraint(variable, word.operator, value)
    return Term(call.section, call.line, call.text, (test.negated() if negated else test,))


def read_action(call: Call, vocabulary: Vocabulary) -> list[Term]:
    """The meaning of an action: one term for each lamp, side or place that it names."""
    name = vocabulary.standard(call.word, vocabulary.actions)
    if name is None:
        raise _unknown_word(call, "action", vocabulary)
    word = vocabulary.actions[name]
    quantity = vocabulary.quantities[word.setting]
    inverted = _is_inverted(call, word, quantity)
    arguments = list(call.arguments)
    members = _take_members(call, arguments, quantity, word.value is None, vocabulary)
    rest = [argument.text for argument in arguments]
    value = _take_value(call, arguments, quantity, vocabulary) if word.value is None else word.value
    further = []
    if word.also and arguments:
        further = [
            Constraint(word.also, "==", _take_value(call, arguments, vocabulary.quantities[word.also], vocabulary))
        ]
    _refuse_extra(call, arguments)

    def action(setting: str, alone: str = "") -> Term:
        effect = Constraint(setting, "==", not value if inverted else value)
        return Term(call.section, call.line, call.text, (effect, *further), alone)

    if len(members) < 2:
        return [action(".".join([word.setting, *members]))]
    return [action(f"{word.setting}.{member}", f"{call.word}({', '.join([member, *rest])})") for member in members]


def _is_inverted(call: Call, word: ActionWord, quantity: Quantity) -> bool:
    """A `!` may stand before an action that sets one switch, or before its last argument."""
    marks = [call.place] * call.negated + [argument.place for argument in call.arguments if argument.negated]
    values = [argument for argument in call.arguments[1:] if argument.word.lower() in _TRUTHS]
    is_one_switch = quantity.type == "bool" and len(call.arguments) - len(values) <= 1 and not word.also
    if marks and (not is_one_switch or any(argument.negated for argument in call.arguments[:-1])):
        raise InputError(marks[0], "'!' can only turn one switch off; say what the action should set")
    return len(marks) % 2 == 1


def _unknown_word(call: Call, kind: str, vocabulary: Vocabulary) -> InputError:
    if vocabulary.standard(call.word, vocabulary.actions):
        return InputError(call.place, f"'{call.word}' is an action; put it under 'then'")
    if vocabulary.standard(call.word, vocabulary.conditions):
        return InputError(call.place, f"'{call.word}' is a condition; put it under 'condition'")
    words: Collection[str] = vocabulary.actions if kind == "action" else vocabulary.conditions
    aliases = [alias for alias, word in vocabulary.aliases.items() if word in words]
    return InputError(call.place, f"unknown {kind} '{call.word}'; {suggest(call.word, [*words, *aliases, *_KEYWORDS])}")


def _take_members(
    call: Call, arguments: list[Argument], quantity: Quantity, needs_value: bool, vocabulary: Vocabulary
) -> list[str]:
    if not quantity.per:
        return []
    known = vocabulary.lists[quantity.per]
    members = [_take_member(call, arguments, known, vocabulary)]
    while arguments and (not needs_value or vocabulary.standard(arguments[0].word, known)):
        members.append(_take_member(call, arguments, known, vocabulary))
    return members


def _take_member(call: Call, arguments: list[Argument], known: Sequence[str], vocabulary: Vocabulary) -> str:
    if not arguments:
        raise InputError(call.place, f"'{call.word}' needs an argument; {suggest('', known)}")
    argument = arguments.pop(0)
    member = vocabulary.standard(argument.word, known)
    if member is None:
        raise InputError(
            argument.place, f"'{call.word}' cannot take '{argument.text}'; {suggest(argument.word, known)}"
        )
    return member


def _take_value(call: Call, arguments: list[Argument], quantity: Quantity, vocabulary: Vocabulary) -> Value:
    if quantity.values:
        return _take_member(call, arguments, quantity.values, vocabulary)
    if quantity.type == "bool":
        return not arguments or _take_member(call, arguments, _TRUTHS, vocabulary) == "true"
    if not arguments:
        raise InputError(call.place, f"'{call.word}' needs {quantity.domain}; add it in brackets")
    argument = arguments.pop(0)
    if not argument.number or not quantity.admits(value := _in_unit(argument, quantity.unit)):
        raise InputError(argument.place, f"'{call.word}' cannot take '{argument.text}'; give {quantity.domain}")
    return value


def _in_unit(argument: Argument, unit: str) -> float:
    sizes = next((sizes for sizes in _UNITS if unit in sizes), {unit.lower(): Fraction(1)})
    given = (argument.unit or unit).lower()
    if given not in sizes:
        fix = f"use {' or '.join(sizes)}" if unit else "remove it"
        raise InputError(argument.place, f"the unit '{argument.unit}' does not fit here; {fix}")
    return float(Fraction(argument.number) * sizes[given] / sizes[unit.lower()])


def _refuse_extra(call: Call, extra: Sequence[Argument]) -> None:
    if not extra:
        return
    if len(call.arguments) > 1 and all(argument.number for argument in call.arguments[-2:]):
        raise InputError(extra[0].place, f"'{call.word}' takes one number; write a decimal point, not a comma")
    raise InputError(extra[0].place, f"'{extra[0].text}' is one argument too many for '{call.word}'; remove it")
