"""The probability of failure, for bugs whose probability is known."""

import pytest
from planted import Oracle, campaign
from scipy.stats import binomtest

from anticarla_ros.campaign import (
    Controls,
    Observer,
    Services,
    build_sampler,
    conduct,
    create_campaign,
    estimate_of,
    reopen_campaign,
)
from anticarla_ros.campaign.probability import estimate_from, exact_interval
from anticarla_ros.model import Infraction, InputError, Result, SamplerSettings, Status
from anticarla_ros.sdl import load_scenario

SCENE = "scene { weather { wetness: uniform(0, 100)  fog_density: uniform(0, 100)  cloudiness: uniform(0, 100) } %s }"
PASSED, ERROR = Result(Status.PASSED), Result(Status.ERROR)


def failed(*kinds):
    return Result(Status.FAILED, infractions=tuple(Infraction(kind, 0, 0, 0) for kind in kinds))


def plain(*results):
    return estimate_from("random", [({}, result) for result in results])


@pytest.fixture
def scene(tmp_path):
    def scene(more=""):
        (tmp_path / "scene.sdl").write_text(SCENE % more)
        return tmp_path / "scene.sdl"

    return scene


def sampled(space, margin, seed, tests=1000, stop=None):
    sampler, driven = build_sampler(SamplerSettings("importance", tests, seed), space), []
    for _ in range(stop or tests):
        trial = sampler.ask()
        sampler.tell(trial, found := margin(*(trial.values[each.name] for each in space.parameters)))
        driven.append((trial.values, failed("red_light") if found < 0 else PASSED))
    return estimate_from("importance", driven)


def corner(wetness, fog, _clouds):
    return max(90 - wetness, 90 - fog) / 100


@pytest.mark.parametrize(("failures", "tests"), [(0, 50), (3, 200), (7, 7)])
def test_the_exact_interval_is_clopper_and_pearsons(failures, tests):
    assert exact_interval(failures, tests) == pytest.approx(tuple(binomtest(failures, tests).proportion_ci()))


def test_errors_count_both_ways_and_each_kind_has_its_own_figure():
    found = plain(*[PASSED] * 86, *[ERROR] * 10, *[failed("red_light")] * 3, failed("red_light", "speeding"))
    assert (found.probability, found.low, found.high) == (4 / 90, exact_interval(4, 100)[0], exact_interval(14, 100)[1])
    assert found.safe_bound == found.high
    assert {kind: each.probability for kind, each in found.by_kind.items()} == {"red_light": 4 / 90, "speeding": 1 / 90}
    assert plain(ERROR) is None


def test_it_says_how_many_tests_a_bound_takes():
    assert plain(*[PASSED] * 100).tests_for(1e-3) == 3688  # The least n with 0.999^n <= 0.025.
    tenth = plain(*[PASSED] * 9, failed("red_light"))
    assert (tenth.tests_for(0.09), 150 < tenth.tests_for(0.15) < 250) == (None, True)


@pytest.mark.parametrize(
    ("more", "truth"),
    [
        ("", 0.01),
        ("require weather.wetness >= weather.cloudiness", 0.01 * 0.95 / 0.5),
        ("require weather.fog_density <= 95", 0.005 / 0.95),
    ],
)
def test_importance_sampling_finds_the_probability_among_the_allowed_scenes(scene, more, truth):
    found = sampled(load_scenario(scene(more)).space, corner, seed=1)
    assert found.tests == 450
    assert found.low < truth < found.high <= found.safe_bound
    assert found.probability == pytest.approx(truth, rel=0.15)
    assert found.high - found.low < truth  # Plain draws give 1.3 times the truth, or more.


def test_an_interrupted_estimate_is_fair_and_learning_tests_give_none(scene):
    space = load_scenario(scene()).space
    assert sampled(space, corner, seed=2, stop=550) is None
    assert sampled(space, corner, seed=2, stop=700).probability == pytest.approx(0.01, rel=0.3)


def test_the_safe_bound_covers_a_cause_with_no_near_miss(scene):
    def margin(wetness, fog, clouds):
        return -1.0 if clouds % 10 < 0.05 else corner(wetness + 1, fog - 8, clouds) / 100

    space = load_scenario(scene()).space
    assert all(sampled(space, margin, seed, tests=600).safe_bound > 0.0072 for seed in range(5))


def test_an_estimate_is_stored_and_resumed_with_clean_values(options, scene):
    oracle, controls = Oracle(None, lambda scene: "red_light" * (scene.weather.wetness > 80)), Controls()

    class Stopper(Observer):
        def finished(self, record):
            if record.test == 70:
                controls.stopped.set()

    asked = {"scene": scene(), "sampler": "importance", "tests": 100}
    with create_campaign(options(**asked)) as store:
        conduct(store, Services(runner=oracle.open), observers=[Stopper()], controls=controls)
    with reopen_campaign(store.folder) as store, create_campaign(options("whole", **asked)) as whole:
        for each in (store, whole):
            conduct(each, Services(runner=oracle.open))
        assert estimate_of(store) == estimate_of(whole)
        assert estimate_of(store).low < 0.2 < estimate_of(store).high
        assert {name.partition(".")[0] for name in store.record(100).values} == {"weather"}


@pytest.mark.parametrize(("tests", "method"), [(500, "halton"), (501, "importance")])
def test_the_budget_chooses_the_method(options, scene, tests, method):
    with create_campaign(options(scene=scene(), sampler=None, tests=tests, estimate=True)) as store:
        assert store.plan.sampler.name == method


@pytest.mark.parametrize(
    ("sampler", "more", "words"),
    [
        ("name: rns", "", "no probability"),
        ("{name: halton, gradual: true}", "", "gradual"),
        ("{name: random, options: {start: {weather.wetness: 3}}}", "", "start"),
        ("name: halton", "require weather.wetness == weather.cloudiness", "too few to draw fairly"),
    ],
)
def test_draws_that_do_not_follow_the_distributions_give_no_estimate(options, scene, tmp_path, sampler, more, words):
    (file := tmp_path / "sampler.yaml").write_text(sampler)
    with pytest.raises(InputError, match=words):
        create_campaign(options(scene=scene(more), sampler=str(file), estimate=True))
    with campaign(tmp_path / "run", SCENE % more, Oracle(lambda scene: ""), sampler=str(file), tests=2) as store:
        assert estimate_of(store) is None
