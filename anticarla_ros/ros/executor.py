"""An executor for nodes that wake several times in each step."""

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.utilities import timeout_sec_to_nsec


class StepExecutor(SingleThreadedExecutor):
    """Calls subscriptions' callbacks straight from a wait set, and leaves all else to rclpy's executor.

    That one makes a task and waits twice for each message, which takes longer than the pilot does to drive a step.
    Callbacks must be plain functions of one message. Events and guards are served only when no message is waiting,
    or along with a timer or a service.
    """

    def spin_once(self, timeout_sec: float | None = None) -> None:
        nodes = self.get_nodes()
        subscriptions = [subscription for node in nodes for subscription in node.subscriptions]
        timers = [timer for node in nodes for timer in node.timers]
        clients = [client for node in nodes for client in node.clients]
        services = [service for node in nodes for service in node.services]
        wait_set = rclpy_implementation.WaitSet(
            len(subscriptions), 0, len(timers), len(clients), len(services), 0, self.context.handle
        )
        wait_set.clear_entities()
        for subscription in subscriptions:
            wait_set.add_subscription(subscription.handle)
        for timer in timers:
            wait_set.add_timer(timer.handle)
        for client in clients:
            wait_set.add_client(client.handle)
        for service in services:
            wait_set.add_service(service.handle)
        wait_set.wait(timeout_sec_to_nsec(timeout_sec))

        ready = [found for index, found in enumerate(subscriptions) if wait_set.is_ready("subscription", index)]
        for subscription in ready:
            if taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
                subscription.callback(taken[0])
        if not ready or any(map(wait_set.get_ready_entities, ("timer", "client", "service"))):
            super().spin_once(timeout_sec=0.0)
