import re

import pytest
from made_up import RESULTS

from anticarla_ros.campaign import create_campaign
from anticarla_ros.campaign.terminal import ProgressDisplay, print_summary
from anticarla_ros.model import Outcome, Trial


def test_the_closing_table_names_the_worst_infraction_and_all_that_weakens_a_pass(options, short_scene, capsys):
    with create_campaign(options()) as store:
        for test, result in enumerate(RESULTS, 1):
            store.add(Trial(test, {}), short_scene, Outcome(result))
        print_summary(store)
    assert dict(re.findall(r"│ (.+?) +│ \d+ +│ (.+?) +│", capsys.readouterr().out)) == {
        "failed collisions_pedestrian:kid": "1",
        "failed requirement:comfort": "2",
        "failed requirement:room": "3",
        "passed": "4, 5",
        "set apart: not a fair test": "6",
        "excused collision": "4",
        "passed, but ended short of the goal": "5",
        "passed, but never met a hazard or event": "5",
        "event dash fired at 2.1 to 3.4 s": "1, 4",
        "event dash never fired": "5",
        "event swerve did not fit the route": "5",
        "actor van did not fit the route": "6",
        "requirement starts was undecided": "5",
        "requirement room was vacuous": "5",
        "the stack sent a command with NaN": "5",
    }


@pytest.mark.parametrize(
    ("stack", "words"),
    [
        ("{builtin: pilot}", "the builtin pilot on sensors"),
        ("{builtin: passive}", "the builtin passive stack"),
        ("{commands: [python3 drive.py]}", "the ROS stack of my.yaml (python3 drive.py)"),
    ],
)
def test_the_start_line_names_the_stack_and_the_label(options, tmp_path, capsys, stack, words):
    (tmp_path / "my.yaml").write_text(f"stack: {stack}")
    with create_campaign(options(agent=tmp_path / "my.yaml", in_process=False, label="[b]1.10")) as store:
        ProgressDisplay().began(store)
    assert f"testing {words}, labelled [b]1.10" in capsys.readouterr().err
