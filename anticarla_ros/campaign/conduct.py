"""A campaign from its store to its closing table, the same on the graph and in process."""

import logging
from collections.abc import Sequence
from contextlib import closing

from anticarla_ros.campaign.loop import Campaign, Controls, Observer
from anticarla_ros.campaign.pool import open_pool
from anticarla_ros.campaign.prepare import check_setup
from anticarla_ros.campaign.services import Services
from anticarla_ros.campaign.store import Store
from anticarla_ros.campaign.terminal import ProgressDisplay, print_summary
from anticarla_ros.model import Job
from anticarla_ros.roads import carla_warnings, map_warnings

_log = logging.getLogger(__name__)


class _MapWarnings(Observer):
    """Says what was left out of a map, once, when its first test begins."""

    def __init__(self, simulator: str) -> None:
        self._checks = (map_warnings, carla_warnings) if simulator == "carla" else (map_warnings,)
        self._seen: set[str] = set()

    def submitted(self, job: Job) -> None:
        town = job.scene.town
        if town.digest not in self._seen:
            self._seen.add(town.digest)
            for line in (line for check in self._checks for line in check(town)):
                _log.warning("%s", line)


def conduct(
    store: Store,
    services: Services,
    *,
    workers: int | None = None,
    cluster: str | None = None,
    observers: Sequence[Observer] = (),
    controls: Controls | None = None,
) -> None:
    """Runs what is left of a campaign with progress on the terminal, and prints its closing table however it ends."""
    plan = store.plan
    workers = workers or plan.workers
    check_setup(plan.setup, workers or 1)
    generator = services.generator(plan.scenario)
    sampler = services.sampler(plan.sampler, generator.space)
    try:
        with ProgressDisplay() as display, closing(open_pool(plan.setup, services.runner, workers, cluster)) as pool:
            check_setup(plan.setup, pool.workers)
            watching = (display, _MapWarnings(plan.setup.simulator), *observers)
            for observer in watching:
                observer.began(store)
            Campaign(store, generator, sampler, pool, watching).run(controls or Controls())
    finally:
        if store.is_in_place:
            print_summary(store)
