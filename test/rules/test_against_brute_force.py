"""Verdicts, witnesses and resolutions against an oracle that shares no code with the verifier and uses no Z3."""

import random
from dataclasses import dataclass
from itertools import combinations, product

import pytest

from anticarla_ros.rules import Evaluator, Policy, resolve, verify

DOMAINS = {
    "front_distance": [0, 2, 5, 7, 10, 11],
    "traffic_light_color": ["red", "green", "yellow"],
    "jam": [False, True],
}
SITUATIONS = [dict(zip(DOMAINS, values, strict=True)) for values in product(*DOMAINS.values())]
TESTS = {
    **{f"front_vehicle_closer_than({gap})": lambda now, gap=gap: now["front_distance"] < gap for gap in (0, 5, 10)},
    **{f"vehicle_front_dist_leq({gap})": lambda now, gap=gap: now["front_distance"] <= gap for gap in (0, 5, 10)},
    "is_traffic_light(red)": lambda now: now["traffic_light_color"] == "red",
    "is_traffic_light(green)": lambda now: now["traffic_light_color"] == "green",
    "is_jam": lambda now: now["jam"],
}
TESTS |= {f"!{text}": lambda now, test=test: not test(now) for text, test in TESTS.items()}
ACTIONS = list(product(("follow_dist", "cruise_speed", "max_plan_speed"), (10.0, 20.0, 30.0)))


@dataclass
class Sample:
    conditions: list
    actions: list
    until: str | None

    def fires(self, now):
        return all(TESTS[text](now) for text in self.conditions)

    def active(self, now, before):
        return self.fires(now) or bool(before and self.until and not TESTS[self.until](now))

    def __str__(self):
        actions = " ".join(f"{name}({value})" for name, value in self.actions)
        return f"{' '.join(self.conditions)} => {actions}" + (f" until {self.until}" if self.until else "")


def draw(seed, until_share):
    rng = random.Random(seed)
    return [
        Sample(
            rng.sample(list(TESTS), rng.randint(0, 3)),
            rng.sample(ACTIONS, rng.choice([1, 1, 2])),
            rng.choice(list(TESTS)) if rng.random() < until_share else None,
        )
        for _ in range(6)
    ]


def clash(one, other):
    values = dict([one, other])
    over_the_cap = values.get("cruise_speed", 0) > values.get("max_plan_speed", 99)
    return over_the_cap or (one[0] == other[0] and one != other)


def any_clash(actions):
    return any(clash(*pair) for pair in combinations(actions, 2))


def meetings(one, other):
    """The situations in which two rules are active together, after any history."""
    states, found = [(False, False)], []
    for before in states:
        for now in SITUATIONS:
            after = (one.active(now, before[0]), other.active(now, before[1]))
            states += [] if after in states else [after]
            found += [now] if all(after) else []
    return found


@pytest.mark.parametrize("seed", range(40))
def test_verdicts_and_witnesses_match(rule_set, seed):
    samples = dict(enumerate(draw(seed, until_share=0.3), 1))
    verdict = verify(rule_set(*map(str, samples.values())))
    faults = {number: "actions" for number, sample in samples.items() if any_clash(sample.actions)}
    faults |= {number: "conditions" for number, sample in samples.items() if not any(map(sample.fires, SITUATIONS))}
    assert {fault.rule.id: fault.kind for fault in verdict.inconsistent} == faults
    assert [conflict.ids for conflict in verdict.conflicts] == [
        (a, b)
        for a, b in combinations(sorted(samples.keys() - faults.keys()), 2)
        if any_clash(samples[a].actions + samples[b].actions) and meetings(samples[a], samples[b])
    ]
    for conflict in verdict.conflicts:
        overlap = conflict.overlap
        assert all(samples[number].active(overlap.witness, number in overlap.held) for number in conflict.ids)
        assert overlap.witness.get("front_distance", 0) >= 0


@pytest.mark.parametrize("policy", Policy)
@pytest.mark.parametrize("seed", range(12))
def test_a_resolution_removes_exactly_the_beaten_actions(rule_set, seed, policy):
    samples = [sample for sample in draw(seed, until_share=0) if not any_clash(sample.actions)]
    permanent, repairs = samples[::2], samples[1::2]
    resolved = resolve(rule_set(*map(str, permanent), repairs=list(map(str, repairs))), policy)

    def beats(winner, loser):
        (winner_repairs, won), (loser_repairs, lost) = winner, loser
        if policy is not Policy.SAFER:
            return winner_repairs != loser_repairs and winner_repairs == (policy is Policy.REPAIR)
        return won[1] > lost[1] if won[0] == "follow_dist" else won[1] < lost[1]

    for now in SITUATIONS:
        given = [
            (index % 2 == 1, action) for index, one in enumerate(samples) if one.fires(now) for action in one.actions
        ]
        kept = {one[1] for one in given if not any(clash(one[1], other[1]) and beats(other, one) for other in given)}
        active = Evaluator(resolved.verdict.rule_set, DOMAINS).step(now).rules
        assert {(effect.name, effect.value) for rule in active for effect in rule.effects} == kept
    assert policy is not Policy.SAFER or not resolved.verdict.conflicts


@pytest.mark.parametrize("seed", range(12))
def test_the_evaluator_latches_as_the_oracle_does(rule_set, seed):
    samples = dict(enumerate(draw(seed, until_share=0.7), 1))
    evaluator, active = Evaluator(rule_set(*map(str, samples.values())), DOMAINS), []
    for now in random.Random(seed).choices(SITUATIONS, k=40):
        active = [number for number, sample in samples.items() if sample.active(now, number in active)]
        assert [rule.id for rule in evaluator.step(now).rules] == active
