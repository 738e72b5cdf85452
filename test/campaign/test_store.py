import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from anticarla_ros.campaign import RunOptions, Store, create_campaign, reopen_campaign
from anticarla_ros.model import (
    ACTOR,
    COMMAND,
    MOTION,
    TRACK,
    ActorClass,
    EnvironmentFailure,
    HazardReport,
    Infraction,
    InputError,
    Outcome,
    Result,
    Snapshot,
    Status,
    Trace,
    Trial,
)
from anticarla_ros.sdl import restore_scenario

RESULT = Result(
    Status.FAILED,
    margin=-0.1 - 0.2,
    infractions=(Infraction("red_light", 1.5, 2.0, 3.0),),
    hazards=(HazardReport("parked", "stopped_vehicle", fired=True),),
)
TRIAL = Trial(1, {"a.whole": 3, "a.real": 3.0, "a.word": "3"})


def test_a_test_comes_back_as_it_went_in(options, short_scene):
    lights = np.array([0, 2], np.uint8)
    shots = (Snapshot(0, np.ones(2, ACTOR), lights, b"jpeg"), Snapshot(4, np.ones(0, ACTOR), lights))
    motion, classes = np.ones(3, MOTION), {100: ActorClass.CHILD}
    commands = np.ones(4, COMMAND)
    with create_campaign(options()) as store:
        added = store.add(
            TRIAL, short_scene, Outcome(RESULT, Trace(np.ones(5, TRACK), shots, motion, classes, commands))
        )
        plan = store.plan
    with Store.open(options().out) as store:
        assert (list(store.records()), store.scene(1), store.plan) == ([added], short_scene, plan)
        assert [type(value) for value in store.record(1).values.values()] == [int, float, str]
        trace = store.trace(1)
        assert store.versions["libsumo"]
    assert (len(trace.track), trace.motion.tolist(), trace.classes) == (5, motion.tolist(), classes)
    assert trace.commands.tolist() == commands.tolist()
    assert [(shot.step, len(shot.actors), list(shot.lights), shot.image) for shot in trace.snapshots] == [
        (0, 2, [0, 2], b"jpeg"),
        (4, 0, [0, 2], b""),
    ]


def test_a_campaign_needs_none_of_its_files_again(options, short_files, tmp_path):
    inputs = shutil.copytree(short_files[0].parent, tmp_path / "inputs")
    create_campaign(options(scene=inputs / "scene.sdl", agent=inputs / "agent.yaml")).close()
    shutil.rmtree(inputs)
    with reopen_campaign(options().out) as store:
        assert len(restore_scenario(store.plan.scenario).space.parameters) == 5


def test_a_folder_that_holds_a_campaign_is_never_overwritten(options):
    with create_campaign(options()) as store:
        before = store.path.read_bytes()
    with pytest.raises(InputError, match="already holds a campaign"):
        create_campaign(options(tests=9))
    assert store.path.read_bytes() == before


def test_a_running_campaign_can_be_read_but_has_one_writer(options, short_scene):
    with create_campaign(options()) as writer, Store.open(writer.folder) as reader:
        for second in (lambda: create_campaign(options()), lambda: reopen_campaign(writer.folder)):
            with pytest.raises(InputError, match="another campaign is running"):
                second()
        writer.add(TRIAL, short_scene, Outcome(RESULT))
        assert reader.counts() == {Status.FAILED: 1}


def test_resume_refuses_a_changed_agent_unless_forced(options, tmp_path):
    agent = tmp_path / "agent.yaml"
    agent.write_text("role_name: hero\n")
    create_campaign(options(agent=agent)).close()
    agent.write_text("# A remark changes nothing.\nrole_name: hero\n")
    reopen_campaign(options().out).close()
    agent.write_text("role_name: other\n")
    with pytest.raises(InputError, match="--force"):
        reopen_campaign(options().out)
    with reopen_campaign(options().out, force=True) as store:
        assert store.plan.setup.agent.role_name == "other"


