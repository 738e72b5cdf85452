"""What every sampler promises."""

import zlib
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from anticarla_ros.model import Choice, InputError, Integer, Normal, Parameter, Uniform
from anticarla_ros.sampling import SAMPLER_NAMES, make_sampler, satisfies

GENERATING = [name for name in SAMPLER_NAMES if name != "manual"]
# Each of gbo's suggestions fits a Gaussian process.
IN_A_MATRIX = [pytest.param(name, marks=[pytest.mark.slow] * (name == "gbo")) for name in SAMPLER_NAMES]
RAIN, FOG, VEHICLES, KIND, ROUTE = "weather.rain", "weather.fog", "traffic.vehicles", "dirt.kind", "track.route"
TESTS = 10

# Each requirement, beside the same thing in Python.
REQUIREMENTS = {
    "common": ([("<=", RAIN, ("+", FOG, 20))], lambda v: v[RAIN] <= v[FOG] + 20),
    "one in a million": (
        [("<", ("+", ("+", RAIN, FOG), VEHICLES), 0.5)],
        lambda v: v[RAIN] + v[FOG] + v[VEHICLES] < 0.5,
    ),
    "equal": ([("==", RAIN, FOG)], lambda v: v[RAIN] == v[FOG]),
    "product": ([("==", ("*", RAIN, FOG), 70.3)], lambda v: v[RAIN] * v[FOG] == pytest.approx(70.3)),
    "islands": (
        [(">", ("abs", ("-", RAIN, 50)), 40), ("implies", ("==", KIND, "blur"), ("==", ROUTE, 3))],
        lambda v: abs(v[RAIN] - 50) > 40 and (v[KIND] != "blur" or v[ROUTE] == 3),
    ),
}


def build(name, space, seed=0, *, gradual=False, **options):
    """The models begin early, so that a few tests reach them."""
    if name in {"gbo", "niche"}:
        options["random_tests"] = 3
    if name == "manual":
        source = make_sampler("random", space, seed, gradual=gradual)
        options["scenes"] = [source.ask().values for _ in range(TESTS)]
    return make_sampler(name, space, seed, tests=TESTS, gradual=gradual, options=options)


def erratic(values):
    return [-0.7, -3.0, 0.0, 0.2, 5.0, float("inf"), None][zlib.crc32(repr(values).encode()) % 7]


def assert_in_range(space, values):
    assert list(values) == [parameter.name for parameter in space.parameters]
    for parameter in space.parameters:
        value, distribution = values[parameter.name], parameter.distribution
        if isinstance(distribution, Choice):
            assert (type(value), value) in [(type(option), option) for option in distribution.options]
        else:
            assert type(value) is (int if isinstance(distribution, Integer) else float)
            assert distribution.low <= value <= distribution.high


def assert_gradual(space, scenes):
    for parameter in space.parameters:
        places = [scene[parameter.name] for scene in scenes]
        if isinstance(places[0], str):
            places = [parameter.distribution.options.index(word) for word in places]
        if parameter.max_change is not None:
            assert all(abs(after - before) <= parameter.max_change for before, after in pairwise(places))


lows, widths = st.integers(-1000, 1000), st.sampled_from([0, 1, 7, 10_000])
distributions = st.one_of(
    st.builds(lambda low, width: Uniform(low / 10, low / 10 + width / 3), lows, widths),
    st.builds(lambda low, width: Integer(low, low + width), lows, widths),
    st.builds(lambda mean, low, width: Normal(mean, 2.0, low, low + width), lows, lows, widths),
    st.builds(Choice, st.sampled_from([("a",), ("a", "b", "c"), (30, 1, 2), (0.5, 1.5)])),
)
declarations = st.lists(st.tuples(distributions, st.sampled_from([None, 0.3, 1, 50])), max_size=5)


@pytest.mark.parametrize("name", IN_A_MATRIX)
@settings(max_examples=15)
@given(declared=declarations, seed=st.integers(0, 2**40), gradual=st.booleans(), in_flight=st.integers(1, 4))
def test_any_space_gives_repeatable_values_within_range_and_rate(
    name, space_with, run, declared, seed, gradual, in_flight
):
    parameters = [Parameter(f"p.{n}", drawn, max_change=step) for n, (drawn, step) in enumerate(declared)]
    space = space_with(parameters=parameters)
    scenes, again = (run(build(name, space, seed, gradual=gradual), TESTS, erratic, in_flight) for _ in range(2))
    assert scenes == again
    assert len(scenes) == TESTS or name == "grid"
    for scene in scenes:
        assert_in_range(space, scene)
    if gradual:
        assert_gradual(space, scenes)


