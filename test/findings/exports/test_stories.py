"""What the exports say of actors, events and requirements."""

import csv
import io
import json
from dataclasses import replace
from xml.etree import ElementTree as ET

import numpy as np
import pytest
from made_up import RESULTS

from anticarla_ros.campaign import RunOptions, create_campaign
from anticarla_ros.findings import group_failures
from anticarla_ros.findings.exports import FORMATS
from anticarla_ros.model import MOTION, TRACK, ActorClass, ActorModel, InputError, Outcome, Trace, Trial
from anticarla_ros.model.story import Actor, OnRoute, Story


@pytest.fixture(scope="module")
def store(short_files, short_scene, tmp_path_factory):
    kid = Actor("kid", ActorModel("pupil", ActorClass.CHILD, 0.5, 0.5, 1.2), OnRoute(10))
    scene = replace(short_scene, story=Story((kid,)))
    track = np.array([(step, 0, 0.5, 20) for step in range(4)], TRACK)
    motion = np.array([(0, 100, 40, 0, 0, 0, 4.5, 2), (2, 101, 9, 1, 1.5, 2, 0.5, 0.5)], MOTION)
    with create_campaign(RunOptions(*short_files, out=tmp_path_factory.mktemp("stories"))) as store:
        for test, result in enumerate(RESULTS, 1):
            store.add(Trial(test, {}), scene, Outcome(result, Trace(track, (), motion)))
        yield store


def export(store, form, **options):
    FORMATS[form](store, text := io.StringIO(), **options)
    return text.getvalue()


def test_a_row_keeps_the_first_infraction_as_its_mode_and_gains_the_worst_and_the_measures(store):
    row, in_csv = json.loads(export(store, "json"))[0], next(csv.DictReader(io.StringIO(export(store, "csv"))))
    expected = {"mode": "red_light", "worst_mode": "collisions_pedestrian:kid", "scenario": "short"}
    measures = {"min_ttc": 0.0, "min_distance": None, "max_deceleration": None, "impact_speed": 8.0}
    assert row.items() >= (expected | measures).items()
    assert in_csv.items() >= (expected | {"min_ttc": "0.0", "min_distance": "", "impact_speed": "8.0"}).items()
    assert (row["events"], in_csv["events"]) == (
        [{"name": "dash", "fired": True, "time": 2.15, "unfit": ""}],
        "dash at 2.15 s",
    )


def test_failures_are_grouped_by_their_worst_infraction_and_requirements_by_name(store):
    assert [(mode.sentence, mode.tests) for mode in group_failures(store)] == [
        ("hits a child at 29 km/h", (1,)),
        ("breaks a requirement (comfort)", (2,)),
        ("breaks a requirement (room)", (3,)),
    ]


def test_junit_types_each_failure_and_remarks_on_a_doubtful_pass(store):
    suite = ET.fromstring(export(store, "junit"))[0]
    assert [(found.get("type"), found.get("message")) for found in suite.iter("failure")][:2] == [
        ("collisions_pedestrian:kid", "collisions_pedestrian at 4.5 s; red_light at 1.0 s"),
        ("requirement:comfort", "requirement:comfort at 3.0 s"),
    ]
    assert "requirement room was vacuous" in suite[4].findtext("system-out")
    assert suite[5].find("error").get("type") == "set apart"


def test_traces_have_the_ego_and_each_named_actor_of_a_passed_test(store):
    assert export(store, "traces", test=5).splitlines() == [
        "test,time,actor,model,x,y,heading,speed,length,width",
        "5,0.0,ego,car,0.0,0.0,0.5,20.0,4.9,1.85",
        "5,0.0,parked,car,40.0,0.0,0.0,0.0,4.5,2.0",
        "5,0.05,ego,car,1.0,0.0,0.5,20.0,4.9,1.85",
        "5,0.1,ego,car,2.0,0.0,0.5,20.0,4.9,1.85",
        "5,0.1,kid,pupil,9.0,1.0,1.5,2.0,0.5,0.5",
        "5,0.15,ego,car,3.0,0.0,0.5,20.0,4.9,1.85",
    ]
    assert len(export(store, "traces").splitlines()) == 1 + 6 * len(RESULTS)
    with pytest.raises(InputError, match="there is no test 9"):
        export(store, "traces", test=9)


def test_the_leaderboard_file_has_its_own_names_for_sensors(tmp_path):
    with create_campaign(RunOptions(out=tmp_path)) as store:
        assert {"carla_camera", "carla_lidar"} <= set(json.loads(export(store, "leaderboard"))["sensors"])
