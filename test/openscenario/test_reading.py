import math

import pytest

from anticarla_ros.model import InputError
from anticarla_ros.openscenario.scenario import TIME_CAP
from anticarla_ros.roads import load_map
from anticarla_ros.sdl import load_scenario

ENVIRONMENT = """<Actions><GlobalAction><EnvironmentAction><Environment name="night">
<Weather fractionalCloudCover="fourOktas"><Sun azimuth="0" elevation="1.15" illuminance="0.1"/><Fog visualRange="100"/>
</Weather></Environment></EnvironmentAction></GlobalAction>"""
HAND_OVER = """<Story name="s"><Act name="a"><ManeuverGroup name="g" maximumExecutionCount="1">
<Actors selectTriggeringEntities="false"><EntityRef entityRef="Ego"/></Actors><Maneuver name="m">
<Event name="e" priority="override"><Action name="go"><PrivateAction><ControllerAction>
<ActivateControllerAction lateral="true" longitudinal="true"/></ControllerAction></PrivateAction></Action></Event>
</Maneuver></ManeuverGroup></Act></Story><Story """


def scene_of(file, **options):
    return load_scenario(file, **options).scene({}, 0)


def test_the_ego_has_the_files_body_start_and_speed_on_a_track_with_no_limit(examples):
    scene = scene_of(examples / "cut_in.xosc")
    ego = scene.story.ego
    assert (ego.actor.model.length, ego.actor.model.width, ego.wheelbase) == (4.6, 1.8, 2.8)
    assert (ego.start.x, ego.start.y) == pytest.approx((21.4, -5.25))
    assert (scene.ego.initial_speed, scene.target_speed) == pytest.approx((60 / 3.6,) * 2)
    assert min(lane.speed_limit for lane in load_map(scene.town).lanes) > 200 / 3.6
    assert not ego.waits_for_hand_over


def test_the_stack_takes_over_where_the_file_activates_its_controller(edited):
    assert scene_of(edited("cut_in.xosc", "<Story ", HAND_OVER)).story.ego.waits_for_hand_over


def test_doubt_about_the_ego_is_settled_by_name(examples):
    file = examples / "cut_in.xosc"
    file.write_text(file.read_text().replace('"Ego"', '"Host"'))
    with pytest.raises(InputError, match=r"which of Host, Other is the ego.*--ego"):
        load_scenario(file)
    assert scene_of(file, ego="Other").story.ego_name == "Other"
    with pytest.raises(InputError, match="did you mean 'Host'"):
        load_scenario(file, ego="host")


def test_a_dim_high_sun_is_a_night(edited):
    from anticarla_ros.model import visibility

    weather = scene_of(edited("cut_in.xosc", "<Actions>", ENVIRONMENT)).weather
    assert -12 < weather.sun_altitude_angle < -6
    assert (weather.cloudiness, visibility(weather)) == pytest.approx((50, 100))


def test_a_story_with_no_end_gets_a_cap_and_a_warning(edited, caplog):
    file = edited("cut_in.xosc", "<StopTrigger>", "<!--", "</StopTrigger>", "-->")
    assert scene_of(file).duration == TIME_CAP
    assert "has no stop trigger, so a test ends after 120 s" in caplog.text


def test_a_relative_lane_position_faces_along_s_whatever_the_lane(edited, play):
    position = 'dLane="2" ds="150"><Orientation h="${pi}"/></RelativeLanePosition><!--'
    scene = scene_of(
        edited("cut_in.xosc", 'dLane="1"', position, '/ 3.6}"/>\n              </Position>', "--></Position>")
    )
    first = play(scene).trace.motion[0]
    assert (first["x"], first["y"], abs(first["yaw"])) == pytest.approx((168.6, 1.75, math.pi), abs=0.01)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<Actions>", "<Actions><UserDefinedAction/>", "<UserDefinedAction> in <Actions> is not supported"),
        ("<Actions>", "<Actions><GlobalAction><TrafficAction/></GlobalAction>", "<TrafficAction> in <GlobalAction>"),
        ('s="20"', 's="20" ofset="1"', "attribute 'ofset' .* did you mean 'offset'"),
        ('s="20"', 's="2000"', "road 1 is 1000 m long"),
        ('s="20"', 's="20,5"', "decimal point"),
        ('s="20"', 's="NaN"', "is not a number"),
        ('laneId="-2"', 'laneId="-9"', "lane -9"),
        ('roadId="1"', 'roadId="7"', "has no road 7"),
        ('entryName="car"', 'entryName="cars"', "did you mean 'car'"),
        ('catalogName="vehicles"', 'catalogName="Vehicle"', "there is no catalog 'Vehicle'"),
        ("track.xodr", "lost.xodr", "there is no map file"),
        ('revMinor="3"', 'revMinor="9"', "OpenSCENARIO 1.9"),
        ('"sinusoidal"', '"wavy"', 'dynamicsShape="wavy"'),
        ('value="$gap"', 'value="$gab"', "did you mean 'gap'"),
        ('entityRef="Other" rel', 'entityRef="Nobody" rel', "there is no entity 'Nobody'"),
        ('value="30">', 'value="90">', r"other_kph is 90, but must be < \$ego_kph"),
        ("<Actions>", "<Actions>" + "<a>" * 99 + "</a>" * 99, "nested deeper than the limit"),
        ("<OpenSCENARIO>", '<!DOCTYPE a [<!ENTITY b "c">]><OpenSCENARIO>', "entity declarations are not allowed"),
    ],
    ids=lambda text: text[:25],
)
def test_a_mistake_is_refused_with_its_file_and_line(examples, edited, old, new, message):
    text = (examples / "cut_in.xosc").read_text()
    with pytest.raises(InputError, match=message) as refusal:
        load_scenario(file := edited("cut_in.xosc", old, new))
    element = text.rindex("<", 0, text.index(old) + 1)
    assert (refusal.value.place.file, refusal.value.place.line) == (str(file), text[:element].count("\n") + 1)


def test_a_missing_catalog_is_blamed_on_the_folder_that_holds_nothing(edited):
    other = '<CatalogLocations><RouteCatalog><Directory path="lost"/></RouteCatalog>'
    with pytest.raises(InputError, match=r"no catalog 'routes'; no catalog file is in '.*/lost', so check the path"):
        load_scenario(edited("cut_in.xosc", "<CatalogLocations>", other, '"vehicles"', '"routes"'))


def test_a_mistake_in_a_catalog_is_placed_in_the_catalog(examples, edited):
    catalog = edited("catalogs/vehicles.xosc", "<Axles>", '<Trailer><TrailerRef entityRef="Other"/></Trailer><Axles>')
    with pytest.raises(InputError, match="<Trailer> that is towed is not supported") as refusal:
        load_scenario(examples / "cut_in.xosc")
    assert refusal.value.place.file == str(catalog)
