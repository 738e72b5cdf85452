import json
import shutil

import pytest
from typer.testing import CliRunner

from anticarla_ros.cli.rules import app
from anticarla_ros.files import data_path
from anticarla_ros.model import InputError

BOTH = "permanent.rules --repairs fog_repair.rules"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(data_path("sdl/rules"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def rules(command):
    return CliRunner().invoke(app, command, catch_exceptions=False)


def test_check_exits_with_one_only_for_a_finding(folder):
    assert rules("check permanent.rules").exit_code == 0
    result = rules(f"check {BOTH}")
    assert result.exit_code == 1
    assert "rule 3 'slow in fog' (repair, fog_repair.rules:3)" in result.stdout


def test_a_baseline_forgives_moved_rules_but_not_changed_ones(folder):
    (folder / "known.json").write_text(rules(f"check {BOTH} --json").stdout)
    permanent = folder / "permanent.rules"
    permanent.write_text('rule "new" trigger always then prep_dist(5) end\n' + permanent.read_text())
    assert rules(f"check {BOTH} --baseline known.json").exit_code == 0
    permanent.write_text(permanent.read_text().replace("50", "55"))
    assert rules(f"check {BOTH} --baseline known.json").exit_code == 1


def test_out_writes_the_eight_files(folder):
    rules(f"check {BOTH} --out out")
    files = {path.stem: json.loads(path.read_text()) for path in (folder / "out").glob("*.json")}
    assert files.keys() == {
        *("formatted_rules", "variables", "variable_types", "z3_rules"),
        *("single_rule_results", "conflict_results", "conflicts_only"),
    }
    pairs = [(pair["conflict"], pair["combined_result"], "model" in pair) for pair in files["conflict_results"]]
    assert pairs == [(False, "sat", True), (True, "unsat", False), (False, "sat", True)]
    assert files["conflicts_only"] == [files["conflict_results"][1]]
    assert files["z3_rules"][2]["condition"] == "visibility <= 60"
    assert files["variable_types"]["traffic_light_color"] == "String"
    assert "\nCONFLICT: town pace vs slow in fog\n" in (folder / "out/conflict_report.txt").read_text()


def test_resolved_text_passes_the_check(folder):
    (folder / "all.rules").write_text(rules(f"resolve {BOTH} --policy safer").stdout)
    assert rules("check all.rules").stdout == "rules: 3, conflicts: 0, inconsistent: 0\n"
    assert rules(f"resolve {BOTH} --policy repair --out new").exit_code == 0
    assert rules("check new/permanent.rules --repairs new/fog_repair.rules").exit_code == 0


def test_resolve_exits_with_one_when_a_conflict_is_left(folder):
    result = rules("resolve permanent.rules fog_repair.rules --policy repair")
    assert result.exit_code == 1
    assert "not settled" in result.stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check", "no rules were given"),
        ("check permanent.rule", "cannot read"),
        ("check permanent.rules --baseline permanent.rules", "not JSON"),
        ("check permanent.rules --out permanent.rules", "cannot write"),
        (f"resolve {BOTH} --out .", "would overwrite"),
    ],
)
def test_bad_input_is_refused(folder, command, message):
    with pytest.raises(InputError, match=message):
        rules(command)
