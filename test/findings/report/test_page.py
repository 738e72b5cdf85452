"""The report, as a real browser shows it."""

import shutil

import pytest
from made_up import RESULTS, WHY
from playwright.sync_api import expect, sync_playwright

from anticarla_ros.findings import write_report
from anticarla_ros.findings.explanation import Change, Condition, Counterfactual, Explanation, Mode, Reproduction
from anticarla_ros.model import Infraction, Result, RuleConflict, Status

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on the PATH")

DESKTOP, PHONE = 1280, 390
QUIET = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
PASSED = Result(Status.PASSED, 0.0, 100.0, 100.0, 0.6)
ERROR = Result(Status.ERROR, error="the simulator node died")
MARKUP = "</script><img src=x onerror=alert(1)><script>alert(2)</script>"


def failed(kind="collisions_vehicle", score=0.7, other="", **more):
    return Result(Status.FAILED, score, 60.0, 80.0, -score, (Infraction(kind, 4.5, 10.0, 5.0, other=other),), **more)


FEW = [PASSED, failed(), ERROR, failed("red_light", 0.4), failed(), PASSED] * 3


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def show(browser):
    """Opens a campaign's report. The test fails on a console error, a request or a dialogue."""
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.endswith("/report.html") or complaints.append(request.url))

    def show(folder, width=DESKTOP):
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(write_report(folder).as_uri(), timeout=120_000)
        page.wait_for_selector("body[data-ready]")
        return page

    yield show
    page.close()
    assert complaints == []


def column(page, number):
    return page.locator(f"#tests tbody td:nth-child({number})").all_text_contents()


@pytest.mark.parametrize(
    ("results", "headline"),
    [
        ([], "No test has been driven"),
        ([PASSED] * 3, "No failure in 3 tests"),
        ([PASSED, ERROR], "No failure in 1 test, but 1 error"),
        (FEW, "9 of 15 tests failed, in 2 modes"),
    ],
)
def test_it_opens_with_the_verdict_and_fits_a_phone(show, campaign, results, headline):
    page = show(campaign(results), PHONE)
    expect(page.locator("h1")).to_have_text(headline)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE


def test_its_table_scatter_and_player_answer_to_the_reader(show, campaign):
    page = show(campaign(FEW))
    expect(page.locator("#errors")).to_contain_text("3 tests: 3, 9, 15")

    page.locator("#tests select").select_option("mode 2")
    assert column(page, 1) == ["4", "10", "16"]
    page.locator("#tests select").select_option("all")
    page.get_by_role("button", name="margin").click()
    assert column(page, 8) == ["-0.7"] * 6 + ["-0.4"] * 3 + ["0.6"] * 6 + [""] * 3

    page.locator("#scatter select").first.select_option(label="test")
    drawn = page.locator("#scatter .chart").evaluate("chart => chart.data.map(trace => [trace.name, trace.x])")
    assert dict(drawn)["mode 2"] == [4, 10, 16]

    player = page.locator("#mode-1 .player")
    expect(player.locator("output")).to_have_text("4.5 s, 36 km/h")
    expect(player.locator(".camera img")).to_be_visible()
    at_the_failure = player.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    player.get_by_label("Time").fill("20")
    expect(player.locator("output")).to_have_text("1.0 s, 36 km/h")
    expect(player.locator(".camera img")).to_be_hidden()
    assert player.locator("canvas").evaluate("canvas => canvas.toDataURL()") != at_the_failure
    player.get_by_role("button", name="Play").click()
    expect(player.locator("output")).to_have_text("5.0 s, 36 km/h", timeout=60_000)


def test_an_explanation_leads_it_and_an_adaptive_share_is_no_rate(show, campaign):
    foggy = Mode(
        "collisions_vehicle",
        (2,),
        2,
        "hits a vehicle in fog",
        (Condition("weather.fog_density", "%", at_least=62.0),),
        reproduction=Reproduction(5, 3),
        counterfactuals=(Counterfactual(Change.CLEAR_SENSORS, still_fails=False),),
    )
    always = Mode("red_light", (), 2, "fails with no adversity: runs a red light", no_adversity=True)
    page = show(campaign([PASSED, failed()], sampler="niche", explanation=Explanation((always, foggy), 50, 20)))
    expect(page.locator("h1")).to_contain_text("Fails with no adversity")
    expect(page.locator("#share")).to_contain_text("measures the search. It is not a real-world failure rate")
    for text in ("flaky", "weather.fog_density is at least 62 %", "with clear sensors: avoided", "anticarla replay"):
        expect(page.locator("#mode-2")).to_contain_text(text)


def test_names_that_look_like_markup_stay_text(show, campaign):
    conflict = RuleConflict((1, 2), (MARKUP, "=cmd()"), 1.0)
    results = [failed(other=MARKUP, rule_conflicts=(conflict,)), Result(Status.ERROR, error=MARKUP)]
    page = show(campaign(results, name=MARKUP))
    for part in ("#name", "#mode-1 h3", "#conflicts", "#errors", "#tests tbody"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_it_says_what_was_tested_and_what_weakens_a_pass_and_plays_an_excused_collision(show, campaign):
    page = show(campaign(RESULTS, label=MARKUP))
    said = {
        "#stack": f"the builtin pilot on ground truth, labelled {MARKUP}",
        "#passes": "Of 2 passed tests, 1 ended short of the goal, 1 never met a hazard or event, 1 had an excused",
        "#excused-collisions": f"{WHY}. UN R157's careful driver would not have avoided it.",
        "#excused-collisions output": "4.5 s, 36 km/h",
        "#mode-1": "dash at 2.15 s",
        "#unfit": "actor van did not fit the route: off the map",
        "#unfired": "event dash never fired",
        "#unfair": "no room for van",
        "#undecided": "starts",
        "#vacuous": "room",
        "#invalid": "NaN",
        "#infractions": "requirement:comfort",
    }
    for part, words in said.items():
        expect(page.locator(part)).to_contain_text(words)
    expect(page.locator("#errors")).to_have_count(0)
