"""Seeded failure landscapes, and how a sampler is scored on one."""

import time
from dataclasses import dataclass, field

from anticarla_ros.model import Choice, Integer, Parameter, Space, Uniform
from landscapes import boxes, curves

FAMILIES = {"boxes": boxes.make, "curves": curves.make}


@dataclass
class Run:
    """Running totals after each test, and the CPU seconds that each ask and tell took."""

    failures: list[int] = field(default_factory=list)
    regions: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)


def space_of(landscape) -> Space:
    def distribution(parameter):
        if parameter.choices:
            return Choice(parameter.choices)
        return (Integer if parameter.levels else Uniform)(parameter.low, parameter.high)

    return Space(tuple(Parameter(parameter.name, distribution(parameter)) for parameter in landscape.parameters))


def search(sampler, landscape, tests: int) -> Run:
    """The sampler is told the margin alone, never the region."""
    run, failures, regions = Run(), 0, set()
    for _ in range(tests):
        started = time.process_time()
        trial = sampler.ask()
        asked = time.process_time()
        outcome = landscape.evaluate(trial.values)
        evaluated = time.process_time()
        sampler.tell(trial, outcome.score)
        run.seconds.append(time.process_time() - evaluated + asked - started)
        if outcome.failed:
            failures += 1
            regions.add(outcome.region_id)
        run.failures.append(failures)
        run.regions.append(len(regions))
    return run
