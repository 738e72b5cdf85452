"""A Markov chain over explanations of the margins seen so far, compiled with Numba.

An explanation is a few basins sunk into the ground, which is near 1; the margin at a point is the lowest of them. A
basin is an elliptic cone that spans some axes and ignores the rest. It reaches `depth` below 1, so one deeper than 1
holds failures, and a shallower one is a near miss that leads nowhere. A depth of 0 is an empty slot.

A basin's `shape` has a row each for CENTRE, STEEPNESS, TILT and OPEN_SIDE, and a column for each axis. With an open
side of 1 the basin does not rise above its centre on that axis, as for a threshold, and with -1 not below it. A last
column holds the DEPTH, and the BEND of the slope. Points have a row for each axis: shares of the range, or for a
choice, which has `options[axis]` above 0, the position of an option.
"""

import numpy as np
from numba import njit
from numpy import float32 as single
from numpy.random import Generator
from numpy.typing import NDArray

from anticarla_ros.sampling.axes import Floats, Indices
from anticarla_ros.sampling.base import HIGHEST

Singles = NDArray[np.float32]
"""Whatever has a value for each point. The loops over points take most of the time, and run twice as fast on these."""

CENTRE, STEEPNESS, TILT, OPEN_SIDE = range(4)
DEPTH, BEND = (0, -1), (1, -1)
OPTION_GAP = 0.35
"""How far apart any two options of a choice are, as a share of a number's range."""

# The prior. Costs are in units of log probability.
_BASIN_COST = 3.0
_ANCHORED_BIRTH_COST = 1.0
_TYPICAL_AXES = 2.3
_TYPICAL_STEEPNESS, _STEEPNESS_SPREAD = 3.3, 0.5
_TYPICAL_DEPTH, _DEPTH_SPREAD = 1.3, 0.2
_TILT_CHANCE, _TILT_SPREAD = 0.3, 1.5
_OPEN_CHANCE = 0.2
_MOST_BEND = 0.8
_OVERHANG = 0.1

# The likelihood has heavy tails, because no cone fits a real margin everywhere.
DEGREES_OF_FREEDOM = 4.0
_FAILURE_LEVEL = -0.05
_FAILURE_WEIGHT = 1.5
_MISFIT_STEPS = 4096

# Cumulative chances of the moves. The rest are nudges.
_REBIRTH, _DEATH, _TOGGLE, _SWAP, _RETILT, _REBEND = 0.1, 0.13, 0.35, 0.42, 0.48, 0.52
_ANCHOR_CONTENDERS = 16
_MOVES = 30
_EMPTY_SLOTS_TRIED = 2

_compiled = njit(cache=True, error_model="numpy")


@_compiled
def _fill_levels(shape: Floats, points: Singles, options: Indices, levels: Singles, along: Singles) -> None:
    """Writes one basin's level at each point. `along` is scratch space."""
    zero, one = single(0), single(1)
    for point in range(len(levels)):
        levels[point] = along[point] = zero
    for axis in range(len(options)):
        if not shape[STEEPNESS, axis]:
            continue
        centre, steepness, tilt = single(shape[CENTRE, axis]), single(shape[STEEPNESS, axis]), single(shape[TILT, axis])
        if options[axis]:
            gap = single((OPTION_GAP * steepness) ** 2)
            for point in range(len(levels)):
                levels[point] += gap if points[axis, point] != centre else zero
        else:
            below = zero if shape[OPEN_SIDE, axis] < 0 else steepness
            above = zero if shape[OPEN_SIDE, axis] > 0 else steepness
            for point in range(len(levels)):
                offset = points[axis, point] - centre
                offset *= below if offset < zero else above
                levels[point] += offset * offset
                along[point] += offset * tilt
    depth, bend = single(shape[DEPTH]), single(shape[BEND])
    base = one - depth if depth else single(HIGHEST)
    for point in range(len(levels)):
        level = base + depth * np.sqrt(levels[point] + along[point] * along[point])
        levels[point] = min(level + bend * max(level * (one - level), zero), single(HIGHEST))


@_compiled
def levels_at(shapes: Floats, points: Singles, options: Indices) -> Singles:
    """The level of each basin at each point."""
    levels = np.empty((len(shapes) + 1, points.shape[1]), single)
    for basin in range(len(shapes)):
        _fill_levels(shapes[basin], points, options, levels[basin], levels[-1])
    return levels[:-1]


