"""The action /anticarla/drive_scene, which drives and scores one scene."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from anticarla import action, msg
from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node
from rclpy.task import Future

from anticarla_ros.model import Job, Outcome, Result, Status
from anticarla_ros.ros.convert import from_message, to_message
from anticarla_ros.ros.interfaces import Progress
from anticarla_ros.ros.spinning import NAMESPACE

DRIVE_SCENE = f"/{NAMESPACE}/drive_scene"


@dataclass(frozen=True)
class Goal:
    job: Job
    is_cancelled: Callable[[], bool]
    report: Callable[[Progress], None]


class DriveSceneServer:
    """Each goal has a thread of its own, as a drive needs the node's executor to go on."""

    def __init__(self, node: Node, drive: Callable[[Goal], Outcome]) -> None:
        self._node = node
        self._drive = drive
        self._is_closing = False
        self._threads: list[threading.Thread] = []
        self._server = ActionServer(
            node, action.DriveScene, DRIVE_SCENE, self._execute, cancel_callback=lambda _: CancelResponse.ACCEPT
        )

    def close(self) -> None:
        """Aborts the goals that are under way."""
        self._is_closing = True
        for thread in self._threads:
            thread.join()

    async def _execute(self, handle: Any) -> Any:
        done: Any = Future(executor=self._node.executor)
        # The executor runs this callback, and so wakes up.
        done.add_done_callback(lambda _: None)
        thread = threading.Thread(target=lambda: done.set_result(self._outcome(handle)), daemon=True)
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        outcome: Outcome = await done
        if handle.is_cancel_requested:
            handle.canceled()
        elif outcome.interruption and not outcome.stack_crashed:
            handle.abort()
        else:
            handle.succeed()
        result = to_message(outcome.result, msg.Result)
        return action.DriveScene.Result(
            result=result, interruption=outcome.interruption, stack_crashed=outcome.stack_crashed
        )

    def _outcome(self, handle: Any) -> Outcome:
        def report(progress: Progress) -> None:
            handle.publish_feedback(action.DriveScene.Feedback(progress=to_message(progress, msg.Progress)))

        try:
            job = from_message(handle.request.job, Job)
            return self._drive(Goal(job, lambda: self._is_closing or handle.is_cancel_requested, report))
        except Exception as error:  # noqa: BLE001 - Anybody may send a goal, and a bad one must not end the campaign.
            cause = f"cannot drive this goal: {error}"
            return Outcome(Result(Status.ERROR, error=cause), interruption=cause)
