import json
import re

import pytest

from anticarla_ros.model import InputError
from anticarla_ros.scoring import PROFILES, SETTINGS, load_profile


@pytest.mark.parametrize(
    ("name", "penalty"),
    list(zip(PROFILES, [0.9 * 0.7**2 * 0.5, 0.9 * 0.7**2 * 0.5, 0.9 / (1 + 2 * 0.4 + 1)], strict=True)),
)
def test_each_profile_has_its_versions_formula(name, penalty):
    counts = {"red_light": 2, "collisions_pedestrian": 1, "route_dev": 1}
    assert load_profile(name).penalty(counts, off_lane_share=0.1) == pytest.approx(penalty)


def test_the_penalties_of_a_published_leaderboard_run_are_reproduced(shared):
    results = json.loads((shared / "data/leaderboard/results_lb1_transfuser_sample.json").read_text())
    records = results["_checkpoint"]["records"]
    assert len(records) == 60
    for record in records:
        counts = {kind: len(entries) for kind, entries in record["infractions"].items()}
        percent = sum(map(float, re.findall(r"([\d.]+)%", " ".join(record["infractions"]["outside_route_lanes"]))))
        penalty = load_profile("leaderboard-1.0").penalty(counts, off_lane_share=percent / 100)
        assert penalty == pytest.approx(record["scores"]["score_penalty"], abs=1e-4)


def test_the_default_weights_are_those_of_leaderboard_2_1():
    weights = {kind: weight for kind, weight in load_profile("leaderboard-2.1").infractions.items() if kind in SETTINGS}
    assert len(weights) == 5
    assert weights == {kind: SETTINGS[kind].default for kind in weights}


def test_an_unknown_profile_gets_a_suggestion():
    with pytest.raises(InputError, match=r"did you mean 'leaderboard-2\.1'"):
        load_profile("leaderboard2.1")
