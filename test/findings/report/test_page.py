"""What the report of each kind of campaign says, as a real browser shows it."""

import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from made_up import ERROR, FEW, MARKUP, PASSED, RESULTS, failed, near_miss
from playwright.sync_api import expect

from anticarla_ros.campaign import RunOptions, Store, create_campaign
from anticarla_ros.findings.explanation import Change, Condition, Counterfactual, Explanation, Mode, Reproduction
from anticarla_ros.findings.repairs import Effect, ModeRepair, Repair, RepairRule, Share, save_repair
from anticarla_ros.model import FaultReport, Outcome, OutsideStack, Result, RuleConflict, Status, Trial
from anticarla_ros.model.result import GUARD_NOTICE, GuardReport, RuleReport

pytestmark = pytest.mark.slow
expect.set_options(timeout=20_000)


def says(page, said):
    for part, words in said.items():
        for text in [words] if isinstance(words, str) else words:
            expect(page.locator(part)).to_contain_text(text)


def cells(page, table):
    return [row.locator("th, td").all_inner_texts() for row in page.locator(f"{table} tr").all()]


def test_a_campaign_with_no_test_or_only_errors_has_no_verdict(show, campaign):
    page = show(folder := campaign([]), phone=True)
    says(page, {"h1": "No test has been driven", "#unfinished": "anticarla resume"})
    (folder / "campaign.sqlite").unlink()
    page = show(campaign([ERROR] * 3), "#test-2", phone=True)
    says(page, {"h1": "No verdict: every test ended in an error", "#verdict": ERROR.error, "dialog": ERROR.error})
    assert page.locator("nav a").all_inner_texts() == ["Set apart", "Tests"]


def test_with_no_failure_it_opens_with_the_closest_calls_and_what_was_covered(show, campaign):
    unfired = replace(PASSED, faults=(FaultReport("brakes", "weak_brakes"),))
    page = show(campaign([unfired, near_miss(0.6), near_miss(0.05), ERROR], label="v2"))
    said = {
        "h1": "No failure in 3 tests, but 1 error",
        "#stack": "the builtin pilot on ground truth, labelled v2",
        "#date": str(datetime.now().astimezone().year),
        "#distance": "0.13 km",  # Three drives of 4.5 s at 10 m/s
        "#coverage": ["fault brakes never fired", "track.route was never 2", "no test had fog, rain,", "0 to 100"],
        "#probability": "0% to 80.6%",  # Clopper and Pearson's bound for 1 in 4, as the error may be a failure
    }
    says(page, said)
    assert [row[:3] for row in cells(page, "#closest tbody")] == [
        ["3", "0.05", "a collision with a child (kid), after 4.0 s"],
        ["2", "0.60", "a collision with a child (kid), after 4.0 s"],
    ]
    for part in ("#closest", "#coverage"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator("#rules, #importance, #diversity, #curve, #infractions, #variation, #repair")).to_have_count(0)
    assert "rule" not in page.locator("main").inner_text().lower()
    page.locator("#closest a").first.click()
    says(page, {"dialog output": "4.00 s, 36 km/h", "dialog .marks": "closest call"})


def test_bugs_lead_it_with_their_causes_and_unexamined_failures_are_no_mode(show, campaign):
    foggy = Mode(
        *("collisions_vehicle", (2,), 2, "hits a van in fog", (Condition("weather.fog_density", "%", at_least=62.0),)),
        reproduction=Reproduction(5, 3),
        counterfactuals=(Counterfactual(Change.CLEAR_SENSORS, still_fails=False),),
        cause="fog, through the lidar",
    )
    always = Mode("red_light", (), 2, "runs a red light", no_adversity=True)
    results = [PASSED, failed(), failed("speeding")]
    page = show(campaign(results, sampler="niche", explanation=Explanation((always, foggy), 50, 20)))
    said = {
        "h1": "Fails with no adversity: 2 of 3 tests failed, in 2 modes and 1 unexplained failure",
        "#share": "measures the search. It is not a real-world failure rate",
        "#bugs li:nth-child(2)": ["Hits a van in fog.", "Cause: fog, through the lidar"],
        "#bugs li:nth-child(3)": "not explained",
        "#mode-2": ["Mode 2: Hits a van in fog.", "flaky", "with clear sensors: avoided", "anticarla replay"],
    }
    says(page, said)
    assert cells(page, "#mode-2 .thresholds tbody") == [["weather.fog_density", "at least 62 %"]]
    expect(page.locator("#mode-3, #probability")).to_have_count(0)


