"""Draws follow the declared distributions."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from anticarla_ros.model import Parameter, Space
from anticarla_ros.model.space import LogNormal, WeightedChoice
from anticarla_ros.sampling import make_sampler


def draws(distribution, count=1000):
    sampler = make_sampler("halton", Space((Parameter("let.x", distribution),)))
    return [sampler.ask().values["let.x"] for _ in range(count)]


@pytest.mark.parametrize("options", [("van", "car", "bus"), (30, 10, 20)])
def test_each_option_comes_as_often_as_its_weight_says(options):
    counts = Counter(draws(WeightedChoice(options, (1, 7, 2))))
    assert [counts[option] for option in options] == pytest.approx([100, 700, 200], abs=4)


@pytest.mark.parametrize("low", [0.0, 1.5])
def test_a_log_normal_is_cut_at_its_bounds(low):
    whole = stats.lognorm(0.5, scale=2.0)
    shares = np.array([0.1, 0.5, 0.9])
    expected = whole.ppf(whole.cdf(low) + shares * (whole.cdf(5.0) - whole.cdf(low)))
    assert np.quantile(draws(LogNormal(2.0, 0.5, low, 5.0)), shares) == pytest.approx(expected, rel=0.01)