def test_a_project_that_is_copied_whole_starts_its_own_stack(short_files, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/agent.yaml").write_text("stack: {commands: [python3 stack.py]}")
    create_campaign(RunOptions(short_files[0], tmp_path / "old/agent.yaml", out=tmp_path / "old/runs/a")).close()
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    shutil.copytree(tmp_path / "old/runs/a", tmp_path / "far/away/alone")
    for campaign, project in (("new/runs/a", "new"), ("far/away/alone", "old")):
        with reopen_campaign(tmp_path / campaign) as store:
            assert store.plan.setup.agent.stack.folder == str(tmp_path / project)


@pytest.mark.parametrize("damage", [lambda data: data[:-1000], lambda data: data[:8192].ljust(len(data), b"\0")])
def test_a_half_copied_store_is_called_damaged(options, short_scene, damage):
    with create_campaign(options()) as store:
        store.add(TRIAL, short_scene, Outcome(RESULT))
    store.path.write_bytes(damage(store.path.read_bytes()))
    with pytest.raises(InputError, match="damaged"), Store.open(store.folder) as damaged:
        list(damaged.records())


def test_a_newer_format_is_refused(options):
    with create_campaign(options()) as store, closing(sqlite3.connect(store.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match=r"format 99.*upgrade"):
        Store.open(store.folder)


@pytest.mark.parametrize(("content", "words"), [(None, "no campaign.sqlite"), (b"x" * 999, "damaged"), (b"", "not a")])
def test_a_folder_without_a_campaign_is_refused(tmp_path, content, words):
    if content is not None:
        (tmp_path / "campaign.sqlite").write_bytes(content)
    with pytest.raises(InputError, match=words):
        Store.open(tmp_path)


def test_a_full_disk_is_named_and_damages_nothing(options, short_scene):
    noise = np.random.default_rng(0).bytes(10**6)
    with create_campaign(options()) as store:
        kept = store.add(TRIAL, short_scene, Outcome(RESULT))
        # SQLite fails at this limit exactly as it does on a full disk.
        store._connection.execute("PRAGMA max_page_count = 1")  # noqa: SLF001
        with pytest.raises(EnvironmentFailure, match=r"disk is full.*anticarla resume"):
            store.add(Trial(2, {}), short_scene, Outcome(RESULT, Trace(snapshots=(Snapshot(0, image=noise),))))
    with Store.open(store.folder) as store:
        assert list(store.records()) == [kept]


@pytest.mark.parametrize(
    ("agent", "changes", "words"),
    [
        ("stack: {external: true}", {}, "--in-process"),
        ("stack: {external: true}", {"in_process": False, "workers": 2}, "only one worker"),
        ("{}", {"in_process": False, "simulator": "carla", "workers": 2}, "server of its own"),
        ("{}", {"in_process": False, "simulator": "carla", "carla": ("127.0.0.1:x",)}, "not a port"),
        ("{}", {"tests": 0}, "--tests"),
        ("{}", {"seed": -1}, "--seed"),
        ("{}", {"workers": 0}, "--workers"),
    ],
)
def test_options_that_cannot_work_are_refused_before_anything_is_written(options, tmp_path, agent, changes, words):
    (tmp_path / "agent.yaml").write_text(agent)
    with pytest.raises(InputError, match=words):
        create_campaign(options(agent=tmp_path / "agent.yaml", **changes))
    assert not options().out.exists()


def test_the_quota_stops_recordings_but_never_logs(options, tmp_path):
    (tmp_path / "agent.yaml").write_text("record: {quota_gb: 0.0000015}")
    create_campaign(options(agent=tmp_path / "agent.yaml")).close()
    for test in ("0001", "0002"):
        files = {f"bags/{test}/{test}.mcap": tmp_path / "bag", f"logs/{test}/stack.log": tmp_path / "log"}
        for scratch in files.values():
            scratch.write_bytes(bytes(1000))
        with reopen_campaign(options().out) as store:
            store.adopt({relative: str(scratch) for relative, scratch in files.items()})
    assert sorted(str(path.relative_to(store.folder)) for path in store.folder.glob("*/*")) == [
        "bags/0001",
        "logs/0001",
        "logs/0002",
    ]


@pytest.mark.parametrize(
    ("option", "name", "text", "fix"),
    [
        ("scene", "my agent.yaml", "stack: {builtin: pilot}", "`--agent '.*my agent.yaml'`"),
        ("scene", "s.yaml", "name: rns", "--sampler"),
        ("scene", "a.rules", "", "--rules"),
        ("scene", "scene.yml", "Name: a\nScenario Description: {}", "anticarla import"),
        ("scene", "scene.yml", "Scenario Description: {}\nScenario Description: {}", "anticarla import"),
        ("agent", "agent.yml", "Controller: {}\nSensors: {}", "anticarla import"),
    ],
)
def test_a_file_of_another_kind_is_told_where_it_belongs(options, tmp_path, option, name, text, fix):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=fix):
        create_campaign(options(**{option: tmp_path / name}))


@pytest.mark.parametrize("replaced", [False, True])
def test_a_folder_that_is_deleted_under_a_campaign_is_named(options, short_scene, replaced):
    with create_campaign(options()) as store:
        shutil.rmtree(store.folder)
        if replaced:
            create_campaign(options()).close()
        for write in (lambda: store.add(TRIAL, short_scene, Outcome(RESULT)), lambda: store.adopt({})):
            with pytest.raises(EnvironmentFailure, match="deleted or moved while the campaign ran"):
                write()
