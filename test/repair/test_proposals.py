from anticarla_ros.repair.proposals import VISIBILITY, speed_cap, templates_for


def places(weather):
    return {each.near.name for each in templates_for(["collisions_vehicle"], weather, speed_cap(15.0)) if each.near}


def test_a_repair_of_fog_is_not_tied_to_junctions():
    assert places(()) - places((VISIBILITY,)) == {"intersection_distance"}
