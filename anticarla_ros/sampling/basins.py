"""A Markov chain over explanations of the margins seen so far, compiled with Numba.

An explanation is a few basins sunk into level ground at 1; the margin at a point is the lowest of them. A basin is
an elliptic cone that spans some axes and ignores the rest. It reaches `depth` below the ground, so one deeper than 1
holds failures, and a shallower one is a near miss that leads nowhere. A depth of 0 is an empty slot.

A basin's `shape` has a row each for CENTRE, STEEPNESS and TILT, and a column for each axis. Points have a row for each
axis: shares of the range, or for a choice, which has `options[axis]` above 0, the position of an option.
"""

import numpy as np
from numba import njit
from numpy.random import Generator

from anticarla_ros.sampling.axes import Floats, Indices

CENTRE, STEEPNESS, TILT = range(3)
OPTION_GAP = 0.35
"""How far apart any two options of a choice are, as a share of a number's range."""

# The prior. Costs are in units of log probability.
_BASIN_COST = 2.0
_ANCHORED_BIRTH_COST = 1.0
_TYPICAL_AXES = 2.0
_TYPICAL_STEEPNESS, _STEEPNESS_SPREAD = 3.5, 0.5
_TYPICAL_DEPTH, _DEPTH_SPREAD = 1.3, 0.2
_TILT_CHANCE, _TILT_SPREAD = 0.3, 1.5
_OVERHANG = 0.1

# The likelihood is Student's t, because no cone fits a real margin everywhere.
DEGREES_OF_FREEDOM = 4.0
_FAILURE_LEVEL = -0.05
_FAILURE_WEIGHT = 1.5

# Cumulative chances of the moves. The rest are nudges.
_REBIRTH, _DEATH, _TOGGLE, _SWAP, _RETILT = 0.1, 0.15, 0.4, 0.47, 0.53
_ANCHORED_SHARE = 0.6
_ANCHOR_CONTENDERS = 12
_MOVES = 20

_compiled = njit(cache=True, error_model="numpy")


@_compiled
def _fill_levels(shape: Floats, depth: float, points: Floats, options: Indices, levels: Floats, along: Floats) -> None:
    """Writes one basin's level at each point. `along` is scratch space."""
    levels[:] = 0.0
    along[:] = 0.0
    for axis in range(len(options)):
        centre, steepness, tilt = shape[CENTRE, axis], shape[STEEPNESS, axis], shape[TILT, axis]
        if steepness and options[axis]:
            for point in range(len(levels)):
                levels[point] += (OPTION_GAP * steepness) ** 2 * (points[axis, point] != centre)
        elif steepness:
            for point in range(len(levels)):
                offset = (points[axis, point] - centre) * steepness
                levels[point] += offset**2
                along[point] += offset * tilt
    for point in range(len(levels)):
        levels[point] = min(1.0, 1 - depth * (1 - np.sqrt(levels[point] + along[point] ** 2)))


@_compiled
def levels_at(shapes: Floats, depths: Floats, points: Floats, options: Indices) -> Floats:
    """The level of each basin at each point."""
    levels, scratch = np.ones((len(depths), points.shape[1])), np.empty(points.shape[1])
    for basin in range(len(depths)):
        if depths[basin]:
            _fill_levels(shapes[basin], depths[basin], points, options, levels[basin], scratch)
    return levels


@_compiled
def _misfit(own: Floats, others: Floats, margins: Floats, noise: float, factors: Floats) -> float:
    """The negative log likelihood. A failure says only that the level is below zero. `factors` is scratch space."""
    precision = 1 / (noise**2 * DEGREES_OF_FREEDOM)
    for point in range(len(margins)):
        level = min(own[point], others[point])
        error = max(level - _FAILURE_LEVEL, 0.0) * _FAILURE_WEIGHT if margins[point] < 0 else level - margins[point]
        factors[point] = 1 + error**2 * precision
    # A logarithm for each point would take most of the chain's time.
    total, product = 0.0, 1.0
    for factor in factors:
        product *= factor
        if product > 1e200:
            total, product = total + np.log(product), 1.0
    return (total + np.log(product)) * (DEGREES_OF_FREEDOM + 1) / 2


