"""The temporal logic against rtamt, and what it makes of the end of a test."""

import math
import random

import numpy as np
import pytest
import rtamt

from anticarla_ros.model import RATE, Compound, Expectation, Number, Operator, Signal, Temporal
from anticarla_ros.signals.logic import HIGHEST, LOWEST, ROBUSTNESS, TRUTH, Evaluation
from anticarla_ros.signals.requirements import judge

SIGNALS = {"v": Signal("speed", ("ego",)), "a": Signal("acceleration", ("ego",)), "d": Signal("gap", ("ego", "lead"))}
V, A, D = SIGNALS.values()
STEPS = 90
LONGEST = 9


def compare(signal, symbol, number):
    return Compound(Operator(symbol), (signal, Number(number)))


def join(word, *operands):
    return Compound(Operator(word), operands)


def always(operand, start=0.0, end=None):
    return Temporal("always", (operand,), start, end)


def eventually(operand, start=0.0, end=None):
    return Temporal("eventually", (operand,), start, end)


def random_formula(draw, depth, bounded):
    """Ours, and rtamt's text, whose bounds count steps."""
    if depth == 0:
        name, symbol, number = draw.choice("vad"), draw.choice(["<", "<=", ">", ">="]), draw.randint(0, 9)
        return compare(SIGNALS[name], symbol, number), f"({name} {symbol} {number})"
    word = draw.choice(["not", "and", "or", "implies", "always", "eventually", "until"])
    parts = [
        random_formula(draw, draw.randrange(depth), bounded)
        for _ in range(1 if word in {"not", "always", "eventually"} else 2)
    ]
    operands, texts = zip(*parts, strict=True)
    if word in {"always", "eventually", "until"}:
        first, last = sorted(draw.choices(range(LONGEST + 1), k=2))
        formula = Temporal(word, operands, first / RATE, last / RATE) if bounded else Temporal(word, operands)
        word += f"[{first},{last}]" if bounded else ""
    else:
        formula = join(word, *operands)
    return formula, f"({word} {texts[0]})" if len(texts) == 1 else f"({texts[0]} {word} {texts[1]})"


def oracle(text, trace):
    specification = rtamt.StlDiscreteTimeOfflineSpecification()
    for name in trace:
        specification.declare_var(name, "float")
    specification.spec = text
    specification.parse()
    steps = range(len(trace["v"]))
    return np.array([value for _, value in specification.evaluate({"time": list(steps), **trace})])


def evaluation(**trace):
    series = {SIGNALS[name]: np.array(values, float) for name, values in trace.items()}
    return Evaluation(series.__getitem__, len(next(iter(series.values()))))


@pytest.mark.parametrize("bounded", [True, False])
def test_robustness_agrees_with_rtamt_on_random_formulas(bounded):
    draw = random.Random(1)
    for _ in range(100):
        formula, text = random_formula(draw, 4, bounded)
        trace = {name: [draw.uniform(-1, 10) for _ in range(STEPS)] for name in SIGNALS}
        expected, ours = oracle(text, trace), evaluation(**trace)[formula]
        whole = STEPS - 4 * LONGEST if bounded else STEPS
        assert ours[LOWEST, ROBUSTNESS, :whole] == pytest.approx(expected[:whole]), text
        assert ours[HIGHEST, ROBUSTNESS, :whole] == pytest.approx(expected[:whole]), text
        assert (np.sign(ours[LOWEST, TRUTH, :whole]) == np.sign(expected[:whole])).all(), text
        # Whatever follows a test that is cut short, the true value lies between our bounds.
        cut = evaluation(**{name: values[:20] for name, values in trace.items()})[formula][:, ROBUSTNESS]
        assert not bounded or ((cut[LOWEST] <= expected[:20]) & (expected[:20] <= cut[HIGHEST])).all(), text


FAST, BRAKES = compare(V, ">", 5), compare(A, "<", -1)
REACTS = always(join("implies", FAST, eventually(BRAKES, 0, 0.1)))


@pytest.mark.parametrize(
    ("formula", "trace", "verdict", "step"),
    [
        (always(compare(V, ">", 1)), {"v": [2, 1, 2]}, "violated", 1),
        (always(compare(V, ">=", 1)), {"v": [2, 1, 2]}, "met", None),
        (always(compare(V, ">=", 2)), {"v": [5, math.nan, 1, 5]}, "violated", 2),
        (always(compare(V, ">=", 2)), {"v": [5, math.nan, 5]}, "undecided", None),
        (always(compare(D, ">", 2)), {"d": [math.inf, math.inf]}, "met", None),
        (always(FAST, 0, 1), {"v": [6, 6]}, "undecided", None),
        (always(FAST, 0.1, 0.15), {"v": [0, 0, 6, 6, 0]}, "met", None),
        (eventually(FAST), {"v": [0, 1, 0]}, "violated", 2),
        (eventually(FAST, 0, 1), {"v": [0, 1, 0]}, "undecided", None),
        (eventually(FAST, 0, 0.1), {"v": [0, 1, 0, 9]}, "violated", 2),
        (eventually(FAST, 0, 3600), {"v": [6]}, "met", None),
        (REACTS, {"v": [0, 6, 0, 0, 0], "a": [0, 0, 0, 0, -2]}, "violated", 3),
        (REACTS, {"v": [0, 6, 0, 0, 0], "a": [0, 0, 0, -2, 0]}, "met", None),
        (REACTS, {"v": [0, 0, 0, 0, 6], "a": [0, 0, 0, 0, 0]}, "undecided", None),
        (REACTS, {"v": [0, 0, 0, 0, 0], "a": [0, 0, 0, 0, 0]}, "vacuous", None),
        (Temporal("until", (FAST, BRAKES)), {"v": [6, 6, 0], "a": [0, 0, -2]}, "met", None),
        (Temporal("until", (FAST, BRAKES)), {"v": [6, 0, 6], "a": [0, 0, -2]}, "violated", 1),
        (Temporal("until", (FAST, BRAKES)), {"v": [6, 6, 6], "a": [0, 0, 0]}, "violated", 2),
        (join("not", eventually(join("and", FAST, BRAKES))), {"v": [6, 6, 6], "a": [0, -2, 0]}, "violated", 1),
    ],
)
def test_the_verdict_and_its_time(formula, trace, verdict, step):
    report = judge(Expectation("it", formula), evaluation(**trace))
    assert (report.verdict, report.time) == (verdict, None if step is None else step / RATE)


def test_every_violation_of_a_random_formula_has_a_time_within_the_test():
    draw, violations = random.Random(2), 0
    for _ in range(300):
        formula, text = random_formula(draw, 4, draw.random() < 0.7)
        steps = draw.randint(1, 25)
        values = evaluation(**{name: draw.choices([*range(10), math.inf, math.nan], k=steps) for name in SIGNALS})
        if (report := judge(Expectation("it", formula, text), values)).verdict == "violated":
            violations += 1
            assert 0 <= report.time * RATE < steps, text
    assert violations > 50


def test_a_violation_gives_the_values_that_caused_it():
    line = Expectation("reacts", REACTS, "the text")
    report = judge(line, evaluation(v=[0, 6, 0, 0, 0], a=[0, 0, -0.5, 0, -2]))
    assert report.detail == (
        "`the text` was violated at 0.15 s: ego.speed was 6.00 m/s at 0.05 s, ego.acceleration was -0.50 m/s2 at 0.10 s"
    )
    assert report.robustness == pytest.approx(-0.5)