@_compiled
def _misfit(own: Singles, others: Singles, margins: Singles, noise: float) -> float:
    """The negative log likelihood, less a constant. A failure says only that the level is below zero.

    It is Student's t with a fourth root for the logarithm, summed in whole numbers: the processor can then work on
    many points at once, and the order of the sum does not change the result.
    """
    precision, zero, total = single(1 / (noise**2 * DEGREES_OF_FREEDOM)), single(0), 0
    for point in range(len(margins)):
        level = min(own[point], others[point])
        excess = max(level - single(_FAILURE_LEVEL), zero) * single(_FAILURE_WEIGHT)
        error = excess if margins[point] < zero else level - margins[point]
        steps = np.sqrt(np.sqrt(single(1) + error * error * precision)) * single(_MISFIT_STEPS)
        total += np.int32(steps)  # type: ignore[assignment]
    return total / _MISFIT_STEPS * 2 * DEGREES_OF_FREEDOM


@_compiled
def _pick(rng: Generator, count: int) -> int:
    return int(rng.random() * count)


@_compiled
def _draw_form(rng: Generator, shape: Floats, axis: int) -> None:
    shape[TILT, axis] = _TILT_SPREAD * rng.standard_normal() if rng.random() < _TILT_CHANCE else 0.0
    shape[OPEN_SIDE, axis] = np.sign(shape[CENTRE, axis] - 0.5) if rng.random() < _OPEN_CHANCE else 0.0


@_compiled
def _span(rng: Generator, shape: Floats, axis: int, options: Indices) -> None:
    """Makes the basin depend on the axis, in a way drawn from the prior."""
    anywhere = rng.random() * (1 + 2 * _OVERHANG) - _OVERHANG
    shape[CENTRE, axis] = _pick(rng, options[axis]) if options[axis] else anywhere
    shape[STEEPNESS, axis] = _TYPICAL_STEEPNESS * np.exp(_STEEPNESS_SPREAD * rng.standard_normal())
    _draw_form(rng, shape, axis)


@_compiled
def _least_explained(rng: Generator, margins: Singles, others: Singles) -> int:
    """A test whose margin is far below what the other basins give."""
    chosen, widest = 0, -np.inf
    for _ in range(_ANCHOR_CONTENDERS):
        point = _pick(rng, len(margins))
        unexplained = max(others[point], 0.0) - margins[point]
        if unexplained > widest:
            chosen, widest = point, unexplained
    return chosen


@_compiled
def _found(rng: Generator, shape: Floats, points: Singles, options: Indices, anchor: int, margin: float) -> None:
    """Draws a whole basin from the prior, and places it so that it gives about that margin at the anchor."""
    shape[DEPTH] = _TYPICAL_DEPTH * np.exp(_DEPTH_SPREAD * rng.standard_normal())
    shape[BEND] = _MOST_BEND * (2 * rng.random() - 1)
    certain, length = _pick(rng, len(options)), 1e-9
    for axis in range(len(options)):
        shape[STEEPNESS, axis] = 0.0
        if axis == certain or rng.random() < (_TYPICAL_AXES - 1) / len(options):
            _span(rng, shape, axis, options)
            shape[CENTRE, axis] = 0.0 if options[axis] else rng.standard_normal()
            length += shape[CENTRE, axis] ** 2
    radius = max(1 - (1 - margin) / shape[DEPTH], 0.05) / np.sqrt(length)
    for axis in range(len(options)):
        if shape[STEEPNESS, axis]:
            centre = points[axis, anchor] + radius * shape[CENTRE, axis] / shape[STEEPNESS, axis]
            shape[CENTRE, axis] = centre if options[axis] else min(max(centre, -_OVERHANG), 1 + _OVERHANG)
            _draw_form(rng, shape, axis)


@_compiled
def _spanned_axis(rng: Generator, shape: Floats) -> int:
    """One of the axes that the basin depends on, at random."""
    chosen, count = -1, 0
    for axis in range(shape.shape[1] - 1):
        if shape[STEEPNESS, axis]:
            count += 1
            chosen = axis if rng.random() * count < 1 else chosen
    return chosen


@_compiled
def _toggle(rng: Generator, shape: Floats, options: Indices) -> float:
    """Adds or drops an axis, and gives the cost. Both are tried equally often, however many axes are idle."""
    spanned = 0
    for axis in range(len(options)):
        spanned += shape[STEEPNESS, axis] > 0
    if rng.random() < 0.5:
        shape[STEEPNESS, _spanned_axis(rng, shape)] = 0.0
        return np.log(_TYPICAL_AXES / spanned) if spanned > 1 else np.inf
    axis = _pick(rng, len(options))
    if shape[STEEPNESS, axis]:
        return np.inf
    _span(rng, shape, axis, options)
    return np.log((spanned + 1) / _TYPICAL_AXES)


