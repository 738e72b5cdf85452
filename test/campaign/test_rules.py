import pytest

from anticarla_ros.campaign import Services, conduct, create_campaign
from anticarla_ros.findings.reach import reach_conflicts
from anticarla_ros.model import InputError


def rule(name, condition, action):
    return f'rule "{name}"\ntrigger always\ncondition {condition}\nthen {action}\nend\n'


@pytest.fixture
def with_rules(options, tmp_path):
    def with_rules(*repairs, **changes):
        (tmp_path / "base.rules").write_text(rule("base", "ego_speed_leq(200)", "follow_dist(5)"))
        (tmp_path / "repair.rules").write_text("".join(repairs))
        return options(rules=(tmp_path / "base.rules",), repairs=(tmp_path / "repair.rules",), **changes)

    return with_rules


CLOSE = rule("close", "front_vehicle_closer_than(20)", "follow_dist(10)")


def test_a_conflicting_set_is_refused_before_anything_is_written(with_rules):
    asked = with_rules(CLOSE)
    with pytest.raises(InputError, match=r"(?s)repair\.rules:1:1: conflict.*--policy.*--allow-conflicts"):
        create_campaign(asked)
    assert not asked.out.exists()


@pytest.mark.parametrize(
    ("how", "reached"), [({"allow_conflicts": True}, [("base", "close")]), ({"policy": "repair"}, [])]
)
def test_a_result_keeps_the_conflicts_that_a_drive_reaches(with_rules, how, reached):
    with create_campaign(with_rules(CLOSE, tests=1, **how)) as store:
        conduct(store, Services())
        conflicts = store.record(1).result.rule_conflicts
    assert [conflict.names for conflict in conflicts] == reached
    assert all(conflict.time > 0 for conflict in conflicts)


@pytest.mark.parametrize(
    ("repair", "words"),
    [
        (rule("r", "in(icy_road)", "yield_dist(3)"), "no simulator measures road.icy_road"),
        (rule("r", "visibility_leq(50)", "yield_dist(3)"), "cannot perceive visibility"),
        (rule("r", "is_jam(true)", "overtake_dist(3)"), "cannot obey overtake_dist"),
    ],
)
def test_a_rule_that_will_not_be_heeded_is_named_at_the_start(with_rules, caplog, repair, words):
    create_campaign(with_rules(repair)).close()
    assert words in caplog.text


def test_reach_reproduces_a_conflict_and_says_why_another_cannot_be(with_rules):
    in_fog = rule("fog", "visibility_leq(50)", "follow_dist(10)")
    with create_campaign(with_rules(CLOSE, in_fog, allow_conflicts=True)) as store:
        close, fog = reach_conflicts(store, Services())
        assert store.counts().total() == 1
    assert (close.conflict.ids, close.test) == ((1, 2), 1)
    assert (fog.test, "has its weather" in fog.obstacle) == (None, True)
