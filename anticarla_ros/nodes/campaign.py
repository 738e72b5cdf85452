"""The `campaign` node."""

import socket
from collections.abc import Sequence
from functools import partial

from rclpy.node import Node

from anticarla_ros.campaign import (
    Services,
    Store,
    conduct,
    create_campaign,
    exit_status,
    reopen_campaign,
)
from anticarla_ros.findings import reporting
from anticarla_ros.nodes import open_rig
from anticarla_ros.processes import GRACE
from anticarla_ros.ros.clients import GeneratorClient, SamplerClient, review_rules
from anticarla_ros.ros.domain import claim, domain_in_use, user_domain, warn_of_open_discovery
from anticarla_ros.ros.parameters import Parameters, read_parameters, show_effective_parameters
from anticarla_ros.ros.spinning import NAMESPACE, spinning
from anticarla_ros.ros.watch.status import StatusPublisher
from anticarla_ros.sampling import SAMPLER_NAMES


def _open(node: Node, asked: Parameters) -> Store:
    if asked.resume:
        return reopen_campaign(asked.resume, force=asked.force)
    return create_campaign(asked) if asked.in_process else create_campaign(asked, partial(review_rules, node))


def _services(node: Node, store: Store) -> Services:
    if store.plan.setup.in_process:
        return Services()
    folder = str(store.folder.resolve())
    return Services(
        generator=lambda _sources: GeneratorClient(node, folder),
        sampler=lambda settings, space: SamplerClient(
            node, folder, space, is_plug_in=settings.name.lower() not in SAMPLER_NAMES
        ),
        runner=open_rig,
    )


def _claim_domain(asked: Parameters) -> socket.socket:
    """It waits a moment for a campaign that has just been killed."""
    if role := claim("campaign", user_domain(), patience=GRACE):
        return role
    if asked.resume:
        # If this very campaign is still running, its store says so. Another domain would not help then.
        Store.open(asked.resume, write=True).close()
    raise domain_in_use("campaign", user_domain())


def main(_arguments: Sequence[str]) -> int:
    node = Node("campaign", namespace=NAMESPACE)
    with spinning(node):
        asked = read_parameters(node)
        with _claim_domain(asked), _open(node, asked) as store, reporting(store):
            show_effective_parameters(node, asked, store)
            if not store.plan.setup.in_process:
                warn_of_open_discovery()
            status = StatusPublisher(node, store)
            try:
                conduct(
                    store,
                    _services(node, store),
                    workers=asked.workers,
                    cluster=asked.cluster,
                    observers=[status],
                    controls=status.controls,
                )
            finally:
                status.end()
            return exit_status(store, fail_on_findings=asked.fail_on_findings)
