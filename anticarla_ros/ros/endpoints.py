"""Topics and services that carry Python values, so that no node handles a message itself."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, make_dataclass
from functools import cached_property
from importlib import import_module
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.publisher import Publisher, PublisherEventCallbacks
from rclpy.qos import QoSProfile
from rclpy.subscription import SubscriptionEventCallbacks

from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.processes.watchdog import POLL
from anticarla_ros.ros.convert import from_message, to_message
from anticarla_ros.ros.flat import PROBLEMS
from anticarla_ros.ros.spinning import NAMESPACE

T = TypeVar("T")
Question = TypeVar("Question")
Answer = TypeVar("Answer")

_RESEND = 1.0  # s


def plain_publisher(node: Node, message_type: type, topic: str, qos: QoSProfile) -> Publisher:
    """One without rclpy's default event handlers, which slow every wait of the node's executor."""
    no_events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(message_type, topic, qos, event_callbacks=no_events)


def plain_subscription(
    node: Node, message_type: type, topic: str, receive: Callable[[Any], Any], qos: QoSProfile
) -> None:
    """Likewise."""
    no_events = SubscriptionEventCallbacks(use_default_callbacks=False)
    node.create_subscription(message_type, topic, receive, qos, event_callbacks=no_events)


class Inbox:
    """A subscription whose messages wait until they are taken. To wake for one costs far more than to take it.

    While it is `awaited`, the executor also wakes for them, and passes them to `receive`.
    """

    def __init__(
        self,
        node: Node,
        message_type: type,
        topic: str,
        qos: QoSProfile,
        receive: Callable[[Any], Any] = lambda _: None,
    ) -> None:
        self.awaited = False
        self._receive = receive
        self.subscription = node.create_subscription(
            message_type,
            topic,
            receive,
            qos,
            callback_group=_WhileAwaited(self),
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )

    def take(self, *, raw: bool = False) -> Iterator[tuple[Any, Mapping[str, int]]]:
        """Each waiting message, with what DDS says of it."""
        handle: Any = self.subscription.handle
        with handle:
            while taken := handle.take_message(self.subscription.msg_type, raw):
                yield taken

    def deliver(self) -> None:
        """Passes the waiting messages to `receive`."""
        for message, _ in self.take():
            self._receive(message)


class _WhileAwaited(ReentrantCallbackGroup):
    def __init__(self, inbox: Inbox) -> None:
        super().__init__()
        self._inbox = inbox

    def can_execute(self, entity: Any) -> bool:  # noqa: ARG002
        return self._inbox.awaited


def message_type_named(name: str) -> Any:
    """The class of a type that the graph calls `package/msg/Name`."""
    module, _, type_name = name.replace("/", ".").rpartition(".")
    try:
        return getattr(import_module(module), type_name)
    except (ImportError, AttributeError):
        raise EnvironmentFailure(
            f"its type {name} is not installed for anticarla; source the stack's workspace first"
        ) from None


def show_parameters(node: Node, values: Mapping[str, object], descriptions: Mapping[str, str] | None = None) -> None:
    """Lets `ros2 param` read the values that a node works with. A list is text with commas, as a launch argument is."""
    for name, value in values.items():
        if node.has_parameter(name):
            node.undeclare_parameter(name)
        parts = value if isinstance(value, tuple) else () if value is None else (value,)
        shown = value if isinstance(value, bool | int | float) else ",".join(map(str, parts))
        descriptor = ParameterDescriptor(description=(descriptions or {}).get(name, ""), read_only=True)
        node.declare_parameter(name, shown, descriptor, ignore_override=True)


@dataclass(frozen=True, eq=False)
class Topic(Generic[T]):
    name: str
    value_type: type[T]
    message_type: type
    qos: QoSProfile

    @property
    def path(self) -> str:
        return f"/{NAMESPACE}/{self.name}"

    def publisher(self, node: Node) -> Callable[[T], None]:
        publisher = plain_publisher(node, self.message_type, self.path, self.qos)
        return lambda value: publisher.publish(to_message(value, self.message_type))

    def subscribe(self, node: Node, receive: Callable[[T], object]) -> None:
        plain_subscription(
            node, self.message_type, self.path, lambda sent: receive(from_message(sent, self.value_type)), self.qos
        )

    def inbox(self, node: Node, receive: Callable[[T], object]) -> Inbox:
        return Inbox(
            node, self.message_type, self.path, self.qos, lambda sent: receive(from_message(sent, self.value_type))
        )


@dataclass(frozen=True, eq=False)
class Service(Generic[Question, Answer]):
    """Its response has an optional `problem`, and an optional `answer` unless there is nothing to answer."""

    name: str
    question_type: type[Question]
    answer_type: type[Answer]
    service_type: Any

    @property
    def path(self) -> str:
        return f"/{NAMESPACE}/{self.name}"

    @cached_property
    def reply_type(self) -> Any:
        answer = [] if self.answer_type is type(None) else [("answer", self.answer_type | None)]
        return make_dataclass("Reply", [(*field, None) for field in [*answer, ("problem", Exception | None)]])

    def serve(self, node: Node, handle: Callable[[Question], Answer]) -> None:
        """A call that repeats the previous one gets the same response, and is not handled again."""
        last_request = last_response = None

        def respond(request: Any, _blank: Any) -> Any:
            nonlocal last_request, last_response
            if request != last_request:
                reply = self._reply(handle, from_message(request, self.question_type))
                last_request, last_response = request, to_message(reply, self.service_type.Response)
            return last_response

        node.create_service(self.service_type, self.path, respond)

    def _reply(self, handle: Callable[[Question], Answer], question: Question) -> Any:
        try:
            answer = handle(question)
        except PROBLEMS as problem:
            return self.reply_type(problem=problem)
        return self.reply_type() if answer is None else self.reply_type(answer=answer)


class Client(Generic[Question, Answer]):
    """Calls a service from one thread, while another spins the node."""

    def __init__(self, node: Node, service: Service[Question, Answer]) -> None:
        self._service = service
        self._client = node.create_client(service.service_type, service.path)

    @property
    def is_connected(self) -> bool:
        return self._client.service_is_ready()

    def call(self, question: Question, check: Callable[[], None]) -> Answer:
        """Gives the answer, or raises the server's problem. `check` runs every `POLL` seconds, and raises to give up.

        DDS drops a call to a server that it is still discovering, or that has died, so the call is sent again.
        """
        request = to_message(question, self._service.service_type.Request)
        answered = threading.Event()
        sent: list[Any] = []
        due = 0.0
        try:
            while True:
                if time.monotonic() >= due and self.is_connected:
                    sent.append(self._client.call_async(request))
                    sent[-1].add_done_callback(lambda _: answered.set())
                    due = time.monotonic() + _RESEND
                if answered.wait(POLL):
                    break
                check()
        finally:
            for future in sent:
                self._client.remove_pending_request(future)
        response = next(future.result() for future in sent if future.done())
        reply = from_message(response, self._service.reply_type)
        if reply.problem:
            raise reply.problem
        return getattr(reply, "answer", None)  # type: ignore[return-value]
