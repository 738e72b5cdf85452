"""Whether each scenario of the library bites and is fair, in plain Halton draws.

    python bench/fairness.py [NAME...] [--draws 20] [--seed 0] [--town MAP] [--why]

A scenario bites if the passive ego, or else the stack of `WEAK_STACKS`, commits the infraction of its `// Infraction:`
line in at least half of the draws. It is fair if the ground-truth pilot meets every event and passes with no contact in
at least 90%. A NAME is a family or a scenario. The exit status is 1 if a scenario misses either share.
"""

import argparse
import re
import sys
from pathlib import Path

from planted_bugs import PASSIVE, Garage

from anticarla_ros.campaign.library import library_folder
from anticarla_ros.campaign.selection import on_town, read_town
from anticarla_ros.model import InputError, Status
from anticarla_ros.sampling import make_sampler
from anticarla_ros.sdl import load_scenario

LEAST_BITE, LEAST_FAIR = 0.5, 0.9
WEAK_STACKS = {
    "parked_row": "inflated",
    "pavement": "fears_pedestrians",
    "green_light": "stops_at_green",
    "sharp_bend": "ignores_bends",
    "tight_turn": "cuts_corners",
    "open_motorway": "ghosts",
    "fog": "fog_blind",
    "wet_road": "brakes_late",
    "night_crossing": "night_blind",
    "low_sun": "dazzled",
    "late_data": "stale_objects",
    "short_outage": "slow_to_reacquire",
    "dirty_sensors": "sensors",
    "worn_brakes": "brakes_late",
    "pulls_aside": "soft_steering",
}
"""For driving on, weather and faults: the planted bug that is the weakness which the scenario is about."""


def scenario_files(names=()):
    files = sorted(library_folder().glob("*/*.sdl"))
    return [file for file in files if not names or {file.stem, file.parent.name} & set(names)]


def draws(scenario, count, seed=0):
    sampler = make_sampler("halton", scenario.space, seed=seed)
    trials = [sampler.ask() for _ in range(count)]
    return [(trial.values, scenario.scene(trial.values, seed=trial.number)) for trial in trials]


def bites(file, scene, garage):
    kinds = re.search(r"^// Infraction: (.+)", file.read_text(), re.MULTILINE)[1].split(" or ")
    result = garage.drive(scene, WEAK_STACKS.get(file.stem, PASSIVE))
    return any(found.at_fault and found.kind in kinds for found in result.infractions), result


def is_fair(scene, garage):
    result = garage.drive(scene)
    has_contact = any(found.is_collision for found in result.infractions)
    return result.status is Status.PASSED and not (has_contact or result.never_met or result.is_short_of_goal), result


def describe(values, result):
    drawn = " ".join(
        f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}" for name, value in values.items()
    )
    found = [f"{each.mode} at {each.time:.1f} s ({each.detail})" for each in result.infractions]
    unmet = [f"never met: {name}" for name in result.never_met]
    return "; ".join([drawn, f"{result.error or result.ending} at {result.simulated_seconds:.1f} s", *found, *unmet])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--town", type=Path)
    parser.add_argument("--why", action="store_true", help="describe each draw that is unfair or does not bite")
    asked = parser.parse_args()
    garage, rows = Garage(), []
    for file in scenario_files(asked.names):
        scenario, name = load_scenario(file), f"{file.parent.name}/{file.stem}"
        try:
            scenes = draws(
                on_town(scenario, read_town(asked.town)) if asked.town else scenario, asked.draws, asked.seed
            )
        except InputError as error:
            print(f"{name:36} left out: {error.message}")
            continue
        checks = {
            "no bite": [bites(file, scene, garage) for _, scene in scenes],
            "unfair": [is_fair(scene, garage) for _, scene in scenes],
        }
        bite, fair = (sum(holds for holds, _ in check) / asked.draws for check in checks.values())
        rows.append((bite, fair, bite >= LEAST_BITE and fair >= LEAST_FAIR))
        print(f"{name:36} bites {bite:4.0%}  fair {fair:4.0%}{'' if rows[-1][2] else '  MISSED'}", flush=True)
        for label, check in checks.items() if asked.why else ():
            for (values, _), (holds, result) in zip(scenes, check, strict=True):
                if not holds:
                    print(f"    {label}: {describe(values, result)}")
    bite, fair, met = (sum(column) for column in zip(*rows, strict=True))
    print(f"{met} of {len(rows)} bite and are fair.")
    print(f"Of all draws, {bite / len(rows):.1%} bite and {fair / len(rows):.1%} are fair.")
    sys.exit(met < len(rows))


if __name__ == "__main__":
    main()
