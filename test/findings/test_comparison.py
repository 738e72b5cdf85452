import pytest
from planted import ERROR, Oracle, campaign

from anticarla_ros.findings import compare
from anticarla_ros.model import Status

SCENE = "scene fog { weather { fog_density: uniform(0, 100) } }"


def always(kind):
    return Oracle(lambda scene: kind)


@pytest.fixture
def against_six_failures(tmp_path):
    def against_six_failures(text, stack, **options):
        with (
            campaign(tmp_path / "a", SCENE, always("red_light"), tests=6) as first,
            campaign(tmp_path / "b", text, stack, **{"tests": 6} | options) as second,
        ):
            return compare(first, second)

    return against_six_failures


def test_two_stacks_on_the_same_scenes_are_paired_whatever_the_scenario_is_called(against_six_failures):
    comparison = against_six_failures(SCENE.replace("scene fog", "scene mist"), always(""))
    assert comparison.fully_paired
    assert len(comparison.pairs_with(Status.FAILED, Status.PASSED)) == 6
    assert comparison.p_value == pytest.approx(2 / 2**6)
    assert [(tally.first_failure, dict(tally.failures)) for tally in comparison.tallies] == [
        (1, {"red_light": 6}),
        (None, {}),
    ]


@pytest.mark.parametrize(
    ("text", "options", "difference"),
    [
        (SCENE, {"sampler": "random"}, "sampler"),
        (SCENE, {"seed": 1}, "seed"),
        (SCENE.replace("weather", "traffic { vehicles: 1 } weather"), {}, "scenario"),
    ],
)
def test_different_scenes_are_unpaired_even_with_the_same_seed_and_values(
    against_six_failures, text, options, difference
):
    comparison = against_six_failures(text, always(""), **options)
    assert (comparison.pairs, comparison.p_value, comparison.differences) == ((), None, (difference,))


def test_an_error_is_in_no_pair(against_six_failures):
    kinds = iter(["", ERROR, "", "", "", ""])
    comparison = against_six_failures(SCENE, Oracle(lambda scene: next(kinds)))
    assert [first.test for first, _ in comparison.pairs] == [1, 3, 4, 5, 6]
    assert not comparison.fully_paired
