"""The rule verifier beside two fresh solver calls for each pair, and how its time grows. All times are CPU seconds."""

import argparse
import random
import time
from collections import Counter
from itertools import combinations

import z3

from anticarla_ros.model import RuleFile, RuleSources
from anticarla_ros.rules import load_rules, verify
from anticarla_ros.rules.constraint import COMPARISONS

DISTANCES = ("front_vehicle_closer_than", "traffic_light_distance_leq", "visibility_leq")
COLOURS = ("red", "yellow", "green")
SETTINGS = (
    *("follow_dist", "yield_dist", "overtake_dist", "dynamic_obstacle_stop_dist", "traffic_light_stop_dist"),
    *("long_buffer_dist", "lat_buffer_dist", "prep_dist", "expect_speed", "decrease_ratio"),
    *("cruise_speed", "max_plan_speed"),
)


def random_sources(count, settings):
    """Rules with one to three conditions, a fifth of them negated, and one to three actions."""
    rng = random.Random(0)
    rules = []
    for number in range(count):
        tests = [*(f"{word}({rng.randint(1, 50)})" for word in DISTANCES), f"is_traffic_light({rng.choice(COLOURS)})"]
        conditions = " ".join("!" * (rng.random() < 0.2) + test for test in rng.sample(tests, rng.randint(1, 3)))
        actions = " ".join(f"{word}({rng.randint(1, 20)})" for word in rng.sample(settings, rng.randint(1, 3)))
        rules.append(f'rule "r{number}" trigger always condition {conditions} then {actions} end')
    added = [name for name in settings if name not in SETTINGS]
    vocabulary = [
        "settings:",
        *(f"  {name}: {{type: Real}}" for name in added),
        "actions:",
        *(f"  {name}: {{setting: {name}}}" for name in added),
    ]
    additions = (RuleFile("bench.yaml", "\n".join(vocabulary)),) if added else ()
    return RuleSources((RuleFile("bench.rules", "\n".join(rules)),), additions)


def pairwise_conflicts(rules):
    """The baseline: a fresh solver for the conditions of each pair, and another with the actions added."""

    def formula(constraints):
        parts = []
        for name, sign, value in constraints:
            symbol = z3.String(name) if isinstance(value, str) else z3.Real(name)
            parts.append(COMPARISONS[sign](symbol, value))
        return z3.And(parts)

    def satisfiable(*formulas):
        solver = z3.Solver()
        solver.add(*formulas)
        return solver.check() == z3.sat

    within_cap = z3.Real("cruise_speed") <= z3.Real("max_plan_speed")
    encoded = [(rule.id, formula(rule.tests), formula(rule.effects)) for rule in rules]
    sound = [(number, tests, effects) for number, tests, effects in encoded if satisfiable(tests, effects, within_cap)]
    return [
        (a, b)
        for (a, tests_a, effects_a), (b, tests_b, effects_b) in combinations(sound, 2)
        if satisfiable(tests_a, tests_b) and not satisfiable(tests_a, tests_b, effects_a, effects_b, within_cap)
    ]


def timed(function, argument):
    start = time.process_time()
    return function(argument), time.process_time() - start


def compare(count):
    rule_set, reading = timed(load_rules, random_sources(count, SETTINGS))
    verdict, ours = timed(verify, rule_set)
    expected, theirs = timed(pairwise_conflicts, rule_set.rules)
    assert [conflict.ids for conflict in verdict.conflicts] == expected
    print(f"{count} rules, the same {len(expected)} conflicts; reading them took {reading:.2f} s")
    print(f"verifier {ours:.2f} s, fresh solvers {theirs:.1f} s: {theirs / ours:.0f} times faster")


def scale(count):
    print(f"{count} rules, {count * (count - 1) // 2} pairs\nsettings  sharing pairs  conflicts  seconds")
    for settings in (1000, 200):
        rule_set = load_rules(random_sources(count, [f"setting{number}" for number in range(settings)]))
        uses = Counter(setting for rule in rule_set.rules for setting in rule.settings)
        sharing = sum(users * (users - 1) // 2 for users in uses.values())
        verdict, seconds = timed(verify, rule_set)
        print(f"{settings:8}  {sharing:13}  {len(verdict.conflicts):9}  {seconds:7.1f}")


def bands():
    print("rules with disjoint conditions, reading included\nrules  seconds")
    rule = 'rule "r" trigger visibility_leq({0}) condition !visibility_leq({1}) then follow_dist({0}) end\n'
    for count in (600, 5000):
        text = "".join(rule.format(number + 1, number) for number in range(count))
        verdict, seconds = timed(lambda file: verify(load_rules(RuleSources((file,)))), RuleFile("bands.rules", text))
        assert verdict.clean
        print(f"{count:5}  {seconds:7.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int, default=300, help="how many to compare; ten times as many are scaled")
    rule_count = parser.parse_args().rules
    compare(rule_count)
    scale(10 * rule_count)
    bands()