@pytest.mark.parametrize("name", IN_A_MATRIX)
@pytest.mark.parametrize("gradual", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", REQUIREMENTS)
def test_requirements_always_hold(name, gradual, case, space_with, run):
    trees, holds = REQUIREMENTS[case]
    space = space_with(*trees)
    scenes = run(build(name, space, gradual=gradual), TESTS, erratic, in_flight=2)
    assert len({tuple(scene.values()) for scene in scenes}) >= TESTS / 2
    for scene in scenes:
        assert holds(scene)
        assert satisfies(space, scene)
        assert_in_range(space, scene)
    if gradual:
        assert_gradual(space, scenes)


@pytest.mark.parametrize("name", ["random", "niche"])
def test_scenes_from_the_solver_repeat_for_a_seed(name, space_with, run):
    space = space_with(*REQUIREMENTS["product"][0])
    assert run(build(name, space), TESTS, erratic) == run(build(name, space), TESTS, erratic)


@pytest.mark.parametrize("name", GENERATING)
def test_another_seed_gives_other_scenes(name, space, run):
    assert run(build(name, space, 0), 3) != run(build(name, space, 1), 3)


@pytest.mark.parametrize("name", GENERATING)
@pytest.mark.parametrize("margin", [-0.7, 1.0, None])
def test_trials_in_flight_differ_when_all_results_are_alike(name, margin, space, run):
    scenes = run(build(name, space), TESTS, lambda _: margin, in_flight=4)
    assert len({tuple(scene.values()) for scene in scenes}) == TESTS


@pytest.mark.parametrize("name", GENERATING)
def test_the_start_comes_first_and_routes_come_in_order(name, space, run):
    sampler = build(name, space, gradual=True, start={RAIN: 80, KIND: "Blur"}, in_order=[ROUTE])
    scenes = run(sampler, 7, erratic)
    assert (scenes[0][RAIN], scenes[0][KIND]) == (80, "blur")
    assert [scene[ROUTE] for scene in scenes] == [3, 1, 2, 3, 1, 2, 3]
    assert_gradual(space, scenes)


def test_turns_go_on_from_the_starting_scene(space, run):
    scenes = run(build("random", space, start={ROUTE: 2}, in_order=[ROUTE]), 4)
    assert [scene[ROUTE] for scene in scenes] == [2, 3, 1, 2]


def test_a_turn_that_a_requirement_forbids_is_passed_over(space_with, run):
    scenes = run(build("random", space_with(("!=", ROUTE, 1)), in_order=[ROUTE]), 6)
    assert {scene[ROUTE] for scene in scenes} == {2, 3}


@pytest.mark.parametrize("name", ["random", "halton", "rns"])
def test_draws_follow_the_declared_distributions(name, space, run):
    scenes = run(build(name, space), 400)
    column = lambda parameter: [scene[parameter] for scene in scenes]  # noqa: E731
    assert stats.kstest(column(RAIN), stats.uniform(0, 100).cdf).pvalue > 0.001
    assert stats.kstest(column(FOG), stats.truncnorm(-0.8, 3.2, 20, 25).cdf).pvalue > 0.001
    assert stats.chisquare(np.bincount(column(VEHICLES), minlength=31)).pvalue > 0.001
    assert stats.chisquare(np.bincount(column(ROUTE))[1:]).pvalue > 0.001


def test_draws_from_a_sliver_spread_over_it(space_with, run):
    rains = [scene[RAIN] for scene in run(build("random", space_with(("==", ("+", RAIN, FOG), 1))), 30)]
    assert len(set(rains)) == 30
    assert np.histogram(rains, 3, (0, 1))[0].min() >= 3


@pytest.mark.parametrize("name", ["random", "halton", "grid"])
def test_a_gradual_search_travels_across_the_range(name, space, run):
    rains = [scene[RAIN] for scene in run(build(name, space, gradual=True), 120)]
    assert max(rains) - min(rains) > 70


@pytest.mark.parametrize("name", GENERATING)
def test_an_impossible_requirement_is_bad_input(name, space_with):
    with pytest.raises(InputError, match="found no scene"):
        build(name, space_with((">", RAIN, 100))).ask()
