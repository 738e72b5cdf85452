import re

from defusedxml import ElementTree

SCENE = """
scene "[red]<script>" {
    track { length: 100 m  duration: 4 s }
    weather { cloudiness: uniform(0, 100) }
    traffic { pedestrians: 2 }
    ego { initial_speed: 40 km/h }
    hazard parked { kind: stopped_vehicle  at: 32 m }
    fault brakes { kind: weak_brakes  severity: 1 }
}
"""


def test_a_failure_is_replayed_explained_kept_as_a_test_and_compared(anticarla, short_files, tmp_path):
    stack = ("--agent", short_files[1], "--in-process")
    (tmp_path / "scene.sdl").write_text(SCENE)
    anticarla.here("run", "scene.sdl", *stack, "--tests", 2, "--sampler", "halton", "--out", "[red]a")
    (tmp_path / "scene.sdl").unlink()
    rows = anticarla.rows("[red]a")

    replayed = anticarla.here("replay", "[red]a", 2)
    assert (replayed.returncode, replayed.stdout.splitlines()[0]) == (0, "test 2 reproduced exactly")

    explained = anticarla.here("explain", "[red]a")
    assert explained.returncode == 0, explained.stderr
    assert re.search(r"^Mode 1: Hits a car at \d+ km/h when the brakes are weak\.$", explained.stdout, re.MULTILINE)
    assert "[red]a/modes/1.sdl" in explained.stdout
    assert "<td>brakes.severity</td><td>at least" in (tmp_path / "[red]a" / "report.html").read_text()
    assert anticarla.rows("[red]a") == rows

    assert f"driven with {short_files[1].name}." in (tmp_path / "[red]a/modes/1.sdl").read_text()
    alone = anticarla.here("run", "[red]a/modes/1.sdl", *stack, "--tests", 1, "--out", "b", "--fail-on-findings")
    assert alone.returncode == 1

    gate = anticarla("regress", "[red]a/modes", "--junit", "gate.xml")
    assert "default pilot" not in gate.stderr
    assert (gate.returncode, gate.stdout.splitlines()[-1]) == (1, "1 still failing")
    (failure,) = ElementTree.parse(tmp_path / "gate.xml").iterfind(".//testcase[@name='1.sdl']/failure")
    assert failure.get("message").startswith("still failing: collisions_vehicle")

    compared = anticarla.here("compare", "[red]a", "b").stdout
    assert "A: [red]a" in compared
    assert "Unpaired" in compared
