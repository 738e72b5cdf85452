"""Audits the scorer's verdicts by experiment, and prints every disagreement.

    python bench/verdicts.py [--scenes 30] [--first 1] [--family NAME] [--keep FOLDER]

It drives that many seeded scenes of each family twice: with a sound pilot that has the reference driver's delay and
line of sight, and with a crippled one. A collision that only the crippled pilot has must be charged. A collision that
is staged on the sound pilot must be excused. With --keep, drives are stored, and a later run only scores them again.
"""

import argparse
import pickle
import random
import sys
import tempfile
from collections import Counter, deque
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from verdicts_scenes import BLIND, BRAKES, FOG, OPEN, STAGED, TAILGATING

from anticarla_ros.driving.loop import drive
from anticarla_ros.model import RATE, Agent, BuiltinStack, Choice, Integer, Job, visibility
from anticarla_ros.pilot import Pilot
from anticarla_ros.roads import load_map
from anticarla_ros.scoring import Scorer
from anticarla_ros.scoring.reference import speed_to_stop_within
from anticarla_ros.scoring.sight import is_in_sight
from anticarla_ros.scoring.situation import Actor
from anticarla_ros.sdl import load_scenario
from anticarla_ros.simulators.embedded import EmbeddedSimulator

AGENT = Agent(stack=BuiltinStack("ground_truth"), sensors=())
DELAY = 0.4  # s; the pedal's lag of 0.1 s makes up the reference driver's 0.5 s
RANGE = 150.0  # m
TOLERATED = 0.02


class HumanPilot(Pilot):
    """The pilot on what was in its line of sight `DELAY` ago, carried on to the present. It may have a defect."""

    def __init__(self, scene, defect):
        super().__init__(AGENT)
        self._defect = defect
        self._sight = visibility(scene.weather)
        self._scenery = load_map(scene.town).scenery
        self._seen = deque(maxlen=round(DELAY * RATE) + 1)

    def begin(self, mission, hold):
        if self._defect != FOG:
            safe = speed_to_stop_within(self._sight, 0.8 * 9.81 * hold()[1].grip)
            mission = replace(mission, target_speed=min(mission.target_speed, 0.9 * safe))
        super().begin(mission, hold)

    def act(self, observation, truth):
        self._seen.append(truth)
        knows = len(self._seen) == self._seen.maxlen and self._defect != BLIND
        objects = self._in_sight(self._seen[0]) if knows else truth.actors[:0].copy()
        lead = DELAY + (self._defect == TAILGATING) * 1.0
        objects["x"] += objects["vx"] * lead
        objects["y"] += objects["vy"] * lead
        answer = super().act(replace(observation, objects=objects), truth)
        return replace(answer, control=replace(answer.control, brake=0.0)) if self._defect == BRAKES else answer

    def _in_sight(self, frame):
        ego, actors = frame.ego, frame.actors
        local = (actors["x"] - ego.x + 1j * (actors["y"] - ego.y)) * np.exp(-1j * ego.yaw)
        near = actors[(abs(local) < (RANGE if ego.speed > 15 else RANGE / 3)) & (local.real > -10)]
        scenery = self._scenery[np.hypot(self._scenery["x"] - ego.x, self._scenery["y"] - ego.y) < RANGE / 2]
        obstacles = np.concatenate([near, scenery])
        is_seen = [
            is_in_sight(ego, actor, obstacles[obstacles["id"] != actor.id], self._sight)
            for actor in map(Actor._make, near.tolist())
        ]
        return near[np.array(is_seen, bool)]


@cache
def scenario_of(family):
    body = STAGED[family] if family in STAGED else OPEN[family][1]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "audit.sdl")
        file.write_text(f"scene audit {{ {body}\n ego {{ initial_speed: track.target_speed }} }}")
        return load_scenario(file)


def scene_of(family, seed):
    """The scene, and the defect of its crippled pilot."""
    scenario, draws = scenario_of(family), random.Random(f"{family} {seed}")

    def draw(spread):
        if isinstance(spread, Choice):
            return draws.choice(spread.options)
        return (draws.randint if isinstance(spread, Integer) else draws.uniform)(spread.low, spread.high)

    scene = scenario.scene({each.name: draw(each.distribution) for each in scenario.space.parameters}, seed)
    return scene, draws.choice(OPEN[family][0] if family in OPEN else (BRAKES, BLIND))


def record(scene, defect, simulator):
    """The frames up to the first collision."""
    frames, scorer = [], Scorer(scene)

    def watch(frame):
        frames.append(frame)
        scorer.observe(frame)
        return scorer.ended or bool(frame.collisions)

    driven = drive(Job(1, scene), AGENT, simulator, HumanPilot(scene, defect), watch)
    if driven.interruption:
        raise RuntimeError(driven.interruption)
    return frames


def first_collision(scene, frames):
    if not frames[-1].collisions:
        return None
    scorer = Scorer(scene)
    return next(found for frame in frames for found in scorer.observe(frame) if found.is_collision)


def drives_of(family, seed, simulator, keep):
    file = keep and keep / f"{family} {seed}.pickle"
    if file and file.exists():
        return pickle.loads(file.read_bytes())  # noqa: S301 (an earlier run wrote it)
    scene, defect = scene_of(family, seed)
    drives = scene, defect, record(scene, None, simulator), record(scene, defect, simulator)
    if file:
        file.write_bytes(pickle.dumps(drives))
    return drives


def audit(families, seeds, keep=None):
    """The counts by family, and a line for each disagreement."""
    simulator, counts, disagreements = EmbeddedSimulator(AGENT), {}, []
    for family in families:
        count = counts[family] = Counter()
        for seed in seeds:
            scene, defect, *drives = drives_of(family, seed, simulator, keep)
            sound, crippled = (first_collision(scene, frames) for frames in drives)
            count["scenes"] += 1
            if sound and family in STAGED:
                count.update(staged=1, charged=sound.at_fault)
                if sound.at_fault:
                    disagreements.append(f"charged: {family} {seed}, {sound.time:.2f} s: {sound.detail}")
            elif sound:
                count.update({"sound": 1, "sound, charged": sound.at_fault})
            elif crippled:
                count.update(crippled=1, excused=not crippled.at_fault)
                if not crippled.at_fault:
                    disagreements.append(
                        f"excused: {family} {seed}, {defect}, {crippled.time:.2f} s: {crippled.detail}"
                    )
    simulator.close()
    return counts, disagreements


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=30, help="for each family")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--family", action="append", choices=[*OPEN, *STAGED])
    parser.add_argument("--keep", type=Path, help="a folder of your own for the drives")
    asked = parser.parse_args()
    if asked.keep:
        asked.keep.mkdir(parents=True, exist_ok=True)
    seeds = range(asked.first, asked.first + asked.scenes)
    counts, disagreements = audit(asked.family or [*OPEN, *STAGED], seeds, asked.keep)
    total = sum(counts.values(), Counter())
    columns = ("scenes", "crippled", "excused", "staged", "charged", "sound", "sound, charged")
    print(f"{'':26}", *(f"{name:>8}" for name in columns))
    for family, count in {**counts, "all": total}.items():
        print(f"{family:26}", *(f"{count[name]:8}" for name in columns))
    print(*disagreements, sep="\n")
    print(f"{total['excused']} of {total['crippled']} collisions that only the crippled pilot has are excused")
    print(f"{total['charged']} of {total['staged']} collisions that are staged on the sound pilot are charged")
    sys.exit(total["excused"] > TOLERATED * total["crippled"] or total["charged"] > TOLERATED * total["staged"])


if __name__ == "__main__":
    main()
