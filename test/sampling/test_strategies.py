"""What sets each sampler apart."""

from collections import Counter
from itertools import pairwise, product

import pytest

from anticarla_ros.model import Choice, Integer, Normal, Parameter, Trial, Uniform
from anticarla_ros.sampling import make_sampler

RAIN, FOG, VEHICLES, KIND, ROUTE = "weather.rain", "weather.fog", "traffic.vehicles", "dirt.kind", "track.route"
CUBE = [Parameter(f"p.{letter}", Uniform(0, 1)) for letter in "abcdef"]


def test_grid_visits_each_allowed_combination_once_and_ends(space_with, run):
    parameters = [
        Parameter("p.a", Uniform(0, 1)),
        Parameter("p.n", Integer(1, 4)),
        Parameter("p.c", Choice(("x", "y"))),
    ]
    space = space_with(("<", "p.a", ("/", "p.n", 4)), parameters=parameters)
    scenes = run(make_sampler("grid", space, options={"points": 9, "points_for": {"p.a": 3}}), 100)
    expected = [(a, n, c) for a, n, c in product([0, 0.5, 1], [1, 2, 3, 4], "xy") if a < n / 4]
    assert sorted(tuple(scene.values()) for scene in scenes) == expected


def test_a_grid_larger_than_the_budget_is_covered_evenly(space_with, run):
    scenes = run(make_sampler("grid", space_with(parameters=CUBE), tests=30), 30)
    for parameter in CUBE:
        counts = Counter(scene[parameter.name] for scene in scenes)
        assert min(counts[level] for level in (0, 0.5, 1)) >= 7


@pytest.mark.parametrize("neighbours", [1, 7])
def test_rns_stays_by_a_failure_until_it_has_its_neighbours(neighbours, space, run):
    margins = iter([-0.7] * (neighbours + 1) + [1.0] * 9)
    sampler = make_sampler("rns", space, options={"neighbours": neighbours})
    anchor, *later = run(sampler, neighbours + 4, lambda _: next(margins))
    steps = {RAIN: 10, FOG: 10, VEHICLES: 2, ROUTE: 0}
    near = [all(abs(scene[name] - anchor[name]) <= step for name, step in steps.items()) for scene in later]
    assert near == [True] * neighbours + [False] * 3


def test_gbo_descends_in_steps_of_max_change(space, run):
    scenes = run(make_sampler("gbo", space, options={"random_tests": 8}), 30, lambda scene: (95 - scene[RAIN]) / 50)
    assert all(abs(after[RAIN] - before[RAIN]) <= 10 for before, after in pairwise(scenes[7:]))
    assert sum(scene[RAIN] > 95 for scene in scenes) >= 5


@pytest.mark.parametrize("name", ["gbo", "niche"])
def test_a_warm_start_leads_straight_to_failures(name, space, run):
    earlier = [{"values": scene, "margin": (90 - scene[RAIN]) / 30} for scene in run(make_sampler("halton", space), 40)]
    sampler = make_sampler(name, space, seed=1, options={"warm_start": earlier})
    assert sum(scene[RAIN] > 90 for scene in run(sampler, 10, lambda scene: (90 - scene[RAIN]) / 30)) >= 4


def distances(scene):
    """To the edges of two discs, each of under 1% of the space, in different parameters."""
    a, b, c, d, *_ = scene.values()
    return abs(complex(a - 0.2, b - 0.7)) - 0.05, abs(complex(c - 0.8, d - 0.4)) - 0.04


def two_discs(scene):
    return -0.7 if min(distances(scene)) < 0 else min(*distances(scene), 0.25)


def test_niche_finds_varied_examples_of_each_mode(space_with, run):
    scenes = run(make_sampler("niche", space_with(parameters=CUBE)), 120, two_discs)
    for disc in (0, 1):
        bystanders = [scene["p.f"] for scene in scenes if distances(scene)[disc] < 0]
        assert len(bystanders) >= 8
        assert max(bystanders) - min(bystanders) > 0.5


def test_niche_spends_its_tests_as_examples_says(space_with, run):
    def failures(share):
        sampler = make_sampler("niche", space_with(parameters=CUBE), options={"examples": share})
        return sum(two_discs(scene) < 0 for scene in run(sampler, 80, two_discs))

    assert failures(0.9) > 2 * failures(0.1) > 0


def test_niche_looks_past_a_near_miss_that_never_fails(space_with, run):
    def margin(scene):
        return min(0.01 + abs(scene["p.e"] - 0.5), two_discs(scene))

    assert any(margin(scene) < 0 for scene in run(make_sampler("niche", space_with(parameters=CUBE)), 120, margin))


def test_niche_leaves_a_long_bent_valley_that_never_fails(space_with, run):
    def valley(scene):
        return min(0.05 + 4 * abs(abs(complex(scene["p.a"] - 0.5, scene["p.b"] - 0.5)) - 0.3), 1)

    scenes = run(make_sampler("niche", space_with(parameters=CUBE)), 120, valley)
    # A quarter of random scenes are this low.
    assert sum(valley(scene) < 0.31 for scene in scenes[80:]) <= 20


@pytest.mark.parametrize(("drawn", "in_flight"), [(Uniform(0, 1), 1), (Normal(0.5, 0.386, -100, 100), 8)])
def test_niche_soon_finds_a_failure_beyond_three_thresholds_with_no_warning(drawn, in_flight, space_with, run):
    """One random scene in 1,000 fails, and 17 of the 20 parameters are idle."""

    def margin(scene):
        low, high = (0.1, 0.9) if isinstance(drawn, Uniform) else (0.005, 0.995)
        return -1.0 if scene["p.3"] > high and scene["p.7"] < low and scene["p.12"] > high else 1.0

    space = space_with(parameters=[Parameter(f"p.{n}", drawn if n in {3, 7, 12} else Uniform(0, 1)) for n in range(20)])
    found = [min(map(margin, run(make_sampler("niche", space, seed), 40, margin, in_flight))) < 0 for seed in range(6)]
    assert sum(found) >= 2


@pytest.mark.parametrize("in_flight", [1, 4])
def test_niche_soon_tries_the_ends_of_each_range_in_a_close_call(in_flight, space_with, run):
    """The margin says only where the conflict is. Each of three faults shows in one random scene of 100."""

    def faults(scene):
        beyond = {"p.1": scene["p.1"] > 0.95, "p.4": scene["p.4"] < 0.05, "p.8": scene["p.8"] > 0.95}
        return {name for name in beyond if beyond[name] and abs(scene["p.0"] - 0.6) < 0.1}

    def margin(scene):
        return -1.0 if faults(scene) else 0.9 + 0.1 * min(abs(scene["p.0"] - 0.6) / 0.4, 1)

    space = space_with(parameters=[Parameter(f"p.{n}", Uniform(0, 1)) for n in range(10)])
    for seed in range(3):
        scenes = run(make_sampler("niche", space, seed), 40, margin, in_flight)
        assert len(set().union(*map(faults, scenes))) == 3


def test_a_replayed_campaign_teaches_the_values_that_it_tested(space, run):
    """As when a campaign that another version began is resumed."""
    sampler = make_sampler("niche", space, tests=50, options={"examples": 0.9, "random_tests": 40})
    for scene in run(make_sampler("halton", space), 40):
        sampler.tell(Trial(sampler.ask().number, scene), -1.0 if 40 < scene[RAIN] < 50 else abs(scene[RAIN] - 45) / 30)
    assert sum(40 < sampler.ask().values[RAIN] < 50 for _ in range(10)) >= 5
