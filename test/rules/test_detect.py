import json

import pytest

from anticarla_ros.model import EnvironmentFailure, InputError
from anticarla_ros.rules import Policy, as_json, load_rules, prover, read_rules, resolve, verify

SUM = "relations: {fit: {require: follow_dist + long_buffer_dist <= yield_dist}}"


@pytest.mark.parametrize(
    ("one", "other", "overlap"),
    [
        ("front_vehicle_closer_than(10)", "!front_vehicle_closer_than(10)", False),
        ("front_vehicle_closer_than(10)", "!vehicle_front_dist_leq(10)", False),
        ("vehicle_front_dist_leq(10)", "!front_vehicle_closer_than(10)", True),
        ("front_vehicle_closer_than(10)", "!vehicle_front_dist_leq(9)", True),
        ("ego_speed_leq(10 m/s)", "!ego_speed_leq(36)", False),
        ("is_traffic_light(Red)", "traffic_light_color(red)", True),
        ("is_traffic_light(!red)", "is_traffic_light(green)", True),
        ("is_traffic_light(!red)", "is_traffic_light(red)", False),
        ("is_jam(false)", "is_jam", False),
        ("is_jam(false)", "!is_jam(true)", True),
        ("in(bridge)", "not_in(bridge)", False),
        ("in(bridge)", "in(icy_road)", True),
    ],
)
def test_clashing_actions_conflict_only_where_conditions_overlap(rule_set, one, other, overlap):
    assert bool(verify(rule_set(f"{one} => stop", f"{other} => launch")).conflicts) == overlap


@pytest.mark.parametrize(
    ("one", "other", "clash"),
    [
        ("follow_dist(10m)", "follow_dist(10.0 m)", False),
        ("decrease_ratio(50%)", "decrease_ratio(50.0)", False),
        ("obstacle_decrease_ratio(50%)", "dynamic_obstacle_decrease_ratio(0.5)", False),
        ("stop_dist(8)", "dynamic_obstacle_stop_dist(9)", True),
        ("except_speed(8)", "expect_speed(9)", True),
        ("max_plan_speed(30)", "max_plan_speed(40)", True),
        ("set_light(fog_light)", "set_light(low_beam)", False),
        ("set_light([low_beam, warning_flash])", "off_light(hazard_warning_light)", True),
        ("hock_horn", "off_light(horn)", True),
        ("wait_time(stop_sign, 3)", "wait_time(crosswalk, 5 s)", False),
        ("wait_time(stop_sign, 3)", "wait_time(stop_sign, 5)", True),
        ("!allow_u_turn", "allow_u_turn(false)", False),
        ("!allow_change_lane(left, true)", "allow_change_lane([left, right], true)", True),
        ("set_light(!fog_light)", "off_light(fog_light)", False),
        ("stop()", "wait", False),
        ("wait", "launch()", True),
        ("change_lane(r, 1)", "change_lane(right,1)", False),
        ("change_lane(left, 1)", "change_lane(right, 1)", True),
        ("change_lane(left, 1)", "lane_follow", True),
        ("change_lane(right, 1)", "all_change_lane(right, false)", True),
        ("change_lane(right, 1)", "allow_change_lane(left, false)", False),
        ("cruise_speed(40)", "max_plan_speed(40)", False),
        ("cruise_speed(40.5)", "max_plan_speed(40)", True),
    ],
)
def test_actions_clash_by_meaning_between_rules_and_within_one(rule_set, one, other, clash):
    assert bool(verify(rule_set(f"=> {one}", f"=> {other}")).conflicts) == clash
    assert bool(verify(rule_set(f"=> {one} {other}")).inconsistent) == clash


def test_an_inconsistent_rule_has_a_minimal_core_and_no_conflicts(rule_set):
    verdict = verify(
        rule_set("is_jam front_vehicle_closer_than(0) => stop", "=> stop prep_dist(1) launch", "=> launch")
    )
    found = [(fault.kind, [entry.original for entry in fault.core]) for fault in verdict.inconsistent]
    assert found == [("conditions", ["front_vehicle_closer_than(0)"]), ("actions", ["stop", "launch"])]
    assert not verdict.conflicts


