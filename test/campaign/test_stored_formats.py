"""Each folder in stored/ was written by a release with that store format. Never make one again: add the next."""

import io
import json
import shutil
from pathlib import Path

import pytest

from anticarla_ros.campaign import Services, Store, conduct, reopen_campaign
from anticarla_ros.campaign.database import FORMAT_VERSION
from anticarla_ros.findings import modes_of, write_report
from anticarla_ros.findings.exports import FORMATS
from anticarla_ros.model import RATE
from anticarla_ros.roads import load_map


@pytest.fixture(params=range(1, FORMAT_VERSION), ids="format {}".format)
def folder(request, tmp_path):
    """Four of five tests by the pilot on sensors, under conflicting rules. The two failures are explained."""
    return shutil.copytree(Path(__file__).parent / "stored" / f"format_{request.param}", tmp_path / "campaign")


def assert_has_its_rows(store):
    FORMATS["json"](store, exported := io.StringIO())
    stored = json.loads((store.folder / "rows.json").read_text())
    rows = json.loads(exported.getvalue())[: len(stored)]
    assert [{key: row[key] for key in stored[0]} for row in rows] == stored


def test_a_stored_campaign_opens_whole(folder):
    with Store.open(folder) as store:
        assert_has_its_rows(store)
        assert [file.repair for file in store.plan.setup.rules.files] == [False, True]
        scene, trace = store.scene(2), store.trace(2)
        assert load_map(scene.town).lights
        assert [part.name for part in (*scene.hazards, *scene.faults)] == ["parked", "brakes"]
        assert len(trace.track) == 4 * RATE + 1
        assert any(snapshot.image for snapshot in trace.snapshots)
        (mode,) = modes_of(store)
        assert (mode.tests, mode.conditions[-1].at_least, mode.cause) == ((2, 3), 0.76, "the injected fault")
    assert "2 of 4 tests failed, in 1 mode" in write_report(folder).read_text()


def test_a_stored_campaign_resumes(folder):
    with reopen_campaign(folder) as store:
        conduct(store, Services())
        assert_has_its_rows(store)
        assert store.record(5).result.error is None
