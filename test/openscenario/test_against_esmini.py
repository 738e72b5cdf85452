"""The NCAP and ALKS scenarios, against the traces that esmini made of them."""

import csv
import math
from pathlib import Path

import pytest

from anticarla_ros.model import RATE, Status
from anticarla_ros.sdl import load_scenario

TRACES = Path(__file__).resolve().parents[3] / "shared/data/openscenario/traces"
METRES, METRES_PER_SECOND, SECONDS, RADIANS = 0.5, 0.5, 0.15, 0.1
QUICK = ("CPNCO", "CCFtap", "alks_scenario_4_4_2_cut_in_unavoidable_collision_template")


def rows_of(file):
    with file.open(newline="") as lines:
        return list(csv.DictReader(lines))


def cases():
    for suite in ("ncap", "alks") if TRACES.is_dir() else ():
        for row in rows_of(TRACES / f"{suite}.csv"):
            yield pytest.param(suite, row, id=row["trace"], marks=() if row["trace"] in QUICK else pytest.mark.slow)


@pytest.mark.parametrize(("suite", "case"), list(cases()))
def test_a_passive_ego_meets_what_it_meets_in_esmini(suites, play, suite, case):
    scene = load_scenario(suites / suite / case["file"]).scene({}, 0)
    outcome = play(scene)
    result, trace = outcome.result, outcome.trace
    assert result.status is not Status.ERROR, result.error
    contacts = [each for each in result.infractions if each.kind.startswith("collisions")]
    end = float(case["first_contact_time"] or case["end_time"])
    assert (contacts[0].time if contacts else result.simulated_seconds) == pytest.approx(end, abs=SECONDS)
    assert [each.other for each in contacts[:1]] == [case["contact_with"]] * bool(case["contact_with"])
    assert contacts or (result.ending, result.infractions) == ("story", ())

    ours = {(step, scene.story.ego_name): row for step, row in enumerate(trace.track.tolist())}
    names = {number: name for name, number in scene.actor_ids.items()}
    ours |= {(step, names[actor]): row[:4] for step, actor, *row in trace.motion.tolist()}
    worst = [0.0, 0.0, 0.0]
    for row in rows_of(TRACES / suite / f"{case['trace']}.csv"):
        if (time := float(row["time"])) < end - SECONDS:
            x, y, heading, speed = ours[round(time * RATE), row["actor"]]
            is_artefact = "CCFhol" in case["trace"] and time == 0
            errors = (
                math.dist((x, y), (float(row["x"]), float(row["y"]))),
                0.0 if is_artefact else abs(speed - float(row["speed"])),
                abs(math.remainder(heading - float(row["heading"]), math.tau)),
            )
            worst = list(map(max, worst, errors))
    assert worst[0] <= METRES * (2 if "CCFhol" in case["trace"] else 1)
    assert worst[1] <= METRES_PER_SECOND
    assert worst[2] <= RADIANS
