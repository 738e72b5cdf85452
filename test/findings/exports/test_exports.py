import csv
import io
import json
from dataclasses import replace
from xml.etree import ElementTree as ET

import pytest

from anticarla_ros.campaign import RunOptions, create_campaign
from anticarla_ros.findings.exports import FORMATS
from anticarla_ros.model import Infraction, Outcome, Result, RuleConflict, Status, Trial

NAME = "<script>alert(1)</script>"
RESULTS = [
    Result(Status.PASSED, 0.0, 100.0, 100.0, 0.5, ending="completed", route_length=500.0),
    Result(
        Status.FAILED,
        *(0.9, 32.0, 50.0, -0.9),
        infractions=(Infraction("red_light", 4.2, 1.0, 2.0), Infraction("outside_route_lanes", 5.0, 1.0, 2.0)),
        ending="duration",
        route_length=1000.0,
        off_lane_share=0.1,
        rule_conflicts=(RuleConflict((1, 2), ("=cmd()", "b"), 1.0),),
    ),
    Result(Status.ERROR, error="\x1b[31m<died>"),
]


@pytest.fixture
def export(short_files, short_scene, tmp_path):
    scene, agent = short_files
    with create_campaign(RunOptions(scene, agent, "random", 3, out=tmp_path)) as store:
        store.replace_plan(replace(store.plan, name=NAME))
        for test in (3, 1, 2):
            store.add(Trial(test, {"sun.angle": -5.0, "dirt.kind": "@blur"}), short_scene, Outcome(RESULTS[test - 1]))

        def export(form):
            FORMATS[form](store, text := io.StringIO())
            return text.getvalue()

        yield export


def test_json_rows_are_in_test_order_with_the_documented_keys(export):
    rows = json.loads(export("json"))
    assert [(row["test"], row["status"]) for row in rows] == [(1, "passed"), (2, "failed"), (3, "error")]
    figures = {"test_score", "driving_score", "route_completion", "margin", "simulated_seconds", "wall_seconds"}
    assert set(rows[1]) >= {"seed", "values", "infractions", "error", *figures}
    assert (
        rows[1]["infractions"][0].items()
        >= {"kind": "red_light", "time": 4.2, "x": 1, "y": 2, "at_fault": True}.items()
    )


def test_text_stays_text_and_numbers_stay_numbers_in_a_spreadsheet(export):
    row = list(csv.DictReader(io.StringIO(export("csv"))))[1]
    assert (row["sun.angle"], row["margin"]) == ("-5.0", "-0.9")
    assert (row["dirt.kind"], row["rule_conflicts"]) == ("'@blur", "'=cmd() and b")


def test_junit_tells_failures_from_errors_and_keeps_names_as_text(export):
    suite = ET.fromstring(export("junit")).find("testsuite")
    assert suite.attrib == {"name": NAME, "tests": "3", "failures": "1", "errors": "1"}
    assert suite[1].find("failure").get("message").startswith("red_light at 4.2 s")
    assert suite[2].find("error").get("message").endswith("<died>")


def test_leaderboard_results_have_its_statuses_rates_and_sentences(export):
    results = json.loads(export("leaderboard"))
    records, overall = results["_checkpoint"]["records"], results["_checkpoint"]["global_record"]
    assert [record["status"] for record in records] == ["Perfect", "Failed", "Failed - Simulation crashed"]
    assert records[1]["scores"] == {"score_composed": 32.0, "score_route": 50.0, "score_penalty": 0.64}
    assert "y=-2.000" in records[1]["infractions"]["red_light"][0]
    assert float(records[1]["infractions"]["outside_route_lanes"][0].split()[8]) == 50.0
    assert (overall["scores_mean"]["score_composed"], overall["infractions"]["red_light"]) == (44.0, 1.0)
    assert len(results["values"]) == len(results["labels"]) == 15
