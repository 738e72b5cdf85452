"""Judging a scene's `expect` lines on its test."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import (
    RATE,
    Compound,
    Expectation,
    ExpectationReport,
    Formula,
    Frame,
    Operator,
    Scene,
    Temporal,
)
from anticarla_ros.signals.boxes import Floats
from anticarla_ros.signals.catalogue import SIGNALS, label
from anticarla_ros.signals.logic import (
    COMPARISONS,
    HIGHEST,
    LOWEST,
    ROBUSTNESS,
    SCALED,
    TRUTH,
    Evaluation,
    signals_in,
    window_of,
)
from anticarla_ros.signals.reading import SignalLog


class RequirementMonitor:
    """Ask it when the test has ended: a formula with no bounds is decided by the frames up to then."""

    def __init__(self, scene: Scene) -> None:
        self._expectations = scene.expectations
        self._log = SignalLog(scene, (read for line in scene.expectations for read in signals_in(line.formula)))
        self._latest: Evaluation | None = None

    def observe(self, frame: Frame) -> None:
        """Takes every frame of the test, in order."""
        if self._expectations:
            self._log.observe(frame)

    def reports(self) -> tuple[ExpectationReport, ...]:
        """One for each of the scene's expectations, in their order."""
        if self._log.steps == 0:
            return tuple(ExpectationReport(line.name, "undecided") for line in self._expectations)
        return tuple(judge(line, self._evaluation()) for line in self._expectations)

    def margin(self) -> float:
        """From 1 down to 0, as the tightest requirement with a weight nears a violation."""
        return math.tanh(max(self.tightest()[0], 0.0))

    def tightest(self) -> tuple[float, str]:
        """The scaled robustness and the name of the requirement that makes the margin."""
        lines = [line for line in self._expectations if line.weight > 0.0 and self._log.steps]
        scaled = ((float(self._evaluation()[line.formula][HIGHEST, SCALED, 0]), line.name) for line in lines)
        return min(scaled, default=(math.inf, ""))

    def _evaluation(self) -> Evaluation:
        if self._latest is None or self._latest.steps != self._log.steps:
            self._latest = Evaluation(self._log.series, self._log.steps)
        return self._latest


def judge(line: Expectation, values: Evaluation) -> ExpectationReport:
    value = values[line.formula][..., 0]
    robustness = float(value[HIGHEST, ROBUSTNESS])
    report = ExpectationReport(line.name, "met", robustness if math.isfinite(robustness) else None)
    if value[HIGHEST, TRUTH] < 0.0:
        evidence = list(_evidence(values, line.formula, 0, holds=False))
        time = max(piece.decided for piece in evidence) / RATE
        readings = ", ".join(dict.fromkeys(text for piece in evidence for text in _readings(values, piece, time)))
        detail = f"`{line.text or line.name}` was violated at {time:.2f} s" + (readings and f": {readings}")
        return replace(report, verdict="violated", time=time, detail=detail)
    if value[LOWEST, TRUTH] < 0.0:
        missing = dict.fromkeys(label(read) for read in signals_in(line.formula) if np.isnan(values.read(read)).any())
        end = (values.steps - 1) / RATE
        why = f"{', '.join(missing)} had no value at times" if missing else f"the test ended at {end:.2f} s, too soon"
        return replace(report, verdict="undecided", robustness=None, detail=why)
    if not all(_premises_held(values, line.formula, 0, 0)):
        return replace(report, verdict="vacuous", detail="the left side of `implies` never held")
    return report


class _Evidence(NamedTuple):
    """The signals of a formula in one step, and the step by which they had settled the matter."""

    formula: Formula
    step: int
    decided: int


def _evidence(values: Evaluation, formula: Formula, step: int, *, holds: bool) -> Iterator[_Evidence]:
    """Why the formula is certainly true in that step, or certainly false."""
    if isinstance(formula, Temporal):
        yield from _evidence_over_time(values, formula, step, holds=holds)
    elif not isinstance(formula, Compound) or formula.operator in COMPARISONS:
        yield _Evidence(formula, step, step)
    else:
        is_negated = formula.operator in {Operator.NOT, Operator.IMPLIES}
        parts = [(part, holds != (is_negated and index == 0)) for index, part in enumerate(formula.operands)]
        reasons = [
            list(_evidence(values, part, step, holds=wanted))
            for part, wanted in parts
            if _certainty(values, part, TRUTH, holds=wanted)[step] > 0.0
        ]
        if (formula.operator is Operator.AND) != holds:
            reasons = [min(reasons, key=lambda reason: max(piece.decided for piece in reason))]
        yield from (piece for reason in reasons for piece in reason)


def _evidence_over_time(values: Evaluation, formula: Temporal, step: int, *, holds: bool) -> Iterator[_Evidence]:
    first, last = window_of(formula)
    end = values.steps - 1 if last is None else min(step + last, values.steps - 1)
    operand, steps = formula.operands[-1], np.arange(step + first, end + 1)
    if formula.quantifier == "until" and not holds:
        breaks = np.flatnonzero(_certainty(values, formula.operands[0], TRUTH, holds=False)[step : end + 1] > 0.0)
        if len(breaks):
            yield from _evidence(values, formula.operands[0], step + int(breaks[0]), holds=False)
            return
    if len(steps) == 0:
        yield _Evidence(operand, end, end)
    elif (formula.quantifier == "always") != holds:
        # One step settles it: the first.
        found = steps[np.argmax(_certainty(values, operand, TRUTH, holds=holds)[steps] > 0.0)]
        yield from _evidence(values, operand, int(found), holds=holds)
    else:
        # It takes all steps, of which the closest call says most.
        closest = steps[np.argmin(_certainty(values, operand, SCALED, holds=holds)[steps])]
        for piece in _evidence(values, operand, int(closest), holds=holds):
            yield piece._replace(decided=max(piece.decided, end))


def _certainty(values: Evaluation, formula: Formula, measure: int, *, holds: bool) -> Floats:
    """Positive in the steps in which the formula is certainly as `holds` says."""
    return values[formula][LOWEST, measure] if holds else -values[formula][HIGHEST, measure]


def _readings(values: Evaluation, piece: _Evidence, time: float) -> Iterator[str]:
    when = "" if piece.step / RATE == time else f" at {piece.step / RATE:.2f} s"
    for signal in signals_in(piece.formula):
        value = values.read(signal)[piece.step]
        text = f"{value:.2f} {SIGNALS[signal.name].unit}" if math.isfinite(value) else "infinite"
        if not math.isnan(value):
            yield f"{label(signal)} was {text}{when}"


def _premises_held(values: Evaluation, formula: Formula, start: int, end: int) -> Iterator[bool]:
    """For each `implies` in a formula that is read from step `start` to `end`: whether its left side ever held."""
    if isinstance(formula, Temporal):
        first, last = window_of(formula)
        start, end = start + (formula.quantifier != "until") * first, values.steps if last is None else end + last
    elif not isinstance(formula, Compound) or formula.operator in COMPARISONS:
        return
    elif formula.operator is Operator.IMPLIES:
        yield bool((values[formula.operands[0]][HIGHEST, TRUTH, start : end + 1] > 0.0).any())
    for operand in formula.operands:
        yield from _premises_held(values, operand, start, end)
