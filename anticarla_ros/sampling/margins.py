"""Putting margins on a scale that a model can fit, whatever their unit."""

import numpy as np

from anticarla_ros.sampling.axes import Floats

_FAILURE = -0.25
_TYPICAL_QUANTILE = 0.75


def levelled(margins: Floats) -> Floats:
    """Passes as a share of an uneventful one, up to 1. Failures are all alike: a score says nothing about nearness."""
    passes = margins[(margins > 0) & np.isfinite(margins)]
    typical = np.quantile(passes, _TYPICAL_QUANTILE) if len(passes) else 1.0
    return np.where(margins < 0, _FAILURE, np.minimum(margins / typical, 1.0))
