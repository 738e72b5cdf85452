"""The `sampler` node."""

from collections.abc import Sequence
from itertools import islice

from rclpy.node import Node

from anticarla_ros.campaign import Store, build_sampler, replay_journal
from anticarla_ros.model import Sampler, Trial
from anticarla_ros.ros.interfaces import ASK, SAMPLES, TELL, Ask, Tell
from anticarla_ros.ros.spinning import NAMESPACE, serve


class SamplerNode(Node):
    """Serves a campaign's sampler. It holds nothing that it cannot rebuild from the store."""

    def __init__(self) -> None:
        super().__init__("sampler", namespace=NAMESPACE)
        self._sampler: Sampler | None = None
        self._next_call = ("", 0)
        self._publish = SAMPLES.publisher(self)
        ASK.serve(self, self._ask)
        TELL.serve(self, self._tell)

    def _ask(self, call: Ask) -> Trial:
        trial = self._sampler_at(call).ask()
        self._next_call = (call.folder, call.position + 1)
        self._publish(trial)
        return trial

    def _tell(self, call: Tell) -> None:
        self._sampler_at(call).tell(call.trial, call.margin, call.mode)
        self._next_call = (call.folder, call.position + 1)

    def _sampler_at(self, call: Ask) -> Sampler:
        if self._sampler is None or self._next_call != (call.folder, call.position):
            self._sampler, self._next_call = _rebuild(call), (call.folder, call.position)
        return self._sampler


def _rebuild(call: Ask) -> Sampler:
    """The sampler as it was just before this call."""
    with Store.open(call.folder) as store:
        sampler = build_sampler(store.plan.sampler, store.scenarios.space if store.plan.is_suite else call.space)
        replay_journal(sampler, islice(store.journal(), call.position))
    return sampler


def main(_arguments: Sequence[str]) -> None:
    serve(SamplerNode())
