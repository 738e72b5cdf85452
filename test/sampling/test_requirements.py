import pytest

from anticarla_ros.model import Integer, Parameter, Uniform
from anticarla_ros.sampling import clashing_requirements, make_sampler, satisfies, unmet_requirements

RAIN, FOG, VEHICLES, KIND, ROUTE = "weather.rain", "weather.fog", "traffic.vehicles", "dirt.kind", "track.route"
SCENE = {RAIN: 0.1, FOG: 0.2, VEHICLES: 0, KIND: "blur", ROUTE: 3}


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (("==", ("+", RAIN, FOG), 0.3), True),
        ((">", ("+", RAIN, FOG), 0.3), False),
        (("==", KIND, "blur"), True),
        (("!=", KIND, "none"), True),
        (("or", ("==", KIND, "none"), ("<", ROUTE, 3)), False),
        (("not", (">=", ("negate", RAIN), 0)), True),
        ((">", ("/", RAIN, VEHICLES), 1), False),
        (("!=", ("/", RAIN, VEHICLES), 1), False),
        (("implies", (">", VEHICLES, 0), (">", ("/", RAIN, VEHICLES), 1)), True),
    ],
)
def test_evaluation_and_the_solver_agree(tree, expected, space_with):
    assert satisfies(space_with(tree), SCENE) is expected
    pinned = space_with(tree, *(("==", name, value) for name, value in SCENE.items()))
    assert bool(clashing_requirements(pinned)) is not expected


@pytest.mark.parametrize(
    ("trees", "lines"),
    [
        ([], []),
        ([("==", RAIN, 33.3), ("==", ("*", FOG, FOG), 2)], []),
        ([(">", RAIN, 100)], [1]),
        ([(">", 1, 2)], [1]),
        ([(">", RAIN, 50), (">", RAIN, 5), ("<", FOG, 9), ("<", RAIN, FOG), (">", VEHICLES, 3)], [1, 3, 4]),
        ([("==", ("*", VEHICLES, 2), 7)], [1]),
        ([("!=", KIND, "none"), ("!=", KIND, "blur"), ("!=", KIND, "flou léger")], [1, 2, 3]),
    ],
)
def test_a_clash_names_only_the_lines_that_make_it(trees, lines, space_with):
    assert [requirement.line for requirement in clashing_requirements(space_with(*trees))] == lines


def test_a_question_too_hard_for_the_solver_is_no_clash(space_with):
    x, y, z = (("*", name, ("*", name, name)) for name in ("n.x", "n.y", "n.z"))
    parameters = [Parameter(name, Integer(-(10**6), 10**6)) for name in ("n.x", "n.y", "n.z")]
    # One solution is (9, 10, -12).
    space = space_with(("==", ("+", ("+", x, y), z), 1), (">", "n.x", 1), (">", "n.y", 1), parameters=parameters)
    assert clashing_requirements(space) == ()


def test_equalities_whose_only_solution_is_irrational_are_met(space_with):
    space = space_with(("==", ("*", RAIN, FOG), 2), ("==", RAIN, FOG))
    assert unmet_requirements(space) == ()
    assert make_sampler("random", space).ask().values[RAIN] == pytest.approx(2**0.5)


def test_lines_for_which_no_scene_is_found_are_named_though_nothing_proves_a_clash(space_with):
    """No float is near enough to the root."""
    space = space_with(("==", ("-", ("*", "a.x", "a.x"), 2e9), 0), parameters=[Parameter("a.x", Uniform(0, 1e5))])
    assert (clashing_requirements(space), unmet_requirements(space)) == ((), space.requirements)