@_compiled
def _pick(rng: Generator, count: int) -> int:
    return int(rng.random() * count)


@_compiled
def _draw_tilt(rng: Generator) -> float:
    return _TILT_SPREAD * rng.standard_normal() if rng.random() < _TILT_CHANCE else 0.0


@_compiled
def _span(rng: Generator, shape: Floats, axis: int, options: Indices) -> None:
    """Makes the basin depend on the axis, in a way drawn from the prior."""
    anywhere = rng.random() * (1 + 2 * _OVERHANG) - _OVERHANG
    shape[CENTRE, axis] = _pick(rng, options[axis]) if options[axis] else anywhere
    shape[STEEPNESS, axis] = _TYPICAL_STEEPNESS * np.exp(_STEEPNESS_SPREAD * rng.standard_normal())
    shape[TILT, axis] = _draw_tilt(rng)


@_compiled
def _found(rng: Generator, shape: Floats, options: Indices) -> float:
    """Draws a whole basin from the prior, and gives its depth."""
    shape[:] = 0.0
    certain = _pick(rng, len(options))
    for axis in range(len(options)):
        if axis == certain or rng.random() < (_TYPICAL_AXES - 1) / len(options):
            _span(rng, shape, axis, options)
    return _TYPICAL_DEPTH * np.exp(_DEPTH_SPREAD * rng.standard_normal())


@_compiled
def _anchor(rng: Generator, shape: Floats, points: Floats, options: Indices, margins: Floats, others: Floats) -> None:
    """Moves a new basin next to a test whose low margin the other basins do not explain."""
    chosen, widest = 0, -np.inf
    for _ in range(_ANCHOR_CONTENDERS):
        point = _pick(rng, len(margins))
        unexplained = max(others[point], 0.0) - margins[point]
        if unexplained > widest:
            chosen, widest = point, unexplained
    radii_away = 0.1 + 0.4 * max(margins[chosen], 0.0)
    for axis in range(len(options)):
        shape[CENTRE, axis] = points[axis, chosen]
        if shape[STEEPNESS, axis] and not options[axis]:
            centre = points[axis, chosen] + radii_away * rng.standard_normal() / shape[STEEPNESS, axis]
            shape[CENTRE, axis] = min(max(centre, -_OVERHANG), 1 + _OVERHANG)


@_compiled
def _toggle(rng: Generator, shape: Floats, options: Indices) -> float:
    """Adds or drops an axis, and gives the cost."""
    chance = min(_TYPICAL_AXES / len(options), 0.6)
    cost, axis = np.log((1 - chance) / chance), _pick(rng, len(options))
    if not shape[STEEPNESS, axis]:
        _span(rng, shape, axis, options)
        return cost
    shape[STEEPNESS, axis] = 0.0
    return -cost if shape[STEEPNESS].any() else np.inf


@_compiled
def _spanned_axis(rng: Generator, shape: Floats) -> int:
    while True:
        axis = _pick(rng, shape.shape[1])
        if shape[STEEPNESS, axis]:
            return axis


@_compiled
def _axis_cost(shape: Floats, axis: int) -> float:
    steepness = np.log(shape[STEEPNESS, axis] / _TYPICAL_STEEPNESS) / _STEEPNESS_SPREAD
    return (steepness**2 + (shape[TILT, axis] / _TILT_SPREAD) ** 2) / 2


@_compiled
def _depth_cost(depth: float) -> float:
    """Heavy-tailed: a failure that comes with no warning is a very deep, steep basin."""
    return 2 * np.log1p((np.log(depth / _TYPICAL_DEPTH) / _DEPTH_SPREAD) ** 2 / 3)


