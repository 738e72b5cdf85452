"""Relations between variables, priorities, and what the policy `safer` promises."""

import itertools
import random

import pytest

from anticarla_ros.model import InputError, RuleFile, RuleSources
from anticarla_ros.rules import Evaluator, Policy, load_rules, resolve, verify
from anticarla_ros.rules.prover import Prover

ROOM = "relations: {room: {require: follow_dist + long_buffer_dist %s yield_dist, yields: yield_dist}}"


def settings(rules, **situation):
    return Evaluator(rules, situation).step(situation).settings


def ranked(*priorities, actions=("follow_dist(20)", "follow_dist(5)")):
    text = "".join(
        f'rule "r" priority {priority} trigger {trigger} then {action} end\n'
        for priority, trigger, action in zip(priorities, ("is_jam", "is_stop"), actions, strict=True)
    )
    return load_rules(RuleSources((RuleFile("a.rules", text),)))


@pytest.mark.parametrize(
    ("one", "other", "conflicts"),
    [
        ("is_stop", "!ego_speed_leq(80)", 0),
        ("is_stop", "ego_speed_leq(80)", 1),
        ("front_vehicle_closer_than(5)", "!obstacle_distance_leq(30)", 0),
        ("front_vehicle_closer_than(50)", "!obstacle_distance_leq(30)", 1),
    ],
)
def test_rules_conflict_only_in_situations_that_can_exist(rule_set, one, other, conflicts):
    found = verify(rule_set(f"{one} => follow_dist(2)", f"{other} => follow_dist(45)")).conflicts
    assert len(found) == conflicts
    assert all(test.holds(conflict.overlap.witness) for conflict in found for test in conflict.overlap.region)


def test_a_rule_that_a_relation_makes_impossible_names_that_relation(rule_set):
    (finding,) = verify(rule_set("is_stop is_jam !ego_speed_leq(10) => stop")).inconsistent
    assert [entry.original for entry in finding.core] == ["is_stop", "!ego_speed_leq(10)"]
    assert [relation.name for relation in finding.relations] == ["a stopped car is not moving"]


def test_a_user_can_tie_variables_and_can_untie_one_by_defining_it_anew(rule_set):
    rules = ("in(tunnel) => follow_dist(2)", "is_raining => follow_dist(9)")
    assert verify(
        rule_set(*rules, vocabulary="relations: {dry: {when: road.tunnel, require: not weather.raining}}")
    ).clean
    rules = ("is_stop => follow_dist(2)", "!ego_speed_leq(20) => follow_dist(9)")
    assert not verify(rule_set(*rules, vocabulary="variables: {ego_speed: {type: Real, unit: m/s}}")).clean


def test_a_relation_between_a_variable_and_a_setting_is_refused(rule_set):
    with pytest.raises(InputError, match="either settings or variables"):
        rule_set("=> stop", vocabulary="relations: {gap: {require: follow_dist <= front_distance}}")


def test_safer_raises_a_setting_that_gives_way_and_does_not_drop_it(rule_set):
    permanent = ("is_jam => follow_dist(8)", "pedestrian_detected => yield_dist(12)", "in_lane => yield_dist(13)")
    resolution = resolve(
        rule_set(*permanent, repairs=["is_stop => long_buffer_dist(6)"], vocabulary=ROOM % "<="), Policy.SAFER
    )
    assert resolution.verdict.clean
    assert "yield_dist(14)" in "\n".join(resolution.notes)
    for jam, walker, in_lane, stopped in itertools.product((False, True), repeat=4):
        found = settings(
            resolution.verdict.rule_set, jam=jam, pedestrian_detected=walker, in_lane=in_lane, stopped=stopped
        )
        asked = 13 if in_lane else 12 if walker else None
        assert found.get("yield_dist") == (14 if asked and jam and stopped else asked)


def test_safer_leaves_unsettled_what_no_safe_value_settles(rule_set):
    rules = rule_set("=> follow_dist(8) long_buffer_dist(6)", "is_jam => yield_dist(12)", vocabulary=ROOM % "<")
    resolution = resolve(rules, Policy.SAFER)
    assert "no value as safe as 12" in resolution.unsettled[0].why
    assert settings(resolution.verdict.rule_set, jam=True)["yield_dist"] == 12


def test_safer_never_lessens_a_clearance_that_a_rule_asked_for(rule_set):
    draw, flags = random.Random(3), {"is_jam": "jam", "is_stop": "stopped", "in_lane": "in_lane"}
    names = ["follow_dist", "long_buffer_dist", "yield_dist"]
    for _ in range(8):
        texts = [
            f"{draw.choice(['', '!'])}{draw.choice(list(flags))} => {name}({draw.randint(2, 12)})"
            for name in (*names, *draw.sample(names, 2))
        ]
        rules = rule_set(*texts, vocabulary=ROOM % "<=")
        resolved = resolve(rules, Policy.SAFER).verdict
        assert resolved.clean, texts
        for values in itertools.product((False, True), repeat=3):
            situation = dict(zip(flags.values(), values, strict=True))
            after = settings(resolved.rule_set, **situation)
            asked = (effect for rule in Evaluator(rules, situation).step(situation).rules for effect in rule.effects)
            assert all(after.get(effect.name, 0) >= effect.value for effect in asked), texts


@pytest.mark.parametrize(("priorities", "gap"), [((2, 1), 20), ((-1, 0), 5)])
def test_the_higher_priority_wins_between_permanent_rules(priorities, gap):
    rules = ranked(*priorities)
    resolved = resolve(rules, Policy.PERMANENT).verdict
    assert resolved.clean
    assert [rule.priority for rule in resolved.rule_set.rules] == list(priorities)
    for each in (rules, resolved.rule_set):
        assert settings(each, jam=True, stopped=True) == {"follow_dist": gap}
        assert settings(each, jam=True, stopped=False) == {"follow_dist": 20}


def test_equal_priorities_settle_nothing():
    assert "give one a `priority`" in resolve(ranked(1, 1), Policy.PERMANENT).unsettled[0].why


def test_under_safer_a_priority_decides_only_where_no_side_is_safer():
    gaps, ratios = ranked(1, 9), ranked(9, 1, actions=("decrease_ratio(10)", "decrease_ratio(50)"))
    both = {"jam": True, "stopped": True}
    assert settings(resolve(gaps, Policy.SAFER).verdict.rule_set, **both) == {"follow_dist": 20}
    assert settings(resolve(ratios, Policy.SAFER).verdict.rule_set, **both) == {"decrease_ratio": 10}


def test_rules_that_are_plainly_apart_are_not_compared(rule_set, monkeypatch):
    band = "visibility_leq({0}) !visibility_leq({1}) => follow_dist({0}) cruise_speed({0}) max_plan_speed({0})"
    rules = rule_set(*(band.format(number + 1, number) for number in range(100)))
    questions, ask = [], Prover._ask  # noqa: SLF001
    monkeypatch.setattr(Prover, "_ask", lambda *arguments: questions.append(1) or ask(*arguments))
    assert verify(rules).clean
    assert len(questions) < 10 * len(rules.rules)
