"""How the page answers to its reader, in a real browser."""

from dataclasses import replace

import pytest
from made_up import EXCUSED, FEW, PASSED, failed
from playwright.sync_api import expect

from anticarla_ros.model import EventReport, FaultReport

pytestmark = pytest.mark.slow
expect.set_options(timeout=20_000)


def column(page, number):
    return page.locator(f"#tests tbody td:nth-child({number})").all_text_contents()


def drawn(page, chart, *names):
    return page.locator(chart).evaluate(
        "(chart, names) => chart.data.map(trace => names.map(name => trace[name]))", names
    )


def click_point(page, chart, place=-1):
    page.locator(chart).scroll_into_view_if_needed()
    box = page.locator(f"{chart} .scatterlayer .point").nth(place).bounding_box()
    page.mouse.move(*(at := (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)))
    expect(page.locator(f"{chart} .hovertext")).to_be_visible()
    page.mouse.click(*at)


def test_a_test_opens_from_its_row_its_point_and_its_number_at_an_address_of_its_own(show, campaign):
    page = show(folder := campaign(FEW))
    page.locator("#tests tbody tr").nth(3).locator(".what").click()
    expect(page.locator("dialog h2")).to_have_text("Test 4 failed")
    assert page.url.endswith("#test-4")
    expect(page.locator("dialog .chip")).to_contain_text(["weather.wetness 60.66 %", "weather.fog_density 72.95 %"])
    page.locator("dialog .copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == f"anticarla replay {folder} 4"
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()

    click_point(page, "#scatter .chart", 0)
    expect(page.locator("dialog h2")).to_have_text("Test 1 passed")
    expect(page.locator("dialog")).to_contain_text(f"anticarla report {folder} --play 1")
    page.keyboard.press("Escape")
    page.wait_for_url(lambda url: "#" not in url)

    page.locator("#errors").get_by_role("link", name="9", exact=True).click()
    expect(page.locator("dialog h2")).to_have_text("Test 9 ended in an error")
    page.evaluate("location.hash = 'test-99'")
    expect(page.locator("dialog")).to_contain_text("no such test")


def test_the_table_sorts_and_filters_and_its_menus_agree_with_it_after_back(show, campaign):
    page = show(folder := campaign(FEW), phone=True)
    page.get_by_role("button", name="margin").click()
    assert column(page, 4) == ["-0.7"] * 6 + ["-0.4"] * 3 + ["0.6"] * 3 + ["1"] * 3 + [""] * 3
    page.locator("#tests [name=outcome]").select_option("group-2")
    assert column(page, 1) == ["4", "10", "16"]

    page.locator("#tests .scroll").evaluate("table => table.scrollTo(9999, 0)")
    for part in ("nav", "#tests tbody td >> nth=0"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator("#tests td.status").first).not_to_be_in_viewport()

    page.locator("#scatter [name=x]").select_option("weather.wetness")
    (folder / "log.txt").write_text("elsewhere")
    page.goto((folder / "log.txt").as_uri())
    page.go_back()
    page.wait_for_selector("body[data-ready]")
    assert len(column(page, 1)) == {"all": 18, "group-2": 3}[page.locator("#tests [name=outcome]").input_value()]
    expect(page.locator("#scatter .xtitle")).to_contain_text(page.locator("#scatter [name=x]").input_value())


def test_the_player_marks_what_acted_and_gives_each_instant_one_speed(show, campaign):
    result = failed(
        events=(EventReport("dash", True, 2.15),),
        faults=(FaultReport("brakes", "weak_brakes", True, 1.0),),
        simulated_seconds=5.0,
    )
    player = show(campaign([result])).locator("#group-1 .player")
    assert player.locator(".marks button").all_inner_texts() == [
        "1.00 to 5.00 s fault brakes (weak brakes)",
        "2.15 s event dash",
        "4.50 s hits a vehicle at 36 km/h",
    ]
    expect(player.locator("output")).to_have_text("4.50 s, 36 km/h")
    expect(player.locator(".speed h4")).to_contain_text("36 km/h")
    assert player.locator(".commands h4 span").all_inner_texts() == ["throttle 0.00", "brake 1.00", "steer -0.25"]
    expect(player.locator(".camera time")).to_have_text("camera at 4.40 s, 0.10 s old")
    at_the_impact = player.locator("canvas").evaluate("canvas => canvas.toDataURL()")

    player.get_by_role("button", name="event dash").click()
    expect(player.locator("output")).to_have_text("2.15 s, 36 km/h")
    expect(player.locator(".commands h4")).to_contain_text("throttle 0.50")
    expect(player.locator(".camera img")).to_be_hidden()
    assert player.locator("canvas").evaluate("canvas => canvas.toDataURL()") != at_the_impact
    player.get_by_label("Time").fill("95")
    player.get_by_role("button", name="Play").click()
    expect(player.locator("output")).to_have_text("5.00 s, 0 km/h")


def test_the_map_counts_marks_at_one_place_and_only_excused_ones_are_hollow(show, campaign):
    elsewhere = replace(PASSED, infractions=(replace(EXCUSED, kind="collisions_vehicle", x=-150.0, y=-150.0),))
    page = show(campaign([elsewhere, failed(), failed(), failed()]))
    marks = {
        name: (marker["symbol"], text) for name, marker, text in drawn(page, "[data-map]", "name", "marker", "text")
    }
    assert marks == {"hits a vehicle": ("circle", ["3"]), "hits a vehicle, not at fault": ("circle-open", [""])}
    click_point(page, "[data-map]")
    expect(page.locator(".picked a")).to_have_text(["2", "3", "4"])


def test_only_a_parameter_that_is_beyond_chance_takes_an_axis(show, campaign):
    page = show(campaign([lambda values: failed() if values["weather.fog_density"] > 60 else PASSED] * 40))
    assert [page.locator(f"#scatter [name={name}]").input_value() for name in "xyz"] == [
        "weather.fog_density",
        "margin",
        "",
    ]
    assert page.locator("#importance tbody td:first-child").all_inner_texts() == ["weather.fog_density"]
    assert min(drawn(page, "#scatter .chart", "x")[-1][0]) > 60