@_compiled
def _axis_cost(steepness: float, tilt: float) -> float:
    return ((np.log(steepness / _TYPICAL_STEEPNESS) / _STEEPNESS_SPREAD) ** 2 + (tilt / _TILT_SPREAD) ** 2) / 2


@_compiled
def _depth_cost(depth: float) -> float:
    """Heavy-tailed: a failure that comes with no warning is a very deep, steep basin."""
    return 2 * np.log1p((np.log(depth / _TYPICAL_DEPTH) / _DEPTH_SPREAD) ** 2 / 3)


@_compiled
def _nudge(rng: Generator, shape: Floats, options: Indices) -> float:
    """Shifts a basin by a step of random size, and gives the cost."""
    size, cost = 0.03 * np.exp(2.8 * rng.random()), -_depth_cost(shape[DEPTH])
    for axis in range(len(options)):
        if shape[STEEPNESS, axis] and rng.random() < 0.6:
            cost -= _axis_cost(shape[STEEPNESS, axis], shape[TILT, axis])
            shape[STEEPNESS, axis] *= np.exp(size * rng.standard_normal())
            if shape[TILT, axis]:
                shape[TILT, axis] += 2 * size * rng.standard_normal()
            cost += _axis_cost(shape[STEEPNESS, axis], shape[TILT, axis])
            if not options[axis]:
                shape[CENTRE, axis] += size * rng.standard_normal() / _TYPICAL_STEEPNESS
                if not -_OVERHANG <= shape[CENTRE, axis] <= 1 + _OVERHANG:
                    return np.inf
    shape[DEPTH] *= np.exp(0.5 * size * rng.standard_normal())
    return cost + _depth_cost(shape[DEPTH])


@_compiled
def _propose(
    rng: Generator, shape: Floats, points: Singles, options: Indices, margins: Singles, others: Singles
) -> float:
    """Changes `shape`, and gives how much less likely the prior finds the result."""
    move, cost = rng.random(), 0.0
    if not shape[DEPTH] or move < _REBIRTH:
        cost = _ANCHORED_BIRTH_COST + (0.0 if shape[DEPTH] else _BASIN_COST)
        anchor = _least_explained(rng, margins, others)
        _found(rng, shape, points, options, anchor, float(margins[anchor]))
    elif move < _DEATH:
        shape[DEPTH], cost = 0.0, -_BASIN_COST
    elif move < _TOGGLE:
        cost = _toggle(rng, shape, options)
    elif move < _SWAP:
        shape[STEEPNESS, _spanned_axis(rng, shape)] = 0.0
        _span(rng, shape, _pick(rng, len(options)), options)
    elif move < _RETILT:
        _draw_form(rng, shape, _spanned_axis(rng, shape))
    elif move < _REBEND:
        shape[BEND] = _MOST_BEND * (2 * rng.random() - 1)
    else:
        cost = _nudge(rng, shape, options)
    return cost


@_compiled
def _copy(source: Floats, target: Floats) -> None:
    """Assigning to a slice takes Numba seconds longer to compile."""
    for row in range(len(source)):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]


@_compiled
def _fill_lowest(levels: Singles, left_out: int, ground: Singles, lowest: Singles) -> None:
    for point in range(len(lowest)):
        lowest[point] = ground[point]
    for basin in range(len(levels)):
        if basin != left_out:
            for point in range(len(lowest)):
                lowest[point] = min(lowest[point], levels[basin, point])


@_compiled
def sweep(
    rng: Generator, shapes: Floats, points: Singles, options: Indices, margins: Singles, ground: Singles, noise: float
) -> Singles:
    """Makes Metropolis moves on each basin in turn, in place, and gives the level of each at each point."""
    levels, empty_slots = levels_at(shapes, points, options), 0
    shape, own, others, scratch = shapes[0].copy(), margins.copy(), margins.copy(), margins.copy()
    for basin in range(len(shapes)):
        current = shapes[basin]
        empty_slots += not current[DEPTH]
        if not current[DEPTH] and empty_slots > _EMPTY_SLOTS_TRIED:
            continue
        _fill_lowest(levels, basin, ground, others)
        misfit = _misfit(levels[basin], others, margins, noise)
        for _ in range(_MOVES):
            _copy(current, shape)
            cost = _propose(rng, shape, points, options, margins, others)
            if cost == np.inf:
                continue
            _fill_levels(shape, points, options, own, scratch)
            proposed = _misfit(own, others, margins, noise)
            if np.log(rng.random()) < misfit - proposed - cost:
                misfit = proposed
                _copy(shape, current)
        _fill_levels(current, points, options, levels[basin], scratch)
    return levels
