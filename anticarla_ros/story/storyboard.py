"""The states of a story's groups, events and named actions: standby, running and complete."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import cast

from anticarla_ros.model import Event, EventKind
from anticarla_ros.model.formula import TRUE
from anticarla_ros.model.story import (
    Action,
    ChangeSpeed,
    FollowTrajectory,
    Group,
    HandOver,
    Order,
    StoryEvent,
    Teleport,
)
from anticarla_ros.model.triggers import Condition, Holds, InState, Trigger
from anticarla_ros.signals import Signals
from anticarla_ros.story import actions
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.stage import Running, Stage, Task, Unfit
from anticarla_ros.story.triggers import ArmedTrigger, Checker


def give(stage: Stage, order: Order) -> Task | Running | None:
    """Starts an order. It cannot move an ego that its stack drives, or an absent actor that it does not place."""
    action: Action | None = order.action
    mover = stage.mover_of(order.actor) if order.actor else cast("Mover", None)
    if order.actor and mover is stage.ego and not (stage.ego_is_scripted or isinstance(action, HandOver)):
        return None
    if order.actor and not stage.is_there(mover) and not isinstance(action, Teleport | FollowTrajectory):
        # A speed that it is given now is the speed at which it will appear.
        is_at_once = isinstance(action, ChangeSpeed) and not (action.dynamics and action.dynamics.shape != "step")
        action = action if is_at_once and stage.frame.step == 0 else None
    return None if action is None else actions.start(action, stage, mover)


def open_story(stage: Stage) -> Iterator[tuple[Order, Unfit]]:
    """Gives the orders of the story's opening, and yields those that cannot be followed."""
    for order in stage.scene.story.opening:
        try:
            give(stage, order)
        except Unfit as unfit:  # noqa: PERF203
            yield order, unfit


class Storyboard:
    """In each step, elements end from the bottom up, and triggers are then read from the top down."""

    def __init__(self, stage: Stage, signals: Signals) -> None:
        story = stage.scene.story
        self.stage = stage
        self.tick = 0
        self.step_began = 0
        """The tick before this step's transitions."""
        self.elements: dict[str, _Element] = {}
        self.checker = Checker(stage, signals, self)
        self._end = ArmedTrigger(story.end, self.checker)
        self._groups = [_Group(self, group) for group in story.groups]
        self._events = [_Event(self, event, ()) for event in story.events]

    def play(self) -> Iterator[Event]:
        self.step_began = self.tick
        for group in self._groups:
            group.settle()
        self.checker.observe()
        if self._end.fires():
            self.stage.ended = True
            return
        for group in self._groups:
            yield from group.play()
        # An event that follows another with no delay starts in the same step, wherever it stands in the file.
        waiting = self._events = [event for event in self._events if event.state == "standby"]
        while due := [event for event in waiting if self._has_started(event.event.after)]:
            waiting = [event for event in waiting if event not in due]
            for event in due:
                yield from event.play()

    def is_in(self, check: InState, since: int) -> bool:
        element = self.elements[check.name]
        return element.state == check.state or element.ticks.get(check.state, 0) > since

    def _has_started(self, name: str) -> bool:
        return not name or (name in self.elements and "start" in self.elements[name].ticks)


class _Element:
    def __init__(self, board: Storyboard, name: str, runs: int = 1, start: Trigger | None = None) -> None:
        self.board = board
        self.state = "standby"
        self.ticks: dict[str, int] = {}
        """Of its latest transition of each kind."""
        self.children: Sequence[_Element] = ()
        self._runs = self._runs_left = runs
        self._start = None if start is None else ArmedTrigger(start, board.checker)
        board.elements[name] = self

    def note(self, transition: str) -> None:
        self.board.tick += 1
        self.ticks[transition] = self.board.tick

    def arm(self) -> None:
        self.state, self._runs_left = "standby", self._runs
        if self._start:
            self._start.arm(self.board.step_began)

    def is_due(self) -> bool:
        """The trigger of an element that may run again is read while it runs, so that no edge is made up."""
        is_armed = self.state == "standby" or (self.state == "running" and self._runs_left > 0)
        return is_armed and (self._start is None or self._start.fires()) and self.state == "standby"

    def begin(self) -> None:
        self.state, self._runs_left = "running", self._runs_left - 1
        self.note("start")
        for child in self.children:
            child.arm()

    def end(self) -> None:
        self.state = "standby" if self._runs_left > 0 else "complete"
        self.note("end")

    def stop(self) -> None:
        if self.state != "complete":
            for child in self.children:
                child.stop()
            self.state = "complete"
            self.note("stop")

    def settle(self) -> None:
        if self.state == "running":
            for child in self.children:
                child.settle()
            if self._is_over():
                self.end()

    def _is_over(self) -> bool:
        return all(child.state == "complete" for child in self.children)


