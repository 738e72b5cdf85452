"""What `regress`, `replay` and `report --play` leave behind."""

import cv2
import pytest

from anticarla_ros.agent import default_agent_file
from anticarla_ros.campaign import Store, reopen_campaign
from anticarla_ros.model import InputError

SCENE = """
scene gate {
    track { length: 100 m  duration: 3 s }
    ego { initial_speed: 40 km/h }
    traffic { vehicles: 30 }
    hazard parked { kind: stopped_vehicle  at: 32 m }
    fault brakes { kind: weak_brakes  severity: choice(0, 1) }
}
"""


@pytest.fixture
def failing(anticarla, short_files, tmp_path):
    """A campaign in `a`. Test 1 passes, and test 2 has no brakes."""
    (tmp_path / "scene.sdl").write_text(SCENE)
    anticarla.here("run", "scene.sdl", "--agent", short_files[1], "--in-process", "--sampler", "grid", "--out", "a")
    assert [row["status"] for row in anticarla.rows("a")] == ["passed", "failed"]
    return tmp_path / "a"


@pytest.mark.slow
def test_a_red_gate_leaves_a_campaign_with_its_bag_and_a_report(anticarla, failing, tmp_path):
    (tmp_path / "new.yaml").write_text("stack: {builtin: passive}")
    gate = anticarla("regress", "a", "--agent", "new.yaml", "--out", "b", "--label", "v2", "--junit", "b/gate.xml")
    assert gate.returncode == 1, gate.stderr
    assert [(row["test"], row["values"]) for row in anticarla.rows("b")] == [
        (row["test"], row["values"]) for row in anticarla.rows("a")
    ]
    assert list(tmp_path.glob("b/bags/0002/*.mcap"))
    page = (tmp_path / "b/report.html").read_text()
    assert "<h1>Regression: 1 newly failing, 1 still failing</h1>" in page
    assert "the builtin passive stack, labelled v2" in page
    assert "stack: builtin -> passive" in anticarla.here("compare", "a", "b").stdout
    with pytest.raises(InputError, match="run `anticarla regress a` again"):
        reopen_campaign(tmp_path / "b")
    with pytest.raises(InputError, match="already holds a campaign"):
        anticarla.here("regress", "a", "--out", "a")


def test_scene_files_become_a_suite_that_replays(anticarla, short_files, tmp_path):
    (tmp_path / "scenes").mkdir()
    for severity in (0.01, 1):
        (tmp_path / f"scenes/{severity}.sdl").write_text(SCENE.replace("choice(0, 1)", str(severity)))
    gate = anticarla.here("regress", "scenes", "--agent", short_files[1], "--in-process", "--out", "b")
    assert gate.returncode == 1
    assert {row["scenario"]: row["status"] for row in anticarla.rows("b")} == {"0.01.sdl": "passed", "1.sdl": "failed"}
    assert anticarla.here("replay", "b", 2).stdout.startswith("test 2 reproduced exactly")


@pytest.mark.slow
def test_a_replay_by_another_agent_is_kept_and_filmed(anticarla, failing, tmp_path):
    kept = ("--in-process", "--out", "b", "--video", "50%d.mp4")
    again = anticarla.here("replay", "a", 1, "--agent", default_agent_file(), "--tolerance", 0, *kept)
    assert again.returncode == 1
    assert "the agent. stack.perception: ground_truth -> sensors" in again.stdout
    with Store.open(tmp_path / "b") as store:
        assert (list(store.statuses()), store.plan.under_test) == ([1], "the builtin pilot on sensors")
    assert 'id="packed-drive-1"' in (tmp_path / "b/report.html").read_text()
    video = cv2.VideoCapture(str((tmp_path / "50%d.mp4").rename(tmp_path / "v.mp4")))
    pictures = [video.read()[1] for _ in range(31)]
    assert (video.get(cv2.CAP_PROP_FPS), pictures[-1].shape[1], video.read()[0]) == (10, 1120, False)
    above, ahead = pictures[0][:360, :560], pictures[0][:360, 560:]
    assert above[180, 280].tolist() == pytest.approx([0xF5, 0x86, 0x21], abs=25), "the ego is blue"
    assert ahead.std() > 20


def test_a_video_that_cannot_be_written_is_refused_before_the_drive(anticarla):
    for name, fix in {"v.gif": "end its name with .mp4", "no/v.mp4": "a folder that exists"}.items():
        with pytest.raises(InputError, match=fix):
            anticarla.here("replay", "a", 1, "--video", name)


def test_one_command_gives_a_pass_its_whole_drive_for_good(anticarla, failing):
    def player():
        page = (failing / "report.html").read_text()
        return page.partition('id="packed-drive-1">')[2].partition("<")[0]

    before = player()
    assert "driving test 1 again" in anticarla.here("report", "a", "--play", 1).stderr
    added = player()
    anticarla.here("report", "a")
    assert player() == added
    assert len(added) > len(before)
    with pytest.raises(InputError, match="there is no test 3"):
        anticarla.here("report", "a", "--play", 3)
