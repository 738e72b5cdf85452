import pytest

from anticarla_ros.files import data_path
from anticarla_ros.model import InputError
from anticarla_ros.rules import MEASURED_VARIABLES, verify


def test_a_users_file_adds_words_aliases_and_members(rule_set):
    additions = data_path("sdl/rules/vocabulary.yaml").read_text() + "lists: {road: [car_park]}"
    rules = rule_set(
        "passengers_geq(2) in(car_park) => keep_gap(9) max_braking(3 m/s^2)",
        "=> follow_dist(8)",
        "passengers_geq(2) !passengers_geq(2) => stop",
        vocabulary=additions,
    )
    verdict = verify(rules)
    assert [conflict.ids for conflict in verdict.conflicts] == [(1, 2)]
    assert [fault.rule.id for fault in verdict.inconsistent] == [3]


def test_no_whole_number_lies_between_two_neighbours(rule_set):
    additions = """
variables: {lanes: {type: Int}}
conditions: {above: {variable: lanes, operator: ">"}, below: {variable: lanes, operator: "<"}}
"""
    assert verify(rule_set("above(1) => stop", "below(2) => launch", vocabulary=additions)).clean


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("conditions: {x: {variable: visability}}", "did you mean 'visibility'"),
        ("conditions: {x: {}}", "no `variable`"),
        ("conditions: {x: {variable: jam, operator: '<'}}", "cannot test a Bool"),
        ("actions: {x: {setting: motion, value: fly}}", "one of stop, launch"),
        ("settings: {jam: {type: Bool}}", "both a variable and a setting"),
        ("settings: {x: {type: String}}", "lists its `values`"),
        ("settings: {x: {type: Real, safer: true}}", "higher, lower"),
        ("aliases: {x: folow_dist}", "did you mean 'follow_dist'"),
        ("relations: {x: {require: 'follow_dist <'}}", "not an expression"),
        ("relations: {x: {require: 'follow_dist + 1 <= cruise_speed'}}", "mixes km/h and m"),
        ("relations: {x: {require: 'follow_dist(1)'}}", "can be checked"),
        ("relations: {x: {require: 'follow_dist + 1'}}", "can be checked"),
        ("relations: {x: {require: 'motion == \"stp\"'}}", "did you mean 'stop'"),
        ("relations: {x: {require: 'follow_dist < 0'}}", "no values meet"),
    ],
)
def test_a_mistake_in_an_addition_is_reported_at_its_line(rule_set, addition, message):
    with pytest.raises(InputError, match=f"extra.yaml:2:.*{message}"):
        verify(rule_set("=> stop", vocabulary=f"# mine\n{addition}"))


def test_every_measured_variable_is_in_the_vocabulary(rule_set):
    assert rule_set("=> stop").vocabulary.quantities.keys() >= MEASURED_VARIABLES