class _Action(_Element):
    def __init__(self, board: Storyboard, name: str, orders: Iterable[Order]) -> None:
        super().__init__(board, name)
        self.orders = tuple(orders)
        self.running: list[Running] = []

    def stop(self) -> None:
        for running in filter(self.board.stage.is_running, self.running):
            self.board.stage.stop(running.key)
        super().stop()

    def _is_over(self) -> bool:
        return not any(map(self.board.stage.is_running, self.running))


class _Event(_Element):
    def __init__(self, board: Storyboard, event: StoryEvent, siblings: Sequence["_Event"]) -> None:
        trigger = event.trigger
        if event.when is not None or event.delay:
            trigger = ((Condition((Holds(event.when or TRUE),), "once", event.delay),),)
        super().__init__(board, event.name, event.runs, trigger)
        self.event = event
        self._siblings = siblings
        # With `meet`, the event's other actions wait for the actor to set off.
        own = sorted(event.actions, key=lambda action: not isinstance(action, ChangeSpeed))
        orders = groupby([*(Order(action, event.actor) for action in own), *event.orders], lambda order: order.name)
        self._actions = self.children = [_Action(board, name, same) for name, same in orders]
        self._starting: Task | None = None

    def play(self) -> Iterator[Event]:
        event, stage = self.event, self.board.stage
        if self._starting is None:
            if not (self.is_due() and self._has_priority()):
                return
            self._starting = self._start_actions()
        # An event whose actor is absent, or has gone, never starts.
        if event.actor and not (event.actor in stage.scene.actor_ids and stage.is_there(stage.mover_of(event.actor))):
            return
        try:
            if next(self._starting, self) is not self:
                return
            kind, detail = EventKind.EVENT_FIRED, ""
            self.begin()
            for action in self._actions:
                action.begin()
        except Unfit as unfit:
            kind, detail = EventKind.EVENT_UNFIT, str(unfit)
            self.stop()
        self._starting = None
        if event.is_reported:
            actor = event.actor or next((order.actor for order in event.orders), "")
            yield Event(kind, event.name, stage.scene.actor_ids.get(actor, 0), detail)

    def _has_priority(self) -> bool:
        running = [other for other in self._siblings if other.state == "running"]
        if running and self.event.priority == "skip":
            self.note("skip")
            return False
        for other in running if self.event.priority == "override" else ():
            for action in other.children:
                action.stop()
            other.end()
        return True

    def _start_actions(self) -> Task:
        for action in self._actions:
            action.running = []
            for order in action.orders:
                started = give(self.board.stage, order)
                if isinstance(started, Running):
                    action.running.append(started)
                else:
                    yield from started or ()


class _Group(_Element):
    def __init__(self, board: Storyboard, group: Group) -> None:
        super().__init__(board, group.name, group.runs, group.start)
        events: list[_Event] = []
        events += [_Event(board, event, events) for event in group.events]
        self._parts: list[_Group | _Event] = [*(_Group(board, part) for part in group.groups), *events]
        self.children = self._parts
        self._stop = ArmedTrigger(group.stop, board.checker)
        self._waits_for_stop = bool(group.stop) and not any(group.all_events())

    def play(self) -> Iterator[Event]:
        if self.state == "running" and self._stop.fires():
            self.stop()
        if self.is_due():
            self.begin()
            self._stop.arm(self.board.step_began)
        if self.state == "running":
            for part in self._parts:
                yield from part.play()

    def _is_over(self) -> bool:
        """A group with no event is there for its stop trigger."""
        return super()._is_over() and not self._waits_for_stop
