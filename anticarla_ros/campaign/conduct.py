"""A campaign from its store to its exit status, the same on the graph and in process."""

from collections.abc import Sequence
from contextlib import closing
from enum import IntEnum

from anticarla_ros.campaign.loop import Campaign, Controls, Observer
from anticarla_ros.campaign.pool import open_pool
from anticarla_ros.campaign.prepare import check_setup
from anticarla_ros.campaign.services import Services
from anticarla_ros.campaign.store import Store
from anticarla_ros.campaign.terminal import ProgressDisplay, print_summary
from anticarla_ros.model import Status


class ExitStatus(IntEnum):
    DONE = 0
    FOUND = 1
    BAD_INPUT = 2
    ENVIRONMENT = 3
    INTERRUPTED = 130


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
    check_setup(plan.setup, workers)
    generator = services.generator(plan.scenario)
    sampler = services.sampler(plan.sampler, generator.space)
    try:
        with ProgressDisplay() as display, closing(open_pool(plan.setup, services.runner, workers, cluster)) as pool:
            watching = (display, *observers)
            for observer in watching:
                observer.began(store)
            Campaign(store, generator, sampler, pool, watching).run(controls or Controls())
    finally:
        print_summary(store)


def exit_status(store: Store, *, fail_on_findings: bool) -> ExitStatus:
    """A campaign that drove no test is never a success, and a gate does not pass with errors left."""
    counts = store.counts()
    if fail_on_findings and counts[Status.FAILED]:
        return ExitStatus.FOUND
    if counts[Status.ERROR] == counts.total() or (fail_on_findings and counts[Status.ERROR]):
        return ExitStatus.ENVIRONMENT
    return ExitStatus.DONE
