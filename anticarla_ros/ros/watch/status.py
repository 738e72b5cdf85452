"""The campaign on the graph: its controls, status, results and diagnostics."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_srvs.srv import Trigger

from anticarla_ros.campaign import (
    Controls,
    Observer,
    Store,
)
from anticarla_ros.model import Record, Status
from anticarla_ros.ros import qos
from anticarla_ros.ros.interfaces import PROGRESS, RESULTS, STATUS, CampaignStatus, Progress
from anticarla_ros.ros.spinning import NAMESPACE
from anticarla_ros.ros.watch.plots import Plots

_STATUS_PERIOD = 1.0  # s


class StatusPublisher(Observer):
    def __init__(self, node: Node, store: Store) -> None:
        self.controls = Controls()
        self._node = node
        self._folder = str(store.folder.resolve())
        self._tests = store.plan.sampler.tests
        self._counts = store.counts()
        del self._counts[Status.ERROR]  # These are driven again.
        self._last_error: str | None = None
        self._progress = Progress()
        self._ended = False
        self._publish_status = STATUS.publisher(node)
        self._publish_record = RESULTS.publisher(node)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", qos.STREAM)
        self._plots = Plots(node, ["margin", "driving_score", "failures"])
        PROGRESS.subscribe(node, self._note_progress)
        node.create_timer(_STATUS_PERIOD, self._report)
        paused, stopped = self.controls.paused, self.controls.stopped
        for name, act in {"pause": paused.set, "resume": paused.clear, "stop": stopped.set}.items():
            node.create_service(Trigger, f"/{NAMESPACE}/{name}", partial(self._control, act))

    def finished(self, record: Record) -> None:
        result = record.result
        self._counts[result.status] += 1
        self._last_error = result.error if result.status is Status.ERROR else None
        self._publish_record(record)
        self._plots.draw(margin=result.margin, driving_score=result.driving_score, failures=self._counts[Status.FAILED])
        self._report()

    def end(self) -> None:
        self._ended = True
        self._report()

    def _note_progress(self, progress: Progress) -> None:
        self._progress = progress

    def _control(self, act: Callable[[], None], _request: object, _blank: object) -> Trigger.Response:
        act()
        self._report()
        return Trigger.Response(success=True, message=self._state())

    def _state(self) -> str:
        if self._ended:
            return "ended"
        if self.controls.stopped.is_set():
            return "stopping"
        return "paused" if self.controls.paused.is_set() else "running"

    def _report(self) -> None:
        passed, failed, errors = (self._counts[status] for status in (Status.PASSED, Status.FAILED, Status.ERROR))
        status = CampaignStatus(self._state(), self._folder, self._tests, passed, failed, errors, self._progress)
        self._publish_status(status)
        diagnostics = DiagnosticArray(status=[_diagnosis(status, self._last_error)])
        diagnostics.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(diagnostics)


def _diagnosis(status: CampaignStatus, last_error: str | None) -> DiagnosticStatus:
    """A failed test is the product at work; only an error is a warning."""
    values = asdict(status)
    values |= values.pop("progress")
    return DiagnosticStatus(
        level=DiagnosticStatus.WARN if last_error else DiagnosticStatus.OK,
        name=f"{NAMESPACE}: campaign",
        message=last_error or status.state,
        hardware_id=NAMESPACE,
        values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
    )
