import pytest

from anticarla_ros.model import (
    Choice,
    Constant,
    Exhausted,
    Integer,
    Normal,
    Operation,
    Operator,
    Parameter,
    Requirement,
    Space,
    Uniform,
    Variable,
)

PARAMETERS = (
    Parameter("weather.rain", Uniform(0, 100), max_change=10),
    Parameter("weather.fog", Normal(20, 25, 0, 100)),
    Parameter("traffic.vehicles", Integer(0, 30), max_change=2),
    Parameter("dirt.kind", Choice(("none", "blur", "flou léger"))),
    Parameter("track.route", Choice((3, 1, 2))),
)


def _expression(tree):
    if isinstance(tree, tuple):
        return Operation(Operator(tree[0]), tuple(map(_expression, tree[1:])))
    return Variable(tree) if isinstance(tree, str) and "." in tree else Constant(tree)


@pytest.fixture(scope="session")
def space_with():
    """Builds a space from requirements written as nested (operator, operand, ...) tuples."""

    def build(*trees, parameters=PARAMETERS):
        lines = (Requirement(_expression(tree), str(tree), line) for line, tree in enumerate(trees, 1))
        return Space(tuple(parameters), tuple(lines))

    return build


@pytest.fixture(scope="session")
def space(space_with):
    return space_with()


@pytest.fixture(scope="session")
def run():
    """Asks and tells as a campaign does, with some trials in flight, and gives the values."""

    def campaign(sampler, tests, margin=lambda values: 1.0, in_flight=1):
        trials = []
        for number in range(1, tests + 1):
            if number > in_flight:
                sampler.tell(trials[-in_flight], margin=margin(trials[-in_flight].values))
            try:
                trials.append(sampler.ask())
            except Exhausted:
                break
            assert trials[-1].number == number
        return [trial.values for trial in trials]

    return campaign
