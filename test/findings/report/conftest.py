"""Campaigns of made-up results, so that no test here has to drive."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from anticarla_ros.campaign import RunOptions, create_campaign
from anticarla_ros.findings.explanation import save_explanation
from anticarla_ros.model import ACTOR, HAZARD_IDS, RATE, TRACK, ActorClass, Outcome, Snapshot, Sources, Trace, Trial

SCENE = """
scene made_up {
    track { town: "midtown"  route: choice(1, 2)  length: 100 m }
    weather { wetness: uniform(0, 100)  fog_density: uniform(0, 100) }
}
"""
STEPS = 5 * RATE


def jpeg(shade):
    Image.new("L", (32, 18), shade).save(file := io.BytesIO(), "jpeg")
    return file.getvalue()


def approach(scene):
    """The ego drives at 10 m/s towards a car that stands 55 m along its route."""
    points = scene.route.waypoints
    track = np.array([(at.x, at.y, at.yaw, 10.0) for at in (points[step // 2] for step in range(STEPS + 1))], TRACK)
    car = np.array([(HAZARD_IDS[0], 0, points[55].x, points[55].y, 0, points[55].yaw, 0, 0, 4.6, 1.85, 1.5)], ACTOR)
    shots = (Snapshot(step, car, image=jpeg(step) if step >= 3 * RATE else b"") for step in range(0, STEPS + 1, 4))
    return Trace(track, tuple(shots), classes={HAZARD_IDS[0]: ActorClass.VAN})


@pytest.fixture
def campaign(short_files, short_scene, tmp_path):
    """Makes a campaign's folder with a test for each result."""

    def campaign(results, *, name="made_up", sampler="random", explanation=None, label=""):
        rng = np.random.default_rng(0)
        trace = approach(short_scene)
        with create_campaign(
            RunOptions(*short_files, sampler, max(len(results), 1), out=tmp_path, label=label)
        ) as store:
            store.replace_plan(replace(store.plan, name=name, scenario=Sources("s.sdl", {"s.sdl": SCENE.encode()})))
            for test, result in enumerate(results, 1):
                wetness, fog = rng.uniform(0, 100, 2).tolist()
                drawn = {"track.route": 1, "weather.wetness": wetness, "weather.fog_density": fog}
                store.add(Trial(test, drawn), short_scene, Outcome(result, trace))
            if explanation:
                save_explanation(store, explanation)
        return tmp_path

    return campaign
