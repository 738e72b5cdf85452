"""Has the pilot drive every permutation of the Euro NCAP variation files, and prints a table by kind of test.

    python bench/ncap.py FOLDER [--perception sensors] [--every 1] [--seconds 120]

FOLDER holds vectorgrp/OSC-NCAP-scenarios. Each failure and error is printed as it comes. It exits with 1 on an error.
"""

import argparse
import logging
import re
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import BuiltinStack, Job, Setup, Status
from anticarla_ros.openscenario import kind_of_file
from anticarla_ros.sdl import load_scenario


def permutations(folder):
    for file in sorted(folder.rglob("*.xosc")):
        if kind_of_file(file) == "variation":
            scenario = load_scenario(file)
            yield from ((file, number, scenario, values) for number, values in enumerate(scenario.listed(), 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--perception", choices=("sensors", "ground_truth"), default="ground_truth")
    parser.add_argument("--every", type=int, default=1, help="drive only every Nth permutation")
    parser.add_argument("--seconds", type=float, default=120.0, help="end a test after this time at the latest")
    asked = parser.parse_args()
    logging.disable(logging.WARNING)
    agent = replace(load_agent(default_agent_file()), stack=BuiltinStack(asked.perception))
    runner = LocalRunner(Setup(agent if asked.perception == "sensors" else replace(agent, sensors=())))
    table, began = defaultdict(Counter), time.process_time()
    for test, (file, number, scenario, values) in enumerate(
        islice(permutations(asked.folder), 0, None, asked.every), 1
    ):
        scene = scenario.scene({**values, "track.duration": asked.seconds}, test)
        result = runner.run(Job(test, scene)).result
        touched = any(found.kind.startswith("collisions") for found in result.infractions)
        outcomes = ["tests", result.status.value, *["contacts"] * touched, *["capped"] * (result.ending == "duration")]
        for kind in (re.search(r"C[BCMP][A-Z]", file.stem)[0][:2], "all"):
            table[kind].update(outcomes)
        if result.status is not Status.PASSED or touched:
            found = [f"{found.kind} at {found.time:.1f} s ({found.detail})" for found in result.infractions]
            where = f"{test}: {file.relative_to(asked.folder)} #{number} {values}"
            print(where, result.status.value, result.ending, result.error or "", *found, flush=True)
    runner.close()
    columns = ("tests", "passed", "failed", "error", "contacts", "capped")
    print("kind", *columns, sep="\t")
    for kind, counts in sorted(table.items()):
        print(kind, *(counts[column] for column in columns), sep="\t")
    print(f"{time.process_time() - began:.0f} CPU seconds")
    return bool(table["all"]["error"])


if __name__ == "__main__":
    sys.exit(main())
