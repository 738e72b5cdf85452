import pytest

from anticarla_ros.model import EnvironmentFailure, RuleFile, RuleSources
from anticarla_ros.rules import Evaluator, Policy, load_rules, resolution, resolve


def settings_after(resolved, **situation):
    return Evaluator(resolved.verdict.rule_set, situation).step(situation).settings


@pytest.mark.parametrize(
    ("policy", "gap", "speed"), [(Policy.PERMANENT, 6, 30), (Policy.REPAIR, 12, 40), (Policy.SAFER, 12, 30)]
)
def test_the_policy_picks_the_winner_and_the_rest_is_kept(rule_set, policy, gap, speed):
    rules = rule_set(
        "is_jam => follow_dist(6) expect_speed(30)",
        repairs=["is_stop => follow_dist(12) expect_speed(40) prep_dist(1)"],
    )
    resolved = resolve(rules, policy)
    assert settings_after(resolved, jam=True, stopped=True) == {
        "follow_dist": gap,
        "expect_speed": speed,
        "prep_dist": 1,
    }
    assert settings_after(resolved, jam=True, stopped=False) == {"follow_dist": 6, "expect_speed": 30}
    assert settings_after(resolved, jam=False, stopped=True) == {"follow_dist": 12, "expect_speed": 40, "prep_dist": 1}


def test_one_lamp_of_a_list_can_lose_alone(rule_set):
    rules = rule_set("is_jam => off_light(high_beam)", repairs=["=> set_light([high_beam, fog_light])"])
    assert settings_after(resolve(rules, Policy.PERMANENT), jam=True) == {
        "lamp.high_beam": False,
        "lamp.fog_light": True,
    }


@pytest.mark.parametrize("repair", ["is_jam => launch", "is_jam => launch until is_stop"])
def test_a_repair_that_loses_everywhere_is_named(rule_set, repair):
    resolved = resolve(rule_set("=> stop", repairs=[repair]), Policy.PERMANENT)
    assert [rule.id for rule in resolved.vanished] == [2]
    assert [file.name for file in resolved.sources.files] == ["permanent.rules"]


@pytest.mark.parametrize(
    ("permanent", "repairs", "policy", "why"),
    [
        (["=> stop", "=> launch"], [], Policy.REPAIR, "every side is permanent"),
        (["=> change_lane(left)"], ["=> change_lane(right)"], Policy.SAFER, "no safer side for lane_change"),
        (["=> launch"], ["is_jam => stop until is_stop"], Policy.REPAIR, "`until`"),
    ],
)
def test_what_a_policy_cannot_settle_is_named_and_left(rule_set, permanent, repairs, policy, why):
    rules = rule_set(*permanent, repairs=repairs)
    resolved = resolve(rules, policy)
    assert why in resolved.unsettled[0].why
    assert resolved.sources == rules.sources
    assert resolved.verdict.conflicts


def test_names_and_the_text_between_rules_survive():
    first = '# keep me\nrule "a \\"b\\" \\\\" trigger always then follow_dist(1) end'
    second = '\nRULE "c" trigger is_jam then follow_dist(2) end # and me'
    resolved = resolve(load_rules(RuleSources((RuleFile("f", first + second),))), Policy.SAFER)
    assert [rule.name for rule in resolved.verdict.rule_set.rules] == ['a "b" \\', "c"]
    assert resolved.sources.files[0].text.startswith("# keep me\n")
    assert resolved.sources.files[0].text.endswith(second)


def test_the_proof_catches_a_rewrite_that_drops_too_much(rule_set, monkeypatch):
    monkeypatch.setattr(resolution, "narrow", lambda *_: [])
    with pytest.raises(EnvironmentFailure, match="outside the conflicts"):
        resolve(rule_set("is_jam => stop", repairs=["=> launch"]), Policy.PERMANENT)