def test_names_that_look_like_markup_stay_text(show, campaign):
    conflict = RuleConflict((1, 2), (MARKUP, "=cmd()"), 1.0)
    results = [failed(other=MARKUP, rule_conflicts=(conflict,)), Result(Status.ERROR, error=MARKUP), PASSED]
    page = show(campaign(results, name=MARKUP, scenarios=(MARKUP, "__proto__"), label=MARKUP), "#test-1", phone=True)
    parts = ("#name", "#stack", "#scenarios", "#errors", "#tests tbody", "dialog .marks", "dialog .facts >> nth=0")
    says(page, dict.fromkeys(parts, MARKUP))
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_it_says_what_weakens_a_pass_and_plays_an_excused_collision(show, campaign):
    page = show(campaign(RESULTS), phone=True)
    said = {
        "#passes": "Of 2 passed tests, 1 ended short of the goal, 1 never met a hazard or event, 1 had an excused",
        "#excused-collisions": "the reference driver hits at 27 km/h. UN R157's careful driver would not have avoided",
        "#unfit": "actor van did not fit the route: off the map",
        "#unfired": "event dash never fired",
        "#unfair": "no room for van",
        "#invalid": "NaN",
        "#infractions": "breaks a requirement (comfort)",
        "#coverage": "requirement starts was never decided",
    }
    says(page, said)
    assert cells(page, "#requirements tbody") == [["starts", "0", "0", "1 (5)", "0"], ["room", "0", "0", "0", "1 (5)"]]
    expect(page.locator("#errors")).to_have_count(0)
    page.locator("#excused-collisions a").click()
    says(page, {"dialog output": "4.50 s, 36 km/h", "dialog .marks": "excused: hits a child at 29 km/h"})


