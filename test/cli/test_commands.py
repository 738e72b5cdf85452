import json
import os
from pathlib import Path

import pytest


def test_a_run_shows_each_failure_and_a_closing_table_and_gates_on_them(anticarla, short_run):
    run = anticarla(*short_run, "--sampler", "halton", "--tests", 12, "--out", "my run", "--fail-on-findings")
    failed = [row for row in anticarla.rows("my run") if row["status"] == "failed"]
    assert run.returncode == 1
    assert 0 < len(failed) < 12
    assert all(f"test {row['test']} failed {row['mode']}" in run.stderr for row in failed)
    assert f"failed {failed[0]['mode']}" in run.stdout
    assert "12/12" in run.stderr


def test_a_closed_pipe_stops_no_campaign_and_a_full_disk_is_named(anticarla, short_run, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as unread:
        assert anticarla(*short_run, "--tests", 2, "--out", "a", stdout=unread, stderr=unread).returncode == 0
    assert (tmp_path / "a" / "report.html").exists()
    with Path("/dev/full").open("w") as full:
        export = anticarla("export", "a", stdout=full)
    (message,) = export.stderr.splitlines()
    assert (export.returncode, "No space left" in message) == (3, True)


def test_sample_prints_the_values_that_a_run_drives(anticarla, short_run, short_files):
    choice = ("--sampler", "random", "--tests", 2, "--seed", 5)
    assert anticarla.here(*short_run, *choice, "--out", "a").returncode == 0
    printed = anticarla.here("sample", short_files[0], *choice).stdout.splitlines()
    assert [json.loads(line) for line in printed] == [row["values"] for row in anticarla.rows("a")]


def test_check_accepts_the_published_examples_together_and_alone(anticarla, shared):
    files = sorted((shared / "examples").iterdir())
    assert anticarla.here("check", *files).stdout.count(": ok") == 3
    assert anticarla.here("check", shared / "examples/sampler.yaml").returncode == 0


def test_check_takes_a_table_of_scenes_and_says_where_rules_are_checked(anticarla, tmp_path):
    (tmp_path / "a.csv").write_text("weather.wetness\n20\n")
    (tmp_path / "b.sdl").write_text("scene b { weather { wetness: uniform(0, 50) } }")
    check = anticarla.here("check", "a.csv", "b.sdl", "c.rules")
    assert "a.csv: ok, 1 test by the manual sampler" in check.stdout
    assert "anticarla rules check" in check.stderr


def test_check_names_the_mistake_in_each_file(anticarla, tmp_path):
    (tmp_path / "a.sdl").write_text("scene a {\n  weather { fog_densty: 3 }\n}")
    (tmp_path / "b.yaml").write_text("role_name: hero\nvehicel: x\n")
    (tmp_path / "c.yaml").write_text("name: rns\ntests: 0\n")
    check = anticarla.here("check", "a.sdl", "b.yaml", "c.yaml", "d.sdl")
    assert check.returncode == 2
    places = sorted(line.split(":")[:2] for line in check.stderr.splitlines())
    assert places == [["a.sdl", "2"], ["b.yaml", "2"], ["c.yaml", "2"], ["d.sdl", "1"]]


@pytest.mark.parametrize("arguments", [("run", "none.sdl", "--in-process"), ("run", "none.sdl"), ("export", "none")])
def test_bad_input_is_one_line_and_status_2_and_writes_nothing(anticarla, tmp_path, arguments):
    run = anticarla(*arguments)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)
    assert run.stderr.startswith("none")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("table", ["decimal-comma.csv", "sep-line.csv"])
def test_scenes_as_european_spreadsheets_save_them_are_read(anticarla, shared, table):
    files = shared / "cases/files"
    printed = anticarla.here("sample", files / "csv_scene.sdl", "--sampler", files / table).stdout.splitlines()
    assert [list(json.loads(line).values()) for line in printed] == [
        [1, 30.5, 10.25, 30],
        [3, 40, 20.5, 35.5],
        [1, 45, 99, 39],
    ]


def test_check_refuses_a_scene_that_sample_could_not_draw(anticarla, shared):
    check = anticarla.here("check", shared / "cases/files/apart_unsat.sdl")
    assert (check.returncode, "require" in check.stderr) == (2, True)