@_compiled
def _nudge(rng: Generator, shape: Floats, depth: float, options: Indices) -> tuple[float, float]:
    """Shifts a basin by a step of random size, and gives its depth and the cost."""
    size, cost = 0.03 * np.exp(2.5 * rng.random()), 0.0
    for axis in range(len(options)):
        if shape[STEEPNESS, axis] and rng.random() < 0.6:
            cost -= _axis_cost(shape, axis)
            shape[STEEPNESS, axis] *= np.exp(size * rng.standard_normal())
            if shape[TILT, axis]:
                shape[TILT, axis] += 2 * size * rng.standard_normal()
            cost += _axis_cost(shape, axis)
            if not options[axis]:
                shape[CENTRE, axis] += size * rng.standard_normal() / _TYPICAL_STEEPNESS
                if not -_OVERHANG <= shape[CENTRE, axis] <= 1 + _OVERHANG:
                    return depth, np.inf
    nudged = depth * np.exp(0.7 * size * rng.standard_normal())
    return nudged, cost + _depth_cost(nudged) - _depth_cost(depth)


@_compiled
def _propose(
    rng: Generator, shape: Floats, depth: float, points: Floats, options: Indices, margins: Floats, others: Floats
) -> tuple[float, float]:
    """Changes `shape`, and gives the new depth and how much less likely the prior finds the result."""
    move, cost = rng.random(), 0.0
    if not depth or move < _REBIRTH:
        cost = 0.0 if depth else _BASIN_COST
        depth = _found(rng, shape, options)
        if rng.random() < _ANCHORED_SHARE:
            _anchor(rng, shape, points, options, margins, others)
            cost += _ANCHORED_BIRTH_COST
    elif move < _DEATH:
        depth, cost = 0.0, -_BASIN_COST
    elif move < _TOGGLE:
        cost = _toggle(rng, shape, options)
    elif move < _SWAP:
        shape[STEEPNESS, _spanned_axis(rng, shape)] = 0.0
        _span(rng, shape, _pick(rng, len(options)), options)
    elif move < _RETILT:
        shape[TILT, _spanned_axis(rng, shape)] = _draw_tilt(rng)
    else:
        depth, cost = _nudge(rng, shape, depth, options)
    return depth, cost


@_compiled
def _copy(source: Floats, target: Floats) -> None:
    """Assigning to a slice takes Numba seconds longer to compile."""
    for index in np.ndindex(source.shape):
        target[index] = source[index]


@_compiled
def _lowest_but(levels: Floats, left_out: int) -> Floats:
    lowest = np.ones(levels.shape[1])
    for basin in range(len(levels)):
        if basin != left_out:
            for point in range(len(lowest)):
                lowest[point] = min(lowest[point], levels[basin, point])
    return lowest


@_compiled
def sweep(
    rng: Generator, shapes: Floats, depths: Floats, points: Floats, options: Indices, margins: Floats, noise: float
) -> Floats:
    """Makes Metropolis moves on each basin in turn, in place, and gives the level of each at each point."""
    levels = levels_at(shapes, depths, points, options)
    shape, own, scratch = shapes[0].copy(), np.empty(len(margins)), np.empty(len(margins))
    for basin in range(len(depths)):
        others = _lowest_but(levels, basin)
        misfit = _misfit(levels[basin], others, margins, noise, scratch)
        for _ in range(_MOVES):
            _copy(shapes[basin], shape)
            depth, cost = _propose(rng, shape, depths[basin], points, options, margins, others)
            if cost == np.inf:
                continue
            _fill_levels(shape, depth, points, options, own, scratch)
            proposed = _misfit(own, others, margins, noise, scratch)
            if np.log(rng.random()) < misfit - proposed - cost:
                misfit, depths[basin] = proposed, depth
                _copy(shape, shapes[basin])
                _copy(own, levels[basin])
    return levels