def test_an_interrupted_suite_opens_with_its_table(show, campaign):
    page = show(campaign(FEW[:8], scenarios=("a", "b", "c"), planned=30))
    assert cells(page, "#scenarios tbody") == [
        ["b", "3", "3", "\N{EN DASH}"],
        ["a", "3", "1", "margin 1.00, test 1"],
        ["c", "2 (1 in error)", "0", "margin 0.60, test 6"],
    ]
    says(page, {"#unfinished": "8 of 30 planned tests driven. The campaign was interrupted"})
    for part in ("#scenarios", "#bugs", "#coverage"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.locator("#scenarios").get_by_role("link", name="c", exact=True).click()
    assert page.locator("#tests tbody td:first-child").all_inner_texts() == ["3", "6"]
    says(page, {"#tests thead": "weather.wetness"})


def test_an_outside_stack_is_named_and_its_log_and_bag_are_linked_on_one_clock(show, campaign):
    def outside(plan):
        agent = replace(plan.setup.agent, stack=OutsideStack((("ros2", "launch", "mine", "drive.launch.py"),)))
        return replace(plan, setup=replace(plan.setup, agent=agent))

    folder = campaign([PASSED, failed()], amend=outside)
    metadata = "rosbag2_bagfile_information: {custom_data: {anticarla_test_start: '3000000000'}}"
    for name, text in {
        "logs/0002/a #1.txt": "braking",
        "bags/0002/0002.mcap": "",
        "bags/0002/metadata.yaml": metadata,
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    page = show(folder, "#test-2", phone=True)
    says(page, {"#stack": "(ros2 launch mine drive.launch.py)", "dialog output": "4.50 s (bag 7.50 s), 36 km/h"})
    assert page.locator("dialog a.chip").all_inner_texts() == ["logs/0002/a #1.txt", "bags/0002/0002.mcap"]
    page.locator("dialog a.chip").first.click()
    expect(page.locator("body")).to_have_text("braking")


RULES = """
rule "slow in fog"  trigger always  condition visibility_leq(60)  then max_plan_speed(30)  end
rule "keep up"  trigger always  then max_plan_speed(50)  end
"""


def test_rules_the_guard_and_a_repair_are_shown(show, campaign, tmp_path):
    (tmp_path / "my.rules").write_text(RULES)
    guarded = replace(
        PASSED, rules=(RuleReport(1, "slow in fog", 3.0, "too fast", 1.0),), guard=GuardReport(2, 1.5, ("horn",))
    )
    folder = campaign([guarded, failed(guard=GuardReport())], rules=(tmp_path / "my.rules",), policy="safer")
    effect = Effect("unseen scenes", Share(9, 10, 0.55, 1.0), Share(1, 30, 0.0, 0.17))
    rule, mode = RepairRule("fix", "", effect), ModeRepair("Hits a van.", (2,), (), Share(), "the lidar is dead")
    with Store.open(folder, write=True) as store:
        save_repair(
            store, Repair((mode,), (rule,), (effect,), 0.02, True, {"r.rules": MARKUP}, ("too slow",), (), 90, 80)
        )
    page = show(folder, phone=True)
    said = {
        "#guard-notice": ["1 of 2 tests", GUARD_NOTICE],
        "#guard": ["2 interventions, for 1.5 s", "horn"],
        "#in-force": ["slow in fog", "keep up", "1 (1)", "never"],
        "#conflicts .winner": "slow in fog, with max_plan_speed = 30",
        "#repair": ["not accepted", "before: 10 of 40", "after: 2 of 40", "the lidar is dead", GUARD_NOTICE, MARKUP],
    }
    says(page, said)


def test_a_campaign_of_format_1_has_a_player_and_names_the_winner_of_a_clash(show, tmp_path):
    page = show(shutil.copytree(Path(__file__).parents[2] / "campaign/stored/format_1", tmp_path / "old"))
    says(page, {"#date": "last changed", "#mode-1 .marks": "fault brakes", "#conflicts": "Met in"})
    expect(page.locator("#mode-1 .camera img")).to_be_visible()
    expect(page.locator("#conflicts .winner")).not_to_have_text("none")
    expect(page.locator(".time-plot.commands")).to_have_count(0)


def test_a_variation_is_a_grid_of_impact_speeds(show, shared, short_scene, tmp_path):
    file = "data/openscenario/ncap/OpenSCENARIO/NCAP/AEB_C2C_2023/Variations/NCAP_AEB_C2C_CCRs_Variation_2023.xosc"
    with create_campaign(RunOptions(shared / file, out=tmp_path)) as store:
        (scenario,) = store.scenarios.values()
        for test, values in enumerate(scenario.listed(), 1):
            is_hit = float(values["story.Ego_speed_kph"]) == 50 and float(values["story.Overlap"]) == 100
            store.add(Trial(test, values), short_scene, Outcome(failed() if is_hit else PASSED))
    page = show(tmp_path, phone=True)
    top, across, *rows = cells(page, "#variation table")
    assert (top[1], across[0], across[-1]) == ("story.Ego_speed_kph", "story.Overlap", "50")
    assert [(row[0], row[-1]) for row in rows if set(row[1:]) != {"✓"}] == [("100", "36")]
    says(page, {"#variation": "no official rating"})
    page.locator("#variation").get_by_role("link", name="36").click()
    says(page, {"dialog h2": "failed"})
