"""Campaigns of made-up results, so that no test here has to drive, and a browser that shows their reports."""

import io
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from anticarla_ros.campaign import RunOptions, create_campaign
from anticarla_ros.campaign.suite import SCENARIO, pack_sources
from anticarla_ros.findings import write_report
from anticarla_ros.findings.explanation import save_explanation
from anticarla_ros.model import (
    ACTOR,
    COMMAND,
    HAZARD_IDS,
    RATE,
    TRACK,
    ActorClass,
    Outcome,
    Snapshot,
    Sources,
    Trace,
    Trial,
)

SCENE = """
scene made_up {
    track { town: "midtown"  route: choice(1, 2)  length: 100 m }
    weather { wetness: uniform(0, 100)  fog_density: uniform(0, 100) }
}
"""
SOURCES = Sources("s.sdl", {"s.sdl": SCENE.encode()})
STEPS = 5 * RATE
IMPACT = 90
QUIET = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
NO_WEBGL = ["--disable-gpu", "--disable-software-rasterizer"]
"""Without a GPU, WebGL takes seconds a page."""


def jpeg(shade):
    Image.new("L", (32, 18), shade).save(file := io.BytesIO(), "jpeg")
    return file.getvalue()


def approach(scene):
    """The ego drives at 10 m/s towards a van that stands 55 m along its route. From 4.5 s on, its speed is 0."""
    places = [scene.route.waypoints[step // 2] for step in range(STEPS + 1)]
    track = np.array([(at.x, at.y, at.yaw, 10.0 * (step < IMPACT)) for step, at in enumerate(places)], TRACK)
    at = scene.route.waypoints[55]
    van = np.array([(HAZARD_IDS[0], 0, at.x, at.y, 0, at.yaw, 0, 0, 4.6, 1.85, 1.5)], ACTOR)
    shots = (Snapshot(step, van, image=jpeg(step) if step >= 3 * RATE else b"") for step in range(0, STEPS + 1, 4))
    commands = np.array([(0.5, 0.0, 0.0) if step < 4 * RATE else (0.0, 1.0, -0.25) for step in range(STEPS)], COMMAND)
    return Trace(track, tuple(shots), classes={HAZARD_IDS[0]: ActorClass.VAN}, commands=commands)


@pytest.fixture
def campaign(short_files, short_scene, tmp_path):
    """Makes a campaign's folder with a test for each result. In a suite, the `scenarios` take turns.

    `amend` changes the plan. With more tests `planned` than there are results, it was interrupted in the next one.
    """

    def campaign(
        results, *, name="made_up", scenarios=(), planned=0, explanation=None, amend=lambda plan: plan, **options
    ):
        rng, trace = np.random.default_rng(0), approach(short_scene)
        asked = RunOptions(
            *short_files, tests=max(len(results), planned, 1), out=tmp_path, **{"sampler": "random"} | options
        )
        with create_campaign(asked) as store:
            sources = pack_sources(name, dict.fromkeys(scenarios, SOURCES)) if scenarios else SOURCES
            store.replace_plan(amend(replace(store.plan, name=name, scenario=sources)))
            for test, result in enumerate([*results, None] if planned else results, 1):
                wetness, fog = rng.uniform(0, 100, 2).tolist()
                drawn = {"track.route": 1, "weather.wetness": wetness, "weather.fog_density": fog}
                drawn |= {SCENARIO: scenarios[(test - 1) % len(scenarios)]} if scenarios else {}
                if planned:
                    store.note(Trial(test, drawn))
                if result:
                    store.add(
                        Trial(test, drawn), short_scene, Outcome(result(drawn) if callable(result) else result, trace)
                    )
            if explanation:
                save_explanation(store, explanation)
        return tmp_path

    return campaign


@pytest.fixture(scope="module")
def page():
    """A new one takes longer than most tests."""
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[*QUIET, *NO_WEBGL])
        yield browser.new_page(permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def show(page):
    """Opens a campaign's report. The test fails on a console error, a request, a dialogue, or too wide a page."""
    complaints = []
    listeners = {
        "console": lambda message: message.type == "error" and complaints.append(message.text),
        "pageerror": lambda error: complaints.append(str(error)),
        "dialog": lambda dialog: (complaints.append(dialog.message), dialog.dismiss()),
        "request": lambda request: request.is_navigation_request() or complaints.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    page.set_default_timeout(120_000)

    def show(folder, address="", *, phone=False):
        width = 390 if phone else 1280
        page.set_viewport_size({"width": width, "height": 900})
        page.goto("about:blank")
        page.goto(write_report(folder).as_uri() + address)
        page.wait_for_selector("body[data-ready]")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield show
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert complaints == []
