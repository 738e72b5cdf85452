import math
import re

import pytest

from anticarla_ros.campaign import Store
from anticarla_ros.findings.repairs import load_repair
from anticarla_ros.model import InputError
from anticarla_ros.model.result import GUARD_NOTICE
from anticarla_ros.repair import describe_repair
from anticarla_ros.rules import Evaluator, load_rules, read_rules, verify

CRUISE = 'rule "town pace" trigger always then cruise_speed(50) end'
DEAD = "fault dead { kind: dropout  sensor: lidar  start: 0 s  duration: 99 s  severity: 1 }\n hazard parked"


def cap_at(rules, sight):
    settings = Evaluator(load_rules(rules), {"visibility"}).step({"visibility": sight}).settings
    return settings.get("max_plan_speed", math.inf)


def test_fog_gets_a_mild_cap_only_where_it_is_needed_and_the_files_pass_rules_check(repaired, tmp_path):
    found, rules, car = repaired(permanent=CRUISE)
    assert (found.accepted, found.objections, found.clear_drive) == (True, (), 0.0)
    assert found.extra_tests == car.drives <= 300
    # At 4 m/s², 50 km/h takes 24 m, and 10 m of sight allow 32 km/h.
    assert (cap_at(rules, 10), cap_at(rules, 41)) == (30, math.inf)
    unseen = found.effects[0]
    assert unseen.fixed.count == unseen.fixed.total > 0 == unseen.broken.count
    assert 0.5 < unseen.fixed.low < unseen.fixed.high == 1
    written = load_rules(read_rules([tmp_path / "out/permanent.rules"], [tmp_path / "out/repair.rules"]))
    assert verify(written).clean
    assert {variable for rule in written.rules for variable in rule.variables} == {"visibility"}
    assert "narrowed: rule 1 'town pace'" in describe_repair(found)
    with Store.open(tmp_path / "runs") as store:
        assert load_repair(store) == found


def test_no_rule_helps_a_dead_sensor_though_a_slow_car_would_run_out_of_time_before_its_crash(repaired, fog, tmp_path):
    found, _, _ = repaired(fog.replace("hazard parked", DEAD).replace("uniform(60, 100)", "0"), tests=4)
    assert (found.rules, found.accepted, list((tmp_path / "out").iterdir())) == ((), False, [])
    assert re.match(r"no rule can help: .*fault dead \(dropout on lidar\)", found.modes[0].why_not)


def test_the_guard_seeing_through_fog_is_no_fix_of_it(repaired):
    found, rules, _ = repaired(guard=True)
    assert {setting for rule in load_rules(rules).rules for setting in rule.settings} == {"max_plan_speed"}
    assert GUARD_NOTICE in describe_repair(found)


def test_a_permanent_rule_that_wins_is_left_as_it_is(repaired):
    found, rules, _ = repaired(permanent=CRUISE, policy="permanent", budget=120)
    assert (found.rules, [file.text.endswith(f"{CRUISE}\n") for file in rules.files]) == ((), [True])
    assert "loses to another rule wherever it is active; see --policy" in found.modes[0].why_not


def test_a_campaign_without_failures_needs_no_drive(repaired, fog):
    found, _, car = repaired(fog.replace("uniform(60, 100)", "0"), tests=2)
    assert (describe_repair(found), car.drives) == ("No test failed, so there is nothing to repair.", 0)


def test_a_file_of_the_users_is_never_replaced(repaired, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/repair.rules").write_text(CRUISE)
    with pytest.raises(InputError, match="would be lost"):
        repaired(tests=2)
    assert (tmp_path / "out/repair.rules").read_text() == CRUISE
