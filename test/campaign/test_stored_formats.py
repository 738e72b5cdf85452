"""Each folder in stored/ was written by a release with that store format. Never make one again: add the next."""

import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from anticarla_ros.campaign import DamagedStore, Services, Store, conduct, installed_versions, reopen_campaign
from anticarla_ros.campaign.database import FORMAT_VERSION
from anticarla_ros.findings import Workers, modes_of, replay, write_report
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


def test_only_a_write_gives_a_stored_campaign_the_new_format(folder):
    before = (folder / "campaign.sqlite").read_bytes()
    with reopen_campaign(folder) as store:
        write_report(folder)
        assert store.path.read_bytes() == before
        conduct(store, Services())
        assert (store.versions_of(2), store.versions_of(5)) == (store.versions, installed_versions())
    with closing(sqlite3.connect(store.path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)


def test_a_stored_campaign_is_read_where_it_cannot_be_written(folder, monkeypatch):
    """Permissions do not bind root, so SQLite is told to refuse every write."""
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **more: connect(f"file:{path}?mode=ro", uri=True, **more))
    with Store.open(folder) as store:
        assert_has_its_rows(store)
        for write in FORMATS.values():
            write(store, io.StringIO())


def test_a_stored_failure_recurs_and_the_version_is_named_as_what_has_changed(folder):
    with Store.open(folder) as store:
        again = replay(store, 2, store.plan.setup, Workers())
        assert again.failure_recurred
        assert again.causes[0].startswith(f"the version. anticarla {store.versions['anticarla']} drove")


def read_everything(folder):
    with Store.open(folder) as store:
        list(store.journal())
        for write in FORMATS.values():
            write(store, io.StringIO())
    write_report(folder)


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM tests WHERE test = 2",
        "DELETE FROM drives WHERE test = 2",
        "DELETE FROM parts",
        "DELETE FROM journal WHERE position = 4",
        "DELETE FROM documents WHERE name = 'plan'",
        "DROP TABLE journal",
        "DROP TABLE parts",
        "UPDATE tests SET status = 'passed'",
        "UPDATE tests SET status = 'pased'",
        "UPDATE tests SET seed = 'x'",
        "UPDATE tests SET result = substr(result, 1, 40)",
        "UPDATE tests SET result = CAST(x'fffe0a41' AS TEXT)",
        "UPDATE tests SET result = json_set(result, '$.infractions', json('[]'))",
        "UPDATE tests SET \"values\" = '{}' WHERE test = 3",
        "UPDATE journal SET content = '[1]' WHERE call = 'tell'",
        "UPDATE journal SET test = 1 WHERE call = 'tell'",
        "UPDATE drives SET scene = '{}'",
        "UPDATE drives SET trace = substr(trace, 1, 200)",
        "UPDATE drives SET trace = 7",
        "UPDATE parts SET content = x'00' WHERE digest IN (SELECT town FROM drives)",
        "UPDATE parts SET content = x'00' WHERE digest IN (SELECT route FROM drives)",
        *(f"UPDATE documents SET content = '[' WHERE name = '{name}'" for name in ("plan", "versions", "explanation")),
    ],
)
def test_each_kind_of_damage_is_one_line_that_says_so(folder, damage):
    with closing(sqlite3.connect(folder / "campaign.sqlite")) as connection:
        connection.executescript(damage)
    with pytest.raises(DamagedStore, match=r"^\S+campaign.sqlite: the file is damaged \(.+\); restore it from a copy$"):
        read_everything(folder)
