import shutil

import pytest

from anticarla_ros.model import Weather
from anticarla_ros.roads import Course, find_town, generate_route, load_map
from anticarla_ros.sdl import load_scenario, restore_scenario

ROUTES = 'routes: "my routes/two.xml"'


@pytest.fixture
def files(tmp_path):
    """A copy of the bundled town, and a routes file on it in which only route 7 has weather."""
    folder = tmp_path / "my routes"
    folder.mkdir()
    town = find_town("midtown", tmp_path)
    (folder / "copy.xodr").write_text(town.opendrive)
    routes = []
    for number, weather in ((7, '<weather fog_density="40" wetness="10"/>'), (8, "")):
        points = generate_route(load_map(town), number, 100).waypoints
        ends = "".join(f'<waypoint x="{end.x}" y="{-end.y}" z="{end.z}"/>' for end in (*points[:-20:20], points[-1]))
        routes.append(f'<route id="{number}" town="midtown">{weather}{ends}</route>')
    (folder / "two.xml").write_text("<routes>\n" + "\n".join(routes) + "\n</routes>")
    return folder


def test_a_routes_file_supplies_what_the_scene_leaves_out(load, files):
    scenario = load(f"track {{ {ROUTES} route: choice(7, 8) }} weather {{ wetness: 90 }}")
    assert scenario.scene({"track.route": 7}, 0).weather == Weather(fog_density=40, wetness=90)
    assert scenario.scene({"track.route": 8}, 0).weather == Weather(wetness=90)
    assert scenario.settings({"track.route": 7})["weather.fog_density"] == 40


@pytest.mark.parametrize(("line", "length"), [("", 100), ("length: 40 m", 40), ("length: 1 km", 100)])
def test_the_first_route_of_a_file_is_driven_whole_unless_a_length_cuts_it(load, files, line, length):
    route = load(f"track {{ {ROUTES} {line} }}").scene({}, 0).route
    assert (route.name, Course(route).length) == ("7", pytest.approx(length, abs=3))


@pytest.mark.parametrize("changes", [{}, {"weather.fog_density": 0}])
def test_a_stored_and_a_written_scene_need_none_of_the_users_files(load, files, tmp_path, changes):
    scenario = load(f'track {{ town: "my routes/copy.xodr" {ROUTES} }}')
    expected, sources = scenario.scene(changes, 5), scenario.sources
    shutil.rmtree(files)
    restored = restore_scenario(sources)
    assert restored.scene(changes, 5) == expected
    modes = tmp_path / "modes"
    modes.mkdir()
    (modes / "two.xml").write_text("another campaign's file")
    (modes / "1.sdl").write_text(restored.write(restored.settings(changes), 5, modes, "trial"))
    assert load_scenario(modes / "1.sdl").scene({}, 0) == expected
    assert (modes / "two.xml").read_text() == "another campaign's file"


@pytest.mark.parametrize(
    ("body", "fix"),
    [
        (f"track {{ {ROUTES} route: integer(7, 1000000) }}", "no route with the id '9'"),
        (f"track {{ {ROUTES} }} ego {{ start_offset: 150 }}", "past the end of the route"),
        (f"track {{ {ROUTES} route: choice(7, 8) }} require weather.fog_density < 50", "no single default"),
    ],
)
def test_each_route_of_a_file_is_checked_on_loading(refusal, files, body, fix):
    assert fix in refusal(body).message


def rewrite(files, *changes):
    text = (files / "two.xml").read_text()
    for old, new in changes:
        text = text.replace(old, new)
    (files / "two.xml").write_text(text)


def test_a_routes_files_weather_is_held_to_the_ranges_of_a_scene(load, refusal, files):
    rewrite(files, ('wetness="10"', 'sun_azimuth_angle="-1"'))
    assert load(f"track {{ {ROUTES} }}").scene({}, 0).weather.sun_azimuth_angle == 359
    rewrite(files, ('fog_density="40"', 'fog_density="150"'))
    assert "fog_density of 150 is out of range; use 0 to 100" in refusal(f"track {{ {ROUTES} }}").message


def test_route_ids_keep_their_zeros_and_their_letter_case(load, refusal, files):
    rewrite(files, ('id="7"', 'id="007"'))
    assert 'write "007"' in refusal(f"track {{ {ROUTES} route: 007 }}").message
    rewrite(files, ('id="007"', 'id="a"'), ('id="8"', 'id="A"'))
    scenario = load(f'track {{ {ROUTES} route: choice("a", "A") }} require track.route == "A"')
    assert [scenario.allows(scenario.settings({"track.route": name})) for name in "aA"] == [False, True]


def test_a_requirement_may_keep_the_start_within_a_sampled_length(load):
    body = "track { length: uniform(50, 200) } ego { start_offset: uniform(0, 100) }"
    assert len(load(f"{body} require ego.start_offset < track.length - 20").space.parameters) == 2


@pytest.mark.parametrize(("key", "name", "root"), [("town", "a.xodr", "OpenDRIVE"), ("routes", "a.xml", "routes")])
def test_a_broken_file_is_reported_at_its_own_line_and_the_scenes(refusal, tmp_path, key, name, root):
    (tmp_path / name).write_text(f"<{root}>\n\n<broken </{root}>")
    error = refusal(f'track {{ {key}: "{name}" }}')
    assert (error.place.file, error.place.line) == (str(tmp_path / name), 3)
    assert "scene.sdl:2:9" in error.message
