"""What a campaign is made of: objects in this process, or clients of nodes."""

from collections.abc import Callable
from dataclasses import dataclass

from anticarla_ros.campaign.allocation import SuiteSampler
from anticarla_ros.campaign.suite import SuiteSpace, restore_generator
from anticarla_ros.model import Generator, Runner, Sampler, SamplerSettings, Setup, Sources, Space
from anticarla_ros.sampling import make_sampler
from anticarla_ros.sampling.importance import IMPORTANCE, ImportanceSampler

OpenRunner = Callable[[Setup, int], Runner]
"""Is given the worker's number, from 0. It must be a module's function, as it is sent to Dask workers."""


def build_sampler(settings: SamplerSettings, space: Space) -> Sampler:
    if isinstance(space, SuiteSpace):
        return SuiteSampler(settings, space, build_sampler)
    if settings.name == IMPORTANCE:
        return ImportanceSampler(space, settings.seed, settings.tests)
    return make_sampler(
        settings.name, space, settings.seed, tests=settings.tests, gradual=settings.gradual, options=settings.options
    )


def open_local_runner(setup: Setup, _worker: int) -> Runner:
    from anticarla_ros.driving import LocalRunner

    return LocalRunner(setup)


@dataclass(frozen=True)
class Services:
    """The defaults are those of `--in-process`."""

    generator: Callable[[Sources], Generator] = restore_generator
    sampler: Callable[[SamplerSettings, Space], Sampler] = build_sampler
    runner: OpenRunner = open_local_runner