def test_until_holds_a_rule_after_its_conditions_lapse(rule_set):
    red, green = "is_traffic_light(red)", "is_traffic_light(green)"
    (conflict,) = verify(rule_set(f"{red} => stop until is_stop", f"{green} => launch")).conflicts
    assert (conflict.overlap.held, conflict.overlap.witness) == (
        (1,),
        {"stopped": False, "traffic_light_color": "green"},
    )
    assert verify(rule_set(f"{red} => stop until {green}", f"{green} => launch until {red}")).clean


def test_a_relation_of_three_settings_gives_minimal_groups(rule_set):
    rules = rule_set(
        "=> follow_dist(10)",
        "is_jam => long_buffer_dist(5)",
        "is_raining => yield_dist(12)",
        "!is_raining => yield_dist(9)",
        vocabulary=SUM,
    )
    assert [conflict.ids for conflict in verify(rules).conflicts] == [(1, 2, 3), (1, 4)]


def test_a_group_of_three_is_resolved(rule_set):
    rules = rule_set(
        "=> follow_dist(10)", "is_jam => long_buffer_dist(5)", repairs=["=> yield_dist(12)"], vocabulary=SUM
    )
    resolution = resolve(rules, Policy.PERMANENT)
    assert resolution.verdict.clean
    assert "!is_jam" in resolution.sources.files[1].text


def test_a_conflict_is_explained(rule_set):
    rules = rule_set(
        "!visibility_leq(20) => stop cruise_speed(50)", repairs=["visibility_leq(60) => max_plan_speed(25)"]
    )
    (conflict,) = as_json(verify(rules))["conflicts"]
    assert conflict["sides"] == ["permanent", "repair"]
    assert conflict["region"] == "visibility is above 20 m and at most 60 m"
    assert 20 < conflict["witness"]["visibility"] <= 60
    assert conflict["relations"] == ["cruise speed within the cap"]
    assert conflict["core"] == [
        {"rule": 1, "section": "then", "line": 6, "original": "cruise_speed(50)", "z3": "cruise_speed == 50"},
        {"rule": 2, "section": "then", "line": 6, "original": "max_plan_speed(25)", "z3": "max_plan_speed == 25"},
    ]


def test_an_undecided_question_is_not_a_pass(rule_set, monkeypatch):
    monkeypatch.setattr(prover, "TIMEOUT_MILLISECONDS", 50)
    cubes = """
settings: {a: {type: Int}, b: {type: Int}, c: {type: Int}}
relations: {hard: {require: a*a*a + b*b*b + c*c*c == 33}}
"""
    with pytest.raises(EnvironmentFailure, match="could not decide"):
        verify(rule_set("=> stop", vocabulary=cubes))


def test_every_supplied_case_gives_its_answer(shared):
    folder = shared / "data/rules/cases"
    for name, expected in json.loads((folder / "expected.json").read_text())["cases"].items():
        try:
            report = as_json(verify(load_rules(read_rules([folder / name]))))
        except InputError as error:
            found = {"verdict": "reject", "line": error.place.line}
        else:
            found = {
                "verdict": "accept",
                "conflicts": [conflict["rules"] for conflict in report["conflicts"]],
                "self_inconsistent": [
                    {"rule": fault["rule"], "kind": fault["kind"]} for fault in report["inconsistent"]
                ],
            }
        assert found | {"reason": expected["reason"]} == expected, name


def test_published_files_load(shared):
    folder = shared / "data/rules/published"
    assert verify(load_rules(read_rules([folder / "fixdrive_repair.txt"]))).clean
    verdict = verify(load_rules(read_rules([folder / "udrive_2024-07.rules"])))
    assert [conflict.ids for conflict in verdict.conflicts] == [(3, 7), (4, 7), (5, 7), (8, 10)]
