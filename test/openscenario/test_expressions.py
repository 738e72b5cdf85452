import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anticarla_ros.openscenario.expressions import MAX_DEPTH, MAX_LENGTH, ExpressionError, evaluate, parse

PARAMETERS = {"a": 2.0, "n": -3, "yes": True, "word": "car", "digits": "4"}


def value_of(text):
    return evaluate(parse(text), PARAMETERS)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("${1 + 2 * 3 - 4 / 8}", 6.5),
        ("${10 - 3 - 2}", 5),
        ("${-$a*-1}", 2),
        ("${-7 % 4}", -3),
        ("${round(2.5) + round(-2.5) * 10}", -27),
        ("${pow($a, 3) + min($n, 0) + max(1, 2) + sign($n) + abs($n)}", 9),
        ("${floor(-0.5) + ceil(0.5) + sqrt($digits)}", 2),
        ("${atan(1) * 4 - pi + cos(0) + 1e1 + .5}", 11.5),
        ("${not $yes or true and $yes}", True),
        ("$word", "car"),
        ("plain $text", "plain $text"),
    ],
)
def test_an_expression_has_the_standards_value(text, value):
    assert value_of(text) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("${1 / 0}", "has no value for 1 and 0"),
        ("${pow(9, 1e9)}", "has no value"),
        ("${sqrt(-1)}", "has no value"),
        ("${1,5}", "decimal point"),
        ("${$word + 1}", "'car' is not a number"),
        ("${$wrd}", "did you mean 'word'"),
        ("${a + 1}", r"write \$a"),
        ("${2 ** 3}", "a value is missing"),
        ("${__import__('os').getcwd()}", "is no function"),
        ("$a + 1", r"write arithmetic as \$\{"),
        ("${" + "(" * 900 + "1" + ")" * 900 + "}", f"limit of {MAX_DEPTH}"),
        ("${" + "-" * 900 + "1}", f"limit of {MAX_DEPTH}"),
        ("${" + "1+" * 900 + "1}", f"limit of {MAX_DEPTH}"),
        ("${" + "1" * MAX_LENGTH + "}", f"limit of {MAX_LENGTH}"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(ExpressionError, match=message):
        value_of(text)


TOKENS = "( ) , + - * / % $ $a $n $yes $word 0 1 .5 1e308 1e999 . e pi not and or pow sqrt round floor min } ${ ² ٣"


@settings(max_examples=600)
@given(st.lists(st.sampled_from([*TOKENS.split(), " "]) | st.text(max_size=2), max_size=14).map("".join))
def test_any_text_gives_a_finite_value_or_a_message(text):
    with suppress(ExpressionError):
        value = value_of("${" + text + "}")
        assert isinstance(value, str) or math.isfinite(value)


def _joined(parts):
    (left, a), sign, (right, b) = parts
    return f"({left} {sign} {right})", {"+": a + b, "-": a - b, "*": a * b}[sign]


NUMBERS = st.floats(-100, 100).map(lambda number: (repr(number), number)) | st.just(("$a", 2.0))
SUMS = st.recursive(NUMBERS, lambda parts: st.tuples(parts, st.sampled_from("+-*"), parts).map(_joined), max_leaves=12)


@given(SUMS)
def test_arithmetic_agrees_with_pythons(case):
    assert value_of("${" + case[0] + "}") == case[1]
