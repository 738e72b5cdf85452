"""Plays a scene's actors, events and hazards, on any simulator."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from anticarla_ros.model import EGO_ID, RATE, Event, EventKind, Frame, Scene, Simulator
from anticarla_ros.model.story import ChangeSpeed, StoryEvent
from anticarla_ros.signals import Signals
from anticarla_ros.story import actions
from anticarla_ros.story.hazards import HAZARD_KINDS
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.placing import overlapped, place, rows_of
from anticarla_ros.story.stage import Firing, Script, Stage, Task, Unfit

_ON_A_STEP = 1e-9


class Director:
    """Plays one test. Give it each frame from step 0, before the simulator's next step."""

    def __init__(self, scene: Scene, simulator: Simulator) -> None:
        self.signals = Signals(scene)
        """Of the latest frame."""
        self._scene = scene
        self._simulator = simulator
        self._ids = scene.actor_ids
        self._stage: Stage | None = None
        self._hazards: dict[str, Script] = {}
        self._events: dict[str, Script] = {}
        self._started: set[str] = set()

    def play(self, frame: Frame) -> Frame:
        """The frame with the story's events. Step 0 also gains the actors, which the simulator has from step 1."""
        if not (self._ids or self._scene.story.events):
            self.signals.update(frame)
            return frame
        is_first = self._stage is None
        stage = self._stage = self._stage or self._begin(frame)
        stage.show(frame)
        events = list(self._play_hazards(stage))
        if is_first:
            events += self._place_actors(stage)
            classes = {actor: mover.model.actor_class for actor, mover in stage.movers.items()}
            actors = np.concatenate([rows_of(stage.movers.values()), frame.actors])
            frame = replace(frame, actors=actors, classes={**frame.classes, **classes})
        self.signals.update(frame)
        events += self._play_events(stage)
        # A scripted body cannot yield to a blow: left there, it would push through the ego or wall it in.
        for collision in frame.collisions:
            stage.remove(collision.actor)
        stage.move()
        return replace(frame, events=(*frame.events, *events)) if events else frame

    def advance(self, frame: Frame) -> tuple[Event, ...]:
        """As `play`, but gives only the story's events."""
        return self.play(frame).events[len(frame.events) :]

    def _begin(self, frame: Frame) -> Stage:
        stage = Stage(self._scene, self._simulator, frame)
        for hazard in self._scene.hazards:
            self._hazards[hazard.name] = HAZARD_KINDS[hazard.kind].script(stage, hazard, self._ids[hazard.name])
        self._events = {event.name: self._event_script(stage, event) for event in self._scene.story.events}
        return stage

    def _place_actors(self, stage: Stage) -> Iterator[Event]:
        names = {EGO_ID: "the ego"} | {number: f"'{name}'" for name, number in self._ids.items()}
        for actor in self._scene.story.actors:
            try:
                mover = place(stage, actor, self._ids[actor.name])
            except Unfit as unfit:
                yield Event(EventKind.ACTOR_UNFIT, actor.name, detail=str(unfit))
                continue
            if (other := overlapped(stage, mover)) is None:
                stage.add(mover)
            else:
                yield Event(EventKind.ACTOR_UNFIT, actor.name, detail=f"it starts inside {names[other]}")

    def _play_hazards(self, stage: Stage) -> Iterator[Event]:
        touched = {collision.actor for collision in stage.frame.collisions}
        for name, script in list(self._hazards.items()):
            actor = self._ids[name]
            try:
                if actor not in touched:
                    if firing := next(script):
                        yield Event(EventKind.HAZARD_FIRED, name, actor, firing.detail)
                    continue
            except Unfit as unfit:
                yield Event(EventKind.HAZARD_UNFIT, name, detail=str(unfit))
            except StopIteration:
                pass
            del self._hazards[name]
            stage.remove(actor)

    def _play_events(self, stage: Stage) -> Iterator[Event]:
        """An event that follows another with no delay starts in the same step, wherever it stands in the file."""
        waiting, was_over = list(self._scene.story.events), stage.ended
        while due := [event for event in waiting if not event.after or event.after in self._started]:
            waiting = [event for event in waiting if event not in due]
            for event in due:
                if event.name in self._events:
                    yield from self._play_event(event)
        if stage.ended and not was_over:
            yield Event(EventKind.STORY_ENDED, "")

    def _play_event(self, event: StoryEvent) -> Iterator[Event]:
        actor = self._ids.get(event.actor, 0)
        try:
            if next(self._events[event.name]) is None:
                return
            self._started.add(event.name)
            yield Event(EventKind.EVENT_FIRED, event.name, actor)
        except Unfit as unfit:
            yield Event(EventKind.EVENT_UNFIT, event.name, actor, str(unfit))
        del self._events[event.name]

    def _event_script(self, stage: Stage, event: StoryEvent) -> Script:
        while event.when is not None and not self.signals.holds(event.when):
            yield None
        for _ in range(math.ceil(event.delay * RATE - _ON_A_STEP)):
            yield None
        actor = self._ids.get(event.actor)
        while event.actor and actor not in stage.movers:
            yield None
        mover = cast("Mover", stage.movers.get(actor or 0))
        # With `meet`, the event's other actions wait for the actor to set off.
        for action in sorted(event.actions, key=lambda action: not isinstance(action, ChangeSpeed)):
            yield from _while_there(stage, mover, actions.start(action, stage, mover))
        yield Firing()


def _while_there(stage: Stage, mover: Mover, waiting: Task | None) -> Task:
    """An event whose actor has gone never starts."""
    for _ in waiting or ():
        yield
        while mover.actor not in stage.movers:
            yield
